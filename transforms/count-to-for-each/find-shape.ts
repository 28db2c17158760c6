import { type Block, type Expression, hcl } from 'tf-codemod';
import { addressesNamedIn, behindLocals, cached, isZeroOrOne } from '#analysis';
import { indexedLists, usesIn } from './count-index-uses.js';
import { withIndexedList } from './indexed-list.js';
import { ruleFor } from './key-rules.js';
import { argumentTo, isWholeOrSplat, kindOf, type List, listAt, listFrom, repeatedTarget } from './lists.js';
import { type Positional, positionalOf, positionName, variablesOf } from './positional.js';
import { shapeOfProduct } from './products.js';
import { listsIn, NONE, type Shape } from './shape.js';
import { listOfSum } from './sums.js';

/** Counts that are made of more parts than this are taken for plain numbers. It also ends cycles. */
const MAX_PARTS = 200;

const shapes = new WeakMap<Block, Shape>();

/** The shape of a block's `count`, or of the positions that its `for_each` goes through, before any filter. */
export function shapeOfBlock(block: Block): Shape {
  return cached(shapes, block, () => {
    shapes.set(block, NONE);
    const count = block.attribute('count')?.value;
    if (!count) {
      const positional = positionalOf(block);
      return positional ? switched(positional, shapeOfPositions(positional)) : NONE;
    }
    const shape = isZeroOrOne(count) ? NONE : withArithmeticSolved(shapeOfNumber(count), block);
    const named = shape.kind === 'list' ? namedObjects(block, count, shape.list) : undefined;
    if (named) return { kind: 'list', list: named };
    return listsIn(shape).length > 0 ? shape : withIndexedList(block, shape, shapeOfBlock);
  });
}

function shapeOfPositions({ over, isRange }: Positional): Shape {
  return isRange ? shapeOfNumber(over) : shapeOfLength(over);
}

function switched({ guard }: Positional, shape: Shape): Shape {
  if (!guard) return shape;
  const parts: [Shape, Shape] = guard.isOnWhen ? [shape, NONE] : [NONE, shape];
  return { kind: 'choice', count: undefined, condition: guard.condition, parts };
}

/** The shape of the number of instances that a block has; undefined if no list has an item for each. */
function shapeOfInstances(block: Block): Shape | undefined {
  const positional = block.has('count') ? undefined : positionalOf(block);
  if (positional?.chainedTo) return positional.isFiltered ? undefined : shapeOfInstances(positional.chainedTo);
  if (positional?.key && positional.key.parent !== positional.loop) return undefined;
  const shape = positional?.isFiltered ? filtered(positional) : shapeOfBlock(block);
  return shape && listsIn(shape).length > 0 ? shape : undefined;
}

/** The items that pass the filter of a `for_each`. */
function filtered(positional: Positional): Shape | undefined {
  const all = shapeOfPositions(positional);
  const { loop } = positional;
  if (!loop?.condition || all.kind !== 'list' || kindOf(all.list) !== 'list') return undefined;
  const { collection, condition } = loop;
  const item =
    all.list.node === collection.unwrapped
      ? hcl.raw(loop.valueName)
      : hcl`${all.list.code}[${hcl.raw(positionName(loop) as string)}]`;
  const list = listFrom(all.list, hcl`[for ${variablesOf(loop)} in ${collection} : ${item} if ${condition}]`);
  const carried = [all.list.node, collection, condition];
  return switched(positional, { kind: 'list', list: { ...list, carried, unfiltered: all.list } });
}

/** If a loop makes objects with a `name`, and the block counts them and indexes nothing else, those names are the keys. */
function namedObjects(block: Block, count: Expression, origin: List): List | undefined {
  const counted = argumentTo('length', count);
  const list = counted && listAt(counted);
  if (!list || list.id === origin.id || behindLocals(list.node).kind !== 'for') return undefined;
  const uses = usesIn(block, 'count.index');
  if (uses.length === 0 || !uses.every((use) => use.kind === 'item' && use.list.id === list.id)) return undefined;
  const rule = ruleFor([list], uses, block.module.instances);
  return rule.kind === 'object' && rule.attributes[0] === 'name' ? list : undefined;
}

