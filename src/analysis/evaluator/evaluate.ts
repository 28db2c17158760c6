import type { Expression, ObjectLiteral } from '../../syntax/ast.js';
import { boolValue, nullValue, stringValue, tupleValue } from '../../values/construct.js';
import { parseNumber } from '../../values/convert.js';
import { checkSize, sizeOf, spend, withBudget, withinLimits } from '../../values/limits.js';
import { UNMARKED } from '../../values/marks.js';
import { unaryOperation } from '../../values/operators.js';
import type { Value } from '../../values/value.js';
import { evaluateCall } from './calls.js';
import { evaluateBinary, evaluateConditional } from './conditions.js';
import { identified, identifiedAt, lacksIdentity } from './identities.js';
import { evaluateFor, objectFrom } from './loops.js';
import { type Bindings, type Context, NO_BINDINGS, type Scope } from './scope.js';
import { evaluateTemplate } from './templates.js';
import { evaluateTraversal } from './traversals.js';

export { isIterable, loopVariables } from './loops.js';
export { type Bindings, type Context, NO_BINDINGS } from './scope.js';

/** Throws EvaluationError where Terraform would fail, and LimitError where the value is too large or costly. */
export function evaluate(expression: Expression, context: Context, bindings: Bindings = NO_BINDINGS): Value {
  const scope = context.identifiesUnknowns ? IdentifyingEvaluation : Evaluation;
  return withBudget(() => new scope(context, bindings).evaluate(expression));
}

class Evaluation implements Scope {
  doubts = 0;

  constructor(
    readonly context: Context,
    public bindings: Bindings,
  ) {}

  evaluate(node: Expression): Value {
    return evaluateNode(node, this);
  }

  /** Stops as soon as the values together pass the limit, before the rest can fill the heap. */
  evaluateAll(nodes: readonly Expression[]): Value[] {
    let size = 0;
    return nodes.map((node) => {
      const value = this.evaluate(node);
      size += sizeOf(value);
      checkSize(size);
      return value;
    });
  }

  identify(result: Value, _operation: string, _operands: readonly Value[]): Value {
    return result;
  }

  open(context: Context, bindings: Bindings): Scope {
    return new Evaluation(context, bindings);
  }
}

/** The operands of an expression are the values of the expressions in it, in the order of their evaluation. */
class IdentifyingEvaluation extends Evaluation {
  #operands: Value[] = [];

  override evaluate(node: Expression): Value {
    const outer = this.#operands;
    const operands: Value[] = (this.#operands = []);
    try {
      const { intercept } = this.context;
      const result = intercept
        ? intercept({ node, bindings: this.bindings, operands, evaluate: () => this.#identified(node, operands) })
        : this.#identified(node, operands);
      outer.push(result);
      return result;
    } finally {
      this.#operands = outer;
    }
  }

  #identified(node: Expression, operands: readonly Value[]): Value {
    const value = evaluateNode(node, this);
    return lacksIdentity(value) ? identifiedAt(node, value, operands) : value;
  }

  override identify(result: Value, operation: string, operands: readonly Value[]): Value {
    return identified(result, operation, operands);
  }
}

function evaluateNode(node: Expression, scope: Scope): Value {
  spend(1);
  switch (node.kind) {
    case 'keyword':
      return node.value === null ? nullValue() : boolValue(node.value);
    case 'number':
      return parseNumber(node.text, UNMARKED);
    case 'bare-key':
      return stringValue(node.name);
    case 'parentheses':
      return scope.evaluate(node.expression);
    case 'variable':
    case 'traversal':
      return evaluateTraversal(node, scope);
    case 'tuple':
      return withinLimits(tupleValue(scope.evaluateAll(node.elements)));
    case 'object':
      return computed(evaluateObject(node, scope), scope);
    case 'template':
      return computed(evaluateTemplate(node, scope), scope);
    case 'call':
      return withinLimits(evaluateCall(node, scope));
    case 'for':
      return computed(evaluateFor(node, scope), scope);
    case 'unary':
      return computed(unaryOperation(node.operator, scope.evaluate(node.operand)), scope);
    case 'binary':
      return computed(evaluateBinary(node, scope), scope);
    case 'conditional':
      return evaluateConditional(node, scope);
  }
}

function computed(value: Value, scope: Scope): Value {
  if (value.kind === 'unknown') scope.doubts++;
  return withinLimits(value);
}

function evaluateObject(node: ObjectLiteral, scope: Scope): Value {
  const keys = scope.evaluateAll(node.properties.map(({ key }) => key));
  const values = scope.evaluateAll(node.properties.map(({ value }) => value));
  return objectFrom(keys, values, 'replace');
}
