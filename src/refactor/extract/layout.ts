// How a new resource is repeated: what the layouts for single blocks and for loops have in common.
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { rootOfAddress } from '../../model/references.js';
import type { Substitute } from '../../tree/copy.js';
import type { Expression } from '../../tree/expression.js';
import { freeName, loopName, singular } from '../loop-names.js';
import type { AnalyzedBlock } from './analyzed-block.js';
import type { Scope } from './argument-code.js';
import { substitutesFor } from './nested-blocks.js';
import { type ParentRepetition, referencesIn } from './parent-repetition.js';

/** How a nested block's resource is repeated, and how its arguments are spelt there. */
export interface Layout extends Scope {
  readonly count?: Fragment | undefined;
  readonly forEach?: Fragment;
  readonly enabled?: Fragment | undefined;
  /** The `forEach` is too long to repeat in the import, and gets a local value. */
  readonly isLong?: boolean;
  /** The instance of the parent that an instance belongs to. */
  readonly parent: Fragment;
}

/** The parts of `for HEADER : KEY => ... if FILTER`, which makes the blocks of one instance of the parent. */
export interface InnerLoop {
  readonly header: Fragment;
  readonly key: Fragment;
  readonly filter: Fragment | undefined;
}

/**
 * One map for the blocks of all the parent's instances. Its keys are the block's key, after the parent's if there can be
 * several parents, and its values are objects with the parent's key and `fields`. `innerLoop` gets the substitutes for
 * the parent's `each` or `count` within the map, and the result has those for the resource.
 */
export function acrossParents(
  block: AnalyzedBlock,
  repetition: ParentRepetition,
  fields: readonly Fragment[],
  innerLoop: (outer: readonly Substitute[]) => InnerLoop,
): Layout {
  const { forEach, keyUses, valueUses } = repetition;
  const { parentNoun } = block.split;
  const { loop } = block.written;
  const word = forEach ? wordForParent(block, forEach) : parentNoun;
  const valueWord = word === loop?.name ? parentNoun : word;
  const parentKey = loopVariable(block, forEach ? `${parentNoun}_key` : 'index');
  const parentValue = loopVariable(block, valueWord);
  const keyField = hcl.raw(parentNoun);
  const valueField = hcl.raw(valueWord === parentNoun ? `${parentNoun}_value` : valueWord);
  const inner = innerLoop([...substitutesFor(keyUses, parentKey), ...substitutesFor(valueUses, parentValue)]);
  const isValueNeeded = valueUses.some(({ node }) => !loop?.collection.contains(node) && !loop?.filter?.contains(node));
  const allFields = [
    repetition.enabled ? undefined : hcl`${keyField} = ${parentKey}`,
    isValueNeeded ? hcl`${valueField} = ${parentValue}` : undefined,
    fields,
  ];
  const parents = forEach
    ? hcl`${parentKey}, ${parentValue} in ${repetition.instances}`
    : hcl`${parentKey} in range(${repetition.size})`;
  const key = repetition.condition ? inner.key : hcl.string`${parentKey}/${inner.key}`;
  return {
    forEach: hcl.body`merge([
        for ${parents} : {
          for ${inner.header} : ${key} => { ${allFields} }${filterOf(inner.filter)}
        }
      ]...)`,
    isLong: true,
    parent: repetition.instanceAt(hcl`each.value.${keyField}`),
    substitutes: [
      ...substitutesFor(keyUses, hcl`each.value.${keyField}`),
      ...substitutesFor(valueUses, hcl`each.value.${valueField}`),
    ],
  };
}

export function filterOf(condition: Fragment | undefined): Fragment | undefined {
  return condition && hcl` if ${condition}`;
}

/** `tier` for a parent with `for_each = var.tiers`. */
export function wordForParent({ split }: AnalyzedBlock, forEach: Expression): string {
  const word = singular(referencesIn(forEach)[0]?.address.split(/[._-]/).at(-1) ?? '');
  const isTaken = word === undefined || ['key', 'index', split.noun, split.extraction.key].includes(word);
  return isTaken ? split.parentNoun : loopName(word);
}

/** A loop variable that no loop inside the nested block hides, and that hides nothing which the block reads. */
export function loopVariable({ written: { node, loop, branch } }: AnalyzedBlock, wanted: string): Fragment {
  const inside = [node, ...node.find('expression'), ...(branch ? [branch.condition] : [])];
  const taken = [...inside, ...(branch?.condition.find('expression') ?? [])].flatMap((each) => {
    if (each.kind === 'for' && each !== loop?.binder) return [each.keyName ?? each.valueName, each.valueName];
    if (each.kind === 'name' && each.binder?.kind === 'template') return each.root;
    return each.kind === 'reference' ? rootOfAddress(each.address) : [];
  });
  return hcl.raw(freeName(wanted, new Set(taken)));
}
