import type { Attribute } from '../tree/attribute.js';
import type { Block } from '../tree/block.js';
import type { Node } from '../tree/node.js';
import type { Reference } from '../tree/reference.js';

type Holder = Attribute | Block;

/** The references to the locals and variables on a value's way that do not carry it further along that way. */
export function otherReaders(through: readonly Holder[]): Reference[] {
  const way = new Set<Node>(through);
  const isOnTheWay = (node: Node | undefined): boolean =>
    node !== undefined && ((node.kind !== 'block' && way.has(node)) || isOnTheWay(node.parent));
  return through
    .flatMap((holder) => {
      if (holder.top === holder) return [...holder.top.references()];
      return holder.parent === holder.top && holder.top?.keyword === 'locals'
        ? [...holder.module.references(`local.${holder.name}`)]
        : [];
    })
    .filter((reader) => !isOnTheWay(reader));
}

export function isOutput(holder: Holder): holder is Block {
  return holder.top === holder && holder.top.keyword === 'output';
}
