// The answers are what Terraform itself gives.
import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { evaluate } from '../../src/analysis/evaluator/evaluate.js';
import { typeConstraint, variableValue } from '../../src/analysis/evaluator/type-constraint.js';
import { parseExpression } from '../../src/syntax/parser.js';
import { unknownValue } from '../../src/values/construct.js';
import { attempt, EvaluationError } from '../../src/values/errors.js';
import { toJson } from '../../src/values/json.js';
import { deepMarks, marksOf, originsOf } from '../../src/values/marks.js';
import { timingOf } from '../../src/values/unknowns.js';

const undeclared = unknownValue('plan', marksOf({ kind: 'undeclared', description: 'a name' }));
const context = { reference: (_node, _root, steps) => ({ value: undeclared, used: steps.length }) };
const valueOf = (text) => evaluate(parseExpression(text), context);

function grade(file, compute) {
  const cases = JSON.parse(readFileSync(new URL(`../values/${file}`, import.meta.url), 'utf8'));
  const wrong = [];
  const gaveUp = [];
  for (const answer of cases) {
    const result = attempt(() => compute(answer));
    if (result instanceof EvaluationError) {
      if (!answer.error) wrong.push({ ...answer, got: result.message });
    } else if (timingOf(result)) {
      assert.is(timingOf(result), 'plan');
      assert.ok(originsOf([deepMarks(result)]).length > 0, `no origin for ${JSON.stringify(answer)}`);
      gaveUp.push(answer.expression ?? answer.input);
    } else if (answer.error || !isDeepStrictEqual(toJson(result), answer.value)) {
      wrong.push({ ...answer, got: toJson(result) });
    }
  }
  assert.is(wrong.length, 0, wrong.map((answer) => JSON.stringify(answer)).join('\n'));
  assert.ok(
    gaveUp.length < cases.length * 0.05,
    `gave up on ${gaveUp.length} of ${cases.length}:\n${gaveUp.join('\n')}`,
  );
}

test('expressions are never wrong, and few are given up', () => {
  grade('values.json', ({ expression }) => valueOf(expression));
});

test('variables are never wrong, and few are given up', () => {
  grade('variables.json', ({ type, nullable, input, default: fallback }) =>
    variableValue(
      { type: typeConstraint(parseExpression(type)), nullable, default: fallback && valueOf(fallback) },
      valueOf(input),
    ),
  );
});

test.run();
