import { STRING } from '../construct.js';
import { attempt, EvaluationError } from '../errors.js';
import { deepMarks, joinAll, joinMarks } from '../marks.js';
import { unsupported } from '../unknowns.js';
import type { Value } from '../value.js';
import { choiceFunctions } from './choices.js';
import { cidrFunctions } from './cidr.js';
import { conversionFunctions } from './conversions.js';
import { encodingFunctions } from './encodings.js';
import { formatFunctions } from './format.js';
import { listFunctions } from './lists.js';
import { mapFunctions } from './maps.js';
import { numberFunctions } from './numbers.js';
import { regexFunctions } from './regex.js';
import { setFunctions } from './sets.js';
import type { TerraformFunction } from './signature.js';
import { stringFunctions } from './strings.js';

const FUNCTIONS = new Map(
  [
    choiceFunctions,
    cidrFunctions,
    conversionFunctions,
    encodingFunctions,
    formatFunctions,
    listFunctions,
    mapFunctions,
    numberFunctions,
    regexFunctions,
    setFunctions,
    stringFunctions,
  ].flatMap((table) => Object.entries(table)),
);

const KNOWN_AFTER_APPLY = new Set(['timestamp', 'uuid', 'bcrypt']);

/** A function or a case that we lack gives an unknown, never a guess. */
export function callFunction(
  name: string,
  args: readonly Value[],
  run: TerraformFunction | undefined = FUNCTIONS.get(name),
): Value {
  const result = attempt(() => run?.(args, name));
  if (result instanceof EvaluationError) {
    throw new EvaluationError(
      `${name}(): ${result.message}`,
      joinMarks(result.marks, joinAll(args.map(deepMarks))),
      name,
    );
  }
  if (result) return result;
  const unknown = unsupported(`the result of ${name}()`, args);
  return KNOWN_AFTER_APPLY.has(name) ? { ...unknown, timing: 'apply', type: STRING } : unknown;
}
