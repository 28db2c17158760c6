import type { Attribute, Block, Module } from 'tf-codemod';
import { type ast, attributeIn, cached, isSwitch } from '#analysis';
import { isReference } from '../shared/expressions.js';
import { repeatedBlocks } from '../shared/repeated-blocks.js';
import { type Positional, positionalOf } from './positional.js';
import { listsIn, type Shape, shapeOf } from './shapes.js';
import { type Use, usesIn } from './uses.js';

/** A block whose instances are told apart by their position in a list. */
export interface Site {
  readonly block: Block;
  /** Its `count` or `for_each`. */
  readonly repeat: Attribute;
  readonly shape: Shape;
  /** Undefined for `count`. */
  readonly positional: Positional | undefined;
  readonly uses: readonly Use[];
}

const sitesByModule = new WeakMap<Module, ReadonlyMap<Block, Site>>();

function isSwitched(block: ast.Block): boolean {
  const count = attributeIn(block, 'count');
  return count !== undefined && isSwitch(count.value);
}

export function sitesOf(module: Module): ReadonlyMap<Block, Site> {
  return cached(sitesByModule, module, () => {
    const sites = new Map<Block, Site>();
    for (const block of repeatedBlocks(module, (syntax) => !isSwitched(syntax))) {
      const shape = shapeOf(block);
      if (listsIn(shape).length === 0) continue;
      const count = block.attribute('count');
      const repeat = count ?? (block.attribute('for_each') as Attribute);
      const positional = count ? undefined : positionalOf(block);
      const index = count
        ? ['count.index']
        : positional?.value === 'position'
          ? ['each.key', 'each.value']
          : ['each.key'];
      sites.set(block, { block, repeat, shape, positional, uses: usesIn(block, ...index) });
    }
    return sites;
  });
}

/** The blocks, this one among them, whose `for_each` is the local value in which this one's key is edited. */
export function twinsOf(site: Site): Block[] {
  const named = site.repeat.value.unwrapped;
  if (isRebuilt(site) || !site.positional?.key || !isReference(named)) return [site.block];
  const sites = sitesOf(site.block.module);
  return [...site.block.module.references(named.address)].flatMap((reader) =>
    reader.top && sites.get(reader.top)?.repeat.value.unwrapped === reader ? reader.top : [],
  );
}

/** Whether the block's `count` or `for_each` is written anew, rather than only given another key. */
export function isRebuilt({ positional }: Site): boolean {
  return positional?.value !== 'other';
}
