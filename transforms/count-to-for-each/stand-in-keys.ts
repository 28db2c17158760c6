// Lists whose items are not their own keys: products, a certificate's validation options, the values of a map, and
// lists of ids or of other things that only the code which makes them tells apart.
import { hcl } from 'tf-codemod';
import {
  areDistinctKeys,
  behindLocals,
  cached,
  draftOf,
  evaluateIn,
  evaluateNewCode,
  isKnownAfterApply,
  itemsOf,
  type KeyRule,
  keyOf,
  loopName,
  type ModuleInstance,
  type NoKey,
  positionKeysOf,
} from '#analysis';
import { validationOptionsIn } from '../aws/certificates.js';
import { keysExpression } from './key-rules.js';
import { type List, listFrom } from './lists.js';
import { productOf } from './products.js';

/** A list to take the place of another of the same length, and how each of its items gives a key. */
export interface KeyedList {
  readonly list: List;
  readonly rule: KeyRule;
}

/** What a site knows of the lists that it counts. */
export interface Surroundings {
  readonly instances: readonly ModuleInstance[];
  /** How the items of a list give their own keys. */
  ruleOf(list: List): KeyRule | NoKey;
  /** The places where blocks index a list. */
  readsOf(list: List): readonly List[];
}

/** Undefined where the items are their own keys, or nothing else is. */
export function standInFor(list: List, around: Surroundings): KeyedList | undefined {
  if (list.factors) return keyedProduct(list, around);
  return keyedByDomain(list) ?? keyedByProducers(list, around);
}

/** A list with its stand-in, or else with the keys of its own items. */
export function keyed(list: List, around: Surroundings): KeyedList | undefined {
  const standIn = standInFor(list, around);
  if (standIn) return standIn;
  const rule = list.factors ? undefined : around.ruleOf(list);
  return rule && rule.kind !== 'none' ? { list, rule } : undefined;
}

/** The keys alone, as strings or numbers. */
export function keysOf({ list, rule }: KeyedList): List {
  if (rule.kind === 'string' || rule.kind === 'primitive') return list;
  const item = hcl.raw(loopName('item', list.node));
  const keys = listFrom(list, hcl`[for ${item} in ${list.code} : ${keyOf(rule, item)}]`);
  return { ...keys, carried: list.carried ?? [list.node], keysFor: list };
}

function keyedProduct({ factors = [] }: List, around: Surroundings): KeyedList | undefined {
  const withKeys = factors.flatMap((factor) => {
    if (factor.isNumber) return { ...factor, keys: factor.list };
    const found = keyed(factor.list, around);
    return found ? { ...factor, keys: keysOf(found), areStrings: found.rule.kind === 'string' } : [];
  });
  return withKeys.length === factors.length ? { list: productOf(withKeys), rule: { kind: 'pair' } } : undefined;
}

/** A loop goes through the set before the certificate exists. `tolist()` of it is known only after apply. */
function keyedByDomain(list: List): KeyedList | undefined {
  const found = validationOptionsIn(list.expression);
  if (!found?.isWhole) return undefined;
  const set = { ...listFrom(list, found.options.toFragment()), carried: [] };
  const options = listFrom(list, hcl`[for option in ${set.code} : option]`);
  return { list: { ...options, id: list.id, carried: [], set }, rule: { kind: 'object', attributes: ['domain_name'] } };
}

const traced = new WeakMap<object, Map<string, KeyedList | undefined>>();

function keyedByProducers(list: List, around: Surroundings): KeyedList | undefined {
  const { node, expression } = list;
  if (expression !== node) return undefined;
  return cached(
    cached(traced, node.module, () => new Map<string, KeyedList | undefined>()),
    list.id,
    () => {
      if (behindLocals(node).name !== 'values' && hasOwnKeys(list, around)) return undefined;
      const found = positionKeysOf(node, around.readsOf(list));
      if (!found) return undefined;
      const { code, carried } = found;
      const draft = draftOf(code, node.module);
      if (around.instances.some((instance) => isKnownAfterApply(evaluateNewCode(instance, draft)))) return undefined;
      const keys = { ...listFrom(list, code), carried, trace: found, keysFor: list };
      return { list: keys, rule: { kind: 'string' } };
    },
  );
}

function hasOwnKeys(list: List, { instances, ruleOf }: Surroundings): boolean {
  const rule = ruleOf(list);
  if (rule.kind === 'none') return false;
  const keys = keysExpression(list, rule);
  return instances.every((instance) => {
    const value = evaluateIn(instance, keys);
    return !isKnownAfterApply(value) && areDistinctKeys(itemsOf(value));
  });
}
