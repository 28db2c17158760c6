// The new code of each kind of sorting.
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { iteratorUses } from '../../flow/edges.js';
import { factsOf } from '../../flow/functions.js';
import { isSet, kindsOf, type Sorting } from '../../flow/order/sortings.js';
import { forEachReference } from '../../model/references.js';
import type { Block } from '../../tree/block.js';
import type { Substitute } from '../../tree/copy.js';
import type { Expression } from '../../tree/expression.js';
import type { For } from '../../tree/for.js';
import type { Refusal } from '../../tree/refusal.js';
import { binderAt, type Name } from '../../tree/traversal.js';
import { deployedKeysOf } from './deployed-keys.js';
import { type LoopNames, namesDeclaredIn } from './names.js';
import { passesNull } from './placement.js';

/** The code for a sorting's collection, and for the list of its keys in the pinned order. */
export interface PinnedCode {
  readonly collection: Fragment;
  readonly keys: Fragment;
  /** Whether `collection` still reads the names that the sorting's own does. */
  readonly isInPlace: boolean;
}

/** What makes a sorting follow the pinned order, and give the value that it gives today. */
export function substitutesFor(sorting: Sorting, pinned: PinnedCode, names: LoopNames): Substitute[] | Refusal {
  if (sorting.kind === 'for') return inLoop(sorting.node, pinned, names);
  if (sorting.kind === 'dynamic') return inDynamicBlock(sorting.node, sorting.collection, pinned, names);
  const { node, kind } = sorting;
  const key = hcl.raw(names.fresh(node));
  const isValues = kind === 'values';
  const tuple = hcl`[for ${key} in ${pinned.keys} : ${isValues ? hcl`${pinned.collection}[${key}]` : key}]`;
  if (!showsType(node)) return [{ node, code: isValues ? tuple : pinned.keys }];

  // A map gives a list and an object gives a tuple. Outputs and untyped arguments show the difference in the plan.
  const kinds = kindsOf(node);
  if (kinds.has('tuple') && kinds.has('list')) {
    return {
      code: 'mixed-types',
      reason: 'This is a map in one deployment and an object in another, so no one expression keeps its type in both.',
      hint: 'Give the variable a type, and run again.',
      at: sorting.collection,
    };
  }
  if (kinds.has('tuple')) return [{ node, code: tuple }];
  const list = isValues ? hcl`tolist(${tuple})` : pinned.keys;
  if (deployedKeysOf(sorting).known.every(({ keys }) => keys.length > 0)) return [{ node, code: list }];
  // A list that is built from nothing has no element type.
  const empty = hcl`${hcl.raw(kind === 'set' ? 'tolist' : kind)}(${pinned.collection})`;
  const size = passesNull(sorting) ? hcl`try(length(${pinned.collection}), 0)` : hcl`length(${pinned.collection})`;
  return [{ node, code: hcl`${size} == 0 ? ${empty} : ${list}` }];
}

/** Whether the code around a list could tell it from a tuple. */
function showsType({ wrapped }: Expression): boolean {
  const { parent } = wrapped;
  const { passes } = factsOf(parent?.kind === 'tuple' ? parent.parent : parent);
  if (parent?.kind === 'for') return parent.collection !== wrapped;
  if (parent?.kind === 'attribute') return parent.name !== 'for_each';
  return passes !== 'flattened' && !(passes === 'joined' && parent?.kind === 'call');
}

/** Other code for the name that a use starts with, and for its first `steps`. */
function renamed(node: Name, code: Fragment, steps: number = 0): Substitute {
  return node.steps.length === steps ? { node, code } : { node, span: node.upTo(steps).span, code };
}

/** A use, and all the code of a loop over it: once that is pinned too, it reads the use in the place of each value. */
function withLoopOver(use: Expression): Expression[] {
  const loop = use.closest('for', ({ collection }) => collection.contains(use));
  const forEach = use.closest('attribute', { name: 'for_each' });
  return [use, ...((loop ?? forEach?.parent)?.find('expression') ?? [])];
}

/** Why a collection cannot be read at the uses of a loop's value. */
function hiddenAt(collection: Expression, uses: readonly Expression[], pinned: PinnedCode): Refusal | undefined {
  const roots = new Set<string>();
  if (pinned.isInPlace) forEachReference(collection.syntax, (_, root) => roots.add(root));
  for (const root of roots) {
    const at = uses.flatMap(withLoopOver).find((use) => binderAt(use, root) !== binderAt(collection, root));
    if (!at) continue;
    return {
      code: 'name-hidden',
      reason: `The rewrite must read the map here, where an inner loop gives "${root}" another meaning.`,
      hint: `Rename one of the two loop variables called "${root}", and run again.`,
      at,
    };
  }
  return undefined;
}

function inLoop(loop: For, pinned: PinnedCode, names: LoopNames): Substitute[] | Refusal {
  const { collection } = loop;
  const isOverSet = isSet(collection);
  const [keyUses, valueUses] = [loop.usesOf('key'), loop.usesOf('value')];
  const own = isOverSet ? loop.valueName : keyUses.length > 0 ? loop.keyName : undefined;
  const key = hcl.raw(own !== undefined && !namesDeclaredIn(loop).has(own) ? own : names.rename(loop));
  const value = isOverSet ? key : hcl`${pinned.collection}[${key}]`;
  return (
    hiddenAt(collection, isOverSet ? [] : valueUses, pinned) ?? [
      { node: loop, span: loop.variables.span, code: key },
      { node: collection, code: pinned.keys },
      ...keyUses.map((use) => renamed(use, key)),
      ...valueUses.map((use) => renamed(use, value)),
    ]
  );
}

function inDynamicBlock(
  dynamic: Block,
  collection: Expression,
  pinned: PinnedCode,
  names: LoopNames,
): Substitute[] | Refusal {
  const uses = iteratorUses(dynamic);
  const fieldRead = ({ steps }: Name): string | undefined => steps[0]?.name;
  const isOverSet = isSet(collection);
  if (!isOverSet && uses.every((use) => fieldRead(use) === 'value')) {
    const name = hcl.raw(names.fresh(collection));
    return [{ node: collection, code: hcl`[for ${name} in ${pinned.keys} : ${pinned.collection}[${name}]]` }];
  }
  // Over a list, the iterator's key is a position, so the old key becomes its value.
  const key = hcl`${hcl.raw(dynamic.iterator ?? '')}.value`;
  const value = isOverSet ? key : hcl`${pinned.collection}[${key}]`;
  const valueUses = isOverSet ? [] : uses.filter((use) => fieldRead(use) !== 'key');
  return (
    hiddenAt(collection, valueUses, pinned) ?? [
      { node: collection, code: pinned.keys },
      ...uses.map((use) => {
        const field = fieldRead(use);
        if (field === 'key' || field === 'value') return renamed(use, field === 'key' ? key : value, 1);
        return renamed(use, hcl`{ key = ${key}, value = ${value} }`);
      }),
    ]
  );
}
