import { type Block, type Code, type Expression, type Fragment, hcl, type Node, type Reference } from 'tf-codemod';
import {
  type ast,
  cached,
  enabledOf,
  isBlankLiteral,
  isDependency,
  isInside,
  literalKey,
  localValue,
  loopName,
} from '#analysis';
import { isReference } from '../shared/expressions.js';
import { givesText } from './conversions.js';
import { type Copy, type Group, onSameSide } from './groups.js';
import type { Leftovers } from './leftovers.js';
import { shapeOf } from './shapes.js';
import { holds, readingOf, switchesOf, testOf } from './switches.js';

/** A reference to a copy. */
interface Read {
  readonly reference: Reference;
  readonly copy: Copy;
}

/** How an expression stands where its copy is off: a collection with nothing in it, null or "", or an error. */
type Absence = 'empty' | 'blank' | 'fails';

const KEEPS_EMPTY = /^(values|keys|tolist|toset|tomap|flatten|compact|distinct|sort)$/;

/** What each function passes over. */
const IGNORES: ReadonlyMap<string, Absence> = new Map([
  ['merge', 'empty'],
  ['concat', 'empty'],
  ['setunion', 'empty'],
  ['coalescelist', 'empty'],
  ['join', 'empty'],
  ['coalesce', 'blank'],
  ['try', 'fails'],
]);

function readsOf({ copies }: Group): Read[] {
  return copies.flatMap((copy) =>
    Array.from(copy.block.module.ownReferences(copy.block.address), (reference) => ({ reference, copy })),
  );
}

/** What some steps make of an empty collection. An index after a legacy splat picks from its result. */
function afterSteps([first, ...rest]: readonly ast.Step[]): Absence {
  if (first?.kind !== 'splat-step') return first ? 'fails' : 'empty';
  return first.legacy && rest.some((step) => step.kind === 'index-step' && !step.legacy) ? 'fails' : 'empty';
}

/** The reference and the expressions around it that have nothing to give where the copy is off. */
function* absences(reference: Reference): Generator<[Expression, Absence]> {
  const isNull = reference.rawSteps.length === 0 && enabledOf(reference.module.block(reference.address)) !== undefined;
  let absence: Absence | undefined = isNull ? 'blank' : afterSteps(reference.rawSteps);
  const seen = new Set([reference.wrapped]);
  for (const node of seen) {
    yield [node, absence];
    const reader = onlyReaderOf(node);
    if (!reader) absence = node.parent && around(node, absence);
    if (!absence) return;
    seen.add((reader ?? (node.parent as Expression)).wrapped);
  }
}

/** The one reference to the local value that an expression is the whole of. */
function onlyReaderOf(value: Expression): Reference | undefined {
  const local = value.closest('local');
  const [reader, other] = local?.value === value ? value.module.references(`local.${local.name}`) : [];
  return other || reader?.rawSteps.length !== 0 ? undefined : reader;
}

/** An operand, or the value of a local that only it reads. */
function spelledOut(operand: Expression): Expression {
  const value = localValue(operand.unwrapped);
  return value && onlyReaderOf(value.wrapped) ? value : operand;
}

function nodesOf(operand: Expression): Expression[] {
  const value = spelledOut(operand);
  return [value, ...value.find('reference')];
}

function around(node: Expression, absence: Absence): Absence | undefined {
  const outer = node.parent?.syntax;
  if (outer?.kind === 'traversal' && outer.source === node.syntax && absence === 'empty')
    return afterSteps(outer.steps);
  if (outer?.kind === 'for') return outer.collection === node.syntax && absence === 'empty' ? absence : undefined;
  if (outer?.kind !== 'call' || outer.expands) return undefined;
  const [first, second] = (node.parent as Expression).elements();
  if (outer.name === 'try' && absence === 'fails' && first === node && outer.args.length === 2)
    return second && isBlankLiteral(second) ? 'blank' : undefined;
  if (absence !== 'empty') return undefined;
  if (outer.name === 'one' || (outer.name === 'join' && second === node && outer.args.length === 2)) return 'blank';
  return KEEPS_EMPTY.test(outer.name) ? absence : undefined;
}

function passesOver(parent: Node | undefined, absence: Absence): boolean {
  const outer = parent?.syntax;
  if (outer?.kind === 'call') return !outer.expands && IGNORES.get(outer.name) === absence;
  const call = outer?.kind === 'tuple' ? (parent as Expression).wrapped.parent?.syntax : undefined;
  return (
    call?.kind === 'call' &&
    (call.name === 'flatten' ? absence === 'empty' : call.name === 'compact' && absence === 'blank')
  );
}

