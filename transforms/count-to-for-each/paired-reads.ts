// Reads by position of something that goes with the key: the value in a map, the id that a name stands for, or one part
// of a combination. No shift of positions changes what they give, and most need no position any more.
import { type Block, type Expression, type Fragment, hcl } from 'tf-codemod';
import {
  addressesNamedIn,
  behindLocals,
  codeIdOf,
  copyOf,
  evaluateIn,
  hasKeysKnownAfterApply,
  loopName,
  withOpenInputs,
} from '#analysis';
import type { Conversion, Writer } from './conversion.js';
import type { IndexUse } from './count-index-uses.js';
import { hasOneItemType } from './key-lists.js';
import { hasOnlyItems, leavesOf } from './layout.js';
import type { List } from './lists.js';
import { type Factor, type FactorIndex, factorIndexOf } from './products.js';
import { valueId } from './shape.js';
import { getsNewForEach, sitesOf } from './sites.js';

export interface PairedReads {
  /** The uses that need no position after `edit`. */
  readonly uses: readonly IndexUse[];
  /** Whether they then read `each.value`. */
  readonly readsValue: boolean;
  /** The indexes that become the very key of the sibling that they pick from. */
  readonly newKeys?: readonly Expression[];
  /** The `for_each`, if it is not the usual one over the key list. */
  readonly forEach?: {
    /** The existing code in it. */
    readonly holds: readonly Expression[];
    /** `keyList` is code for the key list that it must go through, so that the block waits for what that names. */
    code(writer: Writer, keyList: (() => Fragment) | undefined): Fragment;
  };
  edit(writer: Writer): void;
}

type ItemUse = Extract<IndexUse, { kind: 'item' }>;

/** The list that gives every instance its key. */
function onlySource({ list: { source, layout } }: Conversion): List | undefined {
  return leavesOf(layout).every(hasOnlyItems) ? source : undefined;
}

/** The `m` of `keys(m)` or `values(m)`. Keys are sorted already. */
function mapBehind(name: 'keys' | 'values', list: Expression): Expression | undefined {
  const call = behindLocals(list);
  const argument = call.kind === 'call' && !call.expands ? call.args[0] : undefined;
  if (call.name === name) return argument;
  const keepsOrder = call.name === 'tolist' || (call.name === 'sort' && name === 'keys');
  return keepsOrder && argument ? mapBehind(name, argument) : undefined;
}

function readsValuesOf(map: Expression | undefined, list: List): boolean {
  const other = map && mapBehind('values', list.expression);
  return map !== undefined && other !== undefined && valueId(other) === valueId(map);
}

/** Whether a use of the position gives what goes with the instance's key, wherever in the list that key is. */
export function followsKey(use: IndexUse, own: Conversion): boolean {
  const source = onlySource(own);
  if (source?.factors) return factorIndexOf(use, source.factors) !== undefined;
  if (!source || use.kind !== 'item') return false;
  return use.list.id === source.keysFor?.id || readsValuesOf(mapBehind('keys', source.expression), use.list);
}

/** `open` are the uses that read neither the key nor the item that gives it. */
export function pairedReadsOf(
  own: Conversion,
  open: readonly IndexUse[],
  converted: ReadonlyMap<Block, Conversion>,
): PairedReads | undefined {
  const source = onlySource(own);
  if (!source) return undefined;
  const uses = open.filter((use) => followsKey(use, own));
  const isValueFree = uses.length === open.length && getsNewForEach(own.site);
  if (source.factors) return isValueFree ? partsOfCombination(own, source.factors, uses, converted) : undefined;
  const holdsItems = source.keysFor !== undefined && own.site.positional?.value === 'item';
  // Keys that are written out are tied to their items even in a block that reads none.
  if (uses.length === 0 && !holdsItems && !source.trace?.written.length) return undefined;
  const reads = uses as ItemUse[];
  return (
    valuesOfMap(own, source, reads, isValueFree, holdsItems) ??
    (isValueFree && source.keysFor && reads.every(({ list }) => list.id === source.keysFor?.id)
      ? itemsUnderKeys(own, source, source.keysFor, reads)
      : undefined)
  );
}

function replaceReads(reads: readonly ItemUse[], code: Fragment, writer: Writer): void {
  for (const { list, item } of reads) {
    writer.dropList(list);
    item.replaceWith(code);
  }
}

