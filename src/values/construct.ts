import type { Decimal } from 'decimal.js';
import { UNMARKED } from './marks.js';
import { decimalOf } from './numbers.js';
import {
  type BoolValue,
  LINEAGE,
  type Lineage,
  type Mapping,
  type Marks,
  type NullValue,
  type NumberValue,
  type Sequence,
  type StringValue,
  type Timing,
  type Type,
  type Unknown,
  type Value,
} from './value.js';

export const ANY: Type = { kind: 'any' };
export const STRING: Type = { kind: 'string' };
export const NUMBER: Type = { kind: 'number' };
export const BOOL: Type = { kind: 'bool' };

/** Nothing below U+0300 combines or decomposes, and normalising is slow. */
export function normalized(text: string): string {
  return /[\u0300-\uffff]/.test(text) ? text.normalize('NFC') : text;
}

export function nullValue(type: Type = ANY, marks: Marks = UNMARKED): NullValue {
  return { kind: 'null', type, marks };
}

export function stringValue(text: string, marks: Marks = UNMARKED, lineage?: Lineage): StringValue {
  return { kind: 'string', value: normalized(text), marks, [LINEAGE]: lineage };
}

export function numberValue(number: number | string | Decimal, marks: Marks = UNMARKED): NumberValue {
  return { kind: 'number', value: decimalOf(number), marks };
}

export function boolValue(value: boolean, marks: Marks = UNMARKED): BoolValue {
  return { kind: 'bool', value, marks };
}

export function tupleValue(elements: readonly Value[], marks: Marks = UNMARKED): Sequence {
  return { kind: 'tuple', elements, marks };
}

/** The elements must already have the type. */
export function listValue(elements: readonly Value[], elementType: Type, marks: Marks = UNMARKED): Sequence {
  return { kind: 'list', elements, elementType, marks };
}

export function stringList(texts: readonly string[], marks: Marks = UNMARKED): Sequence {
  return listValue(
    texts.map((text) => stringValue(text)),
    STRING,
    marks,
  );
}

/** Of two entries with one key, the later wins. */
export function objectValue(entries: Iterable<readonly [string, Value]>, marks: Marks = UNMARKED): Mapping {
  const given = new Map<string, Value>();
  for (const entry of entries) given.set(normalized(entry[0]), entry[1]);
  return { kind: 'object', entries: inKeyOrder(given), marks };
}

/** The keys must be normalised. */
export function inKeyOrder(entries: ReadonlyMap<string, Value>): ReadonlyMap<string, Value> {
  if (entries.size < 2) return entries;
  const sorted = new Map<string, Value>();
  for (const key of [...entries.keys()].sort(compareText)) sorted.set(key, entries.get(key) as Value);
  return sorted;
}

/** The entries must already have the type. */
export function mapValue(
  entries: Iterable<readonly [string, Value]>,
  elementType: Type,
  marks: Marks = UNMARKED,
): Mapping {
  return { kind: 'map', entries: objectValue(entries).entries, marks, elementType };
}

const NO_SHAPE: Partial<Unknown> = {};

export function unknownValue(
  timing: Timing,
  marks: Marks,
  shape?: Partial<Omit<Unknown, 'kind' | 'timing' | 'marks'>>,
): Unknown {
  // One layout for every unknown keeps the code that reads them fast, which a spread would not.
  const {
    type = ANY,
    element,
    key,
    attribute,
    wholeTiming,
    partial,
    near,
    outlines,
    mayBeNull,
    identity,
    [LINEAGE]: lineage,
  } = shape ?? NO_SHAPE;
  return {
    kind: 'unknown',
    timing,
    marks,
    type,
    element,
    key,
    attribute,
    wholeTiming,
    partial,
    near,
    outlines,
    mayBeNull,
    identity,
    [LINEAGE]: lineage,
  };
}

/** Terraform orders strings by code point, where JavaScript goes by UTF-16 code unit. */
export function compareText(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let index = 0; index < shared; index++) {
    if (a.charCodeAt(index) !== b.charCodeAt(index)) return (a.codePointAt(index) ?? 0) - (b.codePointAt(index) ?? 0);
  }
  return a.length - b.length;
}
