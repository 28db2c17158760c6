import {
  boolValue,
  nullValue,
  numberValue,
  objectValue,
  stringValue,
  tupleValue,
  unknownValue,
} from '../values/construct.js';
import { isMapping, isSequence, mapChildren } from '../values/contents.js';
import type { Type, Value } from '../values/value.js';
import { identified } from '../analysis/evaluator/identities.js';
import { MADE_UP } from './stand-ins.js';

/** A made-up value of a type. Values for another `ordinal` differ from it in every string and number. */
export function sampleOf(type: Type, name: string, ordinal: number = 0): Value {
  switch (type.kind) {
    case 'any':
    case 'string':
      return stringValue(`${MADE_UP}${name}-${ordinal}`);
    case 'number':
      return numberValue(2 + ordinal);
    case 'bool':
      return boolValue(true);
    case 'tuple':
      return tupleValue(type.elements.map((element, index) => sampleOf(element, `${name}-${index}`, ordinal)));
    case 'object':
      return objectValue(
        Array.from(type.attributes, ([key, part]) => [key, sampleOf(part, `${name}-${key}`, ordinal)]),
      );
    default: {
      // The items are out of sorted order, as real ones are, so that a lost order shows.
      const ordinals = [2 * ordinal + 1, 2 * ordinal];
      const items = ordinals.map((each) => sampleOf(type.element, name, each));
      return type.kind === 'map'
        ? objectValue(items.map((item, i) => [`${MADE_UP}${ordinals[i]}`, item]))
        : tupleValue(items);
    }
  }
}

/** Another text of the same kind: a number stays one. */
export function otherText(text: string, prefix: string = MADE_UP): string {
  return /^\d{1,9}$/.test(text) ? String(Number(text) + 1000) : prefix + text;
}

/** A value like another, which differs from it in every string and number. */
export function otherThan(value: Value, prefix: string = MADE_UP): Value {
  if (value.kind === 'string')
    return value.value === '' ? value : stringValue(otherText(value.value, prefix), value.marks);
  if (value.kind === 'number') return numberValue(value.value.plus(1000), value.marks);
  if (value.kind === 'unknown') return identified(unknownValue('plan', value.marks), '.another', [value]);
  if (!isSequence(value) && !isMapping(value)) return value;
  const other = mapChildren(value, (child) => otherThan(child, prefix));
  return other.kind === 'set' ? tupleValue(other.elements, other.marks) : other;
}

/** An object without the attributes that its type lets a caller leave out. */
export function withoutOptionals(item: Value, type: Type): Value {
  if (!isMapping(item) || type.kind !== 'object') return item;
  return objectValue(
    Array.from(item.entries, ([name, value]) => [name, type.optional?.has(name) ? nullValue() : value]),
  );
}
