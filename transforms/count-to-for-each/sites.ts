import type { Attribute, Block, Module } from 'tf-codemod';
import { blocksWithSeveralInstances, cached, repetitionOf, topLevelBlocks } from '#analysis';
import { type IndexUse, usesIn } from './count-index-uses.js';
import { shapeOfBlock } from './find-shape.js';
import { argumentTo, listAt } from './lists.js';
import { type Positional, positionalOf } from './positional.js';
import { listsIn, type Shape } from './shape.js';

/** A block whose instances are told apart by their position in a list. Sites that count or index one another are siblings. */
export interface Site {
  readonly block: Block;
  /** Its `count` or `for_each`. */
  readonly repeat: Attribute;
  readonly shape: Shape;
  /** Undefined for `count`. */
  readonly positional: Positional | undefined;
  readonly uses: readonly IndexUse[];
}

const sitesByModule = new WeakMap<Module, ReadonlyMap<Block, Site>>();

export function sitesOf(module: Module): ReadonlyMap<Block, Site> {
  return cached(sitesByModule, module, () => {
    const blocks = [...blocksWithSeveralInstances(module), ...topLevelBlocks(module, 'action').filter(repetitionOf)];
    return new Map(blocks.flatMap((block) => siteAt(block) ?? []).map((site) => [site.block, site]));
  });
}

function siteAt(block: Block): Site | undefined {
  const shape = shapeOfBlock(block);
  if (listsIn(shape).length === 0) return undefined;
  const count = block.attribute('count');
  if (count) return { block, repeat: count, shape, positional: undefined, uses: usesIn(block, 'count.index') };

  let positional = positionalOf(block) as Positional;
  const { value, over, isRange } = positional;
  const items = value === 'item' && (isRange ? argumentTo('length', over) : over);
  // A loop over the instances of a sibling takes its keys from the sibling's list, whose items are not its values.
  if (items && !(shape.kind === 'list' && shape.list.id === listAt(items).id)) {
    if (!positional.loop) return undefined;
    positional = { ...positional, value: 'other' };
  }
  const uses = positional.value === 'position' ? usesIn(block, 'each.key', 'each.value') : usesIn(block, 'each.key');
  return { block, repeat: block.attribute('for_each') as Attribute, shape, positional, uses };
}

/** Whether state holds the block's instances. A data source or an action has none to lose when positions shift. */
export function isDeployed({ keyword }: Block): boolean {
  return keyword === 'resource' || keyword === 'module';
}

/** The blocks, this one among them, whose `for_each` is the local value in which this one's key is edited. */
export function blocksWithSameLoop(site: Site): Block[] {
  const named = site.repeat.value.unwrapped;
  if (getsNewForEach(site) || !site.positional?.key || named.kind !== 'reference') return [site.block];
  const sites = sitesOf(site.block.module);
  return [...site.block.module.references(named.address)].flatMap((reader) =>
    reader.top && sites.get(reader.top)?.repeat.value.unwrapped === reader ? reader.top : [],
  );
}

/** Whether the block's `count` or `for_each` is written anew, rather than only given another key. */
export function getsNewForEach({ positional }: Site): boolean {
  return positional?.value !== 'other';
}
