import type { Block } from '../tree/block.js';
import type { Node } from '../tree/node.js';
import { attributeReads } from './attribute-reads.js';

/** A block that gets the value of an expression, through local values and outputs, and that has objects to lose. */
export function consumerOf(node: Node, seen: Set<Node> = new Set()): Block | undefined {
  const { top, module } = node;
  if (top && /^(resource|data|module)$/.test(top.keyword)) return top;
  const source = node.closest('local') ?? (top?.keyword === 'output' ? top : undefined);
  if (!source || seen.has(source)) return undefined;
  seen.add(source);
  const readers =
    source === top
      ? [...module.callers()].flatMap((call) =>
          [...call.references()].filter((each) => {
            const { isWhole, names } = attributeReads(each);
            return isWhole || names.has(top.name);
          }),
        )
      : [...module.references(`local.${source.name}`)];
  for (const reader of readers) {
    const consumer = consumerOf(reader, seen);
    if (consumer) return consumer;
  }
  return undefined;
}
