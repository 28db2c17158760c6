import { contradict, type Outcomes, outcomesAt } from '#analysis';
import type { Conversion } from './conversion.js';
import type { IndexUse } from './count-index-uses.js';
import { type KeyList, startsWith } from './key-lists.js';
import { type Branch, branchesIn, hasOnlyItems, type Leaf, leavesOf } from './layout.js';
import { valueId } from './shape.js';

// What holds of two blocks' keys for every input. Each answer comes from their layouts, and never from today's values.

/** The leaves of two lists that some input may choose together, where these outcomes hold. */
function leavesTogether(own: KeyList, other: KeyList, known: Outcomes): [Leaf, Leaf][] {
  const possible = ({ layout }: KeyList): Branch[] =>
    branchesIn(layout).filter(({ outcomes }) => !contradict(outcomes, known));
  const others = possible(other);
  return possible(own).flatMap(({ outcomes, leaf }) =>
    others.filter((each) => !contradict(outcomes, each.outcomes)).map((each): [Leaf, Leaf] => [leaf, each.leaf]),
  );
}

/** Whether two leaves have the same key at each position that both have, given that items are keyed alike. */
function agree(own: Leaf, other: Leaf): boolean {
  if (own.kind === 'empty' || other.kind === 'empty') return true;
  return 'list' in own && 'list' in other ? own.list.id === other.list.id : own.kind === other.kind;
}

/** Of two leaves that agree, whether the first has no position that the second lacks. */
function isNoLonger(own: Leaf, other: Leaf): boolean {
  if (own.kind === 'empty' || other.kind === 'empty') return own.kind === 'empty';
  if ('count' in own && 'count' in other && valueId(own.count) === valueId(other.count)) return true;
  const reachesEnd = other.kind === 'all' || ('origin' in other && other.origin === 'max');
  return own.kind === 'shared' || (hasOnlyItems(own) && reachesEnd);
}

function areKeyedAlike(own: KeyList, other: KeyList): boolean {
  const isText = ({ itemRule: { kind } }: KeyList): boolean => kind === 'string' || kind === 'primitive';
  return (isText(own) && isText(other)) || JSON.stringify(own.itemRule) === JSON.stringify(other.itemRule);
}

/** Whether a use of the position can pick its sibling's instance by the block's own key. */
export function sharesKey(use: IndexUse, own: Conversion, sibling: Conversion | undefined): boolean {
  if (use.kind !== 'sibling' || !sibling || sibling.site.positional?.interpolations.length) return false;
  // element() goes round a shorter sibling, but fails on an empty one just as a key does.
  const picksSame = ([mine, theirs]: [Leaf, Leaf]): boolean =>
    agree(mine, theirs) && (!use.wraps || theirs.kind === 'empty' || isNoLonger(mine, theirs));
  return (
    areKeyedAlike(own.list, sibling.list) &&
    leavesTogether(own.list, sibling.list, outcomesAt(use.index)).every(picksSame)
  );
}

/** Whether each key of one list is also in another, so that it has a duplicate only if the other has. */
export function isPartOf(own: KeyList, other: KeyList): boolean {
  return (
    areKeyedAlike(own, other) &&
    leavesTogether(own, other, []).every(([mine, theirs]) => agree(mine, theirs) && isNoLonger(mine, theirs))
  );
}

/** Whether a use of the position reads the very item that gives the instance its key. */
export function readsOwnItem(use: IndexUse, { layout, itemRule }: KeyList): boolean {
  if (use.kind !== 'item') return false;
  const holdsItem = (leaf: Leaf): boolean =>
    'list' in leaf && hasOnlyItems(leaf) && startsWith(use.list, leaf.list, itemRule);
  if (!leavesOf(layout).some(holdsItem)) return false;
  const known = outcomesAt(use.index);
  const leaves = branchesIn(layout).filter(
    ({ outcomes, leaf }) => leaf.kind !== 'empty' && !contradict(outcomes, known),
  );
  return leaves.length > 0 && leaves.every(({ leaf }) => holdsItem(leaf));
}
