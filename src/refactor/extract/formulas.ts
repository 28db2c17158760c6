// A formula with the code of a block's arguments put in, and with all worked out that is the same for every input.
import { Fragment } from '../../edit/fragment.js';
import { Iteration } from '../../flow/iterations.js';
import { unwrap } from '../../model/body.js';
import { type Formula, parseFormula } from '../../model/formula.js';
import type * as ast from '../../syntax/ast.js';
import { walk } from '../../syntax/walk.js';
import type { Substitute } from '../../tree/copy.js';
import type { Expression } from '../../tree/expression.js';
import type { Module } from '../../tree/module.js';
import { withOpenInputs } from '../../tree/modules.js';
import { isCollection } from '../../values/contents.js';
import { toJson } from '../../values/json.js';
import { constant, either, type Literal, not, type Term, termOf } from './terms.js';

/** The term for a name in a formula; undefined for an argument that is not set. */
export type Operands = (name: string) => Term | undefined;

/** The syntax that only holds expressions. */
const NO_EXPRESSION = /^(property|bare-key|text|interpolation|(attribute|index|splat)-step)$/;

/** A term that is made from literals alone, though it may be a collection. */
const fixed = new WeakSet<Term>();

export function applyFormula(formula: Formula, operands: Operands, module: Module): Term {
  const apply = (syntax: ast.Expression): Term => {
    const node = unwrap(syntax);
    if (node.kind === 'variable') return operands(node.name) ?? constant(null);
    const parts = operandsIn(node);
    const terms = parts.map(apply);
    const simpler = simplified(node, terms);
    if (simpler) return simpler;
    const strings = [...parts, undefined].map((part, index) =>
      formula.slice(parts[index - 1]?.end ?? node.start, part?.start ?? node.end),
    );
    const code = new Fragment({ kind: 'template', strings, holes: terms.map((term) => term.code) });
    return terms.every((term) => term.literal !== undefined || fixed.has(term)) ? workedOut(code, module) : { code };
  };
  return apply(parseFormula(formula).syntax);
}

/** For a formula that reads one name, whichever that is. */
export function applyToValue(formula: Formula, value: Expression, substitutes: readonly Substitute[] = []): Term {
  return applyFormula(formula, () => termOf(value, substitutes), value.module);
}

/** The expressions directly inside one. */
function operandsIn(node: ast.Expression): ast.Expression[] {
  const found: ast.Expression[] = [];
  walk(node, (each) => {
    if (each === node || NO_EXPRESSION.test(each.kind)) return true;
    found.push(each as ast.Expression);
    return false;
  });
  return found;
}

function workedOut(code: Fragment, module: Module): Term {
  const value = new Iteration(withOpenInputs(module)).valueOf(code);
  if (value.kind !== 'unknown' && !isCollection(value)) return constant(toJson(value) as Literal);
  const term = { code };
  fixed.add(term);
  return term;
}

/** What an operation comes to where only some of its operands are known. */
function simplified(node: ast.Expression, terms: readonly Term[]): Term | undefined {
  const [first, second, third] = terms;
  if (!first) return undefined;
  if (node.kind === 'call' && node.name === 'length')
    return first.length === undefined ? undefined : constant(first.length);
  if (!second) return undefined;
  if (node.kind === 'conditional') return either(first, second, third as Term);
  if (node.kind === 'call' && node.name === 'coalesce' && !third) {
    if (first.literal === null) return second;
    return typeof second.literal !== 'string' && first.differsFrom?.(null)?.literal === true ? first : undefined;
  }
  if (node.kind !== 'binary') return undefined;
  if (node.operator === '&&' || node.operator === '||') {
    const decisive = node.operator === '||';
    if (terms.some(({ literal }) => literal === decisive)) return constant(decisive);
    return first.literal === !decisive ? second : second.literal === !decisive ? first : undefined;
  }
  const isTest =
    (node.operator === '!=' || node.operator === '==') && (second.literal === null || second.literal === '');
  const differs = isTest ? first.differsFrom?.(second.literal as null | '') : undefined;
  return differs && (node.operator === '!=' ? differs : not(differs));
}
