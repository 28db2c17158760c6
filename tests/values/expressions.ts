import { evaluate } from '../../src/analysis/evaluator/evaluate.js';
import { typeConstraint } from '../../src/analysis/evaluator/type-constraint.js';
import { parseExpression } from '../../src/syntax/parser.js';
import { unknownValue } from '../../src/values/construct.js';
import { convert } from '../../src/values/convert.js';
import { toJson } from '../../src/values/json.js';
import { deepMarks, marksOf, originsOf } from '../../src/values/marks.js';

export const from = (description) => marksOf({ kind: 'given', description });

export const contextOf = (names = {}, hooks = {}) => ({
  reference(_node, root) {
    if (!Object.hasOwn(names, root)) throw new Error(`The test gives no value for ${root}`);
    return { value: names[root], used: 0 };
  },
  ...hooks,
});

export const valueOf = (text, names = {}, hooks = {}) => evaluate(parseExpression(text), contextOf(names, hooks));

export const jsonOf = (text, names = {}, hooks = {}) => toJson(valueOf(text, names, hooks));

export const unknown = (timing, type = 'any') =>
  convert(unknownValue(timing, from(timing)), typeConstraint(parseExpression(type)));

export const origins = (value) =>
  originsOf([deepMarks(value)])
    .map(({ description }) => description)
    .sort();
