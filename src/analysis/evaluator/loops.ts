import { addTo } from '../../model/groups.js';
import type { For, ForDirective } from '../../syntax/ast.js';
import { BOOL, boolValue, inKeyOrder, numberValue, STRING, stringValue, tupleValue } from '../../values/construct.js';
import { isCollection, isMapping, isSequence } from '../../values/contents.js';
import { convertPresent, textOf } from '../../values/convert.js';
import { attempt, EvaluationError, NullKeyError } from '../../values/errors.js';
import { checkSize, sizeOf, spend } from '../../values/limits.js';
import { keepingKeys, lineageOfKey } from '../../values/lineage.js';
import { joinAll, mark, UNMARKED } from '../../values/marks.js';
import { isPrimitiveType } from '../../values/types.js';
import { either, elementOf, keyOf, outerTiming, unknownList, unknownMap, worstTiming } from '../../values/unknowns.js';
import type { Marks, Timing, Value } from '../../values/value.js';
import { reachedBy, type Scope } from './scope.js';

interface Pair {
  key: Value;
  value: Value;
}

/** Whether a value is a collection, or an unknown that may be one. */
export function isIterable(value: Value): boolean {
  return value.kind === 'unknown' ? !isPrimitiveType(value.type) : isCollection(value);
}

/**
 * What a loop binds: a pair for each element of a known collection, or one that stands for all of an unknown one's.
 * Throws unless the value `isIterable`.
 */
export function loopVariables(collection: Value): Pair[] {
  const { marks } = collection;
  return pairsOf(collection).map(({ key, value }) => ({ key: mark(key, marks), value: mark(value, marks) }));
}

function pairsOf(collection: Value): Pair[] {
  if (isMapping(collection))
    return [...collection.entries].map(([key, value]) => ({
      key: stringValue(key, UNMARKED, lineageOfKey(collection, key)),
      value,
    }));
  if (isSequence(collection)) {
    return collection.elements.map((value, index) => ({
      key: collection.kind === 'set' ? value : numberValue(index),
      value,
    }));
  }
  const value = isIterable(collection) ? elementOf(collection) : undefined;
  if (!value) throw new EvaluationError(`cannot loop over this ${collection.kind} value`, collection.marks);
  return [{ key: keyOf(collection), value }];
}

/** Two loops over one collection, one inside the other, differ in how many names are bound around them. */
function identifiedPair(collection: Value, scope: Scope): Pair {
  const [{ key, value }] = pairsOf(collection) as [Pair];
  const depth = scope.bindings.size - Number(scope.bindings.has('count')) - Number(scope.bindings.has('each'));
  return {
    key: scope.identify(key, `key ${depth} of`, [collection]),
    value: scope.identify(value, `element ${depth} of`, [collection]),
  };
}

/** Runs the body with the loop's names bound. The caller puts the collection's marks on the result. */
export function loop(node: For | ForDirective, collection: Value, scope: Scope, body: () => void): void {
  const outer = scope.bindings;
  const pairs = collection.kind === 'unknown' ? [identifiedPair(collection, scope)] : pairsOf(collection);
  spend(pairs.length);
  if (pairs.length === 0) return;
  const bindings = new Map(outer);
  scope.bindings = bindings;
  try {
    for (const { key, value } of pairs) {
      if (node.keyVariable) bindings.set(node.keyVariable.name, key);
      bindings.set(node.valueVariable.name, value);
      // An unknown collection may be empty, and then nothing in the body fails.
      if (collection.kind === 'unknown') attempt(body);
      else reachedBy(collection.marks, body);
    }
  } finally {
    scope.bindings = outer;
  }
}

export function evaluateFor(node: For, scope: Scope): Value {
  const collection = scope.evaluate(node.collection);
  const keys: Value[] = [];
  const values: Value[] = [];
  const deciding = new Set<Marks>([collection.marks]);
  let timing = outerTiming([collection]);
  let size = 0;

  const add = (): void => {
    const key = node.key && asKey(scope.evaluate(node.key));
    const value = scope.evaluate(node.value);
    size += sizeOf(value) + (key ? sizeOf(key) - 1 : 0);
    checkSize(size);
    if (key) keys.push(key);
    values.push(value);
  };
  const passes = (): Value =>
    node.condition ? convertPresent(scope.evaluate(node.condition), BOOL, 'the condition') : boolValue(true);
  // Terraform checks a constant condition even when there is nothing to filter.
  if (node.condition?.kind === 'template' && node.condition.parts.every((part) => part.kind === 'text')) passes();

  loop(node, collection, scope, () => {
    const condition = passes();
    deciding.add(condition.marks);
    if (condition.kind === 'unknown') {
      timing = worstTiming(timing, condition.timing);
      attempt(add);
    } else if (condition.kind === 'bool' && condition.value) reachedBy(condition.marks, add);
  });

  const marks = joinAll(deciding);
  if (node.key)
    return reachedBy(marks, () => mark(objectFrom(keys, values, node.groups ? 'group' : 'reject', timing), marks));
  return timing
    ? unknownList(timing, marks, values.length > 0 ? either(values) : undefined)
    : tupleValue(values, marks);
}

/** Builds an object. `timing` is given where it is not known which of the entries are there. */
export function objectFrom(
  givenKeys: readonly Value[],
  values: readonly Value[],
  duplicates: 'replace' | 'reject' | 'group',
  timing?: Timing,
): Value {
  const keys = givenKeys.map(asKey);
  const marks = joinAll(keys.map((key) => key.marks));
  const keysTiming = worstTiming(timing, outerTiming(keys));
  if (keysTiming) {
    if (values.length === 0) return unknownMap(keysTiming, marks);
    const element = duplicates === 'group' ? unknownList(keysTiming, marks, either(values)) : either(values);
    return unknownMap(keysTiming, marks, element, either(keys));
  }

  const entries = new Map<string, Value>();
  const groups = new Map<string, Value[]>();
  values.forEach((value, index) => {
    const name = textOf(keys[index] ?? value) ?? '';
    if (duplicates === 'reject' && entries.has(name)) throw new EvaluationError('two items give the same key', marks);
    if (duplicates === 'group') addTo(groups, name, value);
    else entries.set(name, value);
  });
  groups.forEach((group, name) => entries.set(name, tupleValue(group)));
  return keepingKeys({ kind: 'object', entries: inKeyOrder(entries), marks }, keys);
}

function asKey(key: Value): Value {
  if (key.kind === 'null') throw new NullKeyError('a key is null', key.marks);
  return convertPresent(key, STRING, 'a key');
}
