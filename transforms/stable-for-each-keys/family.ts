import type { Block, Expression } from 'tf-codemod';
import { isReference, isSameCode } from './code.js';

/** Blocks that have the same keys and refer to one another, and so get their new keys together. */
export interface Family {
  /** The block whose `for_each` is traced. */
  readonly lead: Block;
  /** The others with that very `for_each`. */
  readonly twins: readonly Block[];
  /** Those whose `for_each` is another member. */
  readonly chained: readonly Block[];
  readonly members: ReadonlySet<Block>;
}

export function forEachOf(block: Block): Expression | undefined {
  return block.attribute('for_each')?.value;
}

/** The block whose instances are the whole of this one's `for_each`. */
function parentOf(block: Block): Block | undefined {
  const forEach = forEachOf(block)?.unwrapped;
  const parent = isReference(forEach) && forEach.steps.length === 0 ? block.module.block(forEach.address) : undefined;
  return parent?.has('for_each') ? parent : undefined;
}

function originOf(block: Block): Block {
  const seen = new Set([block]);
  for (const each of seen) {
    const parent = parentOf(each);
    if (!parent) return each;
    seen.add(parent);
  }
  return block;
}

export function familyOf(site: Block): Family {
  const lead = originOf(site);
  const members = new Set([lead]);
  const forEach = forEachOf(lead) as Expression;
  const sharesKeys = (block: Block): boolean => {
    const other = block.has('for_each') && block.keyword !== 'import' ? forEachOf(originOf(block)) : undefined;
    return other !== undefined && isSameCode(other, forEach);
  };
  for (const member of members) {
    const readers = [...member.references()].map(({ top }) => top);
    const read = [...member.find('reference')].map(({ address }) => member.module.block(address));
    for (const block of new Set([...readers, ...read]))
      if (block && !members.has(block) && sharesKeys(block)) members.add(block);
  }
  const others = [...members].filter((member) => member !== lead);
  return { lead, members, twins: others.filter((each) => !parentOf(each)), chained: others.filter(parentOf) };
}
