// The places where Terraform turns a map or a set into a sequence, which it does in sorted order.
import type { Block } from '../../tree/block.js';
import { forEachOf } from '../../tree/blocks.js';
import type { Expression } from '../../tree/expression.js';
import type { For } from '../../tree/for.js';
import type { AnyNode } from '../../tree/node.js';
import type { Value } from '../../values/value.js';
import { factsOf } from '../functions.js';
import { behindLocals } from '../locals.js';
import { valuesOf } from '../values.js';

/** One such place. `collection` is the map or the set. */
export type Sorting = { readonly collection: Expression } & (
  | { readonly kind: 'for'; readonly node: For }
  | { readonly kind: 'dynamic'; readonly node: Block }
  /** `set`: a set is used as a list. `sort`: the code calls `sort()`. `template`: a `%{ for }` directive. */
  | { readonly kind: 'keys' | 'values' | 'set' | 'sort' | 'template'; readonly node: Expression }
);

/** The sortings that a loop, a dynamic block, a template or a call does itself. */
export function sortingsAt(node: AnyNode): Sorting[] {
  switch (node.kind) {
    case 'block': {
      const collection = node.keyword === 'dynamic' ? forEachOf(node) : undefined;
      return collection && isSorted(collection) ? [{ kind: 'dynamic', node, collection }] : [];
    }
    case 'for': {
      const { key, groups, collection } = node;
      return (!key || groups) && isSorted(collection) ? [{ kind: 'for', node, collection }] : [];
    }
    case 'template':
      return node.loops.flatMap(({ collection }) =>
        isSorted(collection) ? { kind: 'template', node, collection } : [],
      );
    case 'call': {
      const { name } = node;
      const [collection] = node.args;
      if (!collection) return [];
      if (name === 'keys' || name === 'values') return [{ kind: name, node, collection }];
      if (name === 'tolist' && isSet(collection)) return [{ kind: 'set', node, collection }];
      if (name !== 'sort') return [];
      const list = behindLocals(collection);
      return [{ kind: 'sort', node, collection: (list.name === 'keys' && list.elements().first()) || collection }];
    }
    default:
      return [];
  }
}

/** Whether a function takes lists and uses their order, and so sorts a set that it is given. */
export function takesLists(call: AnyNode | undefined): boolean {
  const { order, gives, passes } = factsOf(call);
  return order === 'picks' || order === 'pairs' || passes === 'joined' || (order === 'keeps' && gives === 'list');
}

/** The kinds of value that an expression gives, in all deployments. */
export function kindsOf(node: Expression): Set<string> {
  const kindOf = (value: Value): string => (value.kind === 'unknown' ? value.type : value).kind;
  const isUnknownObject = (value: Value): boolean =>
    value.kind === 'unknown' && value.type.kind === 'any' && value.key !== undefined && kindOf(value.key) === 'string';
  return new Set(valuesOf(node).map((value) => (isUnknownObject(value) ? 'object' : kindOf(value))));
}

export function isSet(node: Expression): boolean {
  const { kind } = node.unwrapped;
  return kind !== 'tuple' && kind !== 'object' && kind !== 'for' && kindsOf(node).has('set');
}

function isSorted(node: Expression): boolean {
  if (node.unwrapped.kind === 'tuple') return false;
  const kinds = kindsOf(node);
  return kinds.has('map') || kinds.has('object') || kinds.has('set');
}

/** Whether a collection only switches one block on or off, as `on ? { enabled = true } : {}` does. */
export function isToggle(collection: Expression, mayHoldOne: boolean = false): boolean {
  const node = collection.unwrapped;
  switch (node.kind) {
    case 'conditional':
      return isToggle(node.whenTrue, true) && isToggle(node.whenFalse, true);
    case 'for':
      return isToggle(node.collection, true);
    case 'tuple':
    case 'object':
      return node.children.length <= (mayHoldOne ? 1 : 0);
    case 'call':
      return ['toset', 'tomap', 'compact'].includes(node.name) && node.args.some((only) => isToggle(only, true));
    default:
      return false;
  }
}
