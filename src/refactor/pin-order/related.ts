// The other places that order the same keys, whose lists could be paired with a pinned one by position.
import { dependenciesOf } from '../../flow/dependencies.js';
import { factsOf } from '../../flow/functions.js';
import { type KeyOrder, pinAt } from '../../flow/order/pins.js';
import { isSet, isToggle, type Sorting, sortingsAt, takesLists } from '../../flow/order/sortings.js';
import { addTo, cached } from '../../model/groups.js';
import type { Expression } from '../../tree/expression.js';
import type { Module } from '../../tree/module.js';
import { withCallers } from '../../tree/modules.js';
import type { Node } from '../../tree/node.js';
import { deployedKeysOf, type Key, unionOf } from './deployed-keys.js';

/** The modules that values of these can reach or come from. */
function modulesAround(modules: readonly Module[]): Set<Module> {
  const all = new Set(modules.flatMap(withCallers));
  for (const module of all) for (const call of module.find('module')) all.add(module.callee(call) ?? module);
  return all;
}

/** Every sorting and pin of a module, but for the sortings that are part of a pin. */
function ordersIn(module: Module): KeyOrder[] {
  const expressions = [...module.find('expression')].flatMap((node): KeyOrder[] => {
    if (node.unwrapped !== node) return [];
    const pin = pinAt(node);
    const orders: KeyOrder[] = pin ? [pin] : sortingsAt(node);
    if (orders.length === 0 && isUsedAsList(node) && isSet(node)) orders.push({ kind: 'set', node, collection: node });
    return orders.length > 0 && node.closest('call', pinAt) ? [] : orders;
  });
  const dynamics = [...module.find('block', { keyword: 'dynamic' })].flatMap(sortingsAt);
  return [...expressions, ...dynamics].filter(({ collection }) => !isToggle(collection));
}

/** `tolist(set)` is left out, since that call is a sorting itself. */
function isUsedAsList({ wrapped: { parent } }: Expression): boolean {
  if (parent?.kind === 'tuple') return factsOf(parent.parent).passes === 'flattened';
  return takesLists(parent) && !factsOf(parent).keepsKeys;
}

/** The map or set itself, without the `keys()` or `tolist()` that a pin has around it. */
function collectionOf({ kind, collection }: KeyOrder): Expression {
  const inner = collection.unwrapped;
  const isWrapped = kind === 'pinned' && (inner.name === 'keys' || inner.name === 'tolist');
  return (isWrapped && inner.elements().first()?.unwrapped) || inner;
}

/** Labels that let related orders be found without comparing each pair: one is related to those that have a label it seeks. */
interface Labels {
  readonly has: ReadonlySet<string>;
  readonly seeks: readonly string[];
}

const labels = new WeakMap<Node, Labels>();

/** Two orders are related if they have the same keys somewhere, or one's collection is made from the other's. */
function labelsOf(order: KeyOrder): Labels {
  return cached(labels, order.collection, () => {
    const source = collectionOf(order);
    const lists = deployedKeysOf(order).known.filter(({ keys }) => keys.length > 0);
    const keys = lists.map((list) => JSON.stringify(list.keys.map(String)));
    const own = source.kind === 'reference' && source.steps.length === 0 && source.declaration ? [source.address] : [];
    const read = [...dependenciesOf(order.collection)];
    const tagged = (tag: string, addresses: readonly string[]): string[] =>
      addresses.map((address) => `${tag} ${source.module.path} ${address}`);
    return {
      has: new Set([...keys, ...tagged('is', own), ...tagged('reads', read)]),
      seeks: [...new Set(keys), ...tagged('reads', own), ...tagged('is', read)],
    };
  });
}

const indexes = new WeakMap<Module, Map<string, KeyOrder[]>>();

function ordersByLabel(module: Module): Map<string, KeyOrder[]> {
  return cached(indexes, module, () => {
    const index = new Map<string, KeyOrder[]>();
    for (const order of ordersIn(module)) for (const label of labelsOf(order).has) addTo(index, label, order);
    return index;
  });
}

/** The other sortings and pins, in any module of the same configurations, that are related to one of these. */
export function relatedTo(orders: readonly KeyOrder[]): KeyOrder[] {
  const own = new Set<Node>(orders.map(({ node }) => node));
  const sought = [...new Set(orders.flatMap((order) => labelsOf(order).seeks))];
  const modules = [...modulesAround([...new Set(orders.map(({ node }) => node.module))])];
  const related = modules.flatMap((module) => sought.flatMap((label) => ordersByLabel(module).get(label) ?? []));
  return [...new Set(related)].filter(({ node }) => !own.has(node));
}

/** The keys to pin for each sorting. Related ones with a key in common get one list, so that they stay in step. */
export function keysToPin(sortings: readonly Sorting[]): Map<Sorting, readonly Key[]> {
  const own = new Map(sortings.map((each) => [each, new Set(unionOf(deployedKeysOf(each).known))]));
  const keysOf = (sorting: Sorting): Key[] => [...(own.get(sorting) ?? [])];
  const belongTogether = (one: Sorting, other: Sorting): boolean =>
    keysOf(one).some((key) => own.get(other)?.has(key)) &&
    labelsOf(one).seeks.some((label) => labelsOf(other).has.has(label));
  const pinned = new Map<Sorting, readonly Key[]>();
  for (const sorting of sortings) {
    if (pinned.has(sorting)) continue;
    const group = new Set([sorting]);
    for (const member of group)
      for (const other of sortings) if (!group.has(other) && belongTogether(member, other)) group.add(other);
    const keys = unionOf(Array.from(group, (member) => ({ keys: keysOf(member) })));
    for (const member of group) pinned.set(member, keys);
  }
  return pinned;
}
