import type { Attribute, Expression } from 'tf-codemod';
import { type ast, rootOf, unwrap, type Value } from '#analysis';
import { dependenciesOf } from '../shared/expressions.js';
import { sourcesOf } from '../shared/sources.js';
import { ANY } from '../shared/value-paths.js';
import type { Route } from './routes.js';

export function isBlank(value: Value): boolean {
  return value.kind === 'null' || (value.kind === 'string' && value.value === '');
}

/** The parts of an expression that it may give as they are. */
export function outcomesOf(syntax: ast.Expression): readonly ast.Expression[] {
  if (syntax.kind === 'conditional') return [syntax.whenTrue, syntax.whenFalse];
  if (unwrap(syntax) !== syntax) return [unwrap(syntax)];
  if (syntax.kind !== 'call' || syntax.expands) return [];
  return syntax.name === 'try' ? syntax.args : syntax.name === 'lookup' ? syntax.args.slice(2) : [];
}

const isEmptyString = (syntax: ast.Expression): boolean => syntax.kind === 'template' && syntax.parts.length === 0;

/** The `""` of `lookup(route, "nat", "")` and its like. */
export function blanksIn(value: Expression): Expression[] {
  if (isEmptyString(value.syntax)) return [value];
  return outcomesOf(value.syntax).flatMap((outcome) => blanksIn(value.child(outcome)));
}

/** The same code with null for each of those. */
export function withoutBlanks(syntax: ast.Expression): ast.Expression {
  const outcomes = outcomesOf(syntax);
  const fix = (part: ast.Expression): ast.Expression => (outcomes.includes(part) ? withoutBlanks(part) : part);
  if (isEmptyString(syntax)) return { kind: 'keyword', value: null, start: syntax.start, end: syntax.end };
  if (syntax.kind === 'conditional')
    return { ...syntax, whenTrue: fix(syntax.whenTrue), whenFalse: fix(syntax.whenFalse) };
  if (unwrap(syntax) !== syntax) return withoutBlanks(unwrap(syntax));
  return syntax.kind === 'call' ? { ...syntax, args: syntax.args.map(fix) } : syntax;
}

/** `lookup(route, "nat", "")` on an input invites those who give that input to write "" as well. */
export function expectsBlankInput({ loop }: Route, attribute: Attribute | undefined): boolean {
  const value = attribute?.value.unwrapped;
  if (value?.syntax.kind !== 'call' || blanksIn(value).length === 0) return false;
  const [data] = value.elements();
  if (!data || rootOf(data.unwrapped.syntax)?.startsWith('aws_')) return false;
  // Objects that the code builds show what they hold, whatever inputs go into them.
  const holders = loop ? sourcesOf(loop.collection, [ANY]) : sourcesOf(data);
  if (holders.length > 0 && holders.every(({ at }) => at.syntax.kind === 'object')) return false;
  const forEach = value.top?.attribute('for_each');
  return [data, loop?.collection, forEach].some(
    (node) => node && [...dependenciesOf(node.module, node.syntax)].some((address) => address.startsWith('var.')),
  );
}
