// How a new resource is repeated: what the layouts for single blocks and for loops have in common.
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { rootOfAddress } from '../../model/references.js';
import type { Substitute } from '../../tree/copy.js';
import type { Expression } from '../../tree/expression.js';
import type { AnyNode } from '../../tree/node.js';
import { freeName, loopName, singular } from '../loop-names.js';
import type { Scope } from './argument-code.js';
import { substitutesFor } from './nested-blocks.js';
import type { Origin } from './origin.js';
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
  /** The key of that instance. Undefined if there is at most one. */
  readonly parentKey?: Fragment;
  /** The attribute of each value in `forEach` that holds that key, unless it is the instance's own key. */
  readonly parentField?: Fragment;
}

/** The parts of `for HEADER : KEY => ... if FILTER`, which makes the blocks of one instance of the parent. */
export interface InnerLoop {
  readonly header: Fragment;
  /** Its part of the key, unless the loops inside it tell all apart. */
  readonly key: Fragment | undefined;
  readonly filter?: Fragment | undefined;
}

/**
 * One map for the blocks of all the parent's instances. Its keys are the block's key, after the parent's if there can be
 * several parents, and its values are objects with the parent's key and `fields`. `innerLoops` gets the substitutes for
 * the parent's `each` or `count` within the map, and the result has those for the resource.
 */
export function acrossParents(
  origin: Origin,
  repetition: ParentRepetition,
  fields: readonly Fragment[],
  innerLoops: (outer: readonly Substitute[]) => InnerLoop[],
): Layout {
  const { forEach, keyUses, valueUses } = repetition;
  const { parentNoun } = origin.split;
  const { loop, loopCode = [] } = origin;
  const word = forEach ? wordForParent(origin, forEach) : parentNoun;
  const valueWord = word === loop?.name ? parentNoun : word;
  const parentKey = loopVariable(origin, forEach ? `${parentNoun}_key` : 'index');
  const parentValue = loopVariable(origin, valueWord);
  const keyField = hcl.raw(parentNoun);
  const valueField = hcl.raw(valueWord === parentNoun ? `${parentNoun}_value` : valueWord);
  const inner = innerLoops([...substitutesFor(keyUses, parentKey), ...substitutesFor(valueUses, parentValue)]);
  const isValueNeeded = valueUses.some(({ node }) => !loopCode.some((code) => code.contains(node)));
  const allFields = [
    repetition.enabled ? undefined : hcl`${keyField} = ${parentKey}`,
    isValueNeeded ? hcl`${valueField} = ${parentValue}` : undefined,
    fields,
  ];
  const parents = forEach
    ? hcl`${parentKey}, ${parentValue} in ${repetition.instances}`
    : hcl`${parentKey} in range(${repetition.size})`;
  const outer = { header: parents, key: repetition.condition ? undefined : parentKey };
  return {
    forEach: mapFrom([outer, ...inner], hcl`{ ${allFields} }`),
    isLong: true,
    parent: repetition.instanceAt(hcl`each.value.${keyField}`),
    parentKey: hcl`each.value.${keyField}`,
    parentField: keyField,
    substitutes: [
      ...substitutesFor(keyUses, hcl`each.value.${keyField}`),
      ...substitutesFor(valueUses, hcl`each.value.${valueField}`),
    ],
  };
}

/** One map from some loops, the outermost first. Its keys are those of the loops, with a slash between them. */
export function mapFrom(loops: readonly InnerLoop[], entry: Fragment): Fragment {
  const key = loops.flatMap((loop) => loop.key ?? []).reduce((left, right) => hcl.string`${left}/${right}`);
  const [last, ...outer] = loops.toReversed() as [InnerLoop, ...InnerLoop[]];
  const map = hcl.body`{
      for ${last.header} : ${key} => ${entry}${filterOf(last.filter)}
    }`;
  if (outer.length === 0) return map;
  const maps = outer.reduce(
    (inner, { header, filter }) => hcl.body`[
        for ${header} : ${inner}${filterOf(filter)}
      ]`,
    map,
  );
  return outer.length === 1 ? hcl`merge(${maps}...)` : hcl`merge(flatten(${maps})...)`;
}

export function filterOf(condition: Fragment | undefined): Fragment | undefined {
  return condition && hcl` if ${condition}`;
}

/** `tier` for a parent with `for_each = var.tiers`. */
export function wordForParent({ split }: Origin, forEach: Expression): string {
  const word = singular(referencesIn(forEach)[0]?.address.split(/[._-]/).at(-1) ?? '');
  const isTaken = word === undefined || split.loopWords.includes(word);
  return isTaken ? split.parentNoun : loopName(word);
}

/** A loop variable that no loop inside the nested block hides, and that hides nothing which the block reads. */
export function loopVariable({ nodes, loop }: Origin, wanted: string): Fragment {
  const inside = nodes.flatMap((node) => [node as AnyNode, ...node.find('expression')]);
  const taken = inside.flatMap((each) => {
    if (each.kind === 'for' && each !== loop?.binder) return [each.keyName ?? each.valueName, each.valueName];
    if (each.kind === 'name' && each.binder?.kind === 'template') return each.root;
    return each.kind === 'reference' ? rootOfAddress(each.address) : [];
  });
  return hcl.raw(freeName(wanted, new Set(taken)));
}
