// Pinning an order: the deployed keys of a map or a set are written down, keep their places, and come before any new key.
import { hcl } from '../../edit/hcl.js';
import type { KeyOrder, Pin } from '../../flow/order/pins.js';
import { isSet, type Sorting } from '../../flow/order/sortings.js';
import { addTo, cached } from '../../model/groups.js';
import type { Attribute } from '../../tree/attribute.js';
import type { Change } from '../../tree/change.js';
import type { Expression } from '../../tree/expression.js';
import { siteRefusal } from '../../tree/guards.js';
import type { Module } from '../../tree/module.js';
import type { Node } from '../../tree/node.js';
import { isRefusal, type Refusal } from '../../tree/refusal.js';
import { appendTo } from '../lists.js';
import { type Confirmed, deployedKeysOf, doubtAboutKeys, type Key, missingFrom, unionOf } from './deployed-keys.js';
import { keyList, ModulePins } from './module-pins.js';
import { keysToPin, relatedTo } from './related.js';
import { type OrderedArguments, type PinScope, scopeOf } from './scope.js';

export interface PinPlan extends PinScope {
  /** The orders that were asked for. */
  readonly orders: readonly KeyOrder[];
}

const isSorting = (order: KeyOrder): order is Sorting => order.kind !== 'pinned';

/** Whether there are deployed keys, or may be, that have no pinned place. */
export function needsPin(order: KeyOrder): boolean {
  if (order.kind === 'sort') return true;
  const { known, refusal } = deployedKeysOf(order);
  if (order.kind === 'pinned') return missingFrom(order.order, known).length > 0;
  return refusal !== undefined || known.some(({ keys }) => keys.length > 0);
}

/** The same text for the orders of one module whose collections are written alike, and so can share a pinned list. */
export function collectionId({ collection }: KeyOrder): string {
  return `${collection.module.path}\0${collection.unwrapped.source}`;
}

/** Why an order cannot be pinned, whatever reads it. */
export function pinRefusal(order: KeyOrder, confirmed: Confirmed): Refusal | undefined {
  if (order.kind === 'sort') {
    return {
      code: 'sorted-again',
      reason:
        'sort() asks for this order, so a new key is meant to go between the others, and a pinned order would put it last.',
      hint: 'If the order need not stay sorted, drop sort() from a list of keys and run again, or write the list out as it is deployed.',
      at: order.node,
    };
  }
  const { known, refusal } = deployedKeysOf(order);
  const doubt =
    siteRefusal(order.node) ?? overriddenLocal(order.node) ?? refusal ?? doubtAboutKeys(order, known, confirmed);
  if (doubt || order.kind === 'pinned' || isSet(order.collection) || !areRanks(unionOf(known))) return doubt;
  return {
    code: 'sorted-again',
    reason:
      'The keys are numbered, so a new key is meant to go between the others, and a pinned order would put it last.',
    hint: 'If the order need not follow the numbers, key the map by names, and run again.',
    at: order.collection,
  };
}

/** Works out what else must change so that some arguments get these orders pinned. Each must have passed `pinRefusal`. */
export function planPins(
  orders: readonly KeyOrder[],
  ordered: OrderedArguments,
  confirmed: Confirmed,
): PinPlan | Refusal {
  const scope = scopeOf(orders.filter(isSorting), ordered);
  if (isRefusal(scope)) return scope;
  const others = scope.sortings.filter((each) => !orders.includes(each));
  return others.map((each) => pinRefusal(each, confirmed)).find(Boolean) ?? { ...scope, orders };
}

/** Pins the sortings of a plan, and adds the deployed keys that its existing pins lack. */
export function pinOrder(change: Change, { orders, sortings, copied, redirected }: PinPlan): void {
  extendPins(orders.filter((order) => order.kind === 'pinned'));
  const keys = keysToPin(sortings);
  const modules = new Map<Module, ModulePins>();
  const pinsAt = ({ module }: Node): ModulePins => cached(modules, module, () => new ModulePins(change, module));
  for (const local of copied) pinsAt(local).copy(local);
  for (const reference of redirected) pinsAt(reference).redirect(reference);
  for (const sorting of sortings.toSorted((a, b) => positionOf(a) - positionOf(b))) {
    const refusal = pinsAt(sorting.node).add(sorting, keys.get(sorting) ?? []);
    if (refusal) return change.refuse(refusal);
  }
  for (const pins of modules.values()) pins.write();
  if (orders.filter(isSorting).some(hasDifferentKeys))
    change.warn(
      'Several sets of keys share this order. A key that one of them takes over from another goes to its pinned place, not to the end.',
    );
}

/** A sorting is rewritten after those in its collection, and before those in its body. */
function positionOf({ collection, node }: Sorting): number {
  const content = node.kind === 'block' ? node.blocks().first() : undefined;
  return Math.min(collection.syntax.end, content?.syntax.start ?? Number.POSITIVE_INFINITY);
}

function hasDifferentKeys(sorting: Sorting): boolean {
  const { known } = deployedKeysOf(sorting);
  const { length } = unionOf(known);
  return known.some(({ keys }) => keys.length > 0 && keys.length < length);
}

/** Appends the deployed keys to some pinned orders, and to those that must stay in step with them. */
function extendPins(pins: readonly Pin[]): void {
  const byOrder = new Map<Expression, Pin[]>();
  for (const each of [...pins, ...relatedTo(pins)]) if (each.kind === 'pinned') addTo(byOrder, each.order, each);
  for (const [order, sharing] of byOrder) {
    const deployed = sharing.flatMap((pin) => deployedKeysOf(pin).known);
    const missing = missingFrom(order, deployed);
    if (missing.length === 0) continue;
    if (order.elements().length === 0) order.replaceWith(keyList(missing));
    else
      appendTo(
        order,
        missing.map((key) => hcl`${key}`),
      );
  }
}

/** A pin in the base value would have no effect, and an override file cannot declare the new locals. */
function overriddenLocal(node: Node): Refusal | undefined {
  const local = node.closest('local');
  const last = local && node.module.model.declarations(`local.${local.name}`).at(-1);
  if (last?.file.role !== 'override') return undefined;
  const at = node.module.nodeOf<Attribute>(last);
  return {
    code: 'override-file',
    reason: `${at.file.path} overrides ${last.address}, so its order cannot be pinned.`,
    hint: 'Merge the override into the local value, or move it aside, and run again.',
    at,
  };
}

/** `10`, `20`, or `01-build`, `02-test`: numbers of one width that are there to be sorted by. */
function areRanks(keys: readonly Key[]): boolean {
  const ranks = keys.map((key) => /^(\d{1,4})(?:$|([-_ ])\p{L})/u.exec(String(key)));
  const isRank = (rank: RegExpExecArray | null): boolean => {
    const [, digits = '', separator] = rank ?? [];
    return digits.length === ranks[0]?.[1]?.length && (separator !== undefined || /^(0\d*|\d|\d*0)$/.test(digits));
  };
  return keys.length > 1 && ranks.every(isRank);
}
