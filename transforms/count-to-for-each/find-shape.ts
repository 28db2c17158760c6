import { type Block, type Expression, hcl } from 'tf-codemod';
import { addressesIn, type ast, behindLocals, cached, expressionOf, isSwitch, splatEnd } from '#analysis';
import { isReference } from '../shared/expressions.js';
import { ruleFor } from './key-rules.js';
import { idOf, kindOf, type List, listAt, repeatedTarget } from './lists.js';
import { withIndexedList } from './numbers.js';
import { filterOf, type Positional, positionalOf, positionName } from './positional.js';
import { listsIn, NONE, type Shape } from './shape.js';
import { usesIn } from './uses.js';

/** Counts that are made of more parts than this are taken for plain numbers. It also ends cycles. */
const MAX_PARTS = 200;

const shapes = new WeakMap<Block, Shape>();

/** The shape of a block's `count`, or of the positions that its `for_each` goes through, before any filter. */
export function shapeOf(block: Block): Shape {
  return cached(shapes, block, () => {
    shapes.set(block, NONE);
    const count = block.attribute('count')?.value;
    if (!count) {
      const positional = positionalOf(block);
      return positional ? switched(positional, shapeOfPositions(positional)) : NONE;
    }
    const shape = isZeroOrOne(count) ? NONE : (shapeOfSum(block, count) ?? shapeOfNumber(count));
    const named = shape.kind === 'list' ? namedObjects(block, count, shape.list) : undefined;
    if (named) return { kind: 'list', list: named };
    return listsIn(shape).length > 0 ? shape : withIndexedList(block, shape, shapeOf);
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
  if (positional?.leader) return positional.isFiltered ? undefined : shapeOfInstances(positional.leader);
  if (positional?.key && positional.key.parent !== positional.loop) return undefined;
  const shape = positional?.isFiltered ? filtered(positional) : shapeOf(block);
  return shape && listsIn(shape).length > 0 ? shape : undefined;
}

/** The items that pass the filter of a `for_each`. */
function filtered(positional: Positional): Shape | undefined {
  const all = shapeOfPositions(positional);
  const filter = filterOf(positional);
  if (!filter || all.kind !== 'list' || kindOf(all.list) !== 'list') return undefined;
  const { loop, collection, variables, condition } = filter;
  const item =
    all.list.node === collection.unwrapped
      ? hcl.raw((loop.syntax as ast.For).valueVariable.name)
      : hcl`${all.list.code}[${hcl.raw(positionName(loop) as string)}]`;
  const code = hcl`[for ${variables} in ${collection} : ${item} if ${condition}]`;
  const syntax = expressionOf(code);
  const carried = [all.list.node, collection, condition];
  const list = { id: idOf(syntax), code, syntax, node: all.list.node, carried, unfiltered: all.list };
  return switched(positional, { kind: 'list', list });
}

/** Objects made from another list key a block by their own `name`, if it counts them and reads nothing else by position. */
function namedObjects(block: Block, count: Expression, origin: List): List | undefined {
  const length = behindLocals(count);
  const counted = length.name === 'length' ? length.elements().first() : undefined;
  const list = counted && listAt(counted);
  if (!list || list.id === origin.id || behindLocals(list.node).syntax.kind !== 'for') return undefined;
  const uses = usesIn(block, 'count.index');
  if (uses.length === 0 || !uses.every((use) => use.kind === 'item' && use.list.id === list.id)) return undefined;
  const rule = ruleFor([list], uses, block.module.instances);
  return rule.kind === 'object' && rule.attributes[0] === 'name' ? list : undefined;
}

function isZeroOrOne(number: Expression): boolean {
  const node = behindLocals(number);
  const isAtMostOne = node.name === 'min' && node.elements().some(({ literal }) => literal === 1);
  return isSwitch(node.syntax) || node.name === 'signum' || isAtMostOne;
}

/** `length(a) + length(b)` is the length of the `concat(a, b)` that the block indexes. */
function shapeOfSum(block: Block, count: Expression): Shape | undefined {
  const termsOf = (sum: Expression): (string | undefined)[] => {
    const node = sum.unwrapped;
    const { syntax } = node;
    if (syntax.kind === 'binary' && syntax.operator === '+')
      return [syntax.left, syntax.right].flatMap((term) => termsOf(node.child(term)));
    const list = node.name === 'length' ? node.elements().first() : undefined;
    return [list && listAt(list).id];
  };
  const terms = termsOf(behindLocals(count));
  if (terms.length < 2 || terms.includes(undefined)) return undefined;
  const joined = usesIn(block, 'count.index')
    .flatMap((use) => (use.kind === 'item' ? use.list : []))
    .find(
      ({ syntax }) =>
        syntax.kind === 'call' &&
        syntax.name === 'concat' &&
        !syntax.expands &&
        syntax.args.map(idOf).sort().join() === (terms as string[]).toSorted().join(),
    );
  return joined && { kind: 'list', list: joined };
}

function shapeOfNumber(count: Expression, budget: { left: number } = { left: MAX_PARTS }): Shape {
  const node = behindLocals(count);
  const { syntax } = node;
  const partsOf = (all: readonly ast.Expression[]): Shape[] =>
    all.map((each) => shapeOfNumber(node.child(each), budget));
  if (node.literal === 0 || node.literal === '0') return NONE;
  if (budget.left-- <= 0) return { kind: 'number', count };
  if (syntax.kind === 'conditional') {
    return {
      kind: 'choice',
      count,
      condition: node.child(syntax.condition),
      parts: partsOf([syntax.whenTrue, syntax.whenFalse]) as [Shape, Shape],
    };
  }
  const [first] = syntax.kind === 'call' && !syntax.expands ? syntax.args : [];
  if (first && node.name === 'length') return shapeOfLength(node.child(first), count);
  let shape: Shape | undefined;
  if (first && syntax.kind === 'call' && (syntax.name === 'max' || syntax.name === 'min'))
    shape = { kind: syntax.name, count, parts: partsOf(syntax.args) };
  if (first && syntax.kind === 'call' && syntax.name === 'try') {
    const [tried, ...fallbacks] = partsOf(syntax.args);
    if (fallbacks.every(({ kind }) => kind === 'none')) shape = { kind: 'scaled', count, part: tried as Shape };
  }
  if (syntax.kind === 'binary') {
    const operands = [syntax.left, syntax.right];
    const parts = partsOf(operands);
    const factor = syntax.operator === '*' ? operands.findIndex((operand) => isZeroOrOne(node.child(operand))) : -1;
    shape =
      factor < 0 ? { kind: 'computed', count, parts } : { kind: 'scaled', count, part: parts[1 - factor] as Shape };
  }
  const isAtMostOne =
    shape?.kind === 'min' && shape.parts.some((part) => part.kind === 'number' && part.count.literal === 1);
  return shape && listsIn(shape).length > 0 && !isAtMostOne ? shape : { kind: 'number', count };
}

/** A list with an element for each instance of a sibling has the sibling's shape. */
function shapeOfLength(expression: Expression, count?: Expression): Shape {
  const node = behindLocals(expression);
  const { syntax } = node;
  const replicas: Shape = count ? { kind: 'number', count } : NONE;
  const instances =
    node.name === 'values' || node.name === 'keys' ? (node.elements().first()?.unwrapped ?? node) : node;
  if (isReference(instances) && splatEnd(instances.rawSteps) === instances.rawSteps.length) {
    const sibling = repeatedTarget(instances);
    const isByPosition = sibling?.has('count') || (sibling && instances.rawSteps.length === 0 && positionalOf(sibling));
    if (sibling && isByPosition) return shapeOfInstances(sibling) ?? replicas;
    if (!sibling && node.module.block(instances.address)?.keyword === 'resource') return replicas;
  }
  if (syntax.kind === 'conditional' && count) {
    const branches = [node.child(syntax.whenTrue), node.child(syntax.whenFalse)] as const;
    const isEmpty = (branch: Expression): boolean =>
      branch.unwrapped.syntax.kind === 'tuple' && branch.elements().length === 0;
    if (branches.some((branch) => repeatedTarget(branch.unwrapped)?.has('count'))) {
      const [whenTrue, whenFalse] = branches.map((branch) =>
        isEmpty(branch) ? NONE : shapeOfLength(branch, count),
      ) as [Shape, Shape];
      if (whenTrue.kind === 'number' || whenFalse.kind === 'number') return replicas;
      return { kind: 'choice', count, condition: node.child(syntax.condition), parts: [whenTrue, whenFalse] };
    }
  }
  if (syntax.kind === 'call' && syntax.name === 'range' && syntax.args.length === 1)
    return shapeOfNumber(node.child(syntax.args[0] as ast.Expression));
  if (syntax.kind === 'for' && !syntax.key && !syntax.condition) {
    const readsInstances = [...addressesIn(syntax)].some(
      (address) => /^(?!var\.|local\.)/.test(address) && node.module.block(address),
    );
    if (readsInstances || behindLocals(node.child(syntax.collection)).name === 'range') {
      const inner = shapeOfLength(node.child(syntax.collection), count);
      if (readsInstances || listsIn(inner).length === 0) return inner;
    }
  }
  return { kind: 'list', list: listAt(expression) };
}
