import { type ast, cached, unwrap } from '#analysis';

const results = new WeakMap<ast.Expression, ast.Expression>();

export function isEmpty(expression: ast.Expression): boolean {
  const syntax = unwrap(expression);
  if (syntax.kind === 'tuple') return syntax.elements.length === 0;
  if (syntax.kind === 'object') return syntax.properties.length === 0;
  return syntax.kind === 'call' && /^to(set|list|map)$/.test(syntax.name) && syntax.args.every(isEmpty);
}

/** An expression with its switches on and its filters off, which shows what a collection that is empty today would hold. */
export function unfiltered(expression: ast.Expression): ast.Expression {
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
