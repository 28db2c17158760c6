// Whether the code that reads a collection could tell if it had another order, or other keys.
import type { Expression } from '../tree/expression.js';
import type { For } from '../tree/for.js';
import type { TraversalStep } from '../tree/steps.js';
import { callOn } from '../tree/expressions.js';
import { outflowOf } from './edges.js';
import { factsOf } from './functions.js';

/** Whether nothing depends on the order of the list that an expression gives. */
export function ignoresOrder(list: Expression, seen: Set<Expression> = new Set()): boolean {
  if (seen.has(list)) return true;
  seen.add(list);
  const node = list.wrapped;
  const { reader, edges } = outflowOf(node);
  const isIgnoredLater = (): boolean => edges.every(({ to, steps }) => takesEach(steps) && ignoresOrder(to, seen));
  switch (reader.kind) {
    case 'call': {
      const { order, passes } = factsOf(reader);
      if (order === 'ignores') return reader.name !== 'contains' || reader.args[0] === node;
      return order === 'keeps' && passes !== 'chunks' && ignoresOrder(reader, seen);
    }
    case 'for':
      if (reader.collection === node) return loopIgnoresKeys(reader, seen);
      return reader.value === node && !reader.key && isFlattened(reader) && isIgnoredLater();
    case 'tuple':
      return isFlattened(reader) && isIgnoredLater();
    case 'traversal':
    case 'conditional':
      return edges.length > 0 && isIgnoredLater();
    case 'attribute': {
      const { top, module, name } = reader;
      if (reader.parent !== top || !top) return false;
      const variable = top.keyword === 'module' ? module.callee(top)?.block(`var.${name}`) : undefined;
      if (variable?.attribute('type')?.value.name === 'set') return true;
      return (top.keyword === 'locals' || variable !== undefined) && isIgnoredLater();
    }
    default:
      return false;
  }
}

/** Whether an expression's reader gets the same from any list, set or map with the same elements. */
export function takesAnyCollection(collection: Expression): boolean {
  const { wrapped } = collection;
  const reader = wrapped.parent;
  if (reader?.kind === 'call') return reader.name === 'length';
  if (reader?.kind === 'binary') return reader.left.literal === null || reader.right.literal === null;
  return reader?.kind === 'for' && reader.collection === wrapped && loopIgnoresKeys(reader, new Set());
}

/** Whether nothing depends on the keys of the map that an expression gives, or on the order that they make. */
export function ignoresKeys(map: Expression): boolean {
  const values = callOn(map, 'values');
  return takesAnyCollection(map) || (values !== undefined && ignoresOrder(values));
}

function loopIgnoresKeys(loop: For, seen: Set<Expression>): boolean {
  if (loop.usesOf('key').length > 0) return false;
  return loop.key ? !loop.groups : ignoresOrder(loop, seen);
}

function takesEach([first, ...rest]: readonly TraversalStep[]): boolean {
  return !first || (first.kind === 'splat' && rest.every(({ kind }) => kind === 'attribute'));
}

function isFlattened(list: Expression): boolean {
  return callOn(list, 'flatten') !== undefined;
}
