import type { Binary, Conditional, Expression } from '../../syntax/ast.js';
import { ANY, BOOL, boolValue, NUMBER, STRING, unknownValue } from '../../values/construct.js';
import { convert, convertPresent } from '../../values/convert.js';
import { attempt, EvaluationError } from '../../values/errors.js';
import { spend, WORK, withinLimits } from '../../values/limits.js';
import { deepMarks, joinMarks, mark, sensitivityOnly } from '../../values/marks.js';
import { binaryOperation, isArithmetic } from '../../values/operators.js';
import { HIDDEN, typeOf, unify } from '../../values/types.js';
import { chosenAt, either, timingOfAll, unknownFrom, unsupported } from '../../values/unknowns.js';
import type { Marks, Type, Value } from '../../values/value.js';
import { recaller } from './recall.js';
import { reachedBy, type Scope } from './scope.js';
import { isWrapper } from './templates.js';

const recall = recaller<Value>();

export function evaluateConditional(node: Conditional, scope: Scope): Value {
  const condition = convertPresent(scope.evaluate(node.condition), BOOL, 'the condition');
  if (condition.kind === 'bool') {
    const taken = condition.value ? node.whenTrue : node.whenFalse;
    const other = condition.value ? node.whenFalse : node.whenTrue;
    return mark(
      reachedBy(condition.marks, () => takeBranch(taken, other, scope)),
      condition.marks,
    );
  }

  scope.doubts++;
  const results = [node.whenTrue, node.whenFalse].map((branch) => attempt(() => scope.evaluate(branch)));
  const values = results.filter((result): result is Value => !(result instanceof EvaluationError));
  const marks = joinMarks(condition.marks, ...results.map((result) => result.marks));
  if (values.length === 0) throw new EvaluationError('both results of the conditional fail', marks);
  const type = reachedBy(marks, () => resultType(values.map(typeOf), values));
  const converted = values.map((value) => convertIfPossible(value, type));
  return withinLimits(chosenAt(timingOfAll([condition]) ?? 'plan', either(converted), marks));
}

/** Where the branch may not be taken, a failed conversion is no error. */
function convertIfPossible(value: Value, type: Type): Value {
  const converted = attempt(() => convert(value, type));
  return converted instanceof EvaluationError ? unknownFrom([value]) : converted;
}

/** The branch that is not taken lends the result its type and its sensitivity, and nothing else. */
function takeBranch(taken: Expression, other: Expression, scope: Scope): Value {
  const value = scope.evaluate(taken);
  const { doubts } = scope;
  const rival = attempt(() => scope.evaluate(other));
  const rivalType = rival instanceof EvaluationError ? typeDespiteError(other, scope) : typeOf(rival);
  scope.doubts = doubts;
  if (rival instanceof EvaluationError) return convertIfPossible(value, unify([typeOf(value), rivalType]) ?? ANY);
  const converted = recall(taken, [value, rival], () =>
    convert(value, resultType([typeOf(value), rivalType], [value, rival])),
  );
  return mark(converted, sensitivityOnly(rival.marks));
}

function resultType(types: readonly Type[], values: readonly Value[]): Type {
  const type = unify(types);
  if (type) return type;
  // The type that we hold for an unknown is only an outline, so a clash with it proves nothing.
  if (timingOfAll(values)) return HIDDEN;
  throw new EvaluationError(
    'the results of the conditional have no type in common',
    joinMarks(...values.map(deepMarks)),
  );
}

/** Terraform drops an error in the branch that is not taken, but keeps what the syntax says of its type. */
function typeDespiteError(node: Expression, scope: Scope): Type {
  spend(WORK.failure);
  const typeOfPart = (part: Expression): Type => {
    const value = attempt(() => scope.evaluate(part));
    return value instanceof EvaluationError ? typeDespiteError(part, scope) : typeOf(value);
  };
  switch (node.kind) {
    case 'parentheses':
      return typeDespiteError(node.expression, scope);
    case 'template':
      return node.parts[0]?.kind === 'interpolation' && isWrapper(node) ? typeOfPart(node.parts[0].expression) : STRING;
    case 'unary':
      return node.operator === '-' ? NUMBER : BOOL;
    case 'conditional':
      return unify([node.whenTrue, node.whenFalse].map(typeOfPart)) ?? ANY;
    case 'for': {
      const collection = attempt(() => scope.evaluate(node.collection));
      return collection instanceof EvaluationError || collection.kind === 'null' ? ANY : HIDDEN;
    }
    case 'object': {
      const attributes = node.properties.flatMap(({ key, value }) =>
        key.kind === 'bare-key' ? [[key.name, typeOfPart(value)] as const] : [],
      );
      return attributes.length === node.properties.length
        ? { kind: 'object', attributes: new Map(attributes) }
        : HIDDEN;
    }
    case 'binary':
      return isArithmetic(node.operator) ? NUMBER : BOOL;
    case 'tuple':
      return { kind: 'tuple', elements: node.elements.map(typeOfPart) };
    default:
      return ANY;
  }
}

export function evaluateBinary(node: Binary, scope: Scope): Value {
  const { operator } = node;
  if (operator === '&&' || operator === '||') return evaluateLogical(node, operator === '||', scope);
  return binaryOperation(operator, scope.evaluate(node.left), scope.evaluate(node.right));
}

/** An operand that is `deciding` settles the result, even where the other is unknown or fails. */
function evaluateLogical(node: Binary, deciding: boolean, scope: Scope): Value {
  const { doubts } = scope;
  const operands = [node.left, node.right].map((operand) => {
    const before = scope.doubts;
    const result = attempt(() => scope.evaluate(operand));
    if (result instanceof EvaluationError) spend(WORK.failure);
    return {
      result: result instanceof EvaluationError ? result : convert(result, BOOL),
      doubts: scope.doubts - before,
    };
  });
  const values = operands.flatMap(({ result }) => (result instanceof EvaluationError ? [] : [result]));
  const marks: Marks = joinMarks(...operands.map(({ result }) => result.marks));

  for (const { result, doubts: own } of operands) {
    if (result instanceof EvaluationError || result.kind !== 'bool' || result.value !== deciding) continue;
    scope.doubts = doubts + own;
    return boolValue(deciding, joinMarks(result.marks, ...values.map((value) => sensitivityOnly(value.marks))));
  }
  const timing = timingOfAll(values);
  if (timing) return unknownValue(timing, marks, { type: BOOL });
  for (const { result } of operands)
    if (result instanceof EvaluationError) throw new EvaluationError(result.message, marks, result.failedFunction);
  const nulls = values.filter((value) => value.kind === 'null').length;
  if (nulls > 0 && scope.context.rejectsNullOperands) throw new EvaluationError('an operand is null', marks);
  if (nulls === 1 && !deciding) return boolValue(false, marks);
  if (nulls > 0) return unsupported(`null as an operand of ${node.operator}`, values, BOOL);
  return boolValue(!deciding, marks);
}
