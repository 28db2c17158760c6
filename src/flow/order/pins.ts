import type { Expression } from '../../tree/expression.js';
import { localValue } from '../locals.js';
import type { Sorting } from './sortings.js';

/** A list of keys whose order is pinned already: those that a written list names come first, and then the others. */
export interface Pin {
  readonly kind: 'pinned';
  readonly node: Expression;
  /** The list of today's keys, sorted. */
  readonly collection: Expression;
  /** The written list, which is a local value. */
  readonly order: Expression;
}

/** A place that puts the keys of a map or a set in some order. */
export type KeyOrder = Sorting | Pin;

/** Recognises what `pinOrder` writes, however it is laid out, and the usual ways to write the same by hand. */
export function pinAt(node: Expression): Pin | undefined {
  const isDistinct = node.name === 'distinct';
  const both = isDistinct ? node.elements().first()?.unwrapped : node;
  if (both?.name !== 'concat' || both.elements().length !== 2) return undefined;
  const [kept, rest] = [...both.elements()].map(({ unwrapped }) => unwrapped) as [Expression, Expression];
  if (kept.kind !== 'for' || !isBareName(kept.value) || kept.condition?.unwrapped.name !== 'contains') return undefined;
  const order = localValue(kept.collection.unwrapped);
  if (order?.kind !== 'tuple') return undefined;
  const collection = collectionLess(order, rest) ?? (isDistinct ? rest : undefined);
  return collection && { kind: 'pinned', node, collection, order };
}

/** If a list is some collection less the keys of `order`, as `setsubtract(keys(var.map), local.order)` is, that collection. */
function collectionLess(order: Expression, list: Expression): Expression | undefined {
  const isOrder = (each: Expression | undefined): boolean => each !== undefined && localValue(each.unwrapped) === order;
  const [first, second] = list.elements();
  if (first && (list.name === 'sort' || list.name === 'tolist')) return collectionLess(order, first.unwrapped);
  if (list.name === 'setsubtract') return isOrder(second) ? first : undefined;
  if (list.kind !== 'for') return undefined;
  const condition = list.condition?.unwrapped;
  if (condition?.kind !== 'unary') return undefined;
  const test = condition.operand.unwrapped;
  const leavesOrderOut = test.name === 'contains' && isOrder(test.elements().first());
  return leavesOrderOut && isBareName(list.value, list.keyName ?? list.valueName) ? list.collection : undefined;
}

function isBareName({ unwrapped: node }: Expression, name?: string): boolean {
  return node.kind === 'name' && node.steps.length === 0 && (name === undefined || node.root === name);
}
