// Whether what a position picks from loses an element when the block's own list does.
import type { Block, Expression, Module } from 'tf-codemod';
import {
  behindLocals,
  cached,
  dependenciesOf,
  evaluateIn,
  holdsCollection,
  isZeroOrOne,
  type ModuleInstance,
  repetitionOf,
} from '#analysis';
import { listBefore } from './lists.js';
import { listsIn } from './shape.js';
import { type Site, sitesOf } from './sites.js';
import { type Subscript, subscriptAround } from './subscripts.js';

const isLocal = (address: string): boolean => address.startsWith('local.');

const MAKES_LIST_OF_TEXT = ['split', 'jsondecode', 'yamldecode', 'csvdecode', 'fileset'];

/** Whether a subscript must follow the item's place in its list, and not its pin. */
export function isParallel(site: Site, subscript: Subscript): boolean {
  if (subscript.sibling) return keepsStep(site, subscript.sibling, subscript.wraps);
  const list = collectionOf(subscript);
  if (behindLocals(list).kind === 'tuple' && !readsOwnList(site, list) && repeatedBlocksIn(list).length === 0)
    return list.kind !== 'tuple' && (!subscript.wraps || isWrittenAlongside(site, list));
  if (inputsOf(list).length > 0 || readsOwnList(site, list)) return true;
  return repeatedBlocksIn(list).some((block) => keepsStep(site, block, subscript.wraps));
}

export function collectionOf({ collection, step }: Subscript): Expression {
  return step !== undefined && 'steps' in collection ? listBefore(collection, step).expression : collection;
}

/** The variables and local values in which a person edits the items that some code reads. */
function inputsOf(code: Expression): string[] {
  const { module } = code;
  const addresses = [...dependenciesOf(code, isLocal)];
  const valueOf = (address: string): Expression | undefined => {
    const local = isLocal(address) ? module.declaration(address) : undefined;
    return local?.kind === 'attribute' ? local.value.unwrapped : undefined;
  };
  const parses = (each: Expression | undefined): boolean =>
    each !== undefined && [each, ...each.find('call')].some(({ name }) => MAKES_LIST_OF_TEXT.includes(name ?? ''));
  const isParsed = [code, ...addresses.map(valueOf)].some(parses);
  return addresses.filter((address) => {
    if (address.startsWith('var.')) return isParsed || holdsCollection(module, address);
    const value = valueOf(address);
    return value !== undefined && (parses(value) || /^(tuple|object)$/.test(value.kind) || holdsWrittenList(value));
  });
}

function holdsWrittenList(value: Expression): boolean {
  return value.find('tuple').some((tuple) => tuple.elements().length > 0);
}

function repeatedBlocksIn(code: Expression): Block[] {
  return [...dependenciesOf(code, isLocal)]
    .flatMap((address) => code.module.block(address) ?? [])
    .filter((block) => repetitionOf(block));
}

/** The code that says how many instances a block has, and which. */
function countOf(block: Block): Expression[] {
  const site = sitesOf(block.module).get(block);
  const lists = site ? listsIn(site.shape).map(({ expression }) => expression) : [];
  return lists.length > 0 ? lists : [repetitionOf(block)?.value as Expression];
}

/** Whether a collection is made from the site's list, from a data source that gives that, or from its count. */
function readsOwnList(site: Site, list: Expression): boolean {
  const { module } = list;
  const lists = countOf(site.block);
  const own = new Set([
    ...lists.flatMap(inputsOf),
    ...[...dependenciesOf(lists, isLocal)].filter((address) => /^(data|module)\./.test(address)),
    ...[...dependenciesOf(site.repeat.value, isLocal)].filter((address) => isNumber(module, address)),
  ]);
  return [...dependenciesOf(list)].some((address) => own.has(address));
}

function isNumber(module: Module, address: string): boolean {
  return /^(var|local)\./.test(address) && module.instances.some((each) => each.valueOf(address).kind === 'number');
}

/** Two lists of one length that are both written out in local values are edited together, though `element()` reads one. */
function isWrittenAlongside(site: Site, list: Expression): boolean {
  const { length } = behindLocals(list).elements();
  const lengthIn = (instance: ModuleInstance, own: Expression): number | undefined => {
    const value = evaluateIn(instance, own);
    return 'elements' in value ? value.elements.length : undefined;
  };
  return countOf(site.block).some(
    (own) => behindLocals(own).kind === 'tuple' && own.module.instances.every((each) => lengthIn(each, own) === length),
  );
}

/** Whether a sibling loses an instance along with the site: its list is the same or a parallel one, or pairs up with it. */
function keepsStep(site: Site, sibling: Block, wraps: boolean): boolean {
  const { block } = site;
  const count = sibling.attribute('count');
  // A block that is only switched on and off leaves nothing to choose, and so nothing to pin.
  if (count && isZeroOrOne(count.value)) return true;
  const counted = countOf(sibling);
  if (counted.some((each) => readsOwnList(site, each))) return true;
  const inputs = counted.flatMap(inputsOf);
  if (inputs.length === 0) return false;
  const families = familiesIn(block.module);
  const own = new Set(countOf(block).flatMap((list) => inputsOf(list).map((address) => families.get(address))));
  if (inputs.some((address) => families.has(address) && own.has(families.get(address)))) return true;
  const pairsUp = (instance: ModuleInstance): boolean => {
    const [mine, theirs] = [instance.expand(block.address), instance.expand(sibling.address)];
    const areKnown = mine.timing === undefined && theirs.timing === undefined;
    const sizes = [mine.instances.length, theirs.instances.length];
    return !areKnown || sizes.includes(0) || sizes[0] === sizes[1];
  };
  return !wraps || block.module.instances.every(pairsUp);
}

const familiesByModule = new WeakMap<Module, ReadonlyMap<string, ReadonlySet<string>>>();

/** For each input, all those that some chain of blocks reads by the same position. */
function familiesIn(module: Module): ReadonlyMap<string, ReadonlySet<string>> {
  return cached(familiesByModule, module, () => {
    const families = new Map<string, ReadonlySet<string>>();
    for (const { block, uses } of sitesOf(module).values()) {
      const subscripts = uses.flatMap(({ index }) => subscriptAround(index) ?? []).filter(({ sibling }) => !sibling);
      const inputs = [...countOf(block), ...subscripts.map(collectionOf)].flatMap(inputsOf);
      const family = new Set(inputs.flatMap((address) => [...(families.get(address) ?? [address])]));
      for (const address of family) families.set(address, family);
    }
    return families;
  });
}
