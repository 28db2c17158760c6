// Whether the code that reads a collection could tell if it had another order, or other keys.
import type { Expression } from '../../tree/expression.js';
import { callOn } from '../../tree/expressions.js';
import { OrderFlow } from './uses.js';

/** Whether nothing depends on the order of the collection that an expression gives, not even an output or a test. */
export function ignoresOrder(collection: Expression): boolean {
  const { uses, observers } = new OrderFlow([{ kind: 'list', node: collection }]);
  return uses.length === 0 && observers.length === 0;
}

/** Whether an expression's reader gets the same from any list, set or map with the same elements. */
export function takesAnyCollection(collection: Expression): boolean {
  const { wrapped } = collection;
  const reader = wrapped.parent;
  if (reader?.kind === 'call') return reader.name === 'length';
  if (reader?.kind === 'binary') return reader.left.literal === null || reader.right.literal === null;
  const isLoop = reader?.kind === 'for' && reader.collection === wrapped;
  return isLoop && reader.usesOf('key').length === 0 && ignoresOrder(collection);
}

/** Whether nothing depends on the keys of the map that an expression gives, or on the order that they make. */
export function ignoresKeys(map: Expression): boolean {
  const values = callOn(map, 'values');
  return takesAnyCollection(map) || (values !== undefined && ignoresOrder(values));
}
