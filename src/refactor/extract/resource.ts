// Writing one new resource after its parent, and its import.
import { excerptSpan, type Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { commentsIn } from '../../edit/spans.js';
import { PARENT } from '../../model/formula.js';
import { lifecycleWith } from '../../tree/blocks.js';
import type { Change, Declared } from '../../tree/change.js';
import { copyOf } from '../../tree/copy.js';
import type { ExtractedBlock } from './extraction.js';
import { applyFormula, type Operands } from './formulas.js';
import type { Layout } from './layout.js';
import type { NestedBlock } from './nested-blocks.js';
import type { Split } from './split.js';
import { type Term, termOf } from './terms.js';

/** What is particular to one new resource. */
export interface Content {
  readonly name: string;
  readonly comments: readonly Fragment[];
  /** The lines that follow those which name the parent. */
  readonly arguments: Fragment | undefined;
  readonly blocks?: readonly Fragment[];
  /** What the formulas of its facts read of the old code. */
  readonly operands: Operands;
  readonly list?: string | undefined;
  readonly dependsOn?: readonly Declared[];
  readonly lifecycle?: Fragment | undefined;
}

/** A new resource, with its layout as it was written. */
export interface Added extends Declared {
  readonly layout: Layout;
}

export function addResource(split: Split, given: Layout, content: Content): Added {
  const { change, parent, extraction, nouns } = split;
  const added = change.declare(extraction.type, content.name, parent.module);
  const local = given.isLong ? change.declare('local', [added.name, nouns], parent.module) : undefined;
  if (local) {
    parent.insertAfter(hcl.body`locals {
        ${hcl.raw(local.name)} = ${given.forEach}
      }`);
  }
  const layout = local ? { ...given, forEach: local.ref() } : given;
  const block = extractedBlock(split, layout, content);
  parent.insertAfter(hcl.body`${content.comments}
    resource ${extraction.type} ${added.name} {
      ${resourceBody(split, layout, content, extraction.lifecycle?.(block))}
    }`);
  const { forEach, count, enabled } = layout;
  change.import(added, extraction.importId(block), { forEach, count, enabled, forEachValue: given.forEach });
  return { ...added, layout };
}

/** Adds the parent, and the arguments that are inherited from it, to what a formula can read. */
export function withParent({ parent, extraction }: Split, layout: Layout, own: Operands): Operands {
  return (name) => {
    if (name === PARENT) return { code: layout.parent };
    if (!extraction.inherit?.includes(name)) return own(name);
    const inherited = parent.attribute(name);
    return inherited && termOf(inherited.value, layout.substitutes);
  };
}

function extractedBlock(split: Split, layout: Layout, { operands, list }: Content): ExtractedBlock {
  const termFor = (formula: string): Term =>
    applyFormula(formula, withParent(split, layout, operands), split.parent.module);
  return {
    list,
    parent: (attribute) => hcl`${layout.parent}.${hcl.raw(attribute)}`,
    literal: (formula) => termFor(formula).literal,
    value(formula) {
      const { code, literal } = termFor(formula);
      return literal === null ? undefined : code;
    },
  };
}

function resourceBody(split: Split, layout: Layout, content: Content, lifecycle: Fragment | undefined): Fragment {
  const { parent, extraction, inherited } = split;
  const { forEach, count, enabled } = layout;
  const copies = (isWanted: (item: (typeof inherited)[number]) => boolean): Fragment[] =>
    inherited.filter(isWanted).map((item) => copyOf(item, layout.substitutes));
  // A parent that is replaced in this order serves until its successor does, and so must what it held.
  const order = parent.blocks('lifecycle').first()?.attribute('create_before_destroy');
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
      content.arguments,
    ],
    ...[...(content.blocks ?? []), ...copies(({ kind }) => kind === 'block')].map((block) => [block]),
    [dependsOn(split, content.dependsOn ?? [])],
    [
      lifecycleWith(
        enabled && hcl`enabled = ${enabled}`,
        String(order?.value.literal) === 'true' ? hcl`create_before_destroy = true` : undefined,
        content.lifecycle,
        lifecycle,
      ),
    ],
  ];
  return hcl.join(
    paragraphs.filter((lines) => lines.some(Boolean)).map((lines) => hcl.body`${lines}`),
    '\n\n',
  );
}

function dependsOn({ parent }: Split, siblings: readonly Declared[]): Fragment | undefined {
  const own = parent.attribute('depends_on');
  const entries = [...(own?.value.elements() ?? [])];
  if (siblings.length === 0) return own && entries.length > 0 ? copyOf(own) : undefined;
  return hcl`depends_on = [${[...entries.map((entry) => copyOf(entry)), ...siblings.map((each) => each.ref())]}]`;
}

/** Takes a block out of its parent, and gives its comments. A dynamic block may also hold some that belong to none of its items. */
export function takeOut(change: Change, { node, commented }: NestedBlock): Fragment[] {
  const taken = commented.map((each) => change.take(each).comments);
  if (node.kind !== 'block' || node.keyword !== 'dynamic') return taken;
  const { source } = node.file.model;
  const { start, end, items } = node.syntax;
  const attached = new Set(taken.flatMap(({ shape }) => (shape.kind === 'comments' ? shape.comments : [])));
  const loose = commentsIn(source, start, end).filter(
    (each) => !attached.has(each) && !items.some((item) => item.start <= each.start && each.end <= item.end),
  );
  return [...taken, ...loose.map((each) => excerptSpan(source, each))];
}
