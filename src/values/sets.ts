import { compareText, unknownValue } from './construct.js';
import { isCollection } from './contents.js';
import { distinctValues } from './equality.js';
import { deepMarks, joinAll, joinMarks } from './marks.js';
import { compactText } from './numbers.js';
import { setOf } from './types.js';
import { either, timingOfAll } from './unknowns.js';
import type { Marks, Type, Value } from './value.js';

/** The elements must already have the type. They decide the set's length and order, so it takes on all their marks. */
export function setValue(elements: readonly Value[], elementType: Type, ownMarks: Marks): Value {
  const marks = joinMarks(ownMarks, joinAll(elements.map(deepMarks)));
  const timing = timingOfAll(elements);
  if (timing) return unknownValue(timing, marks, { type: setOf(elementType), element: either(elements) });
  return { kind: 'set', elements: inSetOrder(distinctValues(elements)), elementType, marks };
}

function inSetOrder(elements: Value[]): Value[] {
  if (!elements.some(isCollection)) return elements.sort(comparePrimitives);
  const hashed = elements.map((element) => ({ element, hash: hashOf(element) }));
  return hashed.sort((a, b) => compareText(a.hash, b.hash)).map(({ element }) => element);
}

function comparePrimitives(a: Value, b: Value): number {
  if (a.kind === 'string' && b.kind === 'string') return compareText(a.value, b.value);
  if (a.kind === 'number' && b.kind === 'number') return a.value.comparedTo(b.value);
  if (a.kind === 'bool' && b.kind === 'bool') return Number(a.value) - Number(b.value);
  return Number(a.kind === 'null') - Number(b.kind === 'null');
}

/** Terraform orders a set of collections by the text that it hashes, so `{ n = 10 }` comes before `{ n = 9 }`. */
function hashOf(value: Value): string {
  const joined = (parts: Iterable<Value>): string => Array.from(parts, (part) => `${hashOf(part)};`).join('');
  switch (value.kind) {
    case 'null':
    case 'unknown':
      return '~';
    case 'string':
      return goQuoted(value.value);
    case 'number':
      return compactText(value.value.toSignificantDigits(10), 10);
    case 'bool':
      return value.value ? 'T' : 'F';
    case 'tuple':
      return `<${joined(value.elements)}>`;
    case 'object':
      return `<${joined(value.entries.values())}>`;
    case 'map':
      return `{${[...value.entries].map(([key, entry]) => `${goQuoted(key)}:${hashOf(entry)};`).join('')}}`;
    default:
      return `[${joined(value.elements)}]`;
  }
}

function goQuoted(text: string): string {
  const escaped = text.replace(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (character) => {
    const letter = 'abfnrtv"\\'['\x07\b\f\n\r\t\v"\\'.indexOf(character)];
    if (letter) return `\\${letter}`;
    const code = character.codePointAt(0) ?? 0;
    const [prefix, width] = code < 0x80 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
    return `\\${prefix}${code.toString(16).padStart(width, '0')}`;
  });
  return `"${escaped}"`;
}
