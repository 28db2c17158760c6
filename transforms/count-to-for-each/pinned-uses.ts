// Which uses of the position get the pinned one, and how each is written.
import { type Expression, type Fragment, hcl } from 'tf-codemod';
import { binderAt, isErrorCaught } from '#analysis';
import { asNumber, type IndexUse } from './count-index-uses.js';
import { kindOf, listAt } from './lists.js';
import { usesInLoop } from './loop-positions.js';
import { isComparedWithLength } from './offsets.js';
import { collectionOf, isParallel } from './parallel-lists.js';
import type { Site } from './sites.js';
import { type Subscript, subscriptAround } from './subscripts.js';

/** Whether a use computes something from the position, and does not pair the item with what stands at its place. */
export function suitsPin(site: Site, { index }: IndexUse): boolean {
  if (binderAt(index, 'local')) return false;
  const subscript = subscriptAround(index);
  if (subscript) return !isParallel(site, subscript) && isSafe(subscript, index);
  // A condition that guards a subscript must test the position that the subscript reads.
  const choice = index.closest('conditional', ({ condition }) => condition.contains(index));
  const guarded = [...site.uses, ...usesInLoop(site)].filter(
    (use) => choice?.contains(use.index) && !choice.condition.contains(use.index) && subscriptAround(use.index),
  );
  return guarded.length > 0 ? guarded.every((use) => suitsPin(site, use)) : !isComparedWithLength(index);
}

/** A pin may lie past the end of a collection, so the subscript must go round it, or be made to. */
function isSafe(subscript: Subscript, position: Expression): boolean {
  const { node, step, wraps, sibling } = subscript;
  if (wraps || isErrorCaught(node)) return true;
  if (step === undefined || !('steps' in node)) return false;
  if (sibling) return sibling.has('count') && subscript.key === asNumber(position).wrapped;
  const isAfterSplat = node.steps.slice(0, step).some(({ kind }) => kind === 'splat');
  const isText = subscript.key.unwrapped.kind === 'template';
  return !isAfterSplat && !isText && kindOf(listAt(collectionOf(subscript))) !== 'map';
}

/** Makes the subscripts that hold these pinned positions go round their collections, where they would fail past the end. */
export function wrapSubscripts(pinned: readonly IndexUse[]): void {
  const byKey = new Map(pinned.flatMap(({ index }) => subscriptAround(index) ?? []).map((each) => [each.key, each]));
  for (const { node, key, step, wraps, sibling } of byKey.values()) {
    if (wraps || sibling || step === undefined || !('steps' in node) || isErrorCaught(node)) continue;
    const element = hcl`element(${node.upTo(step)}, ${key})`;
    (step + 1 < node.steps.length ? node.upTo(step + 1) : node).replaceWith(element);
  }
}

/** The code for a pinned position at a use. The pick of an instance goes round the instances. */
export function pinnedAt({ index }: IndexUse, position: Fragment): Fragment {
  const subscript = subscriptAround(index);
  const mayFail = subscript && !subscript.wraps && !isErrorCaught(subscript.node);
  return mayFail && subscript.sibling ? hcl`${position} % length(${subscript.sibling.ref()})` : position;
}
