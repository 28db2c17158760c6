import { splatEnd, stepsOf } from '../../model/references.js';
import type { SplatStep, Step, Traversal, Variable } from '../../syntax/ast.js';
import { attributeAt, elementAt, isCertain } from '../../values/access.js';
import { ANY, listValue, STRING, tupleValue } from '../../values/construct.js';
import { isSequence } from '../../values/contents.js';
import { attempt, EvaluationError } from '../../values/errors.js';
import { spend, withinLimits } from '../../values/limits.js';
import { mark } from '../../values/marks.js';
import { isSequenceType, typeOf } from '../../values/types.js';
import { elementOf, unknownList } from '../../values/unknowns.js';
import type { Sequence, Unknown, Value } from '../../values/value.js';
import { identifiedStep } from './identities.js';
import { recaller } from './recall.js';
import { reachedBy, type Scope } from './scope.js';

export function evaluateTraversal(node: Variable | Traversal, scope: Scope): Value {
  const source = node.kind === 'variable' ? node : node.source;
  const steps = stepsOf(node);
  if (source.kind !== 'variable') return follow(scope.evaluate(source), steps, scope);
  const bound = scope.bindings.get(source.name);
  if (bound) return follow(bound, steps, scope);
  const { value, used } = scope.context.reference(node, source.name, steps);
  return used === steps.length ? value : follow(value, steps.slice(used), scope);
}

function follow(source: Value, steps: readonly Step[], scope: Scope): Value {
  let value = source;
  let next = 0;
  for (let step = steps[next++]; step; step = steps[next++]) {
    spend(1);
    if (step.kind === 'splat-step') {
      const end = splatEnd(steps, next - 1);
      value = splat(value, step, steps.slice(next, end), scope);
      next = end;
      continue;
    }
    const key = step.kind === 'index-step' ? scope.evaluate(step.key) : step.name;
    if (!isCertain(value) || (typeof key !== 'string' && key.kind === 'unknown')) scope.doubts++;
    const found = typeof key === 'string' ? attributeAt(value, key) : elementAt(value, key);
    value = scope.context.identifiesUnknowns ? identifiedStep(found, value, key) : found;
  }
  return value;
}

const recall = recaller<{ value: Value; doubts: number }>();

function splat(source: Value, node: SplatStep, steps: readonly Step[], scope: Scope): Value {
  if (source.kind === 'null') {
    if (isSequenceType(source.type)) throw new EvaluationError('cannot apply a splat to a null list', source.marks);
    return tupleValue([], source.marks);
  }
  if (source.kind === 'unknown' && !(isCertain(source) && source.type.kind === 'any'))
    return splatUnknown(source, steps, scope);
  if (!isSequence(source)) return tupleValue([follow(source, steps, scope)], source.marks);

  const before = scope.doubts;
  const compute = (): { value: Value; doubts: number } => ({
    value: reachedBy(source.marks, () => splatSequence(source, steps, scope)),
    doubts: scope.doubts - before,
  });
  // An index may read a loop variable, so only a chain of attributes depends on the source alone.
  const { value, doubts } = steps.some((step) => step.kind === 'index-step')
    ? compute()
    : recall(node, [source], compute);
  scope.doubts = before + doubts;
  return value;
}

function splatSequence(source: Sequence, steps: readonly Step[], scope: Scope): Value {
  const elements = source.elements.map((element) => follow(element, steps, scope));
  if (source.kind === 'tuple') return withinLimits(tupleValue(elements, source.marks));
  return withinLimits(listValue(elements, elements[0] ? typeOf(elements[0]) : ANY, source.marks));
}

function splatUnknown(source: Unknown, steps: readonly Step[], scope: Scope): Value {
  scope.doubts++;
  const isKeyed = source.attribute !== undefined || (source.key !== undefined && typeOf(source.key) === STRING);
  const isList = isSequenceType(source.type) || (source.type.kind === 'any' && !isKeyed);
  const item = scope.identify((isList ? elementOf(source) : undefined) ?? source, 'each of', [source]);
  const element = attempt(() => follow(item, steps, scope));
  if (element instanceof EvaluationError)
    return scope.identify(mark(unknownList(source.timing, source.marks), element.marks), '[*]', [source]);
  return scope.identify(unknownList(source.timing, source.marks, element), '[*]', [source, element]);
}
