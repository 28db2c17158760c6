import { type Code, type Expression, type Fragment, hcl, type Module, type Node, type Reference } from 'tf-codemod';
import {
  addressesIn,
  type ast,
  type Edit,
  excerptSpan,
  freeName,
  render,
  replace,
  replaceSpan,
  rootOf,
} from '#analysis';
import { stepsOf } from '../shared/traversals.js';
import type { Clause, Keyed } from './keyed.js';

/** Longer code is spread over several lines. */
const WIDTH = 100;

/** Code as it is now, which no edit of the change reaches. */
export function copy(code: Code): Fragment {
  return hcl.raw(render(code));
}

function copySpan(node: Node, start: number, end: number): Fragment {
  return copy(excerptSpan(node.file.model.source, { start, end }));
}

/** A copy of a node with these edits, which are not part of the change. */
export function edited(node: Node, edits: readonly Edit[]): Fragment {
  return hcl.raw(render(node, edits));
}

export function swap(node: Node, code: Code): Edit {
  return replace(node.file.model.source, node.syntaxPath, copy(code));
}

export function swapSpan(node: Node, start: number, end: number, code: Code): Edit {
  return replaceSpan(node.file.model.source, node.syntaxPath, { start, end }, code);
}

/** Whether two pieces of code differ in their spacing at most. */
export function isSameCode(one: Code, other: Code): boolean {
  const bare = (code: Code): string => render(code).replace(/("(?:\\.|[^"\\])*")|\s+/g, '$1');
  return bare(one) === bare(other);
}

export function lineAt(node: Node, offset: number): number {
  return node.file.model.source.positionOf(offset).line;
}

export function fitsOneLine(items: readonly Code[]): boolean {
  const texts = items.map((item) => render(item));
  return texts.join(', ').length <= WIDTH && !texts.some((text) => text.includes('\n'));
}

/** `base` with steps of the traversal `owner` after it. */
export function withSteps(base: Fragment, owner: Expression, steps: readonly ast.Step[]): Fragment {
  return steps.reduce((code, step) => {
    if (step.kind === 'attribute-step') return hcl`${code}.${hcl.raw(step.name)}`;
    return step.kind === 'index-step'
      ? hcl`${code}[${copySpan(owner, step.key.start, step.key.end)}]`
      : hcl`${code}[*]`;
  }, base);
}

/** A reference without the steps after its address. */
export function addressOf(reference: Reference): ast.Expression {
  const steps = stepsOf(reference);
  return { ...reference.syntax, steps: steps.slice(0, steps.length - reference.rawSteps.length) } as ast.Expression;
}

/** A traversal up to one of its steps. */
export function upTo(traversal: Expression, step: ast.Step | undefined): Fragment {
  return step ? copySpan(traversal, traversal.syntax.start, step.start) : copy(traversal);
}

/** Every name that an expression uses or declares. */
export function variableNamesIn(node: Node): Set<string> {
  const names = new Set<string>();
  for (const { syntax } of [node, ...node.find('expression')]) {
    if (syntax.kind === 'for') names.add(syntax.valueVariable.name).add(syntax.keyVariable?.name ?? '');
    else names.add(rootOf(syntax) ?? '');
  }
  return names;
}

/** The managed resources that some code names itself. */
export function resourcesNamedBy(syntax: ast.Node, module: Module): string[] {
  return [...addressesIn(syntax)].filter((address) => module.block(address)?.keyword === 'resource');
}

export function prefixed(prefix: Fragment | undefined, key: Fragment): Fragment {
  return prefix ? hcl.string`${prefix}/${key}` : key;
}

export function head({ variables, collection }: Pick<Clause, 'variables' | 'collection'>): Fragment {
  return hcl`for ${variables.map(hcl.raw)} in ${collection}`;
}

export function comprehension(clause: Clause, prefix?: Fragment, value: Fragment = clause.element): Fragment {
  return hcl`{ ${head(clause)} : ${prefixed(prefix, clause.key)} => ${value} }`;
}

/** A loop over a map, with fresh names. */
export function clauseOverMap(map: Fragment, noun: string, element: string, taken: ReadonlySet<string>): Clause {
  const key = freeName(noun, taken);
  const value = freeName(element, new Set([...taken, key]));
  return { variables: [key, value], collection: map, key: hcl.raw(key), element: hcl.raw(value) };
}

export function clauseOver(source: Keyed, element: string, taken: ReadonlySet<string>): Clause {
  return source.clause?.(taken) ?? clauseOverMap(source.map(), source.noun, element, taken);
}

/** Puts code in the place of an expression. A string that lands in another string becomes part of it. */
export function substitute(expression: Expression, code: Fragment): void {
  const { parent } = expression;
  const text = render(code);
  const outer = parent?.syntax.kind === 'template' && !parent.syntax.heredoc ? parent.syntax.parts : [];
  const hole = outer.find((part) => part.kind === 'interpolation' && part.expression === expression.syntax);
  const isPlain = hole?.start === expression.syntax.start - 2 && hole.end === expression.syntax.end + 1;
  if (isPlain && /^"[^"\n]*\}"$/.test(text)) parent?.replacePart(hole, text.slice(1, -1));
  else expression.replaceWith(code);
}

/** The steps before `last`, or all of them if there is none. */
export function stepsBefore(steps: readonly ast.Step[], last: ast.Step | undefined): readonly ast.Step[] {
  return steps.filter(({ start }) => !last || start < last.start);
}
