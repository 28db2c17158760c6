import { nullValue, numberValue, objectValue, stringValue } from '../values/construct.js';
import { isCollection, isMapping, isSequence, lengthOf } from '../values/contents.js';
import type { Value } from '../values/value.js';
import { differencesBetween } from './differences.js';
import { type Finding, isRefutation } from './findings.js';
import { fingerprintOf } from './fingerprints.js';
import type { Stage } from './trial.js';
import type { PlannedObject } from './objects.js';
import { asFirstSorting } from './stand-ins.js';

/** The objects of the two sides in one trial. */
export type Objects = Readonly<Record<'old' | 'new', readonly PlannedObject[]>>;

/**
 * For a change that pins an order, the differences that the pin does not explain. With a new key that sorts `first`,
 * each argument must be what the old code gives for that key, or what it gives for one that sorts `last`. An argument
 * that pairs a pinned list with a sorted one is neither.
 *
 * Where it is not known which keys are new, or code builds other keys from the new one so that it does not come last,
 * only the sizes of lists and maps can be compared.
 */
export function unexplainedByOrder(first: Objects, last: Objects | undefined, stage: Stage): Finding[] {
  const between = (old: readonly PlannedObject[], fresh: readonly PlannedObject[]): Finding[] =>
    differencesBetween(old, fresh, stage).filter(isRefutation);
  const despite = (change: (value: Value) => Value): Finding[] =>
    between(withValues(first.old, change), withValues(first.new, change));
  if (!last || between(last.old, last.new).length > 0) return despite(sizesOf);
  const asPinned = new Set(between(withValues(last.old, asIfFirst), first.new).map(({ argument }) => argument));
  return despite(inAnyOrder).filter(({ argument }) => asPinned.has(argument));
}

function withValues(objects: readonly PlannedObject[], change: (value: Value) => Value): PlannedObject[] {
  return objects.map((object) => ({
    ...object,
    arguments: new Map(Array.from(object.arguments, ([name, value]) => [name, change(value)])),
  }));
}

function rebuilt(
  value: Value,
  text: (old: string) => string,
  order: (items: Value[], isSet: boolean) => Value[],
): Value {
  const each = (part: Value): Value => rebuilt(part, text, order);
  if (value.kind === 'string') return stringValue(text(value.value), value.marks);
  if (isSequence(value)) return { ...value, elements: order(value.elements.map(each), value.kind === 'set') };
  if (isMapping(value))
    return {
      ...value,
      entries: objectValue(Array.from(value.entries, ([key, entry]) => [text(key), each(entry)])).entries,
    };
  if (value.kind !== 'unknown' || !value.identity) return value;
  return { ...value, identity: { operation: value.identity.operation, operands: value.identity.operands.map(each) } };
}

function sorted(items: Value[]): Value[] {
  const keyed = items.map((item) => [fingerprintOf(item, 'exact'), item] as const);
  return keyed.sort(([a], [b]) => (a < b ? -1 : 1)).map(([, item]) => item);
}

/** The value with the key that sorts last spelt as the one that sorts first, and left where it is in lists. */
function asIfFirst(value: Value): Value {
  return rebuilt(value, asFirstSorting, (items, isSet) => (isSet ? sorted(items) : items));
}

function inAnyOrder(value: Value): Value {
  return rebuilt(value, (text) => text, sorted);
}

function sizesOf(value: Value): Value {
  return isCollection(value) ? numberValue(lengthOf(value)) : nullValue();
}
