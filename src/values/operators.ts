import type { Decimal } from 'decimal.js';
import type { BinaryOperator } from '../syntax/ast.js';
import { isCertain } from './access.js';
import { BOOL, boolValue, NUMBER, numberValue, unknownValue } from './construct.js';
import { convertPresent } from './convert.js';
import { equals } from './equality.js';
import { EvaluationError } from './errors.js';
import { spend } from './limits.js';
import { deepMarks, joinMarks, sensitivityOnly } from './marks.js';
import { isExact } from './numbers.js';
import { outerTiming, timingOfAll, unknownFrom, unsupported } from './unknowns.js';
import type { NumberValue, Value } from './value.js';

type Arithmetic = '+' | '-' | '*' | '/' | '%';

const ARITHMETIC: Record<Arithmetic, (a: Decimal, b: Decimal) => Decimal> = {
  '+': (a, b) => a.plus(b),
  '-': (a, b) => a.minus(b),
  '*': (a, b) => a.times(b),
  '/': (a, b) => a.dividedBy(b),
  '%': (a, b) => (b.isZero() ? a : a.minus(a.dividedToIntegerBy(b).times(b))),
};

const ARITHMETIC_WORK = 5;

const ORDERS = { '<': [-1], '<=': [-1, 0], '>': [1], '>=': [0, 1] };

export function isArithmetic(operator: BinaryOperator): operator is Arithmetic {
  return operator in ARITHMETIC;
}

export function unaryOperation(operator: '!' | '-', given: Value): Value {
  const type = operator === '!' ? BOOL : NUMBER;
  const operand = convertPresent(given, type, 'the operand');
  if (operand.kind === 'bool') return boolValue(!operand.value, operand.marks);
  return operand.kind === 'number' ? numberValue(operand.value.negated(), operand.marks) : unknownFrom([operand], type);
}

export function binaryOperation(operator: Exclude<BinaryOperator, '&&' | '||'>, left: Value, right: Value): Value {
  if (operator === '==') return equality(left, right);
  if (operator === '!=') return unaryOperation('!', equality(left, right));
  const a = convertPresent(left, NUMBER, 'the left operand');
  const b = convertPresent(right, NUMBER, 'the right operand');
  if (a.kind !== 'number' || b.kind !== 'number') return unknownFrom([a, b], isArithmetic(operator) ? NUMBER : BOOL);
  if (isArithmetic(operator)) return arithmetic(operator, a, b);
  return boolValue(ORDERS[operator].includes(a.value.comparedTo(b.value)), joinMarks(a.marks, b.marks));
}

function equality(left: Value, right: Value): Value {
  const marks = joinMarks(deepMarks(left), deepMarks(right));
  if (left.kind === 'null' || right.kind === 'null') {
    // Whether a value is null does not depend on what is inside it.
    const outer = joinMarks(left.marks, right.marks, sensitivityOnly(marks));
    const timing = outerTiming([left, right].filter((each) => !isCertain(each)));
    return timing ? unknownValue(timing, outer, { type: BOOL }) : boolValue(left.kind === right.kind, outer);
  }
  const timing = timingOfAll([left, right]);
  return timing ? unknownValue(timing, marks, { type: BOOL }) : boolValue(equals(left, right), marks);
}

function arithmetic(operator: Arithmetic, a: NumberValue, b: NumberValue): Value {
  const marks = joinMarks(a.marks, b.marks);
  spend(ARITHMETIC_WORK);
  const result = ARITHMETIC[operator](a.value, b.value);
  if (result.isNaN()) throw new EvaluationError('cannot divide zero by zero', marks);
  if (!result.isFinite()) return unsupported('an infinite number', [a, b], NUMBER);
  const number = numberValue(result, marks);
  if (isExact(a.value) && isExact(b.value) && isExact(result)) return number;
  // Digits that never end are computed to the full precision.
  spend(result.precision());
  const rounded = unsupported('a number that Terraform rounds in binary', [a, b], NUMBER);
  return operator === '%' ? rounded : { ...rounded, near: number };
}
