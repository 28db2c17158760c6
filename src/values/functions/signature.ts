import type { Decimal } from 'decimal.js';
import { ANY, boolValue, NUMBER, STRING, stringValue, tupleValue } from '../construct.js';
import { isSequence } from '../contents.js';
import { convert, convertPresent, textOf } from '../convert.js';
import { EvaluationError } from '../errors.js';
import { sizeOf, spend } from '../limits.js';
import { resultOf } from '../lineage.js';
import { deepMarks, joinAll, mark } from '../marks.js';
import { listOf } from '../types.js';
import { timingOfAll, unknownFrom, unsupported } from '../unknowns.js';
import type { Type, Value } from '../value.js';

/** Gives undefined for a case that we leave to Terraform. */
export type TerraformFunction = (args: readonly Value[], name: string) => Value | undefined;

export type FunctionTable = Readonly<Record<string, TerraformFunction>>;

interface Parameter<T> {
  readonly type: Type;
  readonly nullable?: boolean;
  /** Takes all the remaining arguments, which `read` gets as a tuple. */
  readonly variadic?: boolean;
  read(value: Value): T;
}

type Parameters<Args> = { readonly [Index in keyof Args]: Parameter<Args[Index]> };

export function fail(message: string): never {
  throw new EvaluationError(message);
}

export function typed(type: Type): Parameter<Value> {
  return { type, read: (value) => value };
}

export function elementsOf(value: Value): readonly Value[] {
  return isSequence(value) ? value.elements : fail('a list, set or tuple is required');
}

export const anyValue = typed(ANY);
export const anyOrNull: Parameter<Value> = { ...anyValue, nullable: true };
export const text: Parameter<string> = { type: STRING, read: (value) => textOf(value) ?? fail('a string is null') };

export const decimal: Parameter<Decimal> = {
  type: NUMBER,
  read: (value) => (value.kind === 'number' ? value.value : fail('a number is null')),
};

export const bigInteger: Parameter<bigint> = {
  type: NUMBER,
  read(value) {
    const number = decimal.read(value);
    return number.isInteger() ? BigInt(number.toFixed()) : fail('a whole number is required');
  },
};

export const int64: Parameter<bigint> = {
  type: NUMBER,
  read(value) {
    const number = bigInteger.read(value);
    return BigInt.asIntN(64, number) === number ? number : fail('a number is out of range');
  },
};

export const integer: Parameter<number> = { type: NUMBER, read: (value) => Number(int64.read(value)) };

export function list<T>(element: Parameter<T>): Parameter<T[]> {
  return { type: listOf(element.type), read: (value) => elementsOf(value).map((item) => element.read(item)) };
}

export function rest<T>(parameter: Parameter<T>): Parameter<T[]> {
  return { ...parameter, variadic: true, read: (value) => elementsOf(value).map((item) => parameter.read(item)) };
}

function converted(parameters: readonly Parameter<unknown>[], args: readonly Value[]): Value[] {
  const variadic = parameters.find((parameter) => parameter.variadic);
  if (args.length < parameters.length - (variadic ? 1 : 0)) fail('too few arguments');
  return args.map((arg, index) => {
    const { type, nullable } = parameters[index] ?? variadic ?? fail('too many arguments');
    return nullable ? convert(arg, type) : convertPresent(arg, type, `argument ${index + 1}`);
  });
}

function read<Args extends unknown[]>(parameters: readonly Parameter<unknown>[], args: readonly Value[]): Args {
  return parameters.map((parameter, index) =>
    parameter.read((parameter.variadic ? undefined : args[index]) ?? tupleValue(args.slice(index))),
  ) as Args;
}

/** A function that needs all of its arguments wholly known, and whose result carries all their marks. */
export function strict<Args extends unknown[]>(
  parameters: Parameters<Args>,
  returns: Type,
  run: (...args: Args) => Value | string | boolean | undefined,
): TerraformFunction {
  return (given, name) => {
    const args = converted(parameters, given);
    if (timingOfAll(args)) return unknownFrom(args, returns);
    for (const arg of args) spend(sizeOf(arg));
    const result = run(...read<Args>(parameters, args));
    if (result === undefined) return unsupported(`the result of ${name}()`, args, returns);
    const value =
      typeof result === 'string' ? stringValue(result) : typeof result === 'boolean' ? boolValue(result) : result;
    spend(sizeOf(value));
    return mark(resultOf(value, args), joinAll(args.map(deepMarks)));
  };
}

/** A function that moves elements about without reading them, and so sees to unknowns and marks itself. */
export function structural<Args extends unknown[]>(
  parameters: Parameters<Args>,
  run: (...args: Args) => Value | undefined,
): TerraformFunction {
  return (given) => run(...read<Args>(parameters, converted(parameters, given)));
}
