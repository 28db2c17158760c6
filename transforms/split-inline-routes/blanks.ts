import type { Expression } from 'tf-codemod';
import { type ast, behindLocals, branchesOf, deepMarks, originsOf, unwrap, type Value } from '#analysis';
import { isReference } from '../shared/expressions.js';

export function isBlank(value: Value): boolean {
  return value.kind === 'null' || (value.kind === 'string' && value.value === '');
}

/** The parts of an expression that it may give as they are. */
function outcomesOf(syntax: ast.Expression): readonly ast.Expression[] {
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

/** Whether it is "", or rests on anything but the ids that resources give. */
export function mayBeEmptyText(value: Value): boolean {
  if (value.kind !== 'unknown') return value.kind === 'string' && value.value === '';
  return originsOf([deepMarks(value)]).some(({ kind }) => kind !== 'resource');
}

/** The results of an expression that come from data, and so are no literals and no ids that the provider gives. */
export function dataIn(value: Expression): Expression[] {
  const branches = branchesOf(value.unwrapped);
  if (branches) return branches.flatMap(dataIn);
  const isFixed = (node: Expression): boolean =>
    node.name === 'try'
      ? [...node.elements()].every(({ unwrapped }) => isFixed(unwrapped))
      : node.literal !== undefined || node.name === 'coalesce' || isProvidersId(node);
  return isFixed(value.unwrapped) ? [] : [value];
}

/** An attribute of an AWS resource or data source, whichever instance the inputs pick. */
function isProvidersId(value: Expression): boolean {
  const node = behindLocals(value);
  const [list] = node.name === 'element' || node.name === 'one' ? node.elements() : [];
  const read = list ? behindLocals(list) : node;
  return isReference(read) && /^(data\.)?aws_/.test(read.address);
}
