import type { Block, Expression } from 'tf-codemod';
import {
  addressesIn,
  type ast,
  cached,
  deepMarks,
  isSwitch,
  type ModuleInstance,
  textOf,
  timingOf,
  type Value,
} from '#analysis';
import { behindLocals, isReference } from '../shared/expressions.js';
import { withOpenInputs } from '../shared/modules.js';
import { ruleFor } from './key-rules.js';
import { idOf, type List, listAt, repeatedTarget } from './lists.js';
import { positionalOf } from './positional.js';
import { usesIn } from './uses.js';

/** What a number of instances is made of. `count` is the code for that number. */
export type Shape =
  | { readonly kind: 'none' }
  | { readonly kind: 'number'; readonly count: Expression }
  | { readonly kind: 'list'; readonly list: List }
  /** A number that the block treats as the list's length, though the code does not say so. */
  | { readonly kind: 'assumed'; readonly count: Expression; readonly list: List }
  /** Either a length or 0, as `length(x) * (on ? 1 : 0)` and `try(length(x), 0)` are. */
  | { readonly kind: 'scaled'; readonly count: Expression; readonly parts: readonly Shape[] }
  /** Other arithmetic on a length, which other inputs may make larger or smaller than the list. */
  | { readonly kind: 'computed'; readonly count: Expression; readonly parts: readonly Shape[] }
  | { readonly kind: 'max' | 'min'; readonly count: Expression; readonly parts: readonly Shape[] }
  | {
      readonly kind: 'choice';
      readonly count: Expression;
      readonly condition: Expression;
      readonly parts: readonly [Shape, Shape];
    };

const NONE: Shape = { kind: 'none' };

/** Counts that are made of more parts than this are taken for plain numbers. It also ends cycles. */
const MAX_PARTS = 200;

const shapes = new WeakMap<Block, Shape>();

export function listsIn(shape: Shape): List[] {
  return shapesIn(shape)
    .filter((part) => 'list' in part)
    .map(({ list }) => list);
}

/** A shape and then its parts, at every depth. */
export function shapesIn(shape: Shape, found: Shape[] = []): Shape[] {
  found.push(shape);
  if ('parts' in shape) for (const part of shape.parts) shapesIn(part, found);
  return found;
}

