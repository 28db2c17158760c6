// Where the code does not give the items, an argument in state may: in this block, or in a sibling over the same list.
import type { Block, Expression, Refusal, TraversalStep } from 'tf-codemod';
import {
  cached,
  compareTexts,
  deepMarks,
  evaluateNewCode,
  fitsKeys,
  gateOf,
  type InstanceKey,
  joinMarks,
  type KeyLocation,
  keyLocationsOf,
  type ModuleInstance,
  normalisationOf,
  notKnown,
  onlyKeysIn,
  storedKeyAt,
  stringValue,
  textOf,
  type Value,
  whereIs,
} from '#analysis';
import { repetitionReferences } from './count-index-uses.js';
import type { KeyedSite } from './deployed.js';
import { type KeyList, startsWith } from './key-lists.js';
import { distinct, type Keys, type Pair } from './keys.js';
import { hasOnlyItems, leavesOf } from './layout.js';
import { describe } from './lists.js';
import { sensitiveKey } from './refusals.js';
import type { Site } from './sites.js';

/** The expressions in a block that give the current item, with the steps that follow the item in each. */
export function itemReads(site: Site, list: KeyList): { node: Expression; after: readonly TraversalStep[] }[] {
  const { source, itemRule, layout } = list;
  // Past the end of the list, a longer one gives something that is not the key.
  const isPadded = leavesOf(layout).some(({ kind }) => kind === 'padded');
  const subscripts = site.uses
    .filter((use) => use.kind === 'item')
    .filter((use) => source && (isPadded ? use.list.id === source.id : startsWith(use.list, source, itemRule)));
  const values = site.positional?.value === 'item' ? repetitionReferences(site.block, 'each.value') : [];
  return [...subscripts, ...values.map((node) => ({ node, after: node.steps }))];
}

/** The places in state that hold the keys of a site's instances. */
export function locationsOf({ site, list }: KeyedSite): KeyLocation[] {
  const rule = list.itemRule;
  if (!list.source || rule.kind === 'pair' || (rule.kind === 'object' && (rule.attributes.length > 1 || rule.parts)))
    return [];
  const inItem = rule.kind === 'object' ? rule.attributes : [];
  return itemReads(site, list).flatMap(({ node, after }) => keyLocationsOf(node, after, inItem));
}

/** What state holds at one location, for the instances at all positions. */
interface StoredKeys {
  /** The argument, for a sentence. */
  readonly name: string;
  readonly isSecret: boolean;
  /** Whether the argument is the item itself, with no text around it. */
  readonly isItem: boolean;
  /** A value whose text was damaged when state was read. */
  readonly garbled: Value | undefined;
  /** What the provider does to the spelling of the argument. */
  readonly respelling: string | undefined;
  /** Undefined unless state shows each of them exactly. */
  readonly keys: readonly string[] | undefined;
  /** Whether it holds what the code would make of these keys, as far as the text around them is known. */
  readonly fits: (keys: readonly string[]) => boolean;
  /** Whether it is in a nested block, and shows other keys than these. */
  readonly contradicts: (keys: readonly string[]) => boolean;
}

function storedKeysOf(own: KeyedSite, deployed: ModuleInstance, length: number): StoredKeys[] {
  return locationsOf(own).flatMap((location) => {
    const stored = Array.from({ length }, (_, i) =>
      storedKeyAt(location, deployed, own.site.positional ? String(i) : i),
    );
    if (!stored.every((each) => each !== undefined)) return [];
    const { type, address } = location.blocks.at(-1) as Block;
    const { argument, path } = location;
    const values = stored.flatMap((each) => each.values);
    const garbled = values.find(({ kind }) => kind === 'unknown');
    const respelling = values
      .map((value) => normalisationOf(type, argument, textOf(value) ?? ''))
      .find(Boolean)?.effect;
    const keys = respelling ? undefined : onlyKeysIn(stored);
    const { state } = deployed;
    const differs = (key: string, i: number): boolean =>
      state !== undefined && compareTexts(key, keys?.[i] ?? key, { state, type, attribute: argument }) === false;
    return {
      name: `the ${argument} of ${address}`,
      isSecret: values.some(({ marks }) => marks.sensitive),
      isItem: !location.around,
      garbled,
      respelling,
      keys,
      fits: (wanted) => fitsKeys(stored, wanted),
      contradicts: (wanted) => path[0] !== argument && wanted.some(differs),
    };
  });
}

