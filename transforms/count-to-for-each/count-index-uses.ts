import type { Block, Expression, Name, Part, Reference, TraversalStep } from 'tf-codemod';
import { cached, callOn, instanceStepIn, meansTheSameAnywhere } from '#analysis';
import { isWholeOrSplat, type List, listAt, listBefore, repeatedTarget } from './lists.js';

/** How a block uses one `count.index`, or one `each.key` or loop variable that is a position. */
export type IndexUse = { readonly index: Reference | Name } & (
  | {
      /** `list[count.index]`, or `element(list, count.index)`, which wraps around. */
      readonly kind: 'item';
      readonly list: List;
      readonly wraps: boolean;
      /** The traversal or the call. */
      readonly node: Expression;
      /** The part of `node` that gives the item, and the steps that follow it. */
      readonly item: Expression | Part;
      readonly after: readonly TraversalStep[];
    }
  /** The index of an instance of another block. */
  | { readonly kind: 'sibling'; readonly sibling: Block; readonly wraps: boolean }
  | { readonly kind: 'position' }
);

/** An index with the `tonumber()` around it. */
export function asNumber(index: Expression): Expression {
  return callOn(index, 'tonumber') ?? index;
}

/** What is done with a position, or with a `number` that is computed from it. */
export function useOf(index: Reference | Name, number: Expression = asNumber(index)): IndexUse {
  const outer = number.wrapped;
  const node = outer.parent as Expression;
  const at = 'steps' in node ? node.steps.findIndex((step) => step.kind === 'index' && step.key === outer) : -1;
  if ('steps' in node && at >= 0) {
    const { steps } = node;
    const sibling = repeatedTarget(node);
    if (sibling && steps[at] === instanceStepIn(steps)) return { index, kind: 'sibling', sibling, wraps: false };
    // After a splat, a subscript applies to each element and not to the list.
    const list = steps.slice(0, at).some(({ kind }) => kind === 'splat') ? undefined : listBefore(node, at);
    const after = steps.slice(at + 1);
    if (list && meansTheSameAnywhere(list.expression, node))
      return {
        index,
        kind: 'item',
        list,
        wraps: false,
        node,
        item: after.length > 0 ? node.upTo(at + 1) : node,
        after,
      };
  } else if (node.kind === 'call' && node.name === 'element' && node.args[1] === outer) {
    const list = listAt(node.args[0] as Expression);
    const sibling = repeatedTarget(list.node);
    if (sibling && isWholeOrSplat(list.node)) return { index, kind: 'sibling', sibling, wraps: true };
    if (meansTheSameAnywhere(list.node)) return { index, kind: 'item', list, wraps: true, node, item: node, after: [] };
  }
  return { index, kind: 'position' };
}

/** The lists that these uses index. */
export function indexedLists(uses: readonly IndexUse[]): List[] {
  return uses.filter((use) => use.kind === 'item').map(({ list }) => list);
}

const REPETITION = ['count', 'count.index', 'each', 'each.key', 'each.value'];

const ownReferences = new WeakMap<Block, readonly Reference[]>();

/** A block's references to `count` or `each`, with one of these addresses. */
export function repetitionReferences(block: Block, ...addresses: readonly string[]): Reference[] {
  const all = cached(ownReferences, block, () => [...block.find('reference', { address: REPETITION })]);
  return all.filter(({ address }) => addresses.includes(address));
}

const usesByIndex = new WeakMap<Reference, IndexUse>();

export function usesIn(block: Block, ...addresses: readonly string[]): IndexUse[] {
  return repetitionReferences(block, ...addresses).map((index) => cached(usesByIndex, index, () => useOf(index)));
}
