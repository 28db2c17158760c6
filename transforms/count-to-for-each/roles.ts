import type { Block } from 'tf-codemod';
import { listed } from '#analysis';
import { behindLocals } from '../shared/expressions.js';
import { type Conversion, sharesKey } from './conversion.js';
import { describe, isSourceOf } from './key-lists.js';
import { repeatedTarget } from './lists.js';
import { shapesIn } from './shapes.js';
import { isRebuilt } from './sites.js';
import type { Use } from './uses.js';

/** What each use of the position in a block becomes. */
export interface Roles {
  readonly item: readonly Use[];
  readonly key: readonly Use[];
  readonly position: readonly Use[];
  /** The converted sibling whose instances the block is counted by, if `for_each` can simply name it. */
  readonly follows: Block | undefined;
}

export function rolesOf(own: Conversion, converted: ReadonlyMap<Block, Conversion>): Roles {
  const { site, list } = own;
  const key = site.uses.filter((use) => use.kind === 'sibling' && sharesKey(use, own, converted.get(use.sibling)));
  const items = site.uses.filter((use) => use.kind === 'item' && isSourceOf(list, use.list));
  const needsPosition = site.uses.length > key.length + items.length;
  // `each` has room for two things, so where it must hold the position, only an item that is its own key fits beside it.
  const holdsItem =
    list.source?.rule.kind === 'string' ? !list.isPadded : list.holdsItems && !needsPosition && isRebuilt(site);
  const item = holdsItem ? items : [];
  const position = site.uses.filter((use) => !key.includes(use) && !item.includes(use));
  const count = site.positional ? undefined : site.repeat.value.unwrapped;
  const counted = count?.name === 'length' ? count.elements().first()?.unwrapped : undefined;
  const sibling = counted && repeatedTarget(counted);
  const canFollow = sibling && converted.get(sibling)?.list.id === list.id && item.length + position.length === 0;
  return { item, key, position, follows: canFollow ? sibling : undefined };
}

/** What still depends on the order of the list. */
export function warningsOf({ site, list }: Conversion, { position }: Roles): string[] {
  const others = position.flatMap((use) =>
    use.kind === 'item' && !isSourceOf(list, use.list) ? describe(use.list) : [],
  );
  const siblings = position.flatMap((use) => (use.kind === 'sibling' ? use.sibling.address : []));
  const computed = position.flatMap(({ kind, index }) =>
    kind === 'position' ? (index.closest('attribute')?.name ?? []) : [],
  );
  const number = shapesIn(site.shape).find(
    (part) => part.kind === 'assumed' && behindLocals(part.count).literal !== undefined,
  );
  return [
    computed.length > 0 &&
      `The position in the list still decides ${listed(computed)}, so removing an item still changes the ones after it. To cure that, give each item that value explicitly.`,
    others.length + siblings.length > 0 &&
      `Each instance still reads ${listed([...others, ...siblings])} by position, so removing an item changes the ones after it unless the same position goes there too. One list of objects would cure that.`,
    number && 'The count was a fixed number. The instances now follow the length of the list.',
  ].filter((warning) => typeof warning === 'string');
}
