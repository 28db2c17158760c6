import { localValue } from '../../flow/locals.js';
import type { Block } from '../../tree/block.js';
import type { Expression } from '../../tree/expression.js';
import { branchesOf } from '../../tree/expressions.js';

/** The list that a block is counted by. */
export interface CountedList {
  readonly list: Expression;
  /** A condition may leave the block with no instances, whatever the list holds. */
  readonly isSwitched: boolean;
}

/** Follows a count through conditions, local values and the blocks that it counts, whose own counts `countOf` gives. */
export function countedListOf(
  count: Expression | undefined,
  countOf: (block: Block) => Expression | undefined,
  seen: Set<Expression> = new Set(),
): CountedList | undefined {
  if (!count || seen.has(count)) return undefined;
  seen.add(count);
  const inner = count.unwrapped;
  const branches = branchesOf(inner);
  if (branches) {
    const [only, other] = branches.filter(({ literal }) => literal !== 0);
    const found = other ? undefined : countedListOf(only, countOf, seen);
    return found && { ...found, isSwitched: true };
  }
  const local = localValue(inner);
  if (local) return countedListOf(local, countOf, seen);
  const list = inner.name === 'length' ? inner.elements().first()?.unwrapped : undefined;
  const isWhole = list?.kind === 'reference' && (list.steps[0]?.kind ?? 'splat') === 'splat';
  const sibling = isWhole ? list.module.block(list.address) : undefined;
  const theirs = sibling && countOf(sibling);
  return theirs ? countedListOf(theirs, countOf, seen) : list && { list, isSwitched: false };
}
