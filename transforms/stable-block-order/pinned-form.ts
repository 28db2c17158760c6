import { type Expression, type Fragment, hcl } from 'tf-codemod';
import { localOf } from './collections.js';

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

/** Recognises what `pinnedKeys` writes, however it is laid out. */
export function pinAt(node: Expression): Pin | undefined {
  const both = node.name === 'distinct' ? node.elements().first()?.unwrapped : undefined;
  if (both?.name !== 'concat' || both.elements().length !== 2) return undefined;
  const [kept, collection] = [...both.elements()].map(({ unwrapped }) => unwrapped) as [Expression, Expression];
  const loop = kept.syntax;
  if (loop.kind !== 'for' || loop.value.kind !== 'variable' || loop.condition?.kind !== 'call') return undefined;
  if (loop.condition.name !== 'contains') return undefined;
  const order = localOf(kept.child(loop.collection))?.value.unwrapped;
  return order?.syntax.kind === 'tuple' ? { kind: 'pinned', node, collection, order } : undefined;
}