/** `values(m)[count.index]`, where the keys are those of `m`. */
function valuesOfMap(
  { site, list }: Conversion,
  source: List,
  reads: readonly ItemUse[],
  isValueFree: boolean,
  holdsItems: boolean,
): PairedReads | undefined {
  const map = mapBehind('keys', source.expression);
  const { module } = site.block;
  // The map is copied, and so must name no block that gets other keys.
  const namesSite = (address: string): boolean => sitesOf(module).has(module.block(address) as Block);
  if (!map || addressesNamedIn(map).some(namesSite) || !reads.every((use) => readsValuesOf(map, use.list)))
    return undefined;
  const isForEach = isValueFree && list.layout.kind === 'all';
  if (holdsItems && !(isForEach && readsValuesOf(map, source.keysFor as List))) return undefined;
  const key = hcl.raw(loopName('key', site.repeat, map));
  const code = (_: Writer, keyList: (() => Fragment) | undefined): Fragment =>
    keyList ? hcl`{ for ${key} in ${keyList()} : ${key} => ${copyOf(map)}[${key}] }` : copyOf(map);
  return {
    uses: reads,
    readsValue: isForEach,
    ...(isForEach && { forEach: { holds: [map], code } }),
    edit: (writer) => replaceReads(reads, isForEach ? hcl`each.value` : hcl`${copyOf(map)}[each.key]`, writer),
  };
}

/** `ids[count.index]`, where another list names the ids. */
function itemsUnderKeys(own: Conversion, keys: List, items: List, reads: readonly ItemUse[]): PairedReads {
  const { site, list } = own;
  const { module } = site.block;
  const { layout } = list;
  const hasUsableLength = [...module.instances, withOpenInputs(module)].every((instance) => {
    const value = evaluateIn(instance, items.expression);
    return !hasKeysKnownAfterApply(value) && !value.marks.sensitive;
  });
  // A conditional gives both of its maps one type, which may alter items whose types differ.
  const isSwitched = layout.kind === 'choice' && layout.parts.map(({ kind }) => kind).join() === 'all,empty';
  const code = (writer: Writer, keyList: (() => Fragment) | undefined): Fragment => {
    writer.carry(items.node);
    // zipmap() fails the plan if an item is added or removed without its key.
    const mayZip = hasUsableLength && !keyList;
    if (mayZip && layout.kind === 'all') return hcl`zipmap(${writer.list(own)}, ${items.code})`;
    if (mayZip && isSwitched && hasOneItemType(items)) {
      for (const node of keys.carried ?? []) writer.carry(node);
      return hcl`${writer.carry(layout.condition).unwrapped} ? zipmap(${keys.code}, ${items.code}) : {}`;
    }
    const [position, key] = ['i', 'key'].map((name) => hcl.raw(loopName(name, site.repeat, items.node)));
    const all = keyList?.() ?? writer.list(own);
    const areWritten = keys.trace?.written.length || behindLocals(items.expression).find('tuple').length;
    if (!areWritten || (layout.kind !== 'all' && !isSwitched))
      return hcl`{ for ${position}, ${key} in ${all} : ${key} => ${items.code}[${position}] }`;
    // Keys that are written out need that check most. The loop keeps them known while the zipmap() is not.
    for (const node of keys.carried ?? []) writer.carry(node);
    return hcl`{ for ${key} in ${all} : ${key} => zipmap(${keys.code}, ${items.code})[${key}] }`;
  };
  return {
    uses: reads,
    readsValue: true,
    forEach: { holds: [items.node], code },
    edit: (writer) => replaceReads(reads, hcl`each.value`, writer),
  };
}

/** `a[floor(count.index / length(b))]` and `b[count.index % length(b)]`, if the combination holds all that they read. */
function partsOfCombination(
  own: Conversion,
  factors: readonly Factor[],
  uses: readonly IndexUse[],
  converted: ReadonlyMap<Block, Conversion>,
): PairedReads | undefined {
  const indexes = uses.map((use) => factorIndexOf(use, factors) as FactorIndex);
  const isInCombination = ({ position, use }: FactorIndex): boolean => {
    const { list, keys, isNumber, areStrings } = factors[position] as Factor;
    if (isNumber) return true;
    // setproduct() gives all the items of a list one type.
    if (use.kind === 'item') return use.list.id === list.id && keys === list && (areStrings || hasOneItemType(list));
    const sibling = use.kind === 'sibling' ? converted.get(use.sibling) : undefined;
    if (!sibling?.list.source || sibling.site.positional?.interpolations.length) return false;
    const isWhole = leavesOf(sibling.list.layout).every(({ kind }) => kind === 'all' || kind === 'empty');
    return isWhole && codeIdOf(sibling.list.unguarded[0] as Expression) === keys?.id;
  };
  if (uses.length === 0 || own.list.rule.kind !== 'pair' || !indexes.every(isInCombination)) return undefined;
  const readsFactor = ({ position }: FactorIndex): boolean => !factors[position]?.isNumber;
  return {
    uses,
    readsValue: true,
    newKeys: indexes.flatMap((each) => (readsFactor(each) && each.use.kind === 'sibling' ? each.node.wrapped : [])),
    edit: (writer) => {
      for (const index of indexes) {
        const { position, node, use } = index;
        const part = hcl`each.value[${position}]`;
        writer.drop(node);
        if (readsFactor(index) && use.kind === 'item') replaceReads([use], part, writer);
        else node.replaceWith(part);
      }
    },
  };
}
