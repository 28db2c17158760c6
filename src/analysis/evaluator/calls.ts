import type { Call } from '../../syntax/ast.js';
import { BOOL, boolValue, objectValue, tupleValue, unknownValue } from '../../values/construct.js';
import { isSequence } from '../../values/contents.js';
import { attempt, EvaluationError } from '../../values/errors.js';
import { callFunction } from '../../values/functions/call.js';
import { spend, WORK } from '../../values/limits.js';
import { deepMarks, joinMarks, mark, originsOnly, UNMARKED } from '../../values/marks.js';
import { chosenAt, either, elementOf, timingOf, unknownFrom } from '../../values/unknowns.js';
import type { Value } from '../../values/value.js';
import { fileFunction } from './files.js';
import { recaller } from './recall.js';
import type { Scope } from './scope.js';

const recall = recaller<Value>();

/** For functions that join any number of collections, the argument that adds nothing. */
const NEUTRAL = new Map<string, Value>([
  ['merge', objectValue([])],
  ['concat', tupleValue([])],
]);

export function evaluateCall(node: Call, scope: Scope): Value {
  const name = node.name.startsWith('core::') ? node.name.slice('core::'.length) : node.name;
  if (name === 'try' && !node.expands) return evaluateTry(node, scope);
  if (name === 'can' && !node.expands) return evaluateCan(node, scope);

  spend(WORK.call);
  const written = scope.evaluateAll(node.args);
  const args = node.expands ? expanded(name, written) : written;
  const result = args ? invoke(node, name, args, scope) : unknownFrom(written);
  if (result.kind === 'unknown' || written.some((arg) => arg.kind === 'unknown')) scope.doubts++;
  const spread = node.expands ? written.at(-1) : undefined;
  return spread ? mark(result, spread.marks) : result;
}

function invoke(node: Call, name: string, args: readonly Value[], scope: Scope): Value {
  const added = scope.context.call?.(name, args);
  if (added) return added;
  const reader = fileFunction(name, scope);
  return reader ? callFunction(name, args, reader) : recall(node, args, () => callFunction(name, args));
}

/** The arguments with the last one spread; undefined if it is not known how many that makes. */
function expanded(name: string, args: readonly Value[]): Value[] | undefined {
  const fixed = args.slice(0, -1);
  const last = args.at(-1);
  if (last && isSequence(last)) return [...fixed, ...last.elements.map((element) => mark(element, last.marks))];
  if (last?.kind !== 'unknown') throw new EvaluationError('only a list, set or tuple can be expanded', last?.marks);
  const [neutral, element] = [NEUTRAL.get(name), elementOf(last)];
  return neutral && element && [...fixed, chosenAt(last.timing, either([element, neutral]), last.marks)];
}

/** An unknown without an identity may stand for an error. */
function isSureToExist(value: Value): boolean {
  return value.kind !== 'unknown' || value.identity !== undefined;
}

function evaluateTry(node: Call, scope: Scope): Value {
  const { doubts } = scope;
  const candidates: Value[] = [];
  let dropped = UNMARKED;
  for (const arg of node.args) {
    const before = scope.doubts;
    const result = attempt(() => scope.evaluate(arg));
    if (result instanceof EvaluationError) {
      spend(WORK.failure);
      dropped = joinMarks(dropped, originsOnly(result.marks));
      continue;
    }
    candidates.push(result);
    // Terraform gives no part of a result until it knows all of it.
    const timing = timingOf(result) ?? 'plan';
    if (timing !== 'plan' || (scope.doubts === before && isSureToExist(result))) {
      scope.doubts = doubts;
      return chosenAt(timing, either(candidates), dropped);
    }
  }
  if (candidates.length === 0) throw new EvaluationError('no argument of try() succeeds', dropped);
  scope.doubts++;
  return mark(either(candidates), dropped);
}

function evaluateCan(node: Call, scope: Scope): Value {
  const [arg] = node.args;
  if (!arg || node.args.length > 1) throw new EvaluationError('can() takes one argument');
  const { doubts } = scope;
  const result = attempt(() => scope.evaluate(arg));
  if (result instanceof EvaluationError) spend(WORK.failure);
  const doubtful = scope.doubts > doubts;
  scope.doubts = doubts;
  if (result instanceof EvaluationError) return boolValue(false, originsOnly(result.marks));
  const marks = originsOnly(deepMarks(result));
  const timing = timingOf(result) ?? 'plan';
  const certain = timing === 'plan' && !doubtful && isSureToExist(result);
  return certain ? boolValue(true, marks) : unknownValue(timing, marks, { type: BOOL });
}