/** The block that a condition such as `length(R) > 0` or `R != null` finds to have instances, or to have none. */
function countedIn({ unwrapped: condition }: Expression): { list: Expression; isEmpty: boolean } | undefined {
  const { syntax } = condition;
  if (syntax.kind !== 'binary' || !/^(>|!=|==)$/.test(syntax.operator)) return undefined;
  const [length, bound] = condition.children as [Expression, Expression];
  const isNullTest = bound.literal === null && isReference(length) && enabledOf(length.module.block(length.address));
  const list = isNullTest
    ? length
    : length.name === 'length' && bound.literal === 0
      ? length.elements().first()
      : undefined;
  return list && isReference(list) && list.rawSteps.length === 0
    ? { list, isEmpty: syntax.operator === '==' }
    : undefined;
}

/** Code that reads every copy alike and takes the one that is on: its operands, one for each copy. */
function operandsAround(read: Read, group: Group, reads: ReadonlyMap<Node, Read>): Expression[] | undefined {
  const inside = (operand: Expression): Read[] => nodesOf(operand).flatMap((node) => reads.get(node) ?? []);
  /** The copy that each operand reads, if they are otherwise the same and no copy is left out. */
  const sidesOf = (operands: readonly Expression[]): Copy[] | undefined => {
    const sides = operands.flatMap((operand) => [...new Set(inside(operand).map(({ copy }) => copy))].slice(0, 2));
    const shapes = operands.map((operand) =>
      shapeOf(
        spelledOut(operand),
        new Map(inside(operand).map(({ reference }) => [reference.syntax, { steps: reference.rawSteps }])),
      ),
    );
    const isComplete = sides.length === group.copies.length && new Set(sides).size === sides.length;
    return isComplete && operands.length === sides.length && new Set(shapes).size === 1 ? sides : undefined;
  };

  for (const [node, absence] of absences(read.reference)) {
    const { parent } = node;
    if (passesOver(parent, absence)) {
      const all = parent?.children as Expression[];
      const operands = all.slice(all.indexOf(node), all.indexOf(node) + group.copies.length);
      if (sidesOf(operands)) return operands;
    }
    const sum = (parent as Expression).name === 'length' ? (parent as Expression).wrapped.parent : undefined;
    const isSum = sum?.syntax.kind === 'binary' && sum.syntax.operator === '+' && absence === 'empty';
    if (isSum && sidesOf(sum.children as Expression[])) return sum.children as Expression[];
  }

  const isReducible = (branch: Expression): boolean =>
    inside(branch).every(({ reference }) => asConverted(branch, reference) !== undefined);
  const tested = read.reference.closest('conditional', (each) => inside(each.children[0] as Expression).length > 0);
  if (tested) {
    const [condition, ...branches] = tested.children as [Expression, Expression, Expression];
    const counted = countedIn(condition);
    const ordered = counted?.isEmpty ? branches.toReversed() : branches;
    const copy = counted && reads.get(counted.list)?.copy;
    if (copy && sidesOf(ordered)?.[0] === copy && ordered.every(isReducible)) return ordered;
  }

  const choice = read.reference.closest('conditional', (each) => testOf(each.children[0] as Expression));
  const [condition, ...branches] = (choice?.children ?? []) as Expression[];
  const test = condition && testOf(condition);
  const [whenTrue, whenFalse] = (test && sidesOf(branches)) ?? [];
  if (!test || !whenTrue || !whenFalse || readingOf(test.input) !== readingOf(group.input)) return undefined;
  const implies = ({ switch: own }: Copy, wanted: boolean): boolean =>
    own.equal ? holds(test, own.text) === wanted : own.text === test.text && test.equal !== wanted;
  return implies(whenTrue, true) && implies(whenFalse, false) && branches.every(isReducible) ? branches : undefined;
}

/**
 * Reduces `merge(a, b)` and its like to their first operand. Gives the references that are left, each with whether it
 * must still give nothing where its copy was off. `hasInstances` is the test for a merged block that may have none.
 */
export function reduceReads(
  group: Group,
  hasInstances: Fragment | undefined,
  leftovers: Leftovers,
): Map<Read, boolean> {
  const all = readsOf(group).filter(({ reference }) => !leftovers.isGone(reference));
  const reads = new Map<Node, Read>(all.map((read) => [read.reference, read]));
  const sides = new Map<Node | undefined, Set<Copy>>();
  for (const { reference, copy } of readsOf(group)) cached(sides, reference.top, () => new Set()).add(copy);
  const left = new Map<Read, boolean>();
  const settled = new Set<Node>();
  const listed = new Map<Node | undefined, Set<string>>();
  for (const read of all.toSorted((a, b) => a.reference.syntax.start - b.reference.syntax.start)) {
    const { reference } = read;
    if (leftovers.isGone(reference)) continue;
    if (isDependency(reference)) {
      const entries = cached(listed, reference.parent, () => new Set<string>());
      const isRepeat =
        entries.size === entries.add(shapeOf(reference, new Map([[reference.syntax, reference.rawSteps]]))).size;
      if (isRepeat && reference.parent?.syntax.kind === 'tuple') leftovers.remove(reference);
      else left.set(read, false);
      continue;
    }
    const [first, ...others] = (settled.has(reference) ? undefined : operandsAround(read, group, reads)) ?? [];
    if (first) {
      keepOnly(first, others, nodesOf(first).find((node) => reads.has(node)) as Reference, hasInstances, leftovers);
      for (const node of nodesOf(first)) settled.add(node);
      leftovers.sweep();
    }
    left.set(read, !isOnlyReadWhenOn(read, sides.get(reference.top)?.size === 1));
  }
  const staying = [...left].filter(([{ reference }]) => !leftovers.isGone(reference));
  return new Map(staying.map(([read, needsTest]) => [read, needsTest && !settled.has(read.reference)]));
}

