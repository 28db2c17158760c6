import type { Mapping, Sequence, Value } from './value.js';

export type Collection = Sequence | Mapping;

export function isSequence(value: Value): value is Sequence {
  return value.kind === 'tuple' || value.kind === 'list' || value.kind === 'set';
}

export function isMapping(value: Value): value is Mapping {
  return value.kind === 'object' || value.kind === 'map';
}

export function isCollection(value: Value): value is Collection {
  return isSequence(value) || isMapping(value);
}

export function childrenOf(collection: Collection): readonly Value[] {
  return isSequence(collection) ? collection.elements : [...collection.entries.values()];
}

export function lengthOf(collection: Collection): number {
  return isSequence(collection) ? collection.elements.length : collection.entries.size;
}

function isScalar(value: Value): boolean {
  return !isCollection(value) && !(value.kind === 'unknown' && value.element);
}

/** Memoises a fact about a collection's contents, which every marked copy of the collection shares. */
export function byContents<T>(compute: (collection: Collection) => T): (collection: Collection) => T {
  const facts = new WeakMap<object, T>();
  return (collection) => {
    // A weak entry costs more, in collecting garbage above all, than a look at a few scalars.
    if (lengthOf(collection) <= 8 && childrenOf(collection).every(isScalar)) return compute(collection);
    const contents = isSequence(collection) ? collection.elements : collection.entries;
    const known = facts.get(contents);
    if (known !== undefined || facts.has(contents)) return known as T;
    const fact = compute(collection);
    facts.set(contents, fact);
    return fact;
  };
}

/** The same collection with each element replaced. The caller keeps a set distinct and in order. */
export function mapChildren(collection: Collection, replace: (child: Value) => Value): Collection {
  if (isSequence(collection)) return { ...collection, elements: collection.elements.map((child) => replace(child)) };
  return { ...collection, entries: new Map([...collection.entries].map(([key, child]) => [key, replace(child)])) };
}
