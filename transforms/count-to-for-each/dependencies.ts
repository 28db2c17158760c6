import type { Block, Expression } from 'tf-codemod';
import { dependenciesOf, resourcesNamedIn } from '#analysis';
import type { Conversion } from './conversion.js';

const isLocal = (address: string): boolean => address.startsWith('local.');
const isCall = (address: string): boolean => address.startsWith('module.');

/** What the old `count` made the block wait for, and neither its key list nor its body does. The new `for_each` also `holds` some code. */
export function lostDependencies(
  { site: { block, repeat, uses }, list }: Conversion,
  holds: readonly Expression[] = [],
): string[] {
  // An argument of a module call holds up only what reads that input.
  const dependsOn = block.attribute('depends_on');
  const body = block.children.filter((item) => (block.keyword === 'module' ? item === dependsOn : item !== repeat));
  if (block.keyword === 'data') {
    const named = [...body, ...holds].flatMap(resourcesNamedIn);
    const unnamed = resourcesNamedIn(repeat).filter((address) => !named.includes(address));
    if (unnamed.length > 0) return unnamed;
  }
  const byList = dependenciesOf([list.expression, ...holds], isLocal);
  const needed = [...dependenciesOf(repeat, isLocal)].filter((address) => !isLocal(address) && !byList.has(address));
  if (needed.length === 0) return [];
  // Reading one output of a module waits for less than counting its instances does. Picking one by position does not.
  const byBody = dependenciesOf([list.expression, ...body], (address) => !/^(module|action)\./.test(address));
  const isPicked = (address: string): boolean =>
    block.keyword !== 'module' && uses.some((use) => use.kind === 'sibling' && use.sibling.address === address);
  return needed.filter((address) => (isCall(address) ? !isPicked(address) : !byBody.has(address)));
}

/**
 * Whether `depends_on` can take the place of these dependencies. On a module call or a data source it would also put off
 * reads, and on a module call that it names it would wait for more than the count did.
 */
export function suitDependsOn(block: Block, addresses: readonly string[]): boolean {
  const isResource = (address: string): boolean => /^(resource|data)$/.test(block.module.block(address)?.keyword ?? '');
  const written = block.attribute('depends_on')?.value;
  return block.keyword === 'resource' && (!written || written.kind === 'tuple') && addresses.every(isResource);
}
