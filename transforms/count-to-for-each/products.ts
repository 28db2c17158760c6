// A count that multiplies lengths, in a block that takes each position apart again by division and remainder. It has an
// instance for each combination, in the order of `setproduct()`.
import { type Expression, hcl } from 'tf-codemod';
import { behindLocals, callOn, factsOf } from '#analysis';
import { asNumber, type IndexUse, useOf } from './count-index-uses.js';
import { shapeOfBlock, shapeOfNumber } from './find-shape.js';
import { type List, listFrom } from './lists.js';
import { NONE, type Shape, valueId } from './shape.js';

export interface Factor {
  /** Equal for factors that are the same number for every input. */
  readonly id: string;
  /** For a plain number, its `range()`. */
  readonly list: List;
  readonly isNumber: boolean;
  /** Once keys are chosen: the list with the key of each item, which is the one in the product. */
  readonly keys?: List;
  /** Whether those keys are strings. */
  readonly areStrings?: boolean;
}

/** An expression that gives the position in one factor, such as `floor(count.index / length(b))`. */
export interface FactorIndex {
  /** Which factor. */
  readonly position: number;
  readonly node: Expression;
  /** What is done with it. */
  readonly use: IndexUse;
}

/** Each order is tried, and no real count has more. */
const MAX_FACTORS = 4;

export function productOf(factors: readonly Factor[]): List {
  const lists = factors.map(({ list, keys }) => keys ?? list);
  const product = listFrom(lists[0] as List, hcl`setproduct(${lists.map(({ code }) => code)})`);
  const carried = lists.flatMap((list) => list.carried ?? list.node);
  return { ...product, factors, carried };
}

/** `length(keys(m))`, `length(values(m))` and `length(m)` are one number. */
function lengthId(list: Expression): string {
  const node = behindLocals(list);
  const whole = factsOf(node).listsAll || node.name === 'values' ? node.elements().first() : undefined;
  return whole ? lengthId(whole) : `length(${valueId(node)})`;
}

/** What a number multiplies while its switches are on; undefined if it is no product of lengths and numbers. */
function factorsOf(shape: Shape): Factor[] | undefined {
  switch (shape.kind) {
    case 'list':
      return [...(shape.list.factors ?? [{ id: lengthId(shape.list.expression), list: shape.list, isNumber: false }])];
    case 'number': {
      const list = listFrom({ node: shape.count }, hcl`range(${shape.count.unwrapped})`);
      return [{ id: valueId(shape.count), list, isNumber: true }];
    }
    case 'scaled':
      return factorsOf(shape.part);
    case 'choice': {
      const [only, other] = shape.parts.filter(({ kind }) => kind !== 'none');
      return only && !other ? factorsOf(only) : undefined;
    }
    case 'computed': {
      const node = behindLocals(shape.count);
      const parts = node.kind === 'binary' && node.operator === '*' ? shape.parts.map(factorsOf) : [undefined];
      return parts.every((part) => part !== undefined) ? parts.flat() : undefined;
    }
    default:
      return undefined;
  }
}

/** The product, inside the switches that its factors have. */
function switched(shape: Shape, product: Shape, count: Expression): Shape {
  if (shape.kind === 'scaled') return { kind: 'scaled', count, part: switched(shape.part, product, count) };
  if (shape.kind === 'computed') return shape.parts.reduceRight((inner, part) => switched(part, inner, count), product);
  if (shape.kind !== 'choice') return product;
  const parts = shape.parts.map((part) => (part.kind === 'none' ? NONE : switched(part, product, count)));
  return { ...shape, count: undefined, parts: parts as [Shape, Shape] };
}

function idOf(factors: readonly Factor[] | undefined): string | undefined {
  return factors
    ?.map(({ id }) => id)
    .sort()
    .join(' * ');
}

/** The operation of which an expression is the left operand. */
function operationOn(operand: Expression, operator: '/' | '%'): (Expression & { kind: 'binary' }) | undefined {
  const { wrapped } = operand;
  const { parent } = wrapped;
  return parent?.kind === 'binary' && parent.operator === operator && parent.left === wrapped ? parent : undefined;
}

/** The factor whose position a use of the block's position gives, if the factors are in this order. */
export function factorIndexOf({ index }: IndexUse, factors: readonly Factor[]): FactorIndex | undefined {
  const division = operationOn(asNumber(index), '/');
  const quotient = division ? callOn(division, 'floor') : asNumber(index);
  if (!quotient) return undefined;
  const remainder = operationOn(quotient, '%');
  const node = remainder ?? quotient;
  const use = useOf(index, node);

  const divisor = division ? idOf(factorsOf(shapeOfNumber(division.right))) : '';
  const position = factors.findIndex((_, i) => idOf(factors.slice(i + 1)) === divisor);
  let modulus = remainder && idOf(factorsOf(shapeOfNumber(remainder.right)));
  if (!remainder && use.kind !== 'position' && use.wraps)
    modulus = use.kind === 'item' ? lengthId(use.list.expression) : idOf(factorsOf(shapeOfBlock(use.sibling)));
  // The quotient for the first factor is less than its length already.
  const fits = position >= 0 && (modulus === factors[position]?.id || (position === 0 && !remainder));
  return fits ? { position, node, use } : undefined;
}

function ordersOf(factors: readonly Factor[]): Factor[][] {
  if (factors.length === 0) return [[]];
  return factors.flatMap((first, i) => ordersOf(factors.toSpliced(i, 1)).map((rest) => [first, ...rest]));
}

/** The combinations that a product counts, in the order that most of these uses of the position agree with. */
export function shapeOfProduct(
  shape: Shape & { readonly count: Expression },
  uses: readonly IndexUse[],
): Shape | undefined {
  const factors = factorsOf(shape);
  if (!factors || factors.length > MAX_FACTORS) return undefined;
  const [best] = ordersOf(factors)
    .map((order) => ({ order, found: uses.flatMap((use) => factorIndexOf(use, order) ?? []) }))
    .sort((a, b) => b.found.length - a.found.length);
  // element() alone also spreads replicas over a list.
  const divides = best?.found.some(({ node, use }) => node !== asNumber(use.index));
  return best && divides ? switched(shape, { kind: 'list', list: productOf(best.order) }, shape.count) : undefined;
}
