import { addressesIn } from '../model/references.js';
import type { Block } from '../tree/block.js';
import type { Reference } from '../tree/reference.js';
import type { Node } from '../tree/node.js';

/** Every address that some code reads or waits for, directly or through the other declarations of its module. */
export function dependenciesOf({ module, syntax }: Node): Set<string> {
  const addresses = addressesIn(syntax);
  for (const address of addresses) {
    for (const declaration of module.model.declarations(address))
      for (const next of addressesIn(declaration.syntax)) addresses.add(next);
  }
  return addresses;
}

/** Whether the block or local value that holds a node has one of these addresses. */
export function isHeldBy(node: Node, addresses: ReadonlySet<string>): boolean {
  const local = node.closest('local');
  return addresses.has(local ? `local.${local.name}` : (node.top?.address ?? ''));
}

/** Whether `reader` depends on what holds a node, so that the node cannot refer to `reader` in turn. */
export function feeds(node: Node, reader: Node): boolean {
  return node.module === reader.module && isHeldBy(node, dependenciesOf(reader));
}

/** The references to a block through which another block of its module depends on it, directly or not. */
export function referencesFeeding(reader: Block, block: Block): Reference[] {
  const upstream = dependenciesOf(reader);
  return [...block.references()].filter((reference) => reader.contains(reference) || isHeldBy(reference, upstream));
}
