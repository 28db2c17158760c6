import { Decimal } from 'decimal.js';
import { boolValue, nullValue, numberValue, objectValue, stringValue, tupleValue } from './construct.js';
import { isSequence } from './contents.js';
import { EvaluationError } from './errors.js';
import { checkDepth } from './limits.js';
import { numberText } from './numbers.js';
import type { Value } from './value.js';

/** A number in JSON that JavaScript would round. Equal numbers have equal texts. */
export class LongNumber {
  constructor(readonly text: string) {}

  toString(): string {
    return this.text;
  }
}

/** A number of a JSON text, with every digit. */
export function jsonNumber(text: string): number | LongNumber {
  const number = Number(text);
  if (String(number) === text) return number;
  // The library would turn a vast exponent into zero or infinity.
  if (/e[+-]?0*[1-9]\d{9}/i.test(text)) return new LongNumber(text);
  const exact = new Decimal(text);
  return exact.equals(number) ? number : new LongNumber(exact.toString());
}

export function fromJson(json: unknown): Value {
  return fromJsonAt(json, 0);
}

function fromJsonAt(json: unknown, depth: number): Value {
  checkDepth(depth);
  if (typeof json === 'string') return stringValue(json);
  if (typeof json === 'number') return numberValue(json);
  if (json instanceof LongNumber) return numberValue(json.text);
  if (typeof json === 'boolean') return boolValue(json);
  if (typeof json !== 'object' || json === null) return nullValue();
  if (Array.isArray(json)) return tupleValue(json.map((element) => fromJsonAt(element, depth + 1)));
  return objectValue(Object.entries(json).map(([key, entry]) => [key, fromJsonAt(entry, depth + 1)]));
}

/** For a wholly known value. A number is rounded to the nearest that JavaScript has. */
export function toJson(value: Value): unknown {
  switch (value.kind) {
    case 'unknown':
      throw new EvaluationError('an unknown value has no JSON form', value.marks);
    case 'null':
      return null;
    case 'number':
      return value.value.toNumber();
    case 'string':
    case 'bool':
      return value.value;
    default:
      if (isSequence(value)) return value.elements.map(toJson);
      return Object.fromEntries([...value.entries].map(([key, entry]) => [key, toJson(entry)]));
  }
}

/** The text that `jsonencode` gives for a wholly known value. */
export function jsonText(value: Value): string {
  if (isSequence(value)) return `[${value.elements.map(jsonText).join()}]`;
  if ('entries' in value)
    return `{${[...value.entries].map(([key, entry]) => `${quoted(key)}:${jsonText(entry)}`).join()}}`;
  if (value.kind === 'number') return numberText(value.value);
  return value.kind === 'string' ? quoted(value.value) : JSON.stringify(toJson(value));
}

function quoted(text: string): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(text).replace(/[<>&\u2028\u2029]/g, escape);
}
