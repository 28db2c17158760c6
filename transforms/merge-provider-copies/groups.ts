import type { Block, Module, Node, Reference } from 'tf-codemod';
import { addTo, type ast, attributeIn, cached, repeatedBlocks } from '#analysis';
import { localName, ownConfiguration, providerOf } from './providers.js';
import { byName, shapeOf } from './shapes.js';
import { type Input, isBareTest, readingOf, type Switch, switchesOf } from './switches.js';

export interface Copy {
  readonly block: Block;
  readonly provider: string;
  readonly switch: Switch;
}

/** Blocks of one type, each with its own provider, of which one input switches on one at most. */
export interface Group {
  readonly copies: readonly [Copy, ...Copy[]];
  readonly input: Input;
  /** The first argument or block in which a copy is unlike the first. */
  difference?: Node | undefined;
  /** The groups of which each copy reads its own side, and which must be merged for these to be the same. */
  readonly reads: Set<Group>;
}

export const wordsOf = (name: string): string[] => name.split(/[^\p{L}\p{N}]+/u).filter(Boolean);

/** A copy's name without the words for its provider. */
function stemOf({ block, provider, switch: { text } }: Copy): string {
  const own = new Set([...wordsOf(provider), ...wordsOf(text)]);
  return wordsOf(block.name)
    .filter((word) => !own.has(word))
    .join('_');
}

function excludes({ switch: a, provider }: Copy, { switch: b, provider: other }: Copy): boolean {
  if (provider === other || localName(provider) !== localName(other)) return false;
  return a.equal && b.equal ? a.text !== b.text : a.equal !== b.equal && a.text === b.text;
}

export function onSameSide(a: Switch, b: Switch): boolean {
  return readingOf(a.input) === readingOf(b.input) && a.text === b.text && a.equal === b.equal;
}

/** The shape of each of a copy's items, without its provider and its switch. `nameOf` may stand in for an address. */
function shapesOfItems(copy: Copy, nameOf: (address: string) => unknown): Map<Node, string> {
  const { argument, value, gate, kept } = copy.switch;
  const instead = new Map<object, unknown>();
  for (const { address, syntax, rawSteps: steps } of referencesOf(copy))
    instead.set(syntax, { name: nameOf(address), steps });
  instead.set(gate.syntax, isBareTest(copy.switch) ? true : (kept?.syntax ?? { ...gate.syntax, condition: undefined }));
  if (argument.value.unwrapped !== value) instead.set(argument.value.syntax, value.syntax);
  const own = copy.block.children.filter((item) => item !== copy.block.attribute('provider'));
  const sorted = own.toSorted((a, b) => byName(a.syntax as ast.Item, b.syntax as ast.Item));
  return new Map(sorted.map((item) => [item, shapeOf(item, instead, item === argument ? [value] : [])]));
}

function referencesOf({ block, switch: { value } }: Copy): Reference[] {
  return [...block.find('reference'), ...value.find('reference')];
}

const found = new WeakMap<Module, readonly Group[]>();

const owners = new WeakMap<Block, Group>();

/** The group of a block that `groupsOf` has given as a copy. */
export function groupOf(copy: Block): Group {
  return owners.get(copy) as Group;
}

export function groupsOf(module: Module): readonly Group[] {
  return cached(found, module, () => {
    const { repeated, switched } = module.model;
    if (![...repeated, ...switched].some(({ syntax }) => attributeIn(syntax, 'provider'))) return [];
    const blocks = repeatedBlocks(module, ({ type }) => type !== 'module', [...repeated, ...switched]);
    const copies = blocks.flatMap((block) =>
      switchesOf(block).map((each): Copy => ({ block, provider: providerOf(block), switch: each })),
    );
    // A root chooses between providers of its own, and has no caller that could choose for it.
    const isOwnChoice = (all: readonly Copy[]): boolean =>
      module.callers().length === 0 &&
      ownConfiguration(
        module,
        all.map(({ provider }) => provider),
      ) !== undefined;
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

/** Copies are known by their names, or else by their contents, or else by the names of their arguments, or are all that is left. */
function paired(copies: readonly Copy[]): Group['copies'][] {
  const types = new Map(copies.map(({ block }) => [block.address, block.type]));
  const likenesses: ((copy: Copy) => unknown)[] = [
    stemOf,
    (copy) => [...shapesOfItems(copy, (address) => types.get(address) ?? address).values()],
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
      if (all.length < 2 || all.some(clashes)) continue;
      groups.push(all as [Copy, ...Copy[]]);
      for (const { block } of all) grouped.add(block);
    }
  }
  return groups;
}

/** Copies are still alike where each reads only its own side of another group. */
function findDifference(group: Group, byAddress: ReadonlyMap<string, Group>): void {
  const [first, ...rest] = group.copies.map((copy) => {
    const read = new Set(referencesOf(copy).map(({ address }) => address));
    return shapesOfItems(copy, (address) => {
      const other = byAddress.get(address);
      const [only, ...more] = other?.copies.filter(({ block }) => read.has(block.address)) ?? [];
      if (!other || !only || more.length > 0 || !onSameSide(only.switch, copy.switch)) return address;
      group.reads.add(other);
      return [other.copies[0].block.address];
    });
  }) as [Map<Node, string>, ...Map<Node, string>[]];
  const unmatched = (one: Map<Node, string>, other: Map<Node, string>): Node | undefined => {
    const theirs = [...other.values()];
    const isSameSize = one.size === other.size;
    return [...one].find(([, shape], index) => (isSameSize ? shape !== theirs[index] : !theirs.includes(shape)))?.[0];
  };
  for (const other of rest) {
    const [longer, shorter] = other.size < first.size ? [first, other] : [other, first];
    group.difference ??= unmatched(longer, shorter) ?? [...longer.keys()][shorter.size];
  }
}
