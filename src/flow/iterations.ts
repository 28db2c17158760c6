import { type Bindings, isIterable, loopVariables, NO_BINDINGS } from '../analysis/evaluator/evaluate.js';
import type { ModuleInstance } from '../analysis/module-instance.js';
import type { Code } from '../edit/fragment.js';
import type * as ast from '../syntax/ast.js';
import type { Block } from '../tree/block.js';
import { expressionOf } from '../tree/code.js';
import { ExpressionNode } from '../tree/expression.js';
import type { For } from '../tree/for.js';
import type { Node } from '../tree/node.js';
import { bindingsAt } from '../analysis/scopes.js';
import type { InstanceKey } from '../values/address.js';
import { objectValue } from '../values/construct.js';
import type { Value } from '../values/value.js';
import { Selection, type Step, syntaxOfStep } from './selection.js';

/** The element that one iteration of a loop is for. */
export interface Element {
  readonly key: Value;
  readonly value: Value;
  /** The collection is not known, and this element stands for all that it may hold. */
  readonly standsForAll: boolean;
}

/** No code can use this name, so binding it hides nothing. */
const OPERAND: ast.Variable = { kind: 'variable', name: ' ', start: 0, end: 0 };

/** Where code has one value: an instance of its module, an instance of its block, and an iteration of each loop around it. */
export class Iteration {
  constructor(
    readonly instance: ModuleInstance,
    readonly bindings: Bindings = NO_BINDINGS,
    /** The key of the block's instance, where that is known. */
    readonly key?: InstanceKey,
    /** For one that `through` made: the element of that loop. */
    readonly element?: Element,
  ) {}

  /** The value of existing or new code. The change's edits are not applied to it. */
  valueOf(code: Code): Value {
    const isParsed = code instanceof ExpressionNode || code instanceof Selection;
    return this.instance.evaluate(isParsed ? code.syntax : expressionOf(code), this.bindings);
  }

  /** What some steps pick from a value. */
  follow(value: Value, steps: readonly Step[]): Value {
    if (steps.length === 0) return value;
    const traversal: ast.Traversal = {
      ...OPERAND,
      kind: 'traversal',
      source: OPERAND,
      steps: steps.map(syntaxOfStep),
    };
    return this.instance.evaluate(traversal, new Map(this.bindings).set(OPERAND.name, value));
  }

  /** The same with values for some more names, such as the variables of a loop that is still to be written. */
  with(names: Readonly<Record<string, Value>>): Iteration {
    return new Iteration(this.instance, new Map([...this.bindings, ...Object.entries(names)]), this.key, this.element);
  }

  /**
   * Each iteration of a `for` expression or a `dynamic` block within this one, whatever its condition says. Without a
   * loop, there is one for each element of `collection`, and no name is bound.
   */
  through(loop: For | Block | undefined, collection?: Value): Iteration[] {
    const code = loop?.kind === 'for' ? loop.collection : loop?.attribute('for_each')?.value;
    const walked = collection ?? (code && this.valueOf(code));
    if (!walked || !isIterable(walked)) return [];
    const standsForAll = walked.kind === 'unknown';
    return loopVariables(walked).map(({ key, value }) => {
      const bindings = new Map(this.bindings);
      if (loop?.kind === 'block') bindings.set(loop.iterator ?? '', objectValue(Object.entries({ key, value })));
      else if (loop) bindings.set(loop.keyName ?? '', key).set(loop.valueName, value);
      return new Iteration(this.instance, bindings, this.key, { key, value, standsForAll });
    });
  }
}

/** One for each instance of a top-level block. Where its keys are not known, one stands for all. */
export function instancesOf(block: Block, instances: readonly ModuleInstance[] = block.module.instances): Iteration[] {
  return instances.flatMap((instance) =>
    instance.expand(block.address).instances.map(({ key, bindings }) => new Iteration(instance, bindings, key)),
  );
}

/** Each iteration in which the code at a node is evaluated. */
export function iterationsAt(node: Node, instances: readonly ModuleInstance[] = node.module.instances): Iteration[] {
  const path = node.syntaxPath;
  return instances.flatMap((instance) =>
    bindingsAt(instance, path).map((bindings) => new Iteration(instance, bindings)),
  );
}
