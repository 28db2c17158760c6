import { cached } from '../model/groups.js';
import type * as ast from '../syntax/ast.js';
import type { Expression } from './expression.js';
import { shapeOf } from './shapes.js';

const ids = new WeakMap<ast.Expression, string>();

/** A key for maps, equal for expressions that are written alike, whatever their spacing and comments. */
export function codeIdOf(expression: Expression): string {
  return cached(ids, expression.syntax, () => dottedNameOf(expression) ?? shapeOf(expression));
}

/** The text of an expression that is only names and dots, such as `var.network.zones`, and so holds no value. */
export function dottedNameOf(expression: Expression): string | undefined {
  if (expression.kind !== 'reference' || expression.steps.some(({ kind }) => kind !== 'attribute')) return undefined;
  return [expression.address, ...expression.steps.map(({ name }) => name)].join('.');
}