/** A sum or a product of lengths is the length of one list, if the way that the position is used shows which. */
function withArithmeticSolved(shape: Shape, block: Block): Shape {
  const solved = (part: Shape): Shape => withArithmeticSolved(part, block);
  if (shape.kind === 'choice') return { ...shape, parts: [solved(shape.parts[0]), solved(shape.parts[1])] };
  if (shape.kind === 'scaled') return { ...shape, part: solved(shape.part) };
  if (shape.kind !== 'computed') return shape;
  // A block that only picks its sibling's instances has the same list as the sibling.
  const blocks = new Set([block]);
  for (const each of blocks)
    for (const use of usesIn(each, 'count.index')) if (use.kind === 'sibling') blocks.add(use.sibling);
  const uses = [...blocks].flatMap((each) => usesIn(each, 'count.index'));
  const list = listOfSum(shape.count, indexedLists(uses));
  return list ? { kind: 'list', list } : (shapeOfProduct(shape, uses) ?? shape);
}

export function shapeOfNumber(count: Expression, budget: { left: number } = { left: MAX_PARTS }): Shape {
  const node = behindLocals(count);
  const partOf = (operand: Expression): Shape => shapeOfNumber(operand, budget);
  if (node.literal === 0 || node.literal === '0') return NONE;
  if (budget.left-- <= 0) return { kind: 'number', count };
  if (node.kind === 'conditional')
    return { kind: 'choice', count, condition: node.condition, parts: [partOf(node.whenTrue), partOf(node.whenFalse)] };
  const counted = argumentTo('length', node);
  if (counted) return shapeOfLength(counted, count);

  let shape: Shape | undefined;
  const args = node.kind === 'call' && !node.expands ? node.args : [];
  if ((node.name === 'max' || node.name === 'min') && !isZeroOrOne(node))
    shape = { kind: node.name, count, parts: args.map(partOf) };
  if (node.name === 'try') {
    const [part, ...fallbacks] = args.map(partOf);
    if (part && fallbacks.every(({ kind }) => kind === 'none')) shape = { kind: 'scaled', count, part };
  }
  if (node.kind === 'binary') {
    const operands = [node.left, node.right];
    const parts = operands.map(partOf);
    const factor = node.operator === '*' ? operands.findIndex(isZeroOrOne) : -1;
    shape =
      factor < 0 ? { kind: 'computed', count, parts } : { kind: 'scaled', count, part: parts[1 - factor] as Shape };
  }
  return shape && listsIn(shape).length > 0 ? shape : { kind: 'number', count };
}

/** A list with an element for each instance of a sibling has the sibling's shape. */
function shapeOfLength(expression: Expression, count?: Expression): Shape {
  const node = behindLocals(expression);
  const replicas: Shape = count ? { kind: 'number', count } : NONE;
  const instances =
    node.name === 'values' || node.name === 'keys' ? (node.elements().first()?.unwrapped ?? node) : node;
  if (isWholeOrSplat(instances)) {
    const sibling = repeatedTarget(instances);
    if (sibling && (sibling.has('count') || (instances.steps.length === 0 && positionalOf(sibling))))
      return shapeOfInstances(sibling) ?? replicas;
    if (!sibling && node.module.block(instances.address)?.keyword === 'resource') return replicas;
  }
  if (node.kind === 'conditional' && count) {
    const branches = [node.whenTrue.unwrapped, node.whenFalse.unwrapped];
    if (branches.some((branch) => repeatedTarget(branch)?.has('count'))) {
      const parts = branches.map((branch) =>
        branch.kind === 'tuple' && branch.elements().length === 0 ? NONE : shapeOfLength(branch, count),
      ) as [Shape, Shape];
      return parts.some(({ kind }) => kind === 'number')
        ? replicas
        : { kind: 'choice', count, condition: node.condition, parts };
    }
  }
  const limit = argumentTo('range', node);
  if (limit) return shapeOfNumber(limit);
  if (node.kind === 'for' && !node.key && !node.condition) {
    const readsInstances = addressesNamedIn(node).some(
      (address) => !address.startsWith('var.') && node.module.block(address),
    );
    if (readsInstances || behindLocals(node.collection).name === 'range') {
      const inner = shapeOfLength(node.collection, count);
      if (readsInstances || listsIn(inner).length === 0) return inner;
    }
  }
  return { kind: 'list', list: listAt(expression) };
}
