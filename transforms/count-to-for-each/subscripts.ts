// What a position picks from, also where it is only a part of the index.
import type { Block, Expression } from 'tf-codemod';
import { instanceStepIn } from '#analysis';
import { repeatedTarget } from './lists.js';

export interface Subscript {
  /** The traversal or the call. */
  readonly node: Expression;
  /** The whole index. */
  readonly key: Expression;
  /** For `x[key]`, how many steps come before the index. */
  readonly step: number | undefined;
  /** Whether it goes round the collection, by `element()` or by a remainder, and so never fails past its end. */
  readonly wraps: boolean;
  /** The collection. For `x[key]` it is `node`, of which only the start is meant. */
  readonly collection: Expression;
  /** The block whose instances it picks from. */
  readonly sibling: Block | undefined;
}

const PICKS = /^(element|lookup|slice)$/;

/** The innermost subscript whose index holds a position. */
export function subscriptAround(position: Expression): Subscript | undefined {
  for (
    let key = position;
    key.parent && !/^(attribute|property)$/.test(key.parent.kind);
    key = key.parent as Expression
  ) {
    const node = key.parent as Expression;
    const { unwrapped } = key;
    const isRemainder = unwrapped.kind === 'binary' && unwrapped.operator === '%';
    const step = 'steps' in node ? node.steps.findIndex((each) => each.kind === 'index' && each.key === key) : -1;
    if ('steps' in node && step >= 0) {
      const sibling = node.steps[step] === instanceStepIn(node.steps) ? repeatedTarget(node) : undefined;
      return { node, key, step, wraps: isRemainder, collection: node, sibling };
    }
    if (node.kind !== 'call' || !PICKS.test(node.name ?? '')) continue;
    const isIndex = node.args[1] === key || (node.name === 'slice' && node.args[2] === key);
    const collection = (node.args[0] as Expression).unwrapped;
    if (isIndex) return { node, key, step: undefined, wraps: node.name === 'element', collection, sibling: undefined };
  }
  return undefined;
}