const inSiblings = new WeakMap<readonly KeyedSite[], Map<ModuleInstance, Map<number, StoredKeys[]>>>();

/** What a site and its siblings hold for so many instances. */
function storedFor(
  own: KeyedSite,
  siblings: readonly KeyedSite[],
  deployed: ModuleInstance,
  length: number,
): StoredKeys[] {
  const storedIn = (each: KeyedSite): StoredKeys[] => storedKeysOf(each, deployed, length);
  const byInstance = cached(inSiblings, siblings, () => new Map<ModuleInstance, Map<number, StoredKeys[]>>());
  const byLength = cached(byInstance, deployed, () => new Map<number, StoredKeys[]>());
  return storedIn(own).concat(cached(byLength, length, () => siblings.flatMap(storedIn)));
}

/**
 * What state says of the keys from the code, in nested blocks and in names that are known only in part: the argument
 * that has others, or else whether any has just these.
 */
export function checkKeysInState(
  own: KeyedSite,
  siblings: readonly KeyedSite[],
  deployed: ModuleInstance,
  pairs: readonly Pair[],
): { mismatch: string | undefined; isConfirmed: boolean } {
  const areItems =
    leavesOf(own.list.layout).every(hasOnlyItems) &&
    pairs.every(({ from, inText }, i) => Number(from) === i && !inText);
  const keys = pairs.map(({ to }) => to);
  const stored = areItems ? storedFor(own, siblings, deployed, keys.length) : [];
  return {
    mismatch: (areItems ? storedKeysOf(own, deployed, keys.length) : []).find((each) => each.contradicts(keys))?.name,
    isConfirmed: stored.some((each) => each.fits(keys)),
  };
}

/**
 * The keys of a site, from the first argument that holds each exactly, in the site or else in a sibling. If those that
 * hold them will not do, it gives the reason; if none holds them, undefined.
 */
export function keysFromState(
  own: KeyedSite,
  siblings: readonly KeyedSite[],
  deployed: ModuleInstance,
  present: readonly (InstanceKey | undefined)[],
): Keys | Refusal | undefined {
  const { site, list } = own;
  const { state } = deployed;
  const positions = present.map(Number).sort((a, b) => a - b);
  if (!state || positions.some((position, i) => position !== i)) return undefined;
  const found = storedFor(own, siblings, deployed, present.length);

  // An item that one argument keeps secret is secret, whatever the others show.
  const secret = found.find(({ isItem, isSecret }) => isItem && isSecret);
  if (secret) return sensitiveKey(site, deployed, `goes into ${secret.name}, which is sensitive`);
  const keys = found.find((each) => each.keys && !each.isSecret)?.keys;
  if (!keys) {
    const unusable = found.find((each) => each.garbled ?? each.respelling ?? each.keys);
    return unusable && whyUnusable(own, deployed, unusable);
  }
  const marks = joinMarks(deepMarks(evaluateNewCode(deployed, list.keys)), state.marks);
  const why = keys.map((key) => gateOf(site.block.module).whySecret(stringValue(key, marks))).find(Boolean);
  if (why) return sensitiveKey(site, deployed, why);
  const pairs = keys.map((to, position) => ({
    from: typeof present[0] === 'string' ? String(position) : position,
    to,
  }));
  return distinct(site, list, deployed, { pairs, evidence: state.marks });
}

function whyUnusable(
  { site, list }: KeyedSite,
  deployed: ModuleInstance,
  { name, garbled, respelling }: StoredKeys,
): Refusal {
  if (garbled) return { ...notKnown(site.block.module, deployed, 'a key', 'plan', garbled.marks), at: site.repeat };
  if (!respelling) return sensitiveKey(site, deployed, `is shown only by ${name}, which is sensitive`);
  return {
    code: 'no-value',
    reason: `No value of ${describe(list.source)} is in reach${whereIs(deployed)}. State holds each item in ${name}, but the provider ${respelling}, so that does not show how the keys are spelt.`,
    hint: 'Give the deployed values with --var-file, --var or --env.',
    needsPlanOf: deployed.deployment?.name,
    at: site.repeat,
  };
}
