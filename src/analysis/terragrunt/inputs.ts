// How Terragrunt merges `inputs`, and what Terraform makes of one.
import { isCertain } from '../../values/access.js';
import { ANY, nullValue, objectValue, STRING, stringValue, tupleValue, unknownValue } from '../../values/construct.js';
import { isMapping, isSequence } from '../../values/contents.js';
import { textOf } from '../../values/convert.js';
import { jsonText } from '../../values/json.js';
import { deepMarks, joinMarks, mark } from '../../values/marks.js';
import { ANY_TEXT } from '../../values/outlines.js';
import { isPrimitiveType } from '../../values/types.js';
import { timingOf, unknownFrom } from '../../values/unknowns.js';
import type { Mapping, Value } from '../../values/value.js';
import { type Given, givenAsText } from '../value-sources.js';

type Lookup = (name: string) => Value | undefined;

/** The lookups that give a known value only for a key that is sure to be there. */
const strictLookups = new WeakSet<Lookup>();

/** What a map holds under a key: undefined if it surely lacks the key, and an unknown if it may. */
export function entryOf(map: Value, name: string): Value | undefined {
  if (map.kind === 'null') return undefined;
  if (map.kind !== 'unknown' && !isMapping(map)) return unknownFrom([map]);
  const lookup = map.kind === 'unknown' ? map.attribute : (key: string) => map.entries.get(key);
  if (!lookup) return unknownFrom([map]);
  const entry = lookup(name);
  return entry && (isCertain(map) || strictLookups.has(lookup) ? mark(entry, map.marks) : unknownFrom([map, entry]));
}

/** Two maps as one. A map that is not known hides only the keys that the later one leaves to it. */
export function mergeMaps(earlier: Value, later: Value, isDeep: boolean): Value {
  if (earlier.kind === 'null' || later.kind === 'null') return later.kind === 'null' ? earlier : later;
  const attribute: Lookup = (name) => {
    const winner = entryOf(later, name);
    if (winner && !isDeep) return winner;
    const loser = entryOf(earlier, name);
    return winner && loser ? mergeDeeply(loser, winner) : (winner ?? loser);
  };
  if (isMapping(earlier) && isMapping(later)) {
    const names = new Set([...earlier.entries.keys(), ...later.entries.keys()]);
    return objectValue([...names].map((name) => [name, attribute(name) as Value]));
  }
  strictLookups.add(attribute);
  return unknownValue('plan', joinMarks(earlier.marks, later.marks), { attribute, partial: true, wholeTiming: 'plan' });
}

/** Lists are joined and maps are merged. Of any other two values, the later wins. */
function mergeDeeply(earlier: Value, later: Value): Value {
  if (isSequence(earlier) && isSequence(later))
    return tupleValue([...earlier.elements, ...later.elements], joinMarks(earlier.marks, later.marks));
  if (isMapping(earlier) && isMapping(later)) return mergeMaps(earlier, later, true);
  return mayBeCollection(earlier) && mayBeCollection(later) && (earlier.kind === 'unknown' || later.kind === 'unknown')
    ? unknownFrom([earlier, later])
    : later;
}

function mayBeCollection(value: Value): boolean {
  return value.kind === 'unknown' ? !isPrimitiveType(value.type) : isSequence(value) || isMapping(value);
}

/** A value after its way through JSON, which knows no sets, lists or maps. `convertText` is applied to each string. */
export function throughJson(value: Value, convertText: (text: string) => string = (text) => text): Value {
  const convert = (part: Value): Value => throughJson(part, convertText);
  if (value.kind === 'string') return stringValue(convertText(value.value), value.marks);
  if (isSequence(value)) return tupleValue(value.elements.map(convert), value.marks);
  if (isMapping(value)) return objectValue(entriesOf(value, convert), value.marks);
  if (value.kind === 'null') return nullValue(ANY, value.marks);
  // What is known of a set's order and type would not hold for the tuple that it becomes.
  return value.kind === 'unknown' && value.type.kind === 'set' ? unknownFrom([value]) : value;
}

function entriesOf(map: Mapping, convert: (value: Value) => Value): [string, Value][] {
  return Array.from(map.entries, ([key, entry]) => [key, convert(entry)]);
}

/** The JSON text of a value, with `ANY_TEXT` for each part that is not known. */
export function jsonOutline(value: Value): string {
  if (value.kind === 'unknown') return ANY_TEXT;
  if (isSequence(value)) return `[${value.elements.map(jsonOutline).join()}]`;
  if (!isMapping(value)) return jsonText(value);
  const members = Array.from(value.entries, ([key, entry]) => `${jsonText(stringValue(key))}:${jsonOutline(entry)}`);
  return `{${members.join()}}`;
}

/**
 * Terragrunt passes an input in the environment: a string as it is, and anything else as JSON, with each `${` escaped.
 * Terraform takes that text as it is, or reads it as HCL.
 */
export function givenAsInput(input: Value, description: string): Given {
  return (takesText) => {
    const marks = deepMarks(input);
    if (input.kind === 'unknown' && (takesText || !mayBeCollection(input)))
      return takesText ? unknownValue(input.timing, marks, { type: STRING }) : unknownFrom([input]);
    const escaped = throughJson(input, (text) => text.replace(/\$?\$\{/g, () => '$${'));
    if (timingOf(input) === undefined)
      return mark(givenAsText(textOf(input) ?? jsonText(escaped), description)(takesText), marks);
    if (takesText) return unknownFrom([input], STRING);
    const read = (text: string): string => textOf(givenAsText(jsonText(stringValue(text)), description)(false)) ?? text;
    return throughJson(escaped, read);
  };
}
