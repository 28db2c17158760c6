import type { AnyNode, Block, Module, Node } from 'tf-codemod';
import {
  addTo,
  cached,
  configurationOf,
  itemsByName,
  ownConfiguration,
  providerOf,
  repeatedWith,
  shapeOf,
  withoutProviderKey,
} from '#analysis';
import { areExclusive, onSameSide, type TestedInput } from './input-tests.js';
import { droppedWith, type Switch, switchesOf } from './switches.js';

export interface Copy {
  readonly block: Block;
  readonly provider: string;
  readonly switch: Switch;
}

/** Blocks of one type, each with its own provider, of which one input switches on one at most. */
export interface Group {
  readonly copies: readonly [Copy, ...Copy[]];
  readonly input: TestedInput;
  /** The first argument or block in which a copy is unlike the first. */
  difference?: AnyNode | undefined;
  /** The groups of which each copy reads its own side, and which must be merged for these to be the same. */
  readonly reads: Set<Group>;
}

export const wordsOf = (name: string): string[] => name.split(/[^\p{L}\p{N}]+/u).filter(Boolean);

/** A copy's name without the words for its provider. */
function stemOf({ block, provider, switch: { constants } }: Copy): string {
  const own = new Set([provider, ...constants.filter((each) => typeof each === 'string')].flatMap(wordsOf));
  return wordsOf(block.name)
    .filter((word) => !own.has(word))
    .join('_');
}

function excludes({ switch: a, provider }: Copy, { switch: b, provider: other }: Copy): boolean {
  return provider !== other && providerOf(provider) === providerOf(other) && areExclusive(a, b);
}

/** The shape of each of a copy's items, without its provider and its switch. `nameOf` stands in for each address. */
function shapesOfItems({ block, switch: own }: Copy, nameOf: (address: string) => string): Map<AnyNode, string> {
  const { argument, value, guard, kept } = own;
  const instead = new Map<Node, AnyNode | undefined>(argument.value === value ? [] : [[argument.value, value]]);
  if (kept) instead.set(guard, kept);
  else for (const test of droppedWith(own)) instead.set(test, undefined);
  const items = itemsByName(block).filter((item) => item !== block.attribute('provider'));
  return new Map(items.map((item) => [item, shapeOf(item, { instead, addressOf: ({ address }) => nameOf(address) })]));
}

const found = new WeakMap<Module, readonly Group[]>();

const owners = new WeakMap<Block, Group>();

/** The group of a block that `groupsOf` has given as a copy. */
export function groupOf(copy: Block): Group {
  return owners.get(copy) as Group;
}

export function groupsOf(module: Module): readonly Group[] {
  return cached(found, module, () => {
    if (repeatedWith(module, 'provider').length === 0) return [];
    const copies = repeatedWith(module).flatMap((block) => {
      const provider = withoutProviderKey(configurationOf(block));
      return switchesOf(block).map((each): Copy => ({ block, provider, switch: each }));
    });
    // A root chooses between providers of its own, and has no caller that could choose for it.
    const isOwnChoice = (all: readonly Copy[]): boolean =>
      module.callers().length === 0 && all.some(({ provider }) => ownConfiguration(module, provider));
    const groups = paired(copies)
      .filter((all) => !isOwnChoice(all))
      .map((all): Group => ({ copies: all, input: all[0].switch.input, reads: new Set() }));
    const byAddress = new Map(groups.flatMap((group) => group.copies.map(({ block }) => [block.address, group])));
    for (const group of groups) {
      findDifference(group, byAddress);
      for (const { block } of group.copies) owners.set(block, group);
    }
    return groups;
  });
}

