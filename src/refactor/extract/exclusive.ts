// The resource that keeps a parent's hold on all objects of one kind, once those are resources of their own.
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { isNeverNull } from '../../flow/any-input.js';
import type { Substitute } from '../../tree/copy.js';
import type { Expression } from '../../tree/expression.js';
import { traversalsIn } from '../../tree/expressions.js';
import type { Refusal } from '../../tree/refusal.js';
import { addDependencies } from '../depends-on.js';
import { multilineList } from '../lists.js';
import type { AnalyzedBlock } from './analyzed-block.js';
import type { BlockSplit } from './block-split.js';
import { type ExistenceCondition, takingNull, whereAnyExists } from './existence.js';
import type { Exclusive } from './extraction.js';
import { applyToValue } from './formulas.js';
import type { Layout } from './layout.js';
import type { NestedBlock } from './nested-blocks.js';
import { unplannableLayout } from './obstacles.js';
import type { Origin } from './origin.js';
import { ParentRepetition } from './parent-repetition.js';
import { type Added, addResource } from './resource.js';
import { singleLayout } from './single-layout.js';
import { Split } from './split.js';
import { movedCode, type Term } from './terms.js';

/** A new resource, with the block or the part of one that it is made from. */
export interface Member {
  readonly block: AnalyzedBlock;
  readonly added: Added;
}

export function exclusiveSplit({ change, parent, nested, noun }: BlockSplit, exclusive: Exclusive): Split<Exclusive> {
  return new Split(change, parent, nested, exclusive, noun);
}

/**
 * It exists only where the parent sets the blocks or the list, since only there did the parent remove what others add.
 * Without `members`, it takes the parent's list as it is.
 */
export function addExclusive(
  split: Split<Exclusive>,
  written: readonly NestedBlock[],
  members: readonly Member[] | undefined,
  comments: readonly Fragment[],
): Added | Refusal {
  const { parent, nested, noun, extraction } = split;
  const list = parent.attribute(nested)?.value;
  const condition = list ? whereNotNull(list) : whereAnyExists(written);
  const nodes = [...(condition?.nodes ?? []), ...(list && !members ? [list] : [])];
  const origin: Origin = { split, nodes, conditions: condition ? [condition] : [], meanings: [] };
  const layout = singleLayout(origin, noun);
  const refusal = unplannableLayout(origin, layout);
  if (refusal) return refusal;
  if (list && !members) keepDestroyOrder(split, list);
  const isOfMany = new ParentRepetition(origin).isMany;
  const all = members ? listOf(members, split, layout, isOfMany) : list && movedCode(list, layout.substitutes);
  return addResource(split, layout, {
    name: parent.name,
    comments,
    arguments: hcl`${hcl.raw(extraction.list)} = ${all}`,
    operands: () => undefined,
  });
}

/**
 * Destroying the exclusive resource takes nothing from the parent, so without members only the parent lets go of its
 * items. It must go on depending on them, to be destroyed before they are.
 */
function keepDestroyOrder({ change, parent }: Split<Exclusive>, list: Expression): void {
  const addresses = traversalsIn(list).flatMap((node) => {
    if (node.kind !== 'reference' || /^(count|each|data|path|terraform)\./.test(node.address)) return [];
    // The call as a whole may depend on the parent.
    const output = node.address.startsWith('module.') && node.steps[0]?.kind === 'attribute' && node.steps[0].name;
    return output ? `${node.address}.${output}` : node.address;
  });
  addDependencies(parent, addresses, change);
}

function whereNotNull(list: Expression): ExistenceCondition | undefined {
  if (isNeverNull(list)) return undefined;
  const test = (outer?: readonly Substitute[]): Term => applyToValue('list != null', list, outer);
  return test().literal === true ? undefined : takingNull([list], (outer) => test(outer).code);
}

/** The list is made from the members' own attributes, so that it waits for them. */
function listOf(members: readonly Member[], split: Split<Exclusive>, own: Layout, isOfMany: boolean): Fragment {
  const attribute = hcl.raw(split.extraction.of);
  const each = hcl.raw(split.noun);
  const singles = members
    .filter(({ block }) => !block.comesAndGoes)
    .map(({ added }) => {
      const { count, forEach } = added.layout;
      return count || forEach ? hcl`${added.ref()}[${own.parentKey}].${attribute}` : hcl`${added.ref()}.${attribute}`;
    });
  const lists = members
    .filter(({ block }) => block.comesAndGoes)
    .map(({ added }) => {
      const { forEach, parentField } = added.layout;
      const all = added.ref();
      if (!isOfMany) return forEach ? hcl`values(${all})[*].${attribute}` : hcl`${all}[*].${attribute}`;
      // They are picked by the parent's key. Its name may come with the apply, and would leave every list unknown until then.
      return parentField
        ? hcl`[for key, ${each} in ${forEach} : ${all}[key].${attribute} if ${each}.${parentField} == ${own.parentKey}]`
        : hcl`[for key, ${each} in ${all} : ${each}.${attribute} if key == ${own.parentKey}]`;
    });
  const written = singles.length > 1 ? multilineList(singles) : hcl`[${singles}]`;
  const parts = singles.length > 0 || lists.length === 0 ? [written, ...lists] : lists;
  if (parts.length === 1) return parts[0] as Fragment;
  return hcl.body`concat(
      ${parts.map((part) => hcl`${part},`)}
    )`;
}
