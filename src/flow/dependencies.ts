import { cached } from '../model/groups.js';
import { addressesIn } from '../model/references.js';
import type { Block } from '../tree/block.js';
import type { Module } from '../tree/module.js';
import { withCallers } from '../tree/modules.js';
import type { Node } from '../tree/node.js';
import type { Reference } from '../tree/reference.js';

const addressesBySyntax = new WeakMap<Node['syntax'], ReadonlySet<string>>();

function addressesOf(syntax: Node['syntax']): ReadonlySet<string> {
  return cached(addressesBySyntax, syntax, () => addressesIn(syntax));
}

/** Every address that some code reads or waits for, directly or through the declarations of its module that `follows` accepts. */
export function dependenciesOf(
  code: Node | readonly Node[],
  follows: (address: string) => boolean = () => true,
): Set<string> {
  const nodes = 'syntax' in code ? [code] : code;
  const addresses = new Set<string>();
  for (const { syntax } of nodes) for (const address of addressesOf(syntax)) addresses.add(address);
  for (const address of addresses) {
    if (!follows(address)) continue;
    for (const declaration of (nodes[0] as Node).module.model.declarations(address))
      for (const next of addressesOf(declaration.syntax)) addresses.add(next);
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

/** The addresses that some code names itself. */
export function addressesNamedIn({ syntax }: Node): string[] {
  return [...addressesOf(syntax)];
}

/**
 * The managed resources among those. A data source waits for the pending changes of the resources that it names, but
 * not of those that it reads through a local value.
 */
export function resourcesNamedIn(node: Node): string[] {
  return addressesNamedIn(node).filter((address) => node.module.block(address)?.keyword === 'resource');
}

export function isInDataSource(node: Node): boolean {
  return node.closest('block', { keyword: 'data' }) !== undefined;
}

const NO_RESOURCE = /^(var|local|module|data|each|count|path|terraform|tofu)\./;

/**
 * Whether a data source that holds these nodes may be read only during the apply, though all its arguments are known.
 * That is so while a resource that it names has a change, or anything that a call of its module has in `depends_on`.
 */
export function mayBePostponed(module: Module, nodes: readonly (Node | undefined)[]): boolean {
  const named = nodes.flatMap((node) => (node ? addressesNamedIn(node) : []));
  return (
    named.some((address) => !NO_RESOURCE.test(address)) ||
    withCallers(module).some((each) => each.callers().some((call) => call.has('depends_on')))
  );
}
