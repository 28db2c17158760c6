// Among arguments that exclude each other, a nested block takes "" for unset. A resource counts it as set, and needs null.
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { factsOf } from '../../flow/functions.js';
import { behindLocals } from '../../flow/locals.js';
import { copyOf, type Substitute } from '../../tree/copy.js';
import type { Expression } from '../../tree/expression.js';
import { branchesOf } from '../../tree/expressions.js';
import { deepMarks, originsOf } from '../../values/marks.js';
import type { Value } from '../../values/value.js';

export function isBlank(value: Value): boolean {
  return value.kind === 'null' || (value.kind === 'string' && value.value === '');
}

/** Whether it is "", or rests on anything but the ids that resources give. */
export function mayBeEmptyText(value: Value): boolean {
  if (value.kind !== 'unknown') return value.kind === 'string' && value.value === '';
  return originsOf([deepMarks(value)]).some(({ kind }) => kind !== 'resource');
}

/** The arguments of `try()`, any of which it gives as it is. */
function attemptsOf(node: Expression): Expression[] | undefined {
  const { passes, nulls } = factsOf(node);
  return node.kind === 'call' && passes === 'any' && nulls === 'keeps' ? node.args : undefined;
}

/** Null for each `""` that an expression may give as it is written, such as that of `lookup(route, "nat", "")`. */
export function nullsForBlanks(value: Expression): Substitute[] {
  const node = value.unwrapped;
  if (node.literal === '') return [{ node, code: 'null' }];
  if (node.kind === 'call' && node.expands) return [];
  const fallbacks = node.kind === 'call' && factsOf(node).passes === 'one-element' ? node.args.slice(2) : [];
  return (branchesOf(node) ?? attemptsOf(node) ?? fallbacks).flatMap(nullsForBlanks);
}

/** The expression with those nulls. */
export function withoutBlanks(value: Expression): Expression | Fragment {
  const nulls = nullsForBlanks(value);
  return nulls.length === 0 ? value : copyOf(value, nulls);
}

/** Code that gives null where the given code gives "". */
export function orNull(code: Fragment): Fragment {
  return hcl`${code} != "" ? ${code} : null`;
}

/** The results of an expression that come from data, and so are no literals and no ids that the parent's provider gives. */
export function resultsFromData(value: Expression): Expression[] {
  return branchesOf(value.unwrapped)?.flatMap(resultsFromData) ?? (isFromData(value) ? [value] : []);
}

function isFromData({ unwrapped: node }: Expression): boolean {
  const { passes, nulls } = factsOf(node);
  const skipsBlanks = passes === 'any' && nulls === 'drops';
  return attemptsOf(node)?.some(isFromData) ?? !(node.literal !== undefined || skipsBlanks || isProvidersId(node));
}

/** Whether it is an attribute of a resource or data source of the parent's provider, whichever instance the inputs pick. */
function isProvidersId(value: Expression): boolean {
  const node = behindLocals(value);
  const picks = node.kind === 'call' && factsOf(node).passes === 'one-element' && node.args.length < 3;
  const read = picks && node.args[0] ? behindLocals(node.args[0]) : node;
  const providerOf = (type: string = ''): string | undefined => type.replace(/^data\./, '').split('_')[0];
  return read.kind === 'reference' && providerOf(read.address) === providerOf(value.top?.type);
}