function keepOnly(
  first: Expression,
  others: readonly Expression[],
  reference: Reference,
  hasInstances: Fragment | undefined,
  leftovers: Leftovers,
): void {
  const parent = first.parent as Expression;
  const isList =
    parent.syntax.kind === 'tuple' || (parent.syntax.kind === 'call' && parent.children.length > others.length + 1);
  const code =
    parent.syntax.kind === 'conditional' || parent.name === 'coalesce'
      ? (asConverted(first, reference, hasInstances) ?? first)
      : first;
  // merge() gives an object for maps of two types, as a full one and an empty one are.
  const mergesMaps = parent.name === 'merge' && spelledOut(first).unwrapped.name === 'tomap';
  if (mergesMaps) first.insertAfter('tomap({})');
  // coalesce() and coalescelist() fail where every operand is empty, which a try() around them may rely on.
  const isStillNeeded =
    parent.name === 'setunion' || mergesMaps || (/^coalesce(list)?$/.test(parent.name ?? '') && isInTry(parent));
  if (!isList && !isStillNeeded) return leftovers.reduce(parent, first, code);
  for (const other of others) leftovers.remove(other);
  if (code !== first) first.replaceWith(code);
}

function isInTry(node: Expression, outer?: Expression): boolean {
  const call = node.closest('call', { name: ['try', 'can'] });
  return call !== undefined && (!outer || isInside(call, outer));
}

/**
 * An operand as it is once converted to one type with its twin for a copy that is off. Beside "" a number becomes a
 * string, beside an empty tuple a tuple becomes a list, and an object a map. Undefined if the twin's type is not known.
 */
function asConverted(operand: Expression, reference: Reference, hasInstances?: Fragment): Code | undefined {
  const absence = [...absences(reference)].find(([node]) => node === operand)?.[1];
  const { syntax, name, children } = spelledOut(operand).unwrapped;
  if (givesText(operand) || name === 'length') return operand;
  if (absence === 'blank')
    return (children.at(-1) as Expression | undefined)?.literal === '' ? hcl`tostring(${operand})` : operand;
  if (absence !== 'empty')
    return afterSteps(reference.rawSteps) === 'fails' && !isInTry(reference, spelledOut(operand)) ? operand : undefined;
  if (/^(to(set|list|map)|compact|distinct|sort)$/.test(name ?? '')) return operand;
  const isWhole = syntax === reference.syntax && reference.rawSteps.length === 0;
  const isObject = syntax.kind === 'for' ? syntax.key : isWhole && (reference.declaration as Block).has('for_each');
  // Two empty tuples have one type already, and stay tuples.
  if (hasInstances) return hcl`${hasInstances} ? ${operand} : ${hcl.raw(isObject ? '{}' : '[]')}`;
  return isObject ? hcl`tomap(${operand})` : hcl`tolist(${operand})`;
}

/** In a block behind the same switch that reads no other copy, or picked by key where a missing instance would be an error. */
function isOnlyReadWhenOn({ reference, copy }: Read, readsOneSide: boolean): boolean {
  const top = reference.top as Block;
  if (readsOneSide && switchesOf(top).some((each) => onSameSide(each, copy.switch))) return true;
  return afterSteps(reference.rawSteps) === 'fails' && !isInTry(reference);
}

/** The merged block's instances where one copy was on, and none elsewhere. */
export function filtered({ reference, copy }: Read, address: string): Fragment {
  const { input, text, equal, argument } = copy.switch;
  const test = hcl`${hcl.raw(readingOf(input))} ${hcl.raw(equal ? '==' : '!=')} ${text}`;
  if (argument.name === 'enabled') return hcl`(${test} ? ${hcl.raw(address)} : null)`;
  const [key, item] = [hcl.raw(loopName('key', reference)), hcl.raw(loopName('item', reference))];
  return argument.name === 'count'
    ? hcl`[for ${item} in ${hcl.raw(address)} : ${item} if ${test}]`
    : hcl`{ for ${key}, ${item} in ${hcl.raw(address)} : ${key} => ${item} if ${test} }`;
}

/** Whether a reference would give the same from a block with no `count`, once any `[0]` is dropped. */
export function suitsSingle(reference: Reference): boolean {
  const [step] = reference.rawSteps;
  if (!step) return isDependency(reference);
  return step.kind === 'splat-step' || (step.kind === 'index-step' && literalKey(step.key) === 0);
}
