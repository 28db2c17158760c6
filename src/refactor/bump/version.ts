// Sets the version or the ref of one call, in the string where it is written out.
import { hcl } from '../../edit/hcl.js';
import { alternativesOf, isScopedExpression, type Scoped, valueOfCode, writtenCode } from '../../flow/written-code.js';
import { UsageError } from '../../model/usage-error.js';
import type { Attribute } from '../../tree/attribute.js';
import { commentsBeside } from '../../tree/line-comments.js';
import type { Template } from '../../tree/literals.js';
import type { Node } from '../../tree/node.js';
import { fileAndLine, type Refusal } from '../../tree/refusal.js';
import { textOf } from '../../values/convert.js';
import { ANY_TEXT, isExactOutline } from '../../values/outlines.js';
import type { Call } from './calls.js';
import type { Plan } from './plan.js';
import { selectorOf } from './release.js';

/** A stretch of a string's value. */
interface Piece {
  readonly text: string;
  readonly node: Node;
  /** Where it is written out, unless it is computed. */
  readonly written?: { readonly template: Template; readonly part: number };
  /** The rest of that part, where it is the pattern of a `format()`. */
  readonly around?: readonly [before: string, after: string];
}

const CONSTRAINT = /^(\s*(~>|[<>]=?|!?=)?\s*v?\d+(\.\d+)*(-[\w.-]+)?(\+[\w.-]+)?\s*(,(?=.)|$))+$/;
const QUERY_VALUE = /^\w[\w./@+-]*$/;

function piecesOf(code: Scoped, seen: ReadonlySet<Node> = new Set()): Piece[] {
  const found = writtenCode(code);
  const { node, config } = found;
  const formatted =
    node.kind === 'call' && !seen.has(node) && piecesOfFormat({ node, config }, new Set([...seen, node]));
  if (formatted) return formatted;
  const isPlain = node.kind === 'template' && !node.isHeredoc && node.parts.every(({ kind }) => kind !== 'directive');
  if (!isPlain || seen.has(node))
    return [{ text: (isScopedExpression(found) ? textOf(valueOfCode(found)) : undefined) ?? ANY_TEXT, node }];
  return node.parts.flatMap((part, index): Piece[] => {
    if (part.kind === 'text') return [{ text: part.text, node, written: { template: node, part: index } }];
    return part.kind === 'interpolation' ? piecesOf({ node: part.expression, config }, new Set([...seen, node])) : [];
  });
}

/** Undefined unless it is a `format()` whose pattern is written out and has no verb but `%s`. */
function piecesOfFormat({ node, config }: Scoped, seen: ReadonlySet<Node>): Piece[] | undefined {
  const [first, ...values] = node.name === 'format' ? node.elements() : [];
  const [pattern, more] = first ? piecesOf({ node: first, config }, seen) : [];
  const texts = pattern?.text.split('%s') ?? [];
  if (!pattern?.written || more || texts.length !== values.length + 1 || texts.some((text) => text.includes('%')))
    return undefined;
  return texts.flatMap((text, index): Piece[] => {
    const around = [[...texts.slice(0, index), ''].join('%s'), ['', ...texts.slice(index + 1)].join('%s')] as const;
    const value = values[index];
    return [{ ...pattern, text, around }, ...(value ? piecesOf({ node: value, config }, seen) : [])];
  });
}

/** Its text, with a mark for each part that is not known. */
export function outlineOfCode(code: Scoped): string {
  return piecesOf(code)
    .map(({ text }) => text)
    .join('');
}

/** Plans the edits for one value that a call's `source` may have. Throws UsageError if `to` does not suit that source. */
export function planVersion(plan: Plan, call: Call, argument: Attribute, source: Scoped, to: string): void {
  const outline = outlineOfCode(source);
  const selector = selectorOf(outline);
  if (selector === undefined || (selector === 'argument' && call.blocks.length === 0)) {
    return plan.refuse({
      code: 'no-version',
      reason: 'This source is neither a git repository nor a registry module, so it has no ref or version to set.',
      hint: 'Change its address by hand.',
      at: argument,
    });
  }
  if (selector === 'argument') return planArgument(plan, call, argument, to);
  if (!QUERY_VALUE.test(to))
    throw new UsageError(`--to ${to}: the source in ${fileAndLine(argument)} takes one exact ${selector}.`);
  const value = to.replaceAll('+', '%2B');
  const [, before, old] = new RegExp(`^([^?]*\\?(?:[^&]*&)*?${selector}=)([^&]*)`).exec(outline) ?? [];
  if (before !== undefined) return planText(plan, argument, source, { start: before.length, old: old ?? '' }, value);

  const { node } = source;
  // A part that is not known may bring a query of its own.
  if (node.kind !== 'template' || node.isHeredoc || outline.endsWith(ANY_TEXT) || /\?.*\uFFFF/.test(outline))
    return plan.refuse(computed(node));
  const text = `${outline.includes('?') ? '&' : '?'}${selector}=${value}`;
  plan.add({ node, text, ifShared: sharedVersion(node), apply: () => node.appendText(text) });
}

