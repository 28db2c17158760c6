import { stringValue } from '../../values/construct.js';
import { isMapping, isSequence } from '../../values/contents.js';
import { textOf } from '../../values/convert.js';
import { type Derivation, derivationOf, lineageOfKey } from '../../values/lineage.js';
import { joinMarks, UNMARKED } from '../../values/marks.js';
import type { Mapping, Marks, Value } from '../../values/value.js';
import type { Leaf } from './text-sets.js';

/** The keys of a map, as texts. */
export function keysOf(map: Mapping): Value[] {
  return Array.from(map.entries.keys(), (key) => stringValue(key, UNMARKED, lineageOfKey(map, key)));
}

/** What a collection holds, keys included; undefined for a single value. */
export function partsOf(value: Value): readonly Value[] | undefined {
  if (isSequence(value)) return value.elements;
  if (isMapping(value)) return [...keysOf(value), ...value.entries.values()];
  if (value.kind !== 'unknown' || !value.element) return undefined;
  return value.key ? [value.key, value.element] : [value.element];
}

export function leafOf(value: Value, marks: Marks): Leaf {
  return { value, text: value.kind === 'bool' ? undefined : textOf(value), marks: joinMarks(marks, value.marks) };
}

/** `around` are the marks of the collections that the value lies in. */
export function leavesOf(value: Value, around: Marks = UNMARKED, leaves: Leaf[] = []): Leaf[] {
  const parts = partsOf(value);
  if (!parts) leaves.push(leafOf(value, around));
  const marks = parts ? joinMarks(around, value.marks) : around;
  for (const part of parts ?? []) leavesOf(part, marks, leaves);
  return leaves;
}

/**
 * The leaves of a value, and those of all that they were made from, but not of a text that they were cut out of. The
 * search does not go past a leaf that `stopsAt` picks, or through a derivation that is in `seen`.
 */
export function* ingredientsOf(
  value: Value,
  around: Marks = UNMARKED,
  seen: Pick<Set<Derivation>, 'has' | 'add'> = new Set(),
  stopsAt?: (leaf: Leaf) => boolean,
): Generator<Leaf> {
  const pending = leavesOf(value, around);
  for (const leaf of pending) {
    if (stopsAt?.(leaf)) continue;
    yield leaf;
    const derivation = derivationOf(leaf.value);
    if (!derivation || derivation.making === 'cut' || seen.has(derivation)) continue;
    seen.add(derivation);
    for (const input of derivation.inputs) leavesOf(input, leaf.marks, pending);
  }
}