/** Groups the blocks by their names. Those that are left are grouped by their contents, then by the names of their arguments, and last by their type alone. */
function paired(copies: readonly Copy[]): Group['copies'][] {
  const types = new Map(copies.map(({ block }) => [block.address, block.type]));
  const contentsOf = (copy: Copy): Map<AnyNode, string> =>
    shapesOfItems(copy, (address) => types.get(address) ?? address);
  const likenesses: ((copy: Copy) => unknown)[] = [
    stemOf,
    (copy) => [...contentsOf(copy).values()],
    ({ block }) => [...block.attributes()].flatMap(({ name }) => (name === 'provider' ? [] : name)).sort(),
    () => 'any',
  ];
  const kindOf = ({ block, switch: { input } }: Copy): string => JSON.stringify([block.keyword, block.type, input]);
  const providers = new Map<string, Set<string>>();
  for (const copy of copies) cached(providers, kindOf(copy), () => new Set()).add(copy.provider);
  const rivals = copies.filter((copy) => providers.get(kindOf(copy))?.size !== 1);
  const groups: Group['copies'][] = [];
  const grouped = new Set<Block>();
  for (const likeness of likenesses) {
    const candidates = new Map<string, Copy[]>();
    for (const copy of rivals.filter(({ block }) => !grouped.has(block)))
      addTo(candidates, kindOf(copy) + JSON.stringify(likeness(copy)), copy);
    for (const all of candidates.values()) {
      const clashes = (a: Copy, i: number): boolean =>
        grouped.has(a.block) || all.slice(0, i).some((b) => !excludes(a, b));
      if (all.length < 2 || all.some(clashes) || !areCopies(all, contentsOf)) continue;
      groups.push(all as [Copy, ...Copy[]]);
      for (const { block } of all) grouped.add(block);
    }
  }
  return groups;
}

/**
 * Blocks that take turns may be different things, such as one for each stage. They are copies if nearly all of their
 * contents are the same, or if two of these hold: half of their contents are, their names have one stem, and their
 * switches name their providers.
 */
function areCopies(all: readonly Copy[], contentsOf: (copy: Copy) => ReadonlyMap<AnyNode, string>): boolean {
  const contents = all.map((copy) =>
    [...contentsOf(copy)].flatMap(([item, shape]) => (item === copy.switch.argument ? [] : shape)),
  );
  const common = (contents[0] ?? []).filter((shape) => contents.every((each) => each.includes(shape)));
  const most = Math.max(...contents.map(({ length }) => length));
  const share = most === 0 ? 1 : common.length / most;
  const signs = [share >= 1 / 2, new Set(all.map(stemOf)).size === 1, all.every(namesItsProvider)];
  return share >= 3 / 4 || signs.filter(Boolean).length >= 2;
}

/** Whether a switch compares with a word of its block's alias. One that is on for all other values has no such word. */
function namesItsProvider({ provider, switch: { constants, equal } }: Copy): boolean {
  const [, ...alias] = provider.split('.');
  const words = (alias.length > 0 ? alias : ['default', provider]).flatMap(wordsOf);
  const isOwn = (constant: unknown): boolean =>
    typeof constant !== 'string' || constant === '' || wordsOf(constant).some((word) => words.includes(word));
  return !equal || constants.some(isOwn);
}

/** Copies still count as alike where each reads only that copy of another group which is on together with it. */
function findDifference(group: Group, byAddress: ReadonlyMap<string, Group>): void {
  const [first, ...rest] = group.copies.map((copy) => {
    const references = [...copy.block.find('reference'), ...copy.switch.value.find('reference')];
    const read = new Set(references.map(({ address }) => address));
    return shapesOfItems(copy, (address) => {
      const other = byAddress.get(address);
      const [only, ...more] = other?.copies.filter(({ block }) => read.has(block.address)) ?? [];
      if (!other || !only || more.length > 0 || !onSameSide(only.switch, copy.switch)) return address;
      group.reads.add(other);
      return `a copy of ${other.copies[0].block.address}`;
    });
  }) as [Map<AnyNode, string>, ...Map<AnyNode, string>[]];
  const unmatched = (one: Map<AnyNode, string>, other: Map<AnyNode, string>): AnyNode | undefined => {
    const theirs = [...other.values()];
    const isSameSize = one.size === other.size;
    return [...one].find(([, shape], index) => (isSameSize ? shape !== theirs[index] : !theirs.includes(shape)))?.[0];
  };
  for (const other of rest) {
    const [longer, shorter] = other.size < first.size ? [first, other] : [other, first];
    group.difference ??= unmatched(longer, shorter) ?? [...longer.keys()][shorter.size];
  }
}
