import { type Block, hcl, type Node } from 'tf-codemod';
import { isReference } from '../shared/expressions.js';
import { appendTo } from '../shared/lists.js';

/** The address of the block or local value that holds a node. */
export function holderOf(node: Node): string | undefined {
  const local = node.closest('local');
  return local ? `local.${local.name}` : node.top?.address;
}

export function addDependency(block: Block, address: string): void {
  const list = block.attribute('depends_on')?.value;
  const entries = [...(list?.elements() ?? [])];
  if (entries.some((entry) => (isReference(entry) ? entry.address : entry.literal) === address)) return;
  if (list) appendTo(list, [hcl.raw(address)]);
  else block.append(hcl`depends_on = [${hcl.raw(address)}]`, { apart: true });
}
