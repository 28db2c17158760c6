import { isMapping, isSequence } from '../../values/contents.js';
import type { Value } from '../../values/value.js';
import { fingerprintOf } from '../fingerprints.js';

/** What parts the items of a list that is joined into a text, or written as JSON. */
const SEPARATORS = /[\s,;"[\]]+/;

/**
 * Whether a value is an earlier one with at most some elements left out, at any depth. So it is with an argument that
 * lists the items, such as a load balancer's subnets, which no choice of keys can keep from changing.
 */
export function onlyLosesElements(before: Value, after: Value): boolean {
  if (fingerprintOf(before, 'converted') === fingerprintOf(after, 'converted')) return true;
  if (isSequence(before) && isSequence(after)) return isSubsequence(before.elements, after.elements, onlyLosesElements);
  if (isMapping(before) && isMapping(after)) {
    return [...after.entries].every(([key, value]) => {
      const old = before.entries.get(key);
      return old !== undefined && onlyLosesElements(old, value);
    });
  }
  if (before.kind !== 'string' || after.kind !== 'string') return false;
  const [old, fresh] = [before, after].map(({ value }) => value.split(SEPARATORS)) as [string[], string[]];
  return fresh.length < old.length && isSubsequence(old, fresh, Object.is);
}

function isSubsequence<Item>(
  before: readonly Item[],
  after: readonly Item[],
  matches: (old: Item, fresh: Item) => boolean,
): boolean {
  let found = 0;
  for (const item of before) if (found < after.length && matches(item, after[found] as Item)) found++;
  return found === after.length;
}
