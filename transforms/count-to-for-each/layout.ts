import type { Expression } from 'tf-codemod';
import { cached, type Outcomes, outcomesOf } from '#analysis';
import type { List } from './lists.js';
import { valueId } from './shape.js';

/** Keys that come from one list. At any position that the list has, the key is that of the item there. */
export type ItemKeys =
  | { readonly kind: 'all'; readonly list: List }
  /** The first `count` items. The old code failed, or could not count, past the end of the list. */
  | ({ readonly kind: 'first' } & Counted)
  /** `count` keys, of which those past the end of the list are numbers. */
  | ({ readonly kind: 'padded' } & Counted);

interface Counted {
  readonly list: List;
  readonly count: Expression;
  /** What gives the count. `max` is never less than the list's length, and `min` never more. */
  readonly origin: 'max' | 'min' | 'computed' | 'number';
}

/** The keys of a block once its conditions are settled. */
export type Leaf =
  | { readonly kind: 'empty' }
  /** One instance that serves all the items. */
  | { readonly kind: 'shared' }
  /** Replicas, which keep their numbers. */
  | { readonly kind: 'numbered'; readonly count: Expression }
  | ItemKeys;

/** Which key a block has at each position. It has as many keys as the old code had instances, for every input. */
export type Layout =
  | Leaf
  | { readonly kind: 'choice'; readonly condition: Expression; readonly parts: readonly [Layout, Layout] }
  /** `part`, unless `count` is 0. */
  | { readonly kind: 'scaled'; readonly count: Expression; readonly part: Layout };

/** A leaf, with what is known of the conditions that lead to it. */
export interface Branch {
  readonly outcomes: Outcomes;
  readonly leaf: Leaf;
}

const branches = new WeakMap<Layout, readonly Branch[]>();

export function branchesIn(layout: Layout): readonly Branch[] {
  const under = (outcomes: Outcomes, part: Layout): Branch[] =>
    branchesIn(part).map((branch) => ({ outcomes: [...outcomes, ...branch.outcomes], leaf: branch.leaf }));
  return cached(branches, layout, () => {
    if (layout.kind === 'choice')
      return layout.parts.flatMap((part, i) => under(outcomesOf(layout.condition, i === 0), part));
    if (layout.kind !== 'scaled') return [{ outcomes: [], leaf: layout }];
    const isPositive = `${valueId(layout.count)} > 0`;
    return [...under([[isPositive, true]], layout.part), ...under([[isPositive, false]], { kind: 'empty' })];
  });
}

export function leavesOf(layout: Layout): Leaf[] {
  if (layout.kind === 'choice') return [...leavesOf(layout.parts[0]), ...leavesOf(layout.parts[1])];
  return layout.kind === 'scaled' ? [...leavesOf(layout.part), { kind: 'empty' }] : [layout];
}

/** The lists that give the keys, each once. */
export function listsOf(layout: Layout): List[] {
  const lists: List[] = [];
  for (const leaf of leavesOf(layout))
    if ('list' in leaf && !lists.some(({ id }) => id === leaf.list.id)) lists.push(leaf.list);
  return lists;
}

/** The same layout over other lists of the same lengths. */
export function withLists(layout: Layout, replace: (list: List) => List): Layout {
  if (layout.kind === 'scaled') return { ...layout, part: withLists(layout.part, replace) };
  if (layout.kind === 'choice')
    return { ...layout, parts: [withLists(layout.parts[0], replace), withLists(layout.parts[1], replace)] };
  return 'list' in layout ? { ...layout, list: replace(layout.list) } : layout;
}

/** Whether each of its keys is that of an item. */
export function hasOnlyItems(leaf: Leaf): boolean {
  return leaf.kind === 'empty' || leaf.kind === 'all' || leaf.kind === 'first';
}
