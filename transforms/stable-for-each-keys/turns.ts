import type { Expression } from 'tf-codemod';
import {
  type ast,
  type Bindings,
  bindingsAt,
  forEachOf,
  type ModuleInstance,
  rootOf,
  type Value,
  withOpenInputs,
} from '#analysis';
import { isReference } from '../shared/expressions.js';

/** One evaluation of an expression: in an instance of its module, in one turn of the loops around it. */
export interface Turn {
  readonly instance: ModuleInstance;
  readonly bindings: Bindings;
}

/** No code can use this name, so binding it hides nothing. */
export const STAND_IN: ast.Variable = { kind: 'variable', name: ' ', start: 0, end: 0 };

/** The turn of code that is in no loop and no repeated block. */
export function turnOf(instance: ModuleInstance): Turn {
  return { instance, bindings: new Map() };
}

/** Also with the inputs unknown, which shows what a collection that is empty today would hold. */
export function turnsAt(expression: Expression): Turn[] {
  const { module } = expression;
  const instances = new Set([...module.instances, withOpenInputs(module)]);
  return [...instances].flatMap((instance) =>
    bindingsAt(instance, expression.syntaxPath).map((bindings) => ({ instance, bindings })),
  );
}

export function valueIn({ instance, bindings }: Turn, syntax: ast.Expression): Value {
  return instance.evaluate(syntax, bindings);
}

export function bind({ instance, bindings }: Turn, ...more: readonly (readonly [string, Value])[]): Turn {
  return { instance, bindings: new Map([...bindings, ...more]) };
}

export function attributeStep(name: string): ast.Step {
  return { kind: 'attribute-step', name, start: 0, end: 0 };
}

export function follow(turn: Turn, value: Value, steps: readonly ast.Step[]): Value {
  if (steps.length === 0) return value;
  return valueIn(bind(turn, [STAND_IN.name, value]), { kind: 'traversal', source: STAND_IN, steps, start: 0, end: 0 });
}

/** The name under which a turn holds the old key of a loop's element. No code can use it. */
function keyBinding({ valueVariable }: ast.For): string {
  return `${valueVariable.name} key`;
}

/** One turn of a loop. Over a set the key variable holds the element, and `oldKey` is still its place in its producer. */
export function turnOfLoop(outer: Turn, loop: ast.For, key: Value, value: Value, oldKey: Value = key): Turn {
  const { keyVariable, valueVariable } = loop;
  return bind(outer, [keyVariable?.name ?? '', key], [valueVariable.name, value], [keyBinding(loop), oldKey]);
}

/** The element of a loop or a `for_each`. */
interface Element {
  readonly collection: Expression;
  /** Which element it is in a turn. */
  key(turn: Turn): Value | undefined;
}

/** The element that a traversal starts from, as `each.value` or as a loop's value variable. */
export function elementAt(node: Expression): Element | undefined {
  if (isReference(node)) {
    const collection = node.address === 'each.value' ? forEachOf(node.top) : undefined;
    const key = (turn: Turn): Value => follow(turn, turn.bindings.get('each') as Value, [attributeStep('key')]);
    return collection && { collection: collection.unwrapped, key };
  }
  const { rawBinder: binder } = node;
  if (binder?.kind !== 'for' || binder.valueVariable.name !== rootOf(node.syntax)) return undefined;
  return {
    collection: node.file.descend<Expression>(binder.collection).unwrapped,
    key: ({ bindings }) => bindings.get(keyBinding(binder)),
  };
}
