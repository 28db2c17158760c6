import type { Block, Module, Node } from 'tf-codemod';
import { addressesIn, type ast } from '#analysis';
import type { Conversion } from './conversion.js';

/**
 * The managed resources that code names itself. A data source waits for the pending changes of those, but not of
 * those that it reads through a local value.
 */
export function resourcesNamedIn(module: Module, syntax: ast.Node): string[] {
  return [...addressesIn(syntax)].filter((address) => module.model.block(address)?.syntax.type === 'resource');
}

export function isInDataSource(node: Node): boolean {
  return node.closest('block', { keyword: 'data' }) !== undefined;
}

/** The addresses that some code reads, directly or through the declarations that `follows` accepts. */
function reachedFrom(module: Module, code: readonly ast.Node[], follows: (address: string) => boolean): Set<string> {
  const addresses = new Set(code.flatMap((syntax) => [...addressesIn(syntax)]));
  for (const address of addresses) {
    for (const { syntax } of follows(address) ? module.model.declarations(address) : [])
      for (const next of addressesIn(syntax)) addresses.add(next);
  }
  return addresses;
}

const isLocal = (address: string): boolean => address.startsWith('local.');
const isCall = (address: string): boolean => address.startsWith('module.');

/** What makes every part of a block wait. An argument of a module call holds up only what reads that input. */
function orderingCode(block: Block, repeat: Node): ast.Node[] {
  const items = block.syntax.items.filter((item) => item !== repeat.syntax);
  return block.keyword === 'module'
    ? items.filter((item) => item.kind === 'attribute' && item.name === 'depends_on')
    : items;
}

/** What the old `count` made the block wait for, and neither its key list nor its body does. */
export function lostDependencies({ site: { block, repeat, uses }, list }: Conversion): string[] {
  const { module } = block;
  const body = orderingCode(block, repeat);
  if (block.keyword === 'data') {
    const named = new Set(body.flatMap((item) => resourcesNamedIn(module, item)));
    const unnamed = resourcesNamedIn(module, repeat.syntax).filter((address) => !named.has(address));
    if (unnamed.length > 0) return unnamed;
  }
  const byList = reachedFrom(module, [list.syntax], isLocal);
  const needed = [...reachedFrom(module, [repeat.syntax], isLocal)].filter(
    (address) => !isLocal(address) && !byList.has(address),
  );
  if (needed.length === 0) return [];
  // Reading one output of a module waits for less than counting its instances does. Picking one by position does not.
  const byBody = reachedFrom(module, [list.syntax, ...body], (address) => !isCall(address));
  const isPicked = (address: string): boolean =>
    block.keyword !== 'module' && uses.some((use) => use.kind === 'sibling' && use.sibling.address === address);
  return needed.filter((address) => (isCall(address) ? !isPicked(address) : !byBody.has(address)));
}

/**
 * Whether `depends_on` can take the place of these dependencies. On a module call or a data source it would also put off
 * reads, and on a module call that it names it would wait for more than the count did.
 */
export function suitDependsOn(block: Block, addresses: readonly string[]): boolean {
  const keywords = addresses.map((address) => block.module.model.block(address)?.syntax.type);
  const written = block.attribute('depends_on')?.value.syntax;
  return (
    block.keyword === 'resource' &&
    (written === undefined || written.kind === 'tuple') &&
    keywords.every((keyword) => keyword === 'resource' || keyword === 'data')
  );
}
