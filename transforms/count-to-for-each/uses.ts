import type { Block, Expression, Reference } from 'tf-codemod';
import { type ast, cached, callOn, splatEnd } from '#analysis';
import { isReference } from '../shared/expressions.js';
import { isClosed } from '../shared/traversals.js';
import { actionNamedBy } from './actions.js';
import { type List, listAt, listBefore, repeatedTarget } from './lists.js';

/** How a block uses one `count.index`, or one `each.key` that is a position. */
export type Use = { readonly index: Reference } & (
  | {
      /** `list[count.index]`, or `element(list, count.index)`, which wraps around. */
      readonly kind: 'item';
      readonly list: List;
      readonly wraps: boolean;
      /** The traversal or the call. */
      readonly node: Expression;
      /** The part of `node` that gives the item. */
      readonly span: ast.Span;
    }
  | { readonly kind: 'sibling'; readonly sibling: Block; readonly wraps: boolean }
  | { readonly kind: 'position' }
);

/** The step that picks one instance: in `x[0].id` or `x.*.id[0]`. */
export function instanceStep({ rawSteps: steps }: Reference): ast.IndexStep | undefined {
  const step = steps[splatEnd(steps)];
  return step?.kind === 'index-step' ? step : undefined;
}

function useOf(index: Reference): Use {
  const outer = (callOn(index, 'tonumber') ?? index).wrapped;
  const node = outer.parent as Expression;
  const { syntax } = node;
  if (syntax.kind === 'traversal') {
    const step = syntax.steps.find((each) => each.kind === 'index-step' && each.key === outer.syntax);
    const named = actionNamedBy(node);
    if (named && step === named.step) return { index, kind: 'sibling', sibling: named.action, wraps: false };
    const sibling = repeatedTarget(node);
    if (sibling && isReference(node) && step && step === instanceStep(node))
      return { index, kind: 'sibling', sibling, wraps: false };
    const list = step && listBefore(node, syntax, step);
    if (list && isPlainList(list))
      return { index, kind: 'item', list, wraps: false, node, span: { start: syntax.start, end: step.end } };
  } else if (syntax.kind === 'call' && syntax.name === 'element' && syntax.args[0] && syntax.args[1] === outer.syntax) {
    const list = listAt(node.child(syntax.args[0]));
    const sibling = repeatedTarget(list.node);
    const coversAll = isReference(list.node) && splatEnd(list.node.rawSteps) === list.node.rawSteps.length;
    if (sibling && coversAll) return { index, kind: 'sibling', sibling, wraps: true };
    if (isPlainList(list)) return { index, kind: 'item', list, wraps: true, node, span: syntax };
  }
  return { index, kind: 'position' };
}

/** After a full splat, a subscript applies to each element and not to the list. */
function isPlainList(list: List): boolean {
  const isInSplat =
    list.syntax !== list.node.syntax &&
    list.syntax.kind === 'traversal' &&
    list.syntax.steps.some(({ kind }) => kind === 'splat-step');
  return !isInSplat && isClosed(list.node, list.syntax);
}

const REPETITION = ['count', 'count.index', 'each', 'each.key', 'each.value'];

const ownReferences = new WeakMap<Block, readonly Reference[]>();

/** A block's references to `count` or `each`, with one of these addresses. */
export function repetitionReferences(block: Block, ...addresses: readonly string[]): Reference[] {
  const all = cached(ownReferences, block, () => [...block.find('reference', { address: REPETITION })]);
  return all.filter(({ address }) => addresses.includes(address));
}

export function usesIn(block: Block, ...addresses: readonly string[]): Use[] {
  return repetitionReferences(block, ...addresses).map(useOf);
}
