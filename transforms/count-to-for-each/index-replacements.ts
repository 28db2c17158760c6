import type { Block, Expression } from 'tf-codemod';
import type { Conversion } from './conversion.js';
import type { IndexUse } from './count-index-uses.js';
import { leavesOf } from './layout.js';
import { SHARED_KEY } from './list-code.js';
import { argumentTo, isWholeOrSplat, repeatedTarget } from './lists.js';
import { type PairedReads, pairedReadsOf } from './paired-reads.js';
import { readsOwnItem, sharesKey } from './same-keys.js';
import { getsNewForEach } from './sites.js';

/** What each use of the position in a block becomes. */
export interface Replacements {
  readonly item: readonly IndexUse[];
  readonly key: readonly IndexUse[];
  /** Those that read the item's place in the list, and those that read its pin. */
  readonly position: readonly IndexUse[];
  readonly pinned: readonly IndexUse[];
  readonly paired: PairedReads | undefined;
  /** The converted block whose instances this one counts, if `for_each` can simply name it. */
  readonly follows: Block | undefined;
}

export function replacementsOf(
  own: Conversion,
  converted: ReadonlyMap<Block, Conversion>,
  pinned: readonly IndexUse[] = [],
): Replacements {
  const { site, list } = own;
  const key = site.uses.filter((use) => use.kind === 'sibling' && sharesKey(use, own, converted.get(use.sibling)));
  const items = site.uses.filter((use) => readsOwnItem(use, list));
  const needsPosition = site.uses.some((use) => ![key, items, pinned].some((uses) => uses.includes(use)));
  // If `each.value` must hold the position, the item is at hand only where it is a string, and so is `each.key`.
  const isOwnKey = list.itemRule.kind === 'string';
  const holdsItem = isOwnKey || (list.holdsItems && !needsPosition && getsNewForEach(site));
  const item = holdsItem ? items : [];
  const open = site.uses.filter((use) => !key.includes(use) && !item.includes(use) && !pinned.includes(use));
  const paired = pairedReadsOf(own, open, converted);
  const position = open.filter((use) => !paired?.uses.includes(use));
  const sibling = site.positional ? undefined : countedBlock(site.repeat.value.unwrapped);
  const needsOnlyKey = position.length === 0 && !paired?.readsValue && (isOwnKey || item.length === 0);
  const canFollow = sibling && converted.get(sibling)?.list.id === list.id && needsOnlyKey;
  return { item, key, position, pinned, paired, follows: canFollow ? sibling : undefined };
}

/** The block whose instances `length(R)` or `length(R[*].id)` counts. */
function countedBlock(count: Expression): Block | undefined {
  const counted = count.kind === 'call' ? argumentTo('length', count)?.unwrapped : undefined;
  return counted && isWholeOrSplat(counted) ? repeatedTarget(counted) : undefined;
}

/** The keys that are not those of items. */
export function notesOf({ list }: Conversion): string[] {
  const kinds = new Set(leavesOf(list.layout).map(({ kind }) => kind));
  return [
    kinds.has('shared') && `Where the count is 1 whatever the items are, that instance has the key "${SHARED_KEY}".`,
    (kinds.has('padded') || kinds.has('numbered')) && 'An instance that has no item keeps its number as its key.',
  ].filter((note) => typeof note === 'string');
}
