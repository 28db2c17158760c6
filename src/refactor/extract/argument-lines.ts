// The arguments of the resource that one nested block becomes.
import { bodyOf } from '../../edit/edits.js';
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import type * as ast from '../../syntax/ast.js';
import type { Node } from '../../tree/node.js';
import type { AnalyzedBlock, Argument } from './analyzed-block.js';
import { newValueOf, operandsOf } from './argument-code.js';
import { withComments } from './comments.js';
import { applyFormula } from './formulas.js';
import type { Layout } from './layout.js';
import { withParent } from './resource.js';

/** The block's own lines, comments and all, with the names and values that the resource takes. */
export function argumentLines(block: AnalyzedBlock, layout: Layout): Fragment {
  const { body, attributes } = block.written;
  if (!body)
    return hcl.body`${block.arguments.map((each) => hcl`${hcl.raw(each.newName)} = ${newValueOf(block, each, layout)}`)}`;
  for (const attribute of attributes) {
    const argument = block.arguments.find((each) => each.attribute === attribute);
    if (!argument) {
      attribute.remove({ keepComments: true });
      continue;
    }
    const value = newValueOf(block, argument, layout);
    if (value) attribute.value.replaceWith(value);
    // An object may have its keys in quotes, and a colon where a block must have "=".
    if (argument.newName !== argument.name || attribute.key) attribute.rename(argument.newName);
    const { syntax } = attribute;
    if (syntax.kind === 'property') attribute.replacePart({ start: syntax.key.end, end: syntax.value.start }, ' = ');
  }
  return bodyOf(body.file.model.source, body.syntax as ast.Block | ast.ObjectLiteral);
}

/**
 * The lines for one of the `parts` that a block is spread into. The comments of an item go with it, and those of any
 * other line with the first part that has the line. Those of `repeats` go with the item that they repeat.
 */
export function spreadLines(
  block: AnalyzedBlock,
  parts: readonly AnalyzedBlock[],
  layout: Layout,
  repeats: readonly Node[],
): Fragment {
  const { split, written, item } = block;
  const operands = withParent(split, layout, operandsOf(block, layout));
  const lineFor = (argument: Argument | undefined): Fragment | undefined => {
    const term = argument && applyFormula(split.formulaOf(argument.name), operands, split.parent.module);
    return term && term.literal !== null ? hcl`${hcl.raw(argument.newName)} = ${term.code}` : undefined;
  };
  if (!written.body) {
    const rank = ({ name }: Argument): number => split.knownArguments.indexOf(name);
    return hcl.body`${block.arguments.toSorted((one, other) => rank(one) - rank(other)).map(lineFor)}`;
  }

  const lines = written.attributes.map((attribute) => {
    const argumentOf = (part: AnalyzedBlock): Argument | undefined =>
      part.arguments.find((each) => each.attribute === attribute);
    const argument = argumentOf(block);
    const isFirst =
      !split.isPlainList && !repeats.includes(attribute) && block === (parts.find(argumentOf) ?? parts[0]);
    const listed = argument && argument === item?.argument ? listedAround(block, parts, attribute) : [];
    const commented: Node[] = [...(isFirst ? [attribute] : []), ...listed];
    return withComments(lineFor(argument), commented);
  });
  return hcl.body`${lines}`;
}

/** The elements of lists and the arguments of calls that have this part's item as their first, the outermost first. */
function listedAround({ item }: AnalyzedBlock, parts: readonly AnalyzedBlock[], argument: Node): Node[] {
  const listed: Node[] = [];
  for (let node: Node | undefined = item?.node; node && node !== argument; node = node.parent) {
    const holder = node;
    const first = parts.find((part) => part.item?.node && holder.contains(part.item.node));
    if (first?.item === item && (node.parent?.kind === 'tuple' || node.parent?.kind === 'call')) listed.unshift(node);
  }
  return [...listed, ...(item?.repeats ?? [])];
}
