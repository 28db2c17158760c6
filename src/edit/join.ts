import type { Node } from '../syntax/ast.js';
import type { Gap } from './gap.js';
import { type ItemsOwner, spliceOfGap } from './items.js';
import { isJoinable, type Splice } from './splice.js';

/**
 * The splices of several changes that `Claims` has admitted, made fit to be applied together. Commas and blank lines
 * depend on the neighbours, so a gap between two items that several changes rewrite is rewritten once for all of them.
 */
export function joinSplices(splices: readonly Splice[]): Splice[] {
  const byContainer = new Map<Node, (Splice & { owner: ItemsOwner })[]>();
  for (const splice of splices.filter(isJoinable)) {
    const { node } = splice.owner.container;
    const others = byContainer.get(node);
    if (others) others.push(splice);
    else byContainer.set(node, [splice]);
  }
  // The order of the splices settles that of insertions at one point, so a joined one takes the place of a part.
  const replacements = new Map<Splice, Splice | undefined>();
  for (const run of [...byContainer.values()].flatMap(touchingRuns)) {
    if (run.length === 1) continue;
    const owners = run.map(({ owner }) => owner);
    const first = owners[0] as ItemsOwner;
    const joined = spliceOfGap({ ...first, gap: joinGaps(owners.map(({ gap }) => gap)) });
    for (const [index, splice] of run.entries()) replacements.set(splice, index === 0 ? joined : undefined);
  }
  return splices.flatMap((splice) => (replacements.has(splice) ? (replacements.get(splice) ?? []) : splice));
}

/** Two gaps touch unless an item that stays lies between them. */
function touchingRuns<Owned extends { owner: ItemsOwner }>(splices: readonly Owned[]): Owned[][] {
  const runs: Owned[][] = [];
  let right = Number.NEGATIVE_INFINITY;
  for (const splice of splices.toSorted((one, other) => one.owner.gap.left - other.owner.gap.left)) {
    const { gap } = splice.owner;
    if (gap.left < right) runs.at(-1)?.push(splice);
    else runs.push([splice]);
    right = Math.max(right, gap.right);
  }
  return runs;
}

/** The gaps are in order of their left ends. */
function joinGaps(gaps: readonly Gap[]): Gap {
  return {
    left: (gaps[0] as Gap).left,
    right: gaps.reduce((right, gap) => Math.max(right, gap.right), 0),
    taken: new Set(gaps.flatMap(({ taken }) => [...taken])),
    arrivals: gaps.flatMap(({ arrivals }) => arrivals),
    opens: gaps.some(({ opens }) => opens),
  };
}