function planArgument(plan: Plan, { blocks }: Call, source: Attribute, to: string): void {
  if (!CONSTRAINT.test(to))
    throw new UsageError(`--to ${to}: the registry module in ${fileAndLine(source)} takes a version or a constraint.`);
  const versions = blocks.flatMap((block) => block.attribute('version') ?? []);
  if (versions.length === 0)
    plan.add({ node: source, text: to, apply: () => source.insertAfter(hcl`version = ${to}`) });
  for (const version of versions) {
    for (const code of alternativesOf({ node: version.value }).filter(isScopedExpression)) {
      const { node } = code;
      if (node.kind === 'literal' || node.literal === '')
        plan.add({ node, text: to, ifShared: sharedVersion(node), apply: () => node.replaceWith(hcl`${to}`) });
      else planText(plan, version, code, { start: 0, old: outlineOfCode(code) }, to);
    }
  }
}

/** The old version may span several pieces, as in `v${local.version}`. One of them is edited, and the others must fit. */
function planText(
  plan: Plan,
  argument: Attribute,
  code: Scoped,
  { start, old }: { readonly start: number; readonly old: string },
  to: string,
): void {
  if (old === to) return;
  let offset = -start;
  const overlapping = piecesOf(code).flatMap((piece) => {
    const [from, end] = [offset, (offset += piece.text.length)];
    const overlaps = old === '' ? from < 0 && end >= 0 : from < old.length && end > 0;
    return overlaps ? { ...piece, from, end } : [];
  });
  for (const { text, written, around, from, end } of overlapping.toReversed()) {
    const [before, after] = [old.slice(0, Math.max(from, 0)), old.slice(end)];
    const fits = to.startsWith(before) && to.slice(before.length).endsWith(after);
    const replaced = old.slice(before.length, old.length - after.length);
    // A prefix such as the `v` is no place for a whole version.
    if (!written || !fits || (overlapping.length > 1 && !/\d/.test(replaced) && /\d/.test(old))) continue;
    const { template, part } = written;
    const middle = to.slice(before.length, to.length - after.length);
    const edited = text.slice(0, Math.max(-from, 0)) + middle + text.slice(old.length - from);
    const result = around ? around[0] + edited.replaceAll('%', '%%') + around[1] : edited;
    const apply = (): void => template.replaceText(part, result);
    plan.add({ node: template, text: result, ifShared: sharedVersion(template), apply });
    for (const node of [template, argument]) planComments(plan, node, old, to);
    return;
  }
  plan.refuse(computed((overlapping.find(({ written }) => !written) ?? code).node));
}

/** A comment may name a version with a `v` that the code lacks, or without one that it has. */
function planComments(plan: Plan, node: Node, old: string, to: string): void {
  if (old === '' || !isExactOutline(old)) return;
  const areNumbered = [old, to].every((version) => /^v?\d+\.\d/.test(version));
  const [wanted, replacement] = areNumbered ? [old.replace(/^v/, ''), to.replace(/^v/, '')] : [old, to];
  const escaped = wanted.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  const pattern = new RegExp(`(?<=(?:^|[^\\w.-])${areNumbered ? 'v?' : ''})${escaped}(?![\\w+-]|\\.\\w)`, 'g');
  for (const comment of commentsBeside(node)) {
    const text = comment.text.replace(pattern, () => replacement);
    if (text !== comment.text) plan.add({ node: node.file, text, apply: () => comment.replaceWith(text) }, comment.id);
    else if (/^[\da-f]{7,}$/.test(old) && /\d+\.\d+/.test(text) && !text.includes(to))
      plan.warnings.push(`The comment in ${fileAndLine(node)} may name the release of the old commit.`);
  }
}

function computed(at: Node): Refusal {
  return {
    code: 'computed-version',
    reason: `The version is put together at ${fileAndLine(at)}, and no one string there can be edited to give the new one.`,
    hint: 'Change it where it comes from. Or write it out, in the call or in a local value, and run again.',
    at,
  };
}

function sharedVersion(holder: Node): (reader: Node) => Refusal {
  return (reader) => ({
    code: 'shared-version',
    reason: `The version in ${fileAndLine(holder)} also counts for ${fileAndLine(reader)}, which this bump must not change.`,
    hint: 'Give the calls that are to move a version of their own, or bump all that share it, and run again.',
    at: holder,
  });
}
