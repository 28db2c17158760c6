import type { Expression } from 'tf-codemod';
import { behindLocals, cached, codeIdOf } from '#analysis';
import type { List } from './lists.js';

/** What a number of instances is made of. `count` is the code for that number. */
export type Shape =
  | { readonly kind: 'none' }
  | { readonly kind: 'number'; readonly count: Expression }
  | { readonly kind: 'list'; readonly list: List }
  /** A plain number, in a block whose instances the items of a list name. The list may have any length. */
  | { readonly kind: 'indexed'; readonly count: Expression; readonly list: List }
  /** Either its part or 0, as `length(x) * (on ? 1 : 0)` and `try(length(x), 0)` are. */
  | { readonly kind: 'scaled'; readonly count: Expression; readonly part: Shape }
  /** `computed` is any other arithmetic on a length, which may be larger or smaller than that. */
  | { readonly kind: 'max' | 'min' | 'computed'; readonly count: Expression; readonly parts: readonly Shape[] }
  | {
      readonly kind: 'choice';
      /** Undefined for the condition around a `for_each`. */
      readonly count: Expression | undefined;
      readonly condition: Expression;
      readonly parts: readonly [Shape, Shape];
    };

export const NONE: Shape = { kind: 'none' };

/** A shape and then its parts, at every depth. */
export function shapesIn(shape: Shape, found: Shape[] = []): Shape[] {
  found.push(shape);
  if ('part' in shape) shapesIn(shape.part, found);
  if ('parts' in shape) for (const part of shape.parts) shapesIn(part, found);
  return found;
}

export function listsIn(shape: Shape, found: List[] = []): List[] {
  if (shape.kind === 'list' || shape.kind === 'indexed') found.push(shape.list);
  else if (shape.kind === 'scaled') listsIn(shape.part, found);
  else if (shape.kind !== 'none' && shape.kind !== 'number') for (const part of shape.parts) listsIn(part, found);
  return found;
}

/** Equal for expressions that are written alike, once the locals that they name are followed. */
export function valueId(expression: Expression): string {
  return codeIdOf(behindLocals(expression));
}

const ids = new WeakMap<Shape, string>();

/** Shapes with the same id give the same number for every input. */
export function shapeId(shape: Shape): string {
  return cached(ids, shape, () => {
    if (shape.kind === 'none') return '0';
    if (shape.kind === 'list') return `length(${shape.list.id})`;
    if (shape.kind !== 'choice') return valueId(shape.count);
    return `(${valueId(shape.condition)} ? ${shape.parts.map(shapeId).join(' : ')})`;
  });
}

/** Whether a count is written as 1. Terraform takes `"1"` for that too. */
export function isOne(count: Expression): boolean {
  return Number(behindLocals(count).literal) === 1;
}
