import { type Expression, hcl, type Refusal } from 'tf-codemod';
import {
  deepMarks,
  describeOrigins,
  dottedNameOf,
  evaluateIn,
  evaluateNewCode,
  gateOf,
  type InstanceKey,
  isKnownAfterApply,
  isRefusal,
  itemsOf,
  iterationsAt,
  joinMarks,
  type KeyPair,
  type KeyPairs,
  type KeysCode,
  type ModuleInstance,
  notKnown,
  optionsOf,
  originsOf,
  stringValue,
  textOf,
  timingOf,
  type Value,
} from '#analysis';
import type { KeyList } from './key-lists.js';
import { hasOnlyItems, type Layout, type Leaf, leavesOf } from './layout.js';
import { describe, tracedListsIn } from './lists.js';
import { positionName, variablesOf } from './positional.js';
import { countDiffers, duplicateKey, sensitiveKey, unusableKey } from './refusals.js';
import type { Site } from './sites.js';

export interface Pair extends KeyPair {
  /** For an old key that holds text beside the position: that position, and the texts around the item's key in `to`. */
  readonly inText?: { readonly position: number; readonly texts: readonly string[] };
}

export interface Keys extends KeyPairs {
  readonly pairs: readonly Pair[];
  /** A switch that we cannot read may leave out some of them, or all. */
  readonly isAtMost?: boolean;
}

function listNotKnown(
  site: Site,
  { source }: KeyList,
  instance: ModuleInstance,
  value: Value,
  timing: Parameters<typeof notKnown>[3],
): Refusal {
  const name = source && dottedNameOf(source.expression);
  const subject = name ? `the list ${name}` : 'the list';
  return { ...notKnown(site.block.module, instance, subject, timing, deepMarks(value)), at: site.repeat };
}

/** Refuses keys that a new deployment would not know in time, also where a switch hides them today. */
export function lateKeys(site: Site, list: KeyList, instance: ModuleInstance): Refusal | undefined {
  for (const keys of list.unguarded.map((expression) => evaluateNewCode(instance, expression))) {
    const parts = keys.kind === 'unknown' && !keys.element ? [keys] : itemsOf(keys);
    const late = parts.find(isKnownAfterApply);
    if (late) return listNotKnown(site, list, instance, late, timingOf(late) ?? 'apply');
  }
  return undefined;
}

/** Refuses a list that has a key twice, also where a switch or a smaller count keeps that from showing today. */
function hiddenDuplicate(site: Site, list: KeyList, instance: ModuleInstance): Refusal | undefined {
  const { positional, uses, block } = site;
  // Items that a filter drops get no key, unless something needs the position of those that it keeps.
  if (positional?.isFiltered && uses.length + block.references().length === 0) return undefined;
  for (const value of list.unguarded.map((keys) => evaluateNewCode(instance, keys))) {
    const evidence = deepMarks(value);
    const pairs = itemsOf(value)
      .flatMap((item) => textOf(item) ?? [])
      .map((to, from) => ({ from, to }));
    const checked = gateOf(block.module).whySecret(value)
      ? undefined
      : distinct(site, list, instance, { pairs, evidence });
    if (isRefusal(checked)) return checked;
  }
  return undefined;
}

/** The keys as the code gives them. */
export function keysFromCode(site: Site, list: KeyList, instance: ModuleInstance): Keys | Refusal {
  const exact = exactKeys(site, list, instance);
  const isUnsure = isRefusal(exact)
    ? /^(no-value|unseen-callers)$/.test(exact.code)
    : describeOrigins(exact.evidence, 'doubtful-default', 'caller') !== '';
  return (isUnsure ? keysBehindSwitches(site, list, instance) : undefined) ?? exact;
}

/** A move whose source is absent does nothing, so moves for the whole list are right whatever a switch leaves of it. */
function keysBehindSwitches(site: Site, list: KeyList, instance: ModuleInstance): Keys | Refusal | undefined {
  const leaves = leavesOf(list.layout);
  if (!list.source || site.positional || list.layout.kind === 'all') return undefined;
  if (!leaves.every((leaf) => hasOnlyItems(leaf) && !isComputed(leaf))) return undefined;
  // A `state mv` command, unlike a `moved` block, fails if its source is absent.
  if (optionsOf(site.block.module).stateCommands && !instance.deployment?.state) return undefined;
  const value = evaluateNewCode(instance, list.unguarded[0] as Expression);
  const evidence = deepMarks(value);
  const texts = itemsOf(value).map((item) => textOf(item));
  if (!('elements' in value) || !texts.every((text) => text !== undefined)) return undefined;
  const why = gateOf(site.block.module).whySecret(value);
  if (why) return sensitiveKey(site, instance, why);
  return distinct(site, list, instance, { pairs: texts.map((to, from) => ({ from, to })), evidence, isAtMost: true });
}