/** The shape of a block's `count`, or of the positions that key its `for_each`. */
export function shapeOf(block: Block): Shape {
  return cached(shapes, block, () => {
    shapes.set(block, NONE);
    const count = block.attribute('count')?.value;
    if (!count) {
      const positional = positionalOf(block);
      return positional?.over === undefined
        ? NONE
        : positional.isRange
          ? shapeOfNumber(positional.over)
          : shapeOfLength(positional.over);
    }
    const shape = isZeroOrOne(count) ? NONE : (shapeOfSum(block, count) ?? shapeOfNumber(count));
    const named = shape.kind === 'list' ? namedObjects(block, count, shape.list) : undefined;
    if (named) return { kind: 'list', list: named };
    if (shape.kind === 'computed' && isBoundedProduct(block, shape)) return { ...shape, kind: 'scaled' };
    return listsIn(shape).length > 0 ? shape : withIndexedList(block, shape);
  });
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

/** In the `length(x) * var.enabled` of old code, a subscript of `x` would fail for any factor but 0 and 1. */
function isBoundedProduct(block: Block, shape: Shape & { count: Expression }): boolean {
  const { syntax } = behindLocals(shape.count);
  const [list, ...others] = listsIn(shape);
  return (
    syntax.kind === 'binary' &&
    syntax.operator === '*' &&
    others.length === 0 &&
    usesIn(block, 'count.index').some((use) => use.kind === 'item' && !use.wraps && use.list.id === list?.id)
  );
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
    if (fallbacks.every(({ kind }) => kind === 'none')) shape = { kind: 'scaled', count, parts: [tried as Shape] };
  }
  if (syntax.kind === 'binary') {
    const operands = [syntax.left, syntax.right];
    const isSwitched = syntax.operator === '*' && operands.some((operand) => isZeroOrOne(node.child(operand)));
    shape = { kind: isSwitched ? 'scaled' : 'computed', count, parts: partsOf(operands) };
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
  if (isReference(node) && (node.steps.length === 0 || node.steps[0]?.kind === 'splat-step')) {
    const sibling = repeatedTarget(node);
    const shape = sibling && shapeOf(sibling);
    if (shape && listsIn(shape).length > 0) return shape;
    if (sibling?.has('count') || (!sibling && node.module.block(node.address)?.keyword === 'resource')) return replicas;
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

type Fit = 'distinct' | 'agrees' | 'unknown' | 'differs' | 'replicas';

const FITS: readonly Fit[] = ['distinct', 'agrees', 'unknown', 'differs', 'replicas'];

/** How a list compares with a block's count wherever the block has instances. */
function fitOf(block: Block, list: List): Fit {
  const fitIn = (instance: ModuleInstance): Fit | undefined => {
    const { timing, instances } = instance.expand(block.address);
    if (timing === undefined && instances.length === 0) return undefined;
    const value: Value = instance.evaluate(list.syntax);
    const items = 'elements' in value ? value.elements : [(value.kind === 'unknown' && value.element) || value];
    // Ids, and the instances of other blocks, are no identity of their own.
    if (items.some((item) => item.kind === 'unknown' && timingOf(item) !== 'plan') || 'entries' in value)
      return 'replicas';
    if (timing !== undefined || !('elements' in value)) return 'unknown';
    if (items.length !== instances.length) return 'differs';
    const texts = items.map((item, i) => (deepMarks(item).sensitive ? '' : (textOf(item) ?? i)));
    return new Set(texts).size === texts.length ? 'distinct' : 'agrees';
  };
  const { module } = block;
  if (fitIn(withOpenInputs(module)) === 'replicas') return 'replicas';
  const fits = module.instances.map(fitIn);
  return FITS.findLast((fit) => fits.includes(fit)) ?? 'agrees';
}

/**
 * A count that is a number follows a list if the block indexes one. Replicas that `element()` spreads over a list, and
 * those that only read a sibling, do so only where a literal number is the list's length.
 */
function withIndexedList(block: Block, shape: Shape): Shape {
  const numbers = shapesIn(shape).flatMap((part) => (part.kind === 'number' ? behindLocals(part.count) : []));
  if (numbers.length !== 1 || numbers[0]?.literal === 1) return shape;
  const isLiteral = numbers[0]?.literal !== undefined;
  const ranked = usesIn(block, 'count.index').flatMap((use) => {
    if (use.kind === 'position' || (use.kind === 'item' && repeatedTarget(use.list.node))) return [];
    const lists = use.kind === 'item' ? [use.list] : listsIn(shapeOf(use.sibling));
    const list = lists.length === 1 ? lists[0] : undefined;
    if (!list) return [];
    const fit = fitOf(block, list);
    const isTwin = use.kind === 'sibling' && countId(use.sibling) === countId(block);
    const picksSibling = use.kind === 'item' && repeatedTarget(use.node.parent as Expression) !== undefined;
    const isSite =
      use.kind === 'item' && !use.wraps && !picksSibling
        ? fit !== 'replicas'
        : fit === 'distinct' && (isLiteral || isTwin);
    return isSite ? [{ list, rank: FITS.indexOf(fit) * 2 + (use.kind === 'sibling' ? 0 : 1) }] : [];
  });
  const list = ranked.sort((a, b) => a.rank - b.rank)[0]?.list;
  // Names that a loop over range() makes are a list like any other to the block that counts and reads them.
  const count = behindLocals(block.attribute('count')?.value as Expression);
  const counted = count.name === 'length' ? count.elements().first() : undefined;
  if (list && counted && listAt(counted).id === list.id) return { kind: 'list', list };
  const adopt = (part: Shape): Shape => {
    if (part.kind === 'choice') return { ...part, parts: [adopt(part.parts[0]), adopt(part.parts[1])] };
    return list && part.kind === 'number' ? { kind: 'assumed', count: part.count, list } : part;
  };
  return adopt(shape);
}

function countId(block: Block): string | undefined {
  const count = block.attribute('count');
  return count && idOf(count.value.unwrapped.syntax);
}
