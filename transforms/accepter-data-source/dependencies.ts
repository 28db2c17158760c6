import { type Block, hcl, type Node } from 'tf-codemod';
import { dependenciesOf, isReference } from '../shared/expressions.js';
import { appendTo } from '#analysis';

export function addDependency(block: Block, address: string): void {
  const list = block.attribute('depends_on')?.value;
  const entries = [...(list?.elements() ?? [])];
  if (entries.some((entry) => (isReference(entry) ? entry.address : entry.literal) === address)) return;
  if (list) appendTo(list, [hcl.raw(address)]);
  else block.append(hcl`depends_on = [${hcl.raw(address)}]`, { apart: true });
}

/** Whether the block or local value that holds a node has one of these addresses. */
export function isHeldBy(node: Node, addresses: ReadonlySet<string>): boolean {
  const local = node.closest('local');
  return addresses.has(local ? `local.${local.name}` : (node.top?.address ?? ''));
}

/** Whether `reader` depends on what holds a node, so that the node cannot refer to `reader` in turn. */
export function feeds(node: Node, reader: Node): boolean {
  return node.module === reader.module && isHeldBy(node, dependenciesOf(reader.module, reader.syntax));
}