function exactKeys(site: Site, list: KeyList, instance: ModuleInstance): Keys | Refusal {
  const value = evaluateNewCode(instance, list.keys);
  const why = gateOf(site.block.module).whySecret(value);
  if (why) return sensitiveKey(site, instance, why);
  const late = lateKeys(site, list, instance);
  if (late) return late;
  // The number of instances is known at plan time, or the count would fail too.
  if (timingOf(value)) return listNotKnown(site, list, instance, value, 'plan');
  const texts = itemsOf(value).map((item) => textOf(item));
  if (texts.includes(undefined)) return unusableKey(site, instance, texts.indexOf(undefined));
  const expansion = instance.expand(site.block.address);
  // A list of ids may have no length before the apply, as behind compact(), where its keys have one.
  const hasTracedKeys = leavesOf(list.layout).every(
    (leaf) => leaf.kind === 'empty' || ('list' in leaf && tracedListsIn(leaf.list).length > 0),
  );
  if (expansion.timing === 'apply' && hasTracedKeys && !site.positional) {
    const pairs = (texts as string[]).map((to, from) => ({ from, to }));
    return distinct(site, list, instance, { pairs, evidence: deepMarks(value) });
  }
  if (expansion.timing)
    return {
      ...notKnown(site.block.module, instance, `the ${site.repeat.name}`, 'plan', expansion.marks),
      at: site.repeat,
    };

  const count = expansion.instances.length;
  // If arithmetic does not give the list's length today, as a product of two lengths does not, its positions are not the list's.
  const leaf = leafIn(list.layout, instance);
  const whole =
    leaf && isComputed(leaf) && count > 0
      ? itemsOf(evaluateNewCode(instance, leaf.list.expression)).length
      : texts.length;
  if (site.positional?.value !== 'other' && (count !== texts.length || count !== whole))
    return countDiffers(site, instance, describe(list.source), count, whole);
  const pairs = pairsOf(site, instance, texts as string[]);
  if (isRefusal(pairs)) return pairs;
  const evidence = joinMarks(deepMarks(value), expansion.marks);
  return hiddenDuplicate(site, list, instance) ?? distinct(site, list, instance, { pairs, evidence });
}

function isComputed(leaf: Leaf): leaf is Extract<Leaf, { origin: unknown }> {
  return 'origin' in leaf && leaf.origin === 'computed';
}

/** The leaf that one module instance's values choose, if they are known. */
function leafIn(layout: Layout, instance: ModuleInstance): Leaf | undefined {
  if (layout.kind === 'scaled') return leafIn(layout.part, instance);
  if (layout.kind !== 'choice') return layout;
  const outcome = textOf(evaluateIn(instance, layout.condition));
  return outcome === undefined ? undefined : leafIn(layout.parts[outcome === 'true' ? 0 : 1], instance);
}

export function distinct(site: Site, list: KeyList, instance: ModuleInstance, keys: Keys): Keys | Refusal {
  const seen = new Set<string>();
  for (const { to } of keys.pairs) {
    // A value from state is shown only in a move that needs it.
    const isFromState = seen.has(to) && originsOf([keys.evidence]).some(({ kind }) => kind === 'state');
    if (seen.has(to))
      return duplicateKey(site, instance, isFromState ? undefined : to, list.itemRule.kind === 'object');
    seen.add(to);
  }
  return keys;
}

/** What `pairsOf` works out, as code. Undefined for keys that hold the position of an outer loop. */
export function keysCode({ positional }: Site, { keys }: KeyList): KeysCode | undefined {
  const { key, loop, interpolations = [] } = positional ?? {};
  if (!key || !loop || interpolations.length === 0) return { keys };
  if (key.parent !== loop) return undefined;
  const newKey = hcl`${keys}[${hcl.raw(positionName(loop) as string)}]`;
  const filter = loop.condition && hcl` if ${loop.condition}`;
  return { oldKeys: hcl`{ for ${variablesOf(loop)} in ${loop.collection} : ${newKey} => ${key}${filter} }` };
}

/** Stands for the position while a key is evaluated, to find the texts around it. */
const PLACEHOLDER = '\0';

function pairsOf(site: Site, instance: ModuleInstance, keys: readonly string[]): Pair[] | Refusal {
  const declared = instance.expand(site.block.address).instances.map(({ key }) => key as InstanceKey);
  const { key, loop, interpolations = [] } = site.positional ?? {};
  const short = (): Refusal => countDiffers(site, instance, 'the list', declared.length, keys.length);
  if (!key || !loop || interpolations.length === 0) {
    const pairs = declared
      .toSorted((a, b) => Number(a) - Number(b))
      .map((from) => ({ from, to: keys[Number(from)] as string }));
    return pairs.some(({ to }) => to === undefined) ? short() : pairs;
  }
  const name = positionName(loop) as string;
  const present = new Set(declared);
  const pairs: Pair[] = [];
  for (const iteration of iterationsAt(key, [instance])) {
    const from = textOf(iteration.valueOf(key));
    if (from === undefined || !present.has(from)) continue;
    const position = Number(textOf(iteration.valueOf(name)));
    const itemKey = keys[position];
    if (itemKey === undefined) return short();
    // The key of a single loop is replaced whole. In a nested loop, the other parts of the key stay.
    const keyWith = (text: string): string =>
      key.parent === loop ? text : (textOf(iteration.with({ [name]: stringValue(text) }).valueOf(key)) as string);
    pairs.push({ from, to: keyWith(itemKey), inText: { position, texts: keyWith(PLACEHOLDER).split(PLACEHOLDER) } });
  }
  return pairs;
}
