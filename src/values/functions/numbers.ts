import type { Decimal } from 'decimal.js';
import { listValue, NUMBER, numberValue } from '../construct.js';
import { convertPresent } from '../convert.js';
import { decimalOf, isExact, RELIABLE_DIGITS } from '../numbers.js';
import { binaryOperation } from '../operators.js';
import { listOf } from '../types.js';
import { unknownFrom } from '../unknowns.js';
import type { NumberValue, Value } from '../value.js';
import {
  anyValue,
  decimal,
  elementsOf,
  fail,
  type FunctionTable,
  integer,
  rest,
  strict,
  structural,
  type TerraformFunction,
  typed,
} from './signature.js';

const MAX_RANGE = 1024;

function rounding(round: (number: Decimal) => Decimal): TerraformFunction {
  return structural([typed(NUMBER)], (value) => {
    const number = value.kind === 'number' ? value : clearlyFractional(value);
    if (!number) return unknownFrom([value], NUMBER);
    if (number.value.e >= RELIABLE_DIGITS) return undefined;
    const rounded = round(number.value);
    return numberValue(rounded.isZero() ? 0 : rounded, number.marks);
  });
}

/** A result such as that of `7 / 3`, which is too far from a whole number for Terraform's rounding to matter. */
function clearlyFractional(value: Value): NumberValue | undefined {
  const near = value.kind === 'unknown' ? value.near : undefined;
  return near && near.value.e < 9 && near.value.minus(near.value.round()).abs().greaterThan(1e-6) ? near : undefined;
}

function range(numbers: Decimal[]): Value | undefined {
  const [start, end, givenStep] = numbers.length === 1 ? [decimalOf(0), ...numbers] : numbers;
  if (!start || !end || numbers.length > 3) fail('one to three arguments are required');
  const step = givenStep ?? decimalOf(end.lessThan(start) ? -1 : 1);
  const direction = step.isNegative() ? -1 : 1;
  if (step.isZero() || start.comparedTo(end) === direction) fail('the step does not lead to the end');
  if (!isExact(start) || !isExact(step)) return undefined;
  if (numbers.length === 1 && end.isInteger() && direction === 1 && end.lessThanOrEqualTo(MAX_RANGE))
    return listValue(
      Array.from({ length: end.toNumber() }, (_, index) => numberValue(index)),
      NUMBER,
    );
  const elements: Value[] = [];
  for (let number = start; end.comparedTo(number) === direction; number = number.plus(step)) {
    if (elements.push(numberValue(number)) > MAX_RANGE) fail(`more than ${MAX_RANGE} values`);
  }
  return listValue(elements, NUMBER);
}

function sum(source: Value): Value {
  const [first, ...others] = elementsOf(source);
  const start = convertPresent(first ?? fail('the list is empty'), NUMBER, 'an element');
  return others.reduce((total, next) => binaryOperation('+', total, next), start);
}

function extreme(direction: number): TerraformFunction {
  return strict([decimal, rest(decimal)], NUMBER, (first, others) =>
    numberValue(others.reduce((best, next) => (next.comparedTo(best) === direction ? next : best), first)),
  );
}

/** Terraform computes this in 64-bit floats, which are exact for small whole results. */
function pow(base: Decimal, exponent: Decimal): Value | undefined {
  if (!base.isInteger() || base.isZero() || !exponent.isInteger() || exponent.isNegative() || exponent.greaterThan(64))
    return undefined;
  const power = base.pow(exponent);
  return power.abs().lessThanOrEqualTo(Number.MAX_SAFE_INTEGER) ? numberValue(power) : undefined;
}

function parseint(value: Value, base: number): Value | undefined {
  if (value.kind !== 'string' || base < 2 || base > 62) fail('a string and a base from 2 to 62 are required');
  if (value.value.length > RELIABLE_DIGITS / 2) return undefined;
  const [, sign, digits = ''] = /^([+-]?)(\w+)$/.exec(value.value) ?? fail('not a whole number');
  let number = 0n;
  for (const character of base <= 36 ? digits.toLowerCase() : digits) {
    const digit = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ'.indexOf(character);
    if (digit < 0 || digit >= base) fail('not a whole number in that base');
    number = number * BigInt(base) + BigInt(digit);
  }
  return numberValue(String(sign === '-' ? -number : number));
}

export const numberFunctions: FunctionTable = {
  abs: strict([decimal], NUMBER, (number) => numberValue(number.abs())),
  ceil: rounding((number) => number.ceil()),
  floor: rounding((number) => number.floor()),
  max: extreme(1),
  min: extreme(-1),
  parseint: strict([anyValue, integer], NUMBER, parseint),
  pow: strict([decimal, decimal], NUMBER, pow),
  range: strict([rest(decimal)], listOf(NUMBER), range),
  signum: strict([integer], NUMBER, (number) => numberValue(Math.sign(number))),
  sum: strict([anyValue], NUMBER, sum),
};
