import type { Block, Expression, Reference } from 'tf-codemod';
import { forEachOf, isBareName, isSameCode, mentions } from '#analysis';

/** Blocks that have the same keys and refer to one another, and so get their new keys together. */
export interface KeyGroup {
  /** The block whose `for_each` is traced. */
  readonly origin: Block;
  /** The others with that very `for_each`. */
  readonly copies: readonly Block[];
  /** Those whose `for_each` takes over the keys of another member. */
  readonly chained: readonly Block[];
  readonly members: ReadonlySet<Block>;
}

/** The reference whose keys a `for_each` takes over: `R` itself, or the one in `{ for k, v in R : k => ... }`. */
export function keySourceOf(block: Block): Reference | undefined {
  let source = forEachOf(block)?.unwrapped;
  if (source?.kind === 'for') {
    const { key, keyName, valueName, condition, collection, groups } = source;
    if (groups || !isBareName(key?.unwrapped, keyName) || (condition && mentions(condition, [keyName, valueName])))
      return undefined;
    source = collection.unwrapped;
  }
  return source?.kind === 'reference' && source.steps.length === 0 ? source : undefined;
}

function parentOf(block: Block): Block | undefined {
  const parent = block.module.block(keySourceOf(block)?.address ?? '');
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

export function keyGroupOf(site: Block): KeyGroup {
  const origin = originOf(site);
  const members = new Set([origin]);
  const forEach = forEachOf(origin) as Expression;
  const sharesKeys = (block: Block): boolean => {
    const other = block.has('for_each') && block.keyword !== 'import' ? forEachOf(originOf(block)) : undefined;
    return isSameCode(other, forEach);
  };
  for (const member of members) {
    const readers = [...member.references()].map(({ top }) => top);
    const read = [...member.find('reference')].map(({ address }) => member.module.block(address));
    for (const block of new Set([...readers, ...read]))
      if (block && !members.has(block) && sharesKeys(block)) members.add(block);
  }
  const others = [...members].filter((member) => member !== origin);
  return { origin, members, copies: others.filter((each) => !parentOf(each)), chained: others.filter(parentOf) };
}
