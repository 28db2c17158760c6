import type { Code } from '../edit/fragment.js';
import { addressesIn } from '../model/references.js';
import type { Block } from '../tree/block.js';
import { expressionOf } from '../tree/code.js';
import type { Module } from '../tree/module.js';
import { Node } from '../tree/node.js';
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

/** The managed resources that existing or new code names itself. A data source is read only after those. */
export function resourcesNamedBy(code: Code, module: Module): string[] {
  const addresses = addressesIn(code instanceof Node ? code.syntax : expressionOf(code));
  return [...addresses].filter((address) => module.block(address)?.keyword === 'resource');
}
