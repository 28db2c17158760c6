// The position in the values of a `for_each` that stays, as in `{ for i, zone in var.zones : i => 100 + i }`.
import type { Expression } from 'tf-codemod';
import { type IndexUse, useOf } from './count-index-uses.js';
import { isComparedWithLength } from './offsets.js';
import { positionUses, readsOfPosition } from './positional.js';
import { getsNewForEach, type Site } from './sites.js';
import { subscriptAround } from './subscripts.js';

/** The uses of the loop's position in its values that a pin could replace. A local value may have other readers. */
export function usesInLoop(site: Site): IndexUse[] {
  const { loop, interpolations = [] } = site.positional ?? {};
  if (!loop || getsNewForEach(site) || interpolations.length > 0 || !site.repeat.contains(loop)) return [];
  return positionUses(loop)
    .filter((index) => loop.value.contains(index) && !readsOfPosition(index, loop, site.block).some(needsPlaceInList))
    .map((index) => useOf(index));
}

/** A loop may take the position on to a subscript under another name. */
function needsPlaceInList(read: Expression): boolean {
  const feedsLoop =
    read.closest('for', ({ collection }) => collection.contains(read)) ??
    read.closest('attribute', ({ name }) => name === 'for_each');
  return feedsLoop !== undefined || subscriptAround(read) !== undefined || isComparedWithLength(read);
}
