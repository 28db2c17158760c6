import type { Attribute } from './attribute.js';
import type { Block } from './block.js';
import type { Expression } from './expression.js';
import type { Fragment } from '../edit/fragment.js';
import { hcl } from '../edit/hcl.js';
import type { Node } from './node.js';

/** An argument of a top-level block, as override files leave it. */
export function argumentOf(block: Block, name: string): Attribute | undefined {
  const found = block.module.model.argument(block.address, name);
  return found && block.module.nodeOf<Attribute>(found);
}

/** Its `count` or `for_each`. */
export function repetitionOf(block: Block): Attribute | undefined {
  return block.attribute('for_each') ?? block.attribute('count');
}

/** OpenTofu's `lifecycle.enabled`. Where it is false, the block has no instance and a reference to it gives null. */
export function enabledOf(block: Block | undefined): Attribute | undefined {
  const found = block?.module.model.enabled(block.address);
  return found && block?.blocks('lifecycle').first()?.attribute('enabled');
}

/** A `lifecycle` block with those of these lines that are there; undefined if none is. */
export function lifecycleWith(...lines: readonly (Fragment | undefined)[]): Fragment | undefined {
  if (!lines.some(Boolean)) return undefined;
  return hcl.body`lifecycle {
      ${hcl.join(lines, '\n\n')}
    }`;
}

export function forEachOf(block: Block | undefined): Expression | undefined {
  return block?.attribute('for_each')?.value;
}

/** The body of a nested block: its own, or a dynamic block's content. */
export function contentOf(nested: Block): Block | undefined {
  return nested.keyword === 'dynamic' ? nested.blocks('content').first() : nested;
}

/** Its address without its name: `aws_vpc`, or `data.aws_vpc`. */
export function addressPrefixOf({ address, name }: Block): string {
  return address.slice(0, -name.length - 1);
}

/** Whether a node is in an argument that only orders work, and so takes addresses and no values. */
export function isDependency(node: Node): boolean {
  const argument = node.closest('attribute', { name: ['depends_on', 'replace_triggered_by'] });
  return argument !== undefined && argument.top?.keyword !== 'locals';
}

/** The name of the top-level block's own argument, or nested block, that a node is in. */
export function argumentAround(node: Node): string {
  let item = node;
  while (item.parent && item.parent !== node.top) item = item.parent;
  return item.kind === 'block' ? (item as Block).type : (item as Attribute).name;
}
