import { unwrap } from '../model/body.js';
import { cached } from '../model/groups.js';
import type * as ast from '../syntax/ast.js';
import type { Expression } from '../tree/expression.js';
import type { Value } from '../values/value.js';
import type { Iteration } from './iterations.js';

const results = new WeakMap<ast.Expression, ast.Expression>();

/** Whether it is written as `[]` or `{}`, or as a conversion of one. */
export function isEmptyCollection({ syntax }: Expression): boolean {
  return isEmpty(syntax);
}

/** The value with its switches on and its filters off, which shows what a collection that is empty today would hold. */
export function unfilteredValue({ instance, bindings }: Iteration, { syntax }: Expression): Value {
  return instance.evaluate(unfiltered(syntax), bindings);
}

function isEmpty(expression: ast.Expression): boolean {
  const syntax = unwrap(expression);
  if (syntax.kind === 'tuple') return syntax.elements.length === 0;
  if (syntax.kind === 'object') return syntax.properties.length === 0;
  return syntax.kind === 'call' && /^to(set|list|map)$/.test(syntax.name) && syntax.args.every(isEmpty);
}

function unfiltered(expression: ast.Expression): ast.Expression {
  return cached(results, expression, () => {
    const syntax = unwrap(expression);
    if (syntax.kind === 'conditional') {
      if (isEmpty(syntax.whenFalse)) return unfiltered(syntax.whenTrue);
      return isEmpty(syntax.whenTrue) ? unfiltered(syntax.whenFalse) : syntax;
    }
    if (syntax.kind === 'call') return { ...syntax, args: syntax.args.map(unfiltered) };
    if (syntax.kind !== 'for') return syntax;
    return { ...syntax, collection: unfiltered(syntax.collection), condition: undefined };
  });
}
