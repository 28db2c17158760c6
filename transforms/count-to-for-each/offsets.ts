// The size of a list in arithmetic on a position, as in `length(var.public) + count.index`. It leaves room for that
// list's positions, and a pin may lie beyond it.
import type { Block, Expression, For, Module } from 'tf-codemod';
import { behindLocals, blocksWithSeveralInstances, cached } from '#analysis';
import { asNumber, type IndexUse, useOf, usesIn } from './count-index-uses.js';
import type { KeyList } from './key-lists.js';
import { leavesOf, listsOf } from './layout.js';
import { argumentTo, listAt, repeatedTarget } from './lists.js';
import { positionUses, readsOfPosition } from './positional.js';
import { listsIn, valueId } from './shape.js';
import { sitesOf } from './sites.js';
import { subscriptAround } from './subscripts.js';

export interface Offset {
  readonly operand: Expression;
  /** The ids of the lists that it counts, and of the numbers that it reads. */
  readonly sizes: readonly string[];
}

/** The arithmetic that a position is a part of. */
function arithmeticAround(position: Expression): Expression {
  const { parent } = asNumber(position).wrapped;
  return parent?.kind === 'binary' && /^[-+*/%]$/.test(parent.operator) ? arithmeticAround(parent) : position;
}

/** The divisor of a remainder is left out, since it makes no room. */
function operandsOf({ unwrapped: node }: Expression): Expression[] {
  if (node.kind !== 'binary') return [node];
  return (node.operator === '%' ? [node.left] : [node.left, node.right]).flatMap(operandsOf);
}

/** The same through local values. */
function allOperandsOf(code: Expression): Expression[] {
  const found = new Set([code]);
  for (const each of found) for (const operand of operandsOf(behindLocals(each))) found.add(operand);
  return [...found];
}

/** `count.index == length(list) - 1` asks whether the item is the last, which no pin can say. */
export function isComparedWithLength(position: Expression): boolean {
  const { parent } = asNumber(arithmeticAround(position)).wrapped;
  return parent?.kind === 'binary' && allOperandsOf(parent).some((each) => argumentTo('length', each));
}

function sizesIn(operand: Expression): string[] {
  return allOperandsOf(operand).flatMap((each) => {
    const counted = argumentTo('length', each)?.unwrapped;
    if (!counted) return each.kind === 'reference' && each.address.startsWith('var.') ? valueId(each) : [];
    const block = repeatedTarget(counted);
    const site = block && sitesOf(block.module).get(block);
    return (site ? listsIn(site.shape) : [listAt(counted)]).map(({ id }) => id);
  });
}

const offsetsByBlock = new WeakMap<Block, readonly Offset[]>();

export function offsetsIn(block: Block): readonly Offset[] {
  return cached(offsetsByBlock, block, () => {
    const uses = sitesOf(block.module).get(block)?.uses ?? usesIn(block, 'count.index');
    const loop = sitesOf(block.module).get(block)?.positional?.loop;
    const passedOn = loop ? readsThrough(loop, block) : [];
    return offsetsOf([...uses, ...usesInLoops(block.find('for')), ...passedOn]);
  });
}

/** The reads of `each.value` that may give the position, as `each.value.at` does after `{ at = i }`. */
function readsThrough(loop: For, block: Block): IndexUse[] {
  return positionUses(loop)
    .filter((use) => loop.value.contains(use))
    .flatMap((use) => readsOfPosition(use, loop, block))
    .map((read) => useOf(read));
}

function usesInLoops(loops: Iterable<For>): IndexUse[] {
  return [...loops].flatMap(positionUses).map((index) => useOf(index));
}

function offsetsOf(uses: readonly IndexUse[]): Offset[] {
  const computed = uses.filter(
    ({ kind, index }) => kind === 'position' && !subscriptAround(index) && !isComparedWithLength(index),
  );
  const operands = new Set(computed.flatMap(({ index }) => operandsOf(arithmeticAround(index))));
  return Array.from(operands, (operand) => ({ operand, sizes: sizesIn(operand) })).filter(
    ({ sizes }) => sizes.length > 0,
  );
}

/** The ids by which an offset names a key list's size. */
export function sizesOf({ layout }: KeyList): string[] {
  const counts = leavesOf(layout).flatMap((leaf) => ('count' in leaf ? valueId(leaf.count) : []));
  return [...listsOf(layout).map(({ id }) => id), ...counts];
}

const offsetsByModule = new WeakMap<Module, readonly Offset[]>();

/** The operands, in any block or loop of the module, that rest on the size of a key list. */
export function offsetsBy(list: KeyList): Expression[] {
  const { module } = list.expression;
  const all = cached(offsetsByModule, module, () => [
    ...[...blocksWithSeveralInstances(module)].flatMap(offsetsIn),
    ...offsetsOf(usesInLoops(module.find('for'))),
  ]);
  const own = sizesOf(list);
  return [...new Set(all.filter(({ sizes }) => sizes.some((id) => own.includes(id))).map(({ operand }) => operand))];
}
