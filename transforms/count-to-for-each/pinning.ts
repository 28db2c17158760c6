// Which lists of a group get pinned positions, and what those are in each instance of the module.
import type { Block, Expression } from 'tf-codemod';
import {
  addTo,
  evaluateIn,
  fileAndLine,
  gateOf,
  itemsOf,
  type ModuleInstance,
  type Pins,
  textOf,
  timingOf,
  withOpenInputs,
} from '#analysis';
import type { Conversion } from './conversion.js';
import type { IndexUse } from './count-index-uses.js';
import { replacementsOf } from './index-replacements.js';
import { leavesOf } from './layout.js';
import { SHARED_KEY } from './list-code.js';
import { argumentTo, repeatedTarget } from './lists.js';
import { usesInLoop } from './loop-positions.js';
import { offsetsBy } from './offsets.js';
import { followsKey } from './paired-reads.js';
import { suitsPin } from './pinned-uses.js';
import { readsOwnItem } from './same-keys.js';

/** The blocks over one list that share its pins. */
export interface Pinning {
  /** Those that read a pinned position, with the uses that do. */
  readonly uses: ReadonlyMap<Conversion, readonly IndexUse[]>;
  readonly wanted: ReadonlyMap<ModuleInstance, Pins>;
  readonly hasConstantKeys: boolean;
  /** The lengths of the list that are added to a position, and must now count the pins of removed items too. */
  readonly offsets: readonly Expression[];
}

/** The pinnings of a group, and for each block that needs one and cannot have it, why. */
export function pinningsOf(group: readonly Conversion[]): { pinnings: Pinning[]; unpinned: Map<Block, string> } {
  const converted = new Map(group.map((conversion) => [conversion.site.block, conversion]));
  const bySource = new Map<string, Conversion[]>();
  for (const conversion of group) addTo(bySource, conversion.list.sourceId, conversion);
  const pinnings: Pinning[] = [];
  const unpinned = new Map<Block, string>();

  for (const siblings of bySource.values()) {
    const uses = new Map<Conversion, IndexUse[]>();
    for (const own of siblings) {
      const { block, positional } = own.site;
      const suited = [...replacementsOf(own, converted).position, ...usesInLoop(own.site)].filter(
        (use) => !readsOwnItem(use, own.list) && !followsKey(use, own) && suitsPin(own.site, use),
      );
      if (suited.length === 0) continue;
      if (positional?.isFiltered) unpinned.set(block, 'its positions count the items that a filter drops');
      else uses.set(own, suited);
    }
    const [first] = uses.keys();
    if (!first) continue;
    const offsets = offsetsBy(first.list);
    const areWhole = [...uses.keys()].every(isWhole);
    const fixed = offsets.find((operand) => !areWhole || !canWiden(operand, converted));
    if (!fixed) pinnings.push({ uses, ...pinsOf(first, siblings), offsets });
    else {
      const why = `${fileAndLine(fixed)} adds the size of the list to a position, and could then collide with a pin`;
      for (const { site } of uses.keys()) unpinned.set(site.block, why);
    }
  }
  return { pinnings, unpinned };
}

/** Whether an offset is just the length of the list, in a block that is rewritten along with it. */
function canWiden(operand: Expression, converted: ReadonlyMap<Block, Conversion>): boolean {
  const counted = argumentTo('length', operand)?.unwrapped;
  const block = counted && repeatedTarget(counted);
  const isLength = block ? converted.get(block)?.list.layout.kind === 'all' : counted !== undefined;
  return isLength && converted.has(operand.top as Block);
}

/** Whether a block has an instance for each item of one list, or none at all. */
function isWhole({ list }: Conversion): boolean {
  return list.source !== undefined && leavesOf(list.layout).every(({ kind }) => kind === 'all' || kind === 'empty');
}

/** The moves have passed the checks for secrets, and the pins hold just their keys. */
function pinsOf(first: Conversion, siblings: readonly Conversion[]): Pick<Pinning, 'wanted' | 'hasConstantKeys'> {
  const { module } = first.site.block;
  const constant = constantKeys(first);
  const wanted = new Map<ModuleInstance, Map<string, number>>();
  for (const instance of module.instances) wanted.set(instance, new Map(constant?.map((key, i) => [key, i])));
  for (const { list, pairs } of siblings) {
    const mayShare = leavesOf(list.layout).some(({ kind }) => kind === 'shared');
    for (const [instance, each = []] of pairs)
      for (const { from, to, inText } of each)
        if (!inText && !(mayShare && to === SHARED_KEY)) wanted.get(instance)?.set(to, Number(from));
  }
  return { wanted, hasConstantKeys: constant !== undefined };
}

/** The keys of a list that are the same for every input. They are pinned even where a switch leaves them out today. */
function constantKeys({ site: { block }, list }: Conversion): string[] | undefined {
  const value = list.source && evaluateIn(withOpenInputs(block.module), list.unguarded[0] as Expression);
  if (!value || timingOf(value) || gateOf(block.module).whySecret(value)) return undefined;
  const keys = itemsOf(value).map((item) => textOf(item));
  return keys.every((key) => key !== undefined) && new Set(keys).size === keys.length ? keys : undefined;
}
