// Loops and conditionals that give one nested block or none, as `for_each = var.peered ? [1] : []` does.
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { factsOf } from '../../flow/functions.js';
import { Iteration } from '../../flow/iterations.js';
import { copyOf, type Substitute } from '../../tree/copy.js';
import type { Expression } from '../../tree/expression.js';
import { propertyOf } from '../../tree/expressions.js';
import { withOpenInputs } from '../../tree/modules.js';
import { typeOf } from '../../values/types.js';
import type { NestedBlock, Use } from './nested-blocks.js';

/** When a block exists. `outer` are the substitutes for the parent's `each` or `count`. */
export interface ExistenceCondition {
  readonly node: Expression;
  code(outer?: readonly Substitute[]): Fragment;
  /** Code that gives `count` if the block exists, and else 0. */
  countOrZero(count: Fragment, outer?: readonly Substitute[]): Fragment;
  /** For a `bool` variable: the same condition, but one that is false for null, where this one would fail. */
  readonly takingNull?: ExistenceCondition | undefined;
}

/** A block that is in a loop or a conditional, and yet exists once at most. */
export interface AtMostOnce {
  /** Undefined for a list that always has its one element. */
  readonly condition: ExistenceCondition | undefined;
  /** For each use of the iterator, the code in the one element that it stands for. */
  readonly meanings: readonly Meaning[];
}

export type Meaning = Omit<Substitute, 'code'> & { readonly code: Expression };

export function atMostOnce({ loop, branch, body }: NestedBlock): AtMostOnce | undefined {
  if (branch) return { condition: whereHolds(branch.condition, branch.negated), meanings: [] };
  if (!loop || !body || loop.filter) return undefined;
  const collection = loop.collection.unwrapped;
  const { condition, single } = singleIn(withoutConversions(collection));
  const uses = [...loop.keyUses, ...loop.valueUses];
  // Every iteration of a loop that never reads its iterator makes the same block, and the parent holds that once.
  if (uses.length === 0) return { condition: single ? condition : whereNotEmpty(collection), meanings: [] };
  const element = single?.elements().first();
  // Only in a set is the key of an element that element.
  const isSet = [collection, single?.wrapped.parent].some((each) => factsOf(each).gives === 'set');
  if (!element || (loop.keyUses.length > 0 && !isSet)) return undefined;
  const meanings = uses.map((use) => meaningOf(use, element));
  return meanings.every((meaning) => meaning !== undefined) ? { condition, meanings } : undefined;
}

/** For `[x]`, `c ? [x] : []` and their like: the collection that has the single element, and the condition. */
function singleIn(collection: Expression): { condition?: ExistenceCondition; single?: Expression } {
  if (collection.kind !== 'conditional') return sizeOf(collection) === 1 ? { single: collection } : {};
  const [whenTrue, whenFalse] = [withoutConversions(collection.whenTrue), withoutConversions(collection.whenFalse)];
  const negated = sizeOf(whenTrue) === 0;
  const [single, empty] = negated ? [whenFalse, whenTrue] : [whenTrue, whenFalse];
  if (sizeOf(single) !== 1 || sizeOf(empty) !== 0) return {};
  return { condition: whereHolds(collection.condition, negated), single };
}

/** A collection without the `toset()`, `tolist()` or `tomap()` around it. */
function withoutConversions(collection: Expression): Expression {
  const inner = collection.unwrapped;
  const { gives, keepsEmpty, nulls } = factsOf(inner);
  const argument = gives && keepsEmpty && nulls === 'keeps' ? inner.elements().first() : undefined;
  return argument ? withoutConversions(argument) : inner;
}

function sizeOf(collection: Expression): number | undefined {
  return collection.kind === 'tuple' || collection.kind === 'object' ? collection.children.length : undefined;
}

function meaningOf({ node, part, steps }: Use, element: Expression): Meaning | undefined {
  const [step] = steps;
  const inner = element.unwrapped;
  if (!step) return { node, code: element };
  // The steps of the use can follow those of the element, unless a splat would apply them to each item.
  if ('steps' in inner && inner.steps.every(({ kind }) => kind !== 'splat'))
    return { node, span: part.span, code: inner };
  const property = steps.length === 1 && step.kind === 'attribute' ? propertyOf(element, step.name) : undefined;
  return property && { node, code: property.value };
}

function whereHolds(node: Expression, negated: boolean): ExistenceCondition {
  const takingNull = isBoolVariable(node.unwrapped)
    ? conditionOf(node, () => hcl`${copyOf(node)} == ${!negated}`)
    : undefined;
  if (!negated) return { ...conditionOf(node, (outer) => copyOf(node, outer)), takingNull };
  return {
    node,
    code: (outer) => hcl`!${copyOf(node, outer)}`,
    countOrZero: (count, outer) => hcl`${copyOf(node, outer)} ? 0 : ${count}`,
    takingNull,
  };
}

function isBoolVariable(node: Expression): boolean {
  const isVariable = node.kind === 'reference' && node.address.startsWith('var.') && node.steps.length === 0;
  return isVariable && typeOf(new Iteration(withOpenInputs(node.module)).valueOf(node)).kind === 'bool';
}

function whereNotEmpty(node: Expression): ExistenceCondition {
  return conditionOf(node, (outer) => hcl`length(${copyOf(node, outer)}) > 0`);
}

function conditionOf(node: Expression, code: ExistenceCondition['code']): ExistenceCondition {
  return { node, code, countOrZero: (count, outer) => hcl`${code(outer)} ? ${count} : 0` };
}
