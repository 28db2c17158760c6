import { type Expression, type Fragment, hcl } from 'tf-codemod';
import { localValue } from '#analysis';

/** An order that is pinned already. */
export interface Pin {
  readonly kind: 'pinned';
  readonly node: Expression;
  /** The list of today's keys, sorted. */
  readonly collection: Expression;
  /** The literal list in the local value. */
  readonly order: Expression;
}

/** The pinned keys that are still there, then the others. It gives a list. */
export function pinnedKeys(
  order: Fragment,
  collection: Fragment,
  key: string,
  { isSet, isInPlace }: { isSet: boolean; isInPlace: boolean },
): Fragment {
  const name = hcl.raw(key);
  const keys = isSet ? collection : hcl`keys(${collection})`;
  const kept = hcl`[for ${name} in ${order} : ${name} if contains(${keys}, ${name})]`;
  const all = isSet ? hcl`tolist(${collection})` : keys;
  if (isInPlace) return hcl`distinct(concat(${kept}, ${all}))`;
  return hcl`distinct(concat(
      ${kept},
      ${all},
    ))`;
}

/** The collection of which an expression gives what an order lacks, as `setsubtract(keys(var.map), local.order)` does. */
function othersThan(order: Expression, list: Expression): Expression | undefined {
  const { syntax, name } = list;
  const isOrder = (each: Expression | undefined): boolean => each?.unwrapped.source === order.unwrapped.source;
  const [first, second] = list.elements();
  if (first && (name === 'sort' || name === 'tolist')) return othersThan(order, first.unwrapped);
  if (name === 'setsubtract') return isOrder(second) ? first : undefined;
  if (syntax.kind !== 'for' || syntax.condition?.kind !== 'unary') return undefined;
  const test = list.child(syntax.condition.operand);
  const isRest = test.name === 'contains' && isOrder(test.elements().first());
  const keyName = (syntax.keyVariable ?? syntax.valueVariable).name;
  return isRest && list.child(syntax.value).source === keyName ? list.child(syntax.collection) : undefined;
}

/** Recognises what `pinnedKeys` writes, however it is laid out, and the usual ways to write the same by hand. */
export function pinAt(node: Expression): Pin | undefined {
  const isDistinct = node.name === 'distinct';
  const both = isDistinct ? node.elements().first()?.unwrapped : node;
  if (both?.name !== 'concat' || both.elements().length !== 2) return undefined;
  const [kept, rest] = [...both.elements()].map(({ unwrapped }) => unwrapped) as [Expression, Expression];
  const loop = kept.syntax;
  if (loop.kind !== 'for' || loop.value.kind !== 'variable' || loop.condition?.kind !== 'call') return undefined;
  if (loop.condition.name !== 'contains') return undefined;
  const name = kept.child(loop.collection);
  const order = localValue(name.unwrapped);
  const collection = othersThan(name, rest) ?? (isDistinct ? rest : undefined);
  return collection && order?.syntax.kind === 'tuple' ? { kind: 'pinned', node, collection, order } : undefined;
}
