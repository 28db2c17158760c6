// The references to the copies, which must keep their values once they are to the merged block.
import { type Block, type Fragment, hcl, type Node, type Reference } from 'tf-codemod';
import {
  bySourceOrder,
  cached,
  callerReferences,
  failsWithoutInstance,
  isDependency,
  isReachedThrough,
  loopName,
  type Removals,
  shapeOf,
} from '#analysis';
import type { Choices } from './choices.js';
import { keepOnly, operandsAround, readsIn } from './either-copy.js';
import type { Copy, Group } from './groups.js';
import { conditionOf, onSameSide } from './input-tests.js';
import { switchesOf } from './switches.js';

/** A reference that stays. With `onlyFor`, it must still give nothing wherever that copy was off. */
export interface Reader {
  readonly reference: Reference;
  readonly onlyFor?: Copy | undefined;
}

/**
 * Reduces `merge(a, b)` and its like to their first operand, and gives the references that are left in the module.
 * `hasInstances` is the test for a merged block that may have none.
 */
export function reduceReaders(group: Group, hasInstances: Fragment | undefined, removals: Removals): Reader[] {
  const all = group.copies.flatMap((copy) =>
    copy.block.module.ownReferences(copy.block.address).map((reference) => [reference, copy] as const),
  );
  const copiesReadBy = new Map<Node | undefined, Set<Copy>>();
  for (const [{ top }, copy] of all) cached(copiesReadBy, top, () => new Set()).add(copy);
  const reads = new Map(
    all.filter(([reference]) => !removals.isGone(reference)).sort(([a], [b]) => bySourceOrder(a, b)),
  );
  const reduced = new Set<Reference>();
  const listed = new Map<Node | undefined, Set<string>>();
  for (const reference of reads.keys()) {
    if (removals.isGone(reference) || reduced.has(reference)) continue;
    if (isDependency(reference)) {
      const entries = cached(listed, reference.parent, () => new Set<string>());
      const entry = shapeOf(reference, { addressOf: (each) => (each === reference ? 'a copy' : each.address) });
      if (entries.has(entry) && reference.parent?.kind === 'tuple') removals.remove(reference);
      entries.add(entry);
      continue;
    }
    const [first, ...others] = operandsAround(reference, group, reads) ?? [];
    if (!first) continue;
    const kept = readsIn(first, reads);
    keepOnly(first, others, kept[0] as Reference, hasInstances, removals);
    for (const each of kept) reduced.add(each);
    removals.removeUnreadLocals();
  }

  const isOffWith = ({ top }: Reference, copy: Copy): boolean =>
    copiesReadBy.get(top)?.size === 1 && switchesOf(top as Block).some((each) => onSameSide(each, copy.switch));
  return [...reads]
    .filter(([reference]) => !removals.isGone(reference))
    .map(([reference, copy]) => {
      const keepsValue =
        reduced.has(reference) ||
        isDependency(reference) ||
        isOffWith(reference, copy) ||
        failsWithoutInstance(reference);
      return { reference, onlyFor: keepsValue ? undefined : copy };
    });
}

/** Whether a reader would give the same from a block with no `count`, once any `[0]` is dropped. */
export function suitsSingle({ reference, onlyFor }: Reader): boolean {
  const [step] = reference.steps;
  if (onlyFor) return false;
  return step ? step.kind === 'splat' || (step.kind === 'index' && step.literal === 0) : isDependency(reference);
}

/** `isSingle`: the merged block has no `count`. */
export function retargetReader({ reference, onlyFor }: Reader, address: string, isSingle: boolean): void {
  if (onlyFor) reference.retarget(instancesIfOn(onlyFor, address, reference));
  else reference.upTo(isSingle && reference.steps[0]?.kind === 'index' ? 1 : 0).replaceWith(address);
}

/** The merged block's instances where one copy was on, and none elsewhere. */
function instancesIfOn({ switch: own }: Copy, address: string, at: Node): Fragment {
  const { argument } = own;
  const test = hcl.raw(conditionOf(own));
  if (argument.name === 'enabled') return hcl`(${test} ? ${hcl.raw(address)} : null)`;
  const [key, item] = [hcl.raw(loopName('key', at)), hcl.raw(loopName('item', at))];
  return argument.name === 'count'
    ? hcl`[for ${item} in ${hcl.raw(address)} : ${item} if ${test}]`
    : hcl`{ for ${key}, ${item} in ${hcl.raw(address)} : ${key} => ${item} if ${test} }`;
}

/** The imports and tests of callers get the merged block's address. A test's override of a copy that is off goes. */
export function retargetInCallers(copy: Copy, choices: Choices, address: string, isSingle: boolean): void {
  for (const reference of callerReferences(copy.block.module, copy.block.address)) {
    const override = reference.closest('block', { keyword: /^override_/ });
    const calls = reference.calls.map(({ call }) => call);
    const isOn = [...choices].some(([instance, chosen]) => chosen === copy && isReachedThrough(calls, instance));
    if (override && !isOn) override.remove({ keepComments: true });
    else retargetReader({ reference }, address, isSingle);
  }
}
