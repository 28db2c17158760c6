// Loops and conditionals that give one nested block or none, as `for_each = var.peered ? [1] : []` does.
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { alwaysHasValue, cannotFail, isEquality } from '../../flow/any-input.js';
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
  /** The old code that it evaluates. */
  readonly nodes: readonly Expression[];
  code(outer?: readonly Substitute[]): Fragment;
  /** Code for when it does not exist, where that is simpler than a `!`. */
  opposite?(outer?: readonly Substitute[]): Fragment;
  /** Code that gives `count` if the block exists, and else 0. */
  countOrZero(count: Fragment, outer?: readonly Substitute[]): Fragment;
  /** The same condition in a form that never fails, where this one does for null and there is such a form. */
  readonly takingNull?: ExistenceCondition | undefined;
}

/** A block that is in a loop or a conditional, and yet exists once at most. */
export interface AtMostOnce {
  /** Undefined for a list that always has its one element. */
  readonly condition: ExistenceCondition | undefined;
  /** For each use of the iterator, the code in the one element that it stands for. */
  readonly meanings: readonly Meaning[];
}

export interface Meaning extends Omit<Substitute, 'code'> {
  /** Undefined where the element is not written in place. */
  readonly written?: Expression;
  codeIn(outer: readonly Substitute[]): Fragment;
}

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
  const meaning = (written: Expression, span?: Meaning['span']): Meaning => ({
    node,
    span,
    written,
    codeIn: (outer) => copyOf(written, outer),
  });
  if (!step) return meaning(element);
  // The steps of the use can follow those of the element, unless a splat would apply them to each item.
  if ('steps' in inner && inner.steps.every(({ kind }) => kind !== 'splat')) return meaning(inner, part.span);
  const property = steps.length === 1 && step.kind === 'attribute' ? propertyOf(element, step.name) : undefined;
  return property && meaning(property.value);
}

export function whereHolds(node: Expression, negated: boolean): ExistenceCondition {
  const safe = isBoolVariable(node.unwrapped)
    ? conditionOf([node], () => hcl`${copyOf(node)} == ${!negated}`)
    : undefined;
  const holds: ExistenceCondition['code'] = (outer) => copyOf(node, outer);
  const fails: ExistenceCondition['code'] = (outer) => negationOf(node, outer);
  if (!negated) return { ...conditionOf([node], holds), opposite: fails, takingNull: safe };
  return {
    nodes: [node],
    code: fails,
    opposite: holds,
    countOrZero: (count, outer) => hcl`${copyOf(node, outer)} ? 0 : ${count}`,
    takingNull: safe,
  };
}

function negationOf(condition: Expression, outer?: readonly Substitute[]): Fragment {
  const node = condition.unwrapped;
  if (node.kind !== 'binary' || !isEquality(node)) return hcl`!${copyOf(condition, outer)}`;
  const [left, right] = [copyOf(node.left, outer), copyOf(node.right, outer)];
  return node.operator === '==' ? hcl`${left} != ${right}` : hcl`${left} == ${right}`;
}

function isBoolVariable(node: Expression): boolean {
  const isVariable = node.kind === 'reference' && node.address.startsWith('var.') && node.steps.length === 0;
  return isVariable && typeOf(new Iteration(withOpenInputs(node.module)).valueOf(node)).kind === 'bool';
}

function whereNotEmpty(node: Expression): ExistenceCondition {
  return {
    ...conditionOf([node], (outer) => hcl`length(${copyOf(node, outer)}) > 0`),
    opposite: (outer) => hcl`length(${copyOf(node, outer)}) == 0`,
  };
}

export function conditionOf(nodes: readonly Expression[], code: ExistenceCondition['code']): ExistenceCondition {
  return { nodes, code, countOrZero: (count, outer) => hcl`${code(outer)} ? ${count} : 0` };
}

/** A condition that takes null in any of the code that it evaluates. */
export function takingNull(nodes: readonly Expression[], code: ExistenceCondition['code']): ExistenceCondition {
  const condition = conditionOf(nodes, code);
  return { ...condition, takingNull: nodes.every(cannotFail) ? condition : undefined };
}

/** Each is evaluated only where those before it hold, unless it cannot fail. Undefined if there are none. */
export function allOf(conditions: readonly ExistenceCondition[]): ExistenceCondition | undefined {
  const [first, ...others] = conditions;
  const rest = others.length > 0 ? allOf(others) : undefined;
  if (!first || !rest) return first;
  const safe = rest.nodes.every(alwaysHasValue) ? rest : rest.takingNull;
  return conditionOf([...first.nodes, ...rest.nodes], (outer) =>
    safe ? hcl`${first.code(outer)} && ${safe.code(outer)}` : hcl`${first.code(outer)} ? ${rest.code(outer)} : false`,
  );
}

/** When some nested blocks make at least one block; undefined if they always do. */
export function whereAnyExists(blocks: readonly NestedBlock[]): ExistenceCondition | undefined {
  const all = blocks.map((block) => {
    const once = atMostOnce(block);
    const collection = block.loop?.collection.unwrapped;
    if (once || !collection) return once?.condition;
    return sizeOf(withoutConversions(collection)) ? undefined : whereNotEmpty(collection);
  });
  if (!all.every((each) => each !== undefined)) return undefined;
  if (all.length === 1) return all[0];
  const codeOf: ExistenceCondition['code'] = (outer) =>
    all.map((each) => each.code(outer)).reduce((left, right) => hcl`${left} || ${right}`);
  return conditionOf(
    all.flatMap(({ nodes }) => nodes),
    codeOf,
  );
}

/** For a dynamic block of which the provider takes no more than one, whatever its collection is made by. */
export function atMostOneOf(block: NestedBlock): AtMostOnce | undefined {
  const { loop } = block;
  const plain = atMostOnce(block);
  if (plain || !loop) return plain;
  const collection = loop.collection.unwrapped;
  const { kind } = typeOf(new Iteration(withOpenInputs(collection.module)).valueOf(collection));
  const meanings = (uses: readonly Use[], variable: 'key' | 'value'): Meaning[] =>
    uses.map(({ node, part }) => ({
      node,
      span: part.span,
      codeIn(outer) {
        const code = copyOf(collection, outer);
        if (variable === 'key') return hcl`one([for key, value in ${code} : key])`;
        return /^(list|set|tuple)$/.test(kind) ? hcl`one(${code})` : hcl`one([for value in ${code} : value])`;
      },
    }));
  return {
    condition: whereNotEmpty(collection),
    meanings: [...meanings(loop.keyUses, 'key'), ...meanings(loop.valueUses, 'value')],
  };
}
