import { bodyOf } from '../../edit/edits.js';
import { excerptSpan, type Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { commentsIn } from '../../edit/spans.js';
import type * as ast from '../../syntax/ast.js';
import { lifecycleWith } from '../../tree/blocks.js';
import type { Declared } from '../../tree/change.js';
import { copyOf } from '../../tree/copy.js';
import type { AnalyzedBlock } from './analyzed-block.js';
import { groupCode, newValueOf } from './argument-code.js';
import type { ExtractedBlock } from './extraction.js';
import { ignoreChangesFor } from './ignored.js';
import type { Layout } from './layout.js';

/** Writes one nested block as a resource after its parent, and imports it. */
export function addResource(block: AnalyzedBlock, layout: Layout, name: string): Declared {
  const { change, parent, extraction, nouns } = block.split;
  const comments = takeOut(block);
  const added = change.declare(extraction.type, name, parent.module);
  const local = layout.isLong ? change.declare('local', [added.name, nouns], parent.module) : undefined;
  if (local) {
    parent.insertAfter(hcl.body`locals {
        ${hcl.raw(local.name)} = ${layout.forEach}
      }`);
  }
  const { count, enabled } = layout;
  const forEach = local?.ref() ?? layout.forEach;
  parent.insertAfter(hcl.body`${comments}
    resource ${extraction.type} ${added.name} {
      ${resourceBody(block, { ...layout, forEach })}
    }`);
  const id = extraction.importId(extractedBlock(block, layout));
  change.import(added, id, { forEach, count, enabled, forEachValue: layout.forEach });
  return added;
}

function extractedBlock(block: AnalyzedBlock, layout: Layout): ExtractedBlock {
  const { split } = block;
  return {
    parent: (attribute) => hcl`${layout.parent}.${hcl.raw(attribute)}`,
    value(name) {
      if (split.membersOf(name).length > 0) return groupCode(block, name, layout);
      if (!split.extraction.inherit?.includes(name))
        throw new TypeError(
          `value() takes a group, an argument outside any, or an inherited one, and ${name} is none.`,
        );
      const value = split.parent.attribute(name)?.value.unwrapped;
      return value && value.literal !== null ? copyOf(value, layout.substitutes) : undefined;
    },
  };
}

function resourceBody(block: AnalyzedBlock, layout: Layout): Fragment {
  const { parent, extraction, inherited } = block.split;
  const { forEach, count, enabled } = layout;
  const copies = (isWanted: (item: (typeof inherited)[number]) => boolean): Fragment[] =>
    inherited.filter(isWanted).map((item) => copyOf(item, layout.substitutes));
  const dependsOn = parent.attribute('depends_on');
  const paragraphs = [
    [
      forEach && hcl`for_each = ${forEach}`,
      count && hcl`count = ${count}`,
      ...copies(({ name }) => name === 'provider'),
    ],
    [
      ...copies(({ kind, name }) => kind !== 'block' && name !== 'provider'),
      ...Object.entries(extraction.parent).map(
        ([name, own]) => hcl`${hcl.raw(name)} = ${layout.parent}.${hcl.raw(own)}`,
      ),
      ...Object.entries(extraction.constants ?? {}).map(([name, value]) => hcl`${hcl.raw(name)} = ${value}`),
      argumentLines(block, layout),
    ],
    ...copies(({ kind }) => kind === 'block').map((copy) => [copy]),
    [dependsOn?.value.elements().length ? copyOf(dependsOn) : undefined],
    [lifecycleWith(enabled && hcl`enabled = ${enabled}`, ignoreChangesFor(block))],
  ];
  return hcl.join(
    paragraphs.filter((lines) => lines.some(Boolean)).map((lines) => hcl.body`${lines}`),
    '\n\n',
  );
}

/** Takes a block out of its parent, and gives its comments. A dynamic block may also hold some that belong to none of its items. */
function takeOut({ split, written: { node, commented } }: AnalyzedBlock): Fragment[] {
  const taken = commented.map((each) => split.change.take(each).comments);
  if (node.kind !== 'block' || node.keyword !== 'dynamic') return taken;
  const { source } = node.file.model;
  const { start, end, items } = node.syntax;
  const attached = new Set(taken.flatMap(({ shape }) => (shape.kind === 'comments' ? shape.comments : [])));
  const loose = commentsIn(source, start, end).filter(
    (each) => !attached.has(each) && !items.some((item) => item.start <= each.start && each.end <= item.end),
  );
  return [...taken, ...loose.map((each) => excerptSpan(source, each))];
}

/** The block's own lines, comments and all, with the names and values that the resource takes. */
function argumentLines(block: AnalyzedBlock, layout: Layout): Fragment {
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
