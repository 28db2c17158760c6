import { byContents, isMapping, isSequence, lengthOf } from './contents.js';
import { sameType, typeOf } from './types.js';
import type { Value } from './value.js';

/** Terraform's `==`, for wholly known values. Nothing is converted: a list never equals a tuple. */
export function equals(a: Value, b: Value): boolean {
  if (a.kind !== b.kind || a.kind === 'unknown') return false;
  if (a.kind === 'null') return true;
  if (a.kind === 'string' && b.kind === 'string') return a.value === b.value;
  if (a.kind === 'number' && b.kind === 'number') return a.value.equals(b.value);
  if ((isSequence(a) || isMapping(a)) && (isSequence(b) || isMapping(b)) && lengthOf(a) !== lengthOf(b)) return false;
  return identityOf(a) === identityOf(b) && sameType(typeOf(a), typeOf(b));
}

const identityOfContents = byContents((collection): string => {
  if (isSequence(collection)) return `[${collection.elements.map(identityOf).join()}]`;
  return `{${[...collection.entries].map(([key, value]) => JSON.stringify(key) + identityOf(value)).join()}}`;
});

/** Text that two wholly known values of one type share exactly when they are equal. */
export function identityOf(value: Value): string {
  switch (value.kind) {
    case 'null':
    case 'unknown':
      return value.kind;
    case 'string':
      return JSON.stringify(value.value);
    case 'number':
    case 'bool':
      return value.value.toString();
    default:
      return identityOfContents(value);
  }
}

/** The first of each group of equal values, which must be wholly known and of one type. */
export function distinctValues(values: readonly Value[]): Value[] {
  const seen = new Set<string>();
  return values.filter((value) => seen.size < seen.add(identityOf(value)).size);
}
