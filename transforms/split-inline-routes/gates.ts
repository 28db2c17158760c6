import { type Expression, type Fragment, hcl } from 'tf-codemod';
import { copyOf, propertyOf, type Substitute, typeOf, withOpenInputs } from '#analysis';
import { isReference } from '../shared/expressions.js';
import type { Route, Use } from './routes.js';

/** The condition on which a route exists. Each method takes the substitutes for the table's `each` or `count`. */
export interface Test {
  readonly node: Expression;
  code(outer: readonly Substitute[]): Fragment;
  /** `value` if the route exists, and else 0. */
  choose(value: Fragment, outer: readonly Substitute[]): Fragment;
  /** For a `bool` variable: the same test, but one that does not hold for null, where this one would fail. */
  readonly takingNull?: Test;
}

/** A loop or a conditional that gives one route or none, as `for_each = var.peered ? [1] : []` does. */
export interface Gate {
  /** Undefined for a list that always has its one element. */
  readonly test: Test | undefined;
  /** Those given, and the element in the place of the iterator. */
  substitutes(outer: readonly Substitute[]): Substitute[];
  /** The code in the element that a whole use of the iterator stands for. */
  meaningOf(use: Expression): Expression | undefined;
}

export function gateOf({ loop, branch, body }: Route): Gate | undefined {
  const unchanged = { substitutes: (outer: readonly Substitute[]) => [...outer], meaningOf: () => undefined };
  if (branch) return { test: conditionTest(branch.condition, branch.negated), ...unchanged };
  if (!loop || !body || loop.filter) return undefined;
  const collection = loop.collection.unwrapped;
  const { test, one } = choiceIn(written(collection));
  const element = one?.elements().first();
  if (loop.keyUses.length + loop.valueUses.length === 0)
    return { test: one ? test : lengthTest(collection), ...unchanged };
  // The key of a set's element is that element.
  const isSet = collection.name === 'toset' || (one?.wrapped.parent as Expression | undefined)?.name === 'toset';
  if (!element || (loop.keyUses.length > 0 && !isSet)) return undefined;
  const parts = [...loop.keyUses, ...loop.valueUses].map((use) => partRead(element, use));
  if (!parts.every((part) => part !== undefined)) return undefined;
  return {
    test,
    meaningOf: (use) => parts.find(({ node }) => node === use)?.part,
    substitutes: (outer) => [...outer, ...parts.map(({ part, ...place }) => ({ ...place, code: copyOf(part, outer) }))],
  };
}

/** For `[x]`, `c ? [x] : []` and their like: the collection that has the one element, and the condition. */
function choiceIn(collection: Expression): { test?: Test; one?: Expression } {
  const { syntax } = collection;
  if (syntax.kind !== 'conditional') return sizeOf(collection) === 1 ? { one: collection } : {};
  const [whenTrue, whenFalse] = [collection.child(syntax.whenTrue), collection.child(syntax.whenFalse)];
  const negated = sizeOf(whenTrue) === 0;
  const [one, none] = negated ? [whenFalse, whenTrue] : [whenTrue, whenFalse];
  if (sizeOf(one) !== 1 || sizeOf(none) !== 0) return {};
  return { test: conditionTest(collection.child(syntax.condition), negated), one: written(one) };
}

/** A list or object without the conversion around it. */
function written(collection: Expression): Expression {
  const inner = collection.unwrapped;
  const [argument] = /^to(set|list|map)$/.test(inner.name ?? '') ? inner.elements() : [];
  return argument ? written(argument) : inner;
}

function sizeOf(collection: Expression): number | undefined {
  const { syntax } = written(collection);
  return syntax.kind === 'tuple'
    ? syntax.elements.length
    : syntax.kind === 'object'
      ? syntax.properties.length
      : undefined;
}

/** The code in the element that a use of the iterator stands for. */
function partRead(
  element: Expression,
  { node, span, steps }: Use,
): (Omit<Substitute, 'code'> & { part: Expression }) | undefined {
  const [step] = steps;
  const { syntax } = element.unwrapped;
  if (!step) return { node, part: element };
  if (syntax.kind === 'traversal' && syntax.steps.every(({ kind }) => kind !== 'splat-step'))
    return { node, span, part: element.unwrapped };
  const property = steps.length === 1 && step.kind === 'attribute-step' ? propertyOf(element, step.name) : undefined;
  return property && { node, part: property.value };
}

function conditionTest(node: Expression, negated: boolean): Test {
  const test = testOf(node, (outer) => (negated ? hcl`!${copyOf(node, outer)}` : copyOf(node, outer)));
  return {
    ...test,
    ...(negated && { choose: (value, outer) => hcl`${copyOf(node, outer)} ? 0 : ${value}` }),
    ...(isBoolVariable(node.unwrapped) && { takingNull: testOf(node, () => hcl`${copyOf(node)} == ${!negated}`) }),
  };
}

function isBoolVariable(node: Expression): boolean {
  const isVariable = isReference(node) && node.address.startsWith('var.') && node.rawSteps.length === 0;
  return isVariable && typeOf(withOpenInputs(node.module).evaluate(node.syntax)).kind === 'bool';
}

/** Every turn of a loop that never reads its iterator makes the same route, and the table holds that once. */
function lengthTest(node: Expression): Test {
  return testOf(node, (outer) => hcl`length(${copyOf(node, outer)}) > 0`);
}

function testOf(node: Expression, code: Test['code']): Test {
  return { node, code, choose: (value, outer) => hcl`${code(outer)} ? ${value} : 0` };
}
