import type { Expression, ObjectLiteral } from '../../syntax/ast.js';
import { boolValue, nullValue, stringValue, tupleValue } from '../../values/construct.js';
import { parseNumber } from '../../values/convert.js';
import { checkSize, sizeOf, spend, withBudget, withinLimits } from '../../values/limits.js';
import { UNMARKED } from '../../values/marks.js';
import { unaryOperation } from '../../values/operators.js';
import type { Value } from '../../values/value.js';
import { evaluateCall } from './calls.js';
import { evaluateBinary, evaluateConditional } from './conditions.js';
import { evaluateFor, objectFrom } from './loops.js';
import { type Bindings, type Context, NO_BINDINGS, type Scope } from './scope.js';
import { evaluateTemplate } from './templates.js';
import { evaluateTraversal } from './traversals.js';

export { loopVariables } from './loops.js';
export { type Bindings, type Context, NO_BINDINGS } from './scope.js';

/** Throws EvaluationError where Terraform would fail, and LimitError where the value is too large or costly. */
export function evaluate(expression: Expression, context: Context, bindings: Bindings = NO_BINDINGS): Value {
  return withBudget(() => evaluateNode(expression, new Evaluation(context, bindings)));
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
      const value = evaluateNode(node, this);
      size += sizeOf(value);
      checkSize(size);
      return value;
    });
  }

  open(context: Context, bindings: Bindings): Scope {
    return new Evaluation(context, bindings);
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
