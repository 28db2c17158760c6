import type { Refusal } from 'tf-codemod';
import {
  type ast,
  bindingsAt,
  deepMarks,
  describeOrigins,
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
} from '#analysis';
import { behindLocals } from '../shared/expressions.js';
import { describe, type KeyList } from './key-lists.js';
import { itemsOf } from './key-rules.js';
import { positionName } from './positional.js';
import { countDiffers, countUnproved, duplicateKey, sensitiveKey, unusableKey } from './refusals.js';
import { listsIn, shapesIn } from './shapes.js';
import type { Site } from './sites.js';

/** The old and the new key of one instance. */
export interface Pair {
  readonly from: InstanceKey;
  readonly to: string;
}

/** A block's instances in one module instance, and what that rests on. */
export interface Keys {
  readonly pairs: readonly Pair[];
  readonly evidence: Marks;
  /** A switch that we cannot read may leave out some of them, or all. */
  readonly isAtMost?: boolean;
}

export function listName(list: KeyList): string {
  return describe(list.source?.list ?? list);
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

/** The whole list takes the place of a literal count, so it must be seen to be that long. State shows only its start. */
export function literalCountRefusal(site: Site, list: KeyList, instance: ModuleInstance): Refusal | undefined {
  const seen = instance.deployed ?? instance;
  const { timing, instances } = seen.expand(site.block.address);
  if (timing === undefined && instances.length === 0) return undefined;
  for (const part of shapesIn(site.shape)) {
    if (part.kind !== 'assumed' || behindLocals(part.count).literal === undefined) continue;
    const count = Number(behindLocals(part.count).literal);
    const value = seen.evaluate(part.list.syntax);
    if (!('elements' in value)) return countUnproved(site, instance, listName(list), count);
    if (value.elements.length !== count)
      return countDiffers(site, instance, listName(list), count, value.elements.length);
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
  const parts = shapesIn(site.shape);
  if (!list.source || list.isPadded || site.positional || parts.length === 1) return undefined;
  if (!parts.every(({ kind }) => kind !== 'assumed' && kind !== 'scaled')) return undefined;
  // A command, unlike a block, fails on an absent source.
  if (site.block.module.analysis.options.stateCommands && !instance.deployment?.state) return undefined;
  const value = instance.evaluate(list.unguarded[0] as ast.Expression);
  const evidence = deepMarks(value);
  const texts = itemsOf(value).map((item) => textOf(item));
  if (!('elements' in value) || evidence.sensitive || !texts.every((text) => text !== undefined)) return undefined;
  return distinct(site, list, instance, { pairs: texts.map((to, from) => ({ from, to })), evidence, isAtMost: true });
}

function exactKeys(site: Site, list: KeyList, instance: ModuleInstance): Keys | Refusal {
  const value = instance.evaluate(list.keys);
  const marks = deepMarks(value);
  if (marks.sensitive) return sensitiveKey(site, instance);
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
  const [assumed] = shapesIn(site.shape).flatMap((part) =>
    part.kind === 'assumed' || part.kind === 'computed' ? listsIn(part) : [],
  );
  const whole = assumed && count > 0 ? itemsOf(instance.evaluate(assumed.syntax)).length : texts.length;
  if (site.positional?.value !== 'other' && (count !== texts.length || count !== whole))
    return countDiffers(site, instance, listName(list), count, whole);
  const pairs = pairsOf(site, instance, texts as string[]);
  return isRefusal(pairs)
    ? pairs
    : distinct(site, list, instance, { pairs, evidence: joinMarks(marks, expansion.marks) });
}

export function distinct(site: Site, list: KeyList, instance: ModuleInstance, keys: Keys): Keys | Refusal {
  const seen = new Set<string>();
  for (const { to } of keys.pairs) {
    // A value from state is shown only in a move that needs it.
    const isFromState = seen.has(to) && originsOf([keys.evidence]).some(({ kind }) => kind === 'state');
    if (seen.has(to))
      return duplicateKey(site, instance, isFromState ? undefined : to, list.source?.rule.kind === 'object');
    seen.add(to);
  }
  return keys;
}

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
    const to =
      key.parent === loop
        ? itemKey
        : textOf(instance.evaluate(key.syntax, new Map(bindings).set(name, stringValue(itemKey))));
    pairs.push({ from, to: to as string });
  }
  return pairs;
}
