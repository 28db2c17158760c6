// Code that reads every copy alike and takes the one that is on, such as `merge(a, b)`. After the merge, one operand is enough.
import type { Expression, Fragment, Node, Reference } from 'tf-codemod';
import {
  absencesAround,
  behindPrivateLocal,
  callOn,
  convertsTo,
  factsOf,
  instanceTestIn,
  isErrorCaught,
  type Removals,
  shapeOf,
  skipsOperand,
} from '#analysis';
import { asConverted } from './conversions.js';
import type { Copy, Group } from './groups.js';
import { areExclusive, negated, readingOf, testOf } from './input-tests.js';

/** The copy that each reference to one of a group reads. */
export type Reads = ReadonlyMap<Node, Copy>;

/** The references to copies in an operand, or in the local value that only it reads. */
export function readsIn(operand: Expression, reads: Reads): Reference[] {
  const value = behindPrivateLocal(operand);
  return [value, ...value.find('reference')].filter((node): node is Reference => reads.has(node));
}

/** The operands of such code around a reference, one for each copy. */
export function operandsAround(reference: Reference, group: Group, reads: Reads): Expression[] | undefined {
  /** The copy that each operand reads, if they are otherwise the same and no copy is left out. */
  const copiesIn = (operands: readonly Expression[]): Copy[] | undefined => {
    const copies = operands.flatMap((each) => [
      ...new Set(readsIn(each, reads).map((read) => reads.get(read) as Copy)),
    ]);
    const addressOf = (each: Reference): string => (reads.has(each) ? 'a copy' : each.address);
    const shapes = new Set(operands.map((each) => shapeOf(behindPrivateLocal(each), { addressOf })));
    const counts = [copies.length, new Set(copies).size, operands.length];
    return shapes.size === 1 && counts.every((count) => count === group.copies.length) ? copies : undefined;
  };

  for (const [node, absence] of absencesAround(reference)) {
    if (skipsOperand(node.parent, absence)) {
      const all = node.parent?.children as Expression[];
      const operands = all.slice(all.indexOf(node), all.indexOf(node) + group.copies.length);
      if (copiesIn(operands)) return operands;
    }
    const sum = absence === 'empty' ? callOn(node, 'length')?.wrapped.parent : undefined;
    if (sum?.kind === 'binary' && sum.operator === '+' && copiesIn([sum.left, sum.right])) return [sum.left, sum.right];
  }

  const isReducible = (branch: Expression): boolean =>
    readsIn(branch, reads).every((read) => asConverted(branch, read) !== undefined);
  const byInstances = reference.closest('conditional', ({ condition }) => readsIn(condition, reads).length > 0);
  const counted = byInstances && instanceTestIn(byInstances.condition);
  if (counted) {
    const { whenTrue, whenFalse } = byInstances;
    const ordered = counted.isAbsent ? [whenFalse, whenTrue] : [whenTrue, whenFalse];
    const copy = reads.get(counted.tested);
    if (copy && copiesIn(ordered)?.[0] === copy && ordered.every(isReducible)) return ordered;
  }

  const byInput = reference.closest('conditional', ({ condition }) => testOf(condition));
  const test = byInput && testOf(byInput.condition);
  if (!test || readingOf(test.input) !== readingOf(group.input)) return undefined;
  const branches = [byInput.whenTrue, byInput.whenFalse];
  const [whenTrue, whenFalse] = copiesIn(branches) ?? [];
  const takesCopyThatIsOn =
    whenTrue && whenFalse && areExclusive(whenTrue.switch, negated(test)) && areExclusive(whenFalse.switch, test);
  return takesCopyThatIsOn && branches.every(isReducible) ? branches : undefined;
}

/** Reduces such code to its first operand, which holds `reference`. */
export function keepOnly(
  first: Expression,
  others: readonly Expression[],
  reference: Reference,
  hasInstances: Fragment | undefined,
  removals: Removals,
): void {
  const parent = first.parent as Expression;
  const { gives, skips, failsIfAllSkipped } = factsOf(parent);
  const converts = parent.kind === 'conditional' || skips === 'blank';
  const code = converts ? (asConverted(first, reference, hasInstances) ?? first) : first;
  // merge() gives an object for maps of two types, as a full one and an empty one are.
  const mergesMaps = gives === 'map' && convertsTo(behindPrivateLocal(first).unwrapped) === 'map';
  if (mergesMaps) first.insertAfter('tomap({})');
  const hasMoreOperands = parent.kind === 'tuple' || parent.elements().length > others.length + 1;
  const stillHasEffect = gives === 'set' || mergesMaps || (failsIfAllSkipped && isErrorCaught(parent));
  if (!hasMoreOperands && !stillHasEffect) return removals.reduce(parent, first, code);
  for (const other of others) removals.remove(other);
  if (code !== first) first.replaceWith(code);
}
