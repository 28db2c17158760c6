import type { Refusal } from 'tf-codemod';
import {
  type ast,
  bindingsAt,
  deepMarks,
  describeOrigins,
  gateOf,
  type InstanceKey,
  isRefusal,
  joinMarks,
  originsOf,
  type Marks,
  type ModuleInstance,
  notKnown,
  stringValue,
  textOf,
  timingOf,
  type Value,
} from '#analysis';
import { describe, type KeyList } from './key-lists.js';
import { itemsOf } from './key-rules.js';
import { hasOnlyItems, type Layout, type Leaf, leavesOf } from './layout.js';
import { positionName } from './positional.js';
import { countDiffers, duplicateKey, sensitiveKey, unusableKey } from './refusals.js';
import type { Site } from './sites.js';

/** The old and the new key of one instance. */
export interface Pair {
  readonly from: InstanceKey;
  readonly to: string;
  /** For an old key that holds text beside the position: that position, and the texts around the item's key in `to`. */
  readonly slot?: { readonly position: number; readonly texts: readonly string[] };
}

/** A block's instances in one module instance, and what that rests on. */
export interface Keys {
  readonly pairs: readonly Pair[];
  readonly evidence: Marks;
  /** A switch that we cannot read may leave out some of them, or all. */
  readonly isAtMost?: boolean;
}

export function listName(list: KeyList): string {
  return describe(list.source ?? list);
}

function subjectOf(list: KeyList): string {
  const name = listName(list);
  return name === 'the list' ? name : `the list ${name}`;
}

/** Refuses keys that a new deployment would not know in time, also where a switch hides them today. */
export function lateKeys(site: Site, list: KeyList, instance: ModuleInstance): Refusal | undefined {
  for (const keys of list.unguarded.map((expression) => instance.evaluate(expression))) {
    const parts = keys.kind === 'unknown' && !keys.element ? [keys] : itemsOf(keys);
    const late = parts.find((part) => (timingOf(part) ?? 'plan') !== 'plan');
    if (late)
      return {
        ...notKnown(site.block.module, instance, subjectOf(list), timingOf(late) ?? 'apply', deepMarks(late)),
        at: site.repeat,
      };
  }
  return undefined;
}

/** Refuses a list that has a key twice, also where a switch or a smaller count keeps that from showing today. */
function hiddenDuplicate(site: Site, list: KeyList, instance: ModuleInstance): Refusal | undefined {
  const { positional, uses, block } = site;
  // Items that a filter drops get no key, unless something needs the position of those that it keeps.
  if (positional?.isFiltered && uses.length + block.references().length === 0) return undefined;
  for (const value of list.unguarded.map((keys) => instance.evaluate(keys))) {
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
  // A command, unlike a block, fails on an absent source.
  if (site.block.module.analysis.options.stateCommands && !instance.deployment?.state) return undefined;
  const value = instance.evaluate(list.unguarded[0] as ast.Expression);
  const evidence = deepMarks(value);
  const texts = itemsOf(value).map((item) => textOf(item));
  if (!('elements' in value) || !texts.every((text) => text !== undefined)) return undefined;
  const why = gateOf(site.block.module).whySecret(value);
  if (why) return sensitiveKey(site, instance, why);
  return distinct(site, list, instance, { pairs: texts.map((to, from) => ({ from, to })), evidence, isAtMost: true });
}

function exactKeys(site: Site, list: KeyList, instance: ModuleInstance): Keys | Refusal {
  const value = instance.evaluate(list.keys);
  const marks = deepMarks(value);
  const why = gateOf(site.block.module).whySecret(value);
  if (why) return sensitiveKey(site, instance, why);
  const late = lateKeys(site, list, instance);
  if (late) return late;
  // The number of instances is known at plan time, or the count would fail too.
  if (timingOf(value))
    return { ...notKnown(site.block.module, instance, subjectOf(list), 'plan', marks), at: site.repeat };
  const texts = itemsOf(value).map((item) => textOf(item));
  if (texts.includes(undefined)) return unusableKey(site, instance, texts.indexOf(undefined));
  const expansion = instance.expand(site.block.address);
  if (expansion.timing)
    return {
      ...notKnown(site.block.module, instance, `the ${site.repeat.name}`, 'plan', expansion.marks),
      at: site.repeat,
    };

  const count = expansion.instances.length;
  // Arithmetic that does not even give the length today, such as a product of two, pairs its positions with no one list.
  const leaf = leafIn(list.layout, instance);
  const whole =
    leaf && isComputed(leaf) && count > 0 ? itemsOf(instance.evaluate(leaf.list.syntax)).length : texts.length;
  if (site.positional?.value !== 'other' && (count !== texts.length || count !== whole))
    return countDiffers(site, instance, listName(list), count, whole);
  const pairs = pairsOf(site, instance, texts as string[]);
  if (isRefusal(pairs)) return pairs;
  const evidence = joinMarks(marks, expansion.marks);
  return hiddenDuplicate(site, list, instance) ?? distinct(site, list, instance, { pairs, evidence });
}

function isComputed(leaf: Leaf): leaf is Extract<Leaf, { origin: unknown }> {
  return 'origin' in leaf && leaf.origin === 'computed';
}

/** The leaf that one module instance's values choose, if they are known. */
function leafIn(layout: Layout, instance: ModuleInstance): Leaf | undefined {
  if (layout.kind === 'scaled') return leafIn(layout.part, instance);
  if (layout.kind !== 'choice') return layout;
  const outcome = textOf(instance.evaluate(layout.condition.syntax));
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

/** Stands for the position while a key is evaluated, to find the texts around it. */
const PLACEHOLDER = '\0';

function pairsOf(site: Site, instance: ModuleInstance, keys: readonly string[]): Pair[] | Refusal {
  const declared = instance.expand(site.block.address).instances.map(({ key }) => key as InstanceKey);
  const { key, loop, slots = [] } = site.positional ?? {};
  const short = (): Refusal => countDiffers(site, instance, 'the list', declared.length, keys.length);
  if (!key || !loop || slots.length === 0) {
    const pairs = declared
      .toSorted((a, b) => Number(a) - Number(b))
      .map((from) => ({ from, to: keys[Number(from)] as string }));
    return pairs.some(({ to }) => to === undefined) ? short() : pairs;
  }
  const name = positionName(loop) as string;
  const present = new Set(declared);
  const pairs: Pair[] = [];
  for (const bindings of bindingsAt(instance, key.syntaxPath)) {
    const from = textOf(instance.evaluate(key.syntax, bindings));
    if (from === undefined || !present.has(from)) continue;
    const position = bindings.get(name);
    const itemKey = position && keys[Number(textOf(position))];
    if (itemKey === undefined) return short();
    const keyWith = (text: string): string =>
      key.parent === loop
        ? text
        : (textOf(instance.evaluate(key.syntax, new Map(bindings).set(name, stringValue(text)))) as string);
    const texts = keyWith(PLACEHOLDER).split(PLACEHOLDER);
    pairs.push({ from, to: keyWith(itemKey), slot: { position: Number(textOf(position as Value)), texts } });
  }
  return pairs;
}
