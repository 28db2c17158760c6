import { ANY, BOOL, boolValue, NUMBER, nullValue, numberValue } from '../construct.js';
import { byContents, childrenOf, isSequence } from '../contents.js';
import { commonType, convert } from '../convert.js';
import { equals, identityOf } from '../equality.js';
import { deepMarks, joinAll, joinMarks, mark, sensitivityOnly } from '../marks.js';
import { isPrimitiveType, typeOf } from '../types.js';
import { chosenAt, either, elementOf, outerTiming, timingOf, timingOfAll, unknownFrom } from '../unknowns.js';
import type { Value } from '../value.js';
import { requireOrdered } from './lists.js';
import { anyOrNull, anyValue, fail, type FunctionTable, list, rest, strict, structural, typed } from './signature.js';

/** The first value that is not empty. An unknown on the way may or may not be the one. */
function firstFilled(values: readonly Value[], isEmpty: (value: Value) => boolean): Value {
  const last = values.findIndex((value) => value.kind !== 'unknown' && !isEmpty(value));
  const examined = last === -1 ? values : values.slice(0, last + 1);
  const candidates = examined.filter((value) => !isEmpty(value));
  if (candidates.length === 0) fail('every argument is null or empty');
  const sensitivity = sensitivityOnly(joinAll(values.map(deepMarks)));
  const marks = joinMarks(joinAll(examined.map((value) => value.marks)), sensitivity);
  return chosenAt(outerTiming(candidates) ?? 'plan', either(candidates), marks);
}

function coalesce(values: Value[]): Value {
  const type = commonType(values);
  // A bare null among collections makes Terraform leave each as it is.
  const isLeft = !isPrimitiveType(type) && values.some((value) => typeOf(value) === ANY);
  const converted = isLeft ? values : values.map((value) => convert(value, type));
  return firstFilled(converted, (value) => value.kind === 'null' || (value.kind === 'string' && value.value === ''));
}

function coalescelist(values: Value[]): Value {
  for (const value of values) if (value.kind !== 'null' || value.type.kind === 'any') requireOrdered(value);
  return firstFilled(values, (value) => value.kind === 'null' || (isSequence(value) && value.elements.length === 0));
}

function one(source: Value): Value {
  const marks = joinMarks(source.marks, sensitivityOnly(deepMarks(source)));
  if (source.kind === 'unknown')
    return chosenAt(source.timing, either([elementOf(source) ?? source, nullValue()]), marks);
  if (!isSequence(source) || source.elements.length > 1)
    fail('a list, set or tuple of at most one element is required');
  return mark(source.elements[0] ?? nullValue(source.elementType), marks);
}

const positionsByIdentity = byContents((collection) => {
  const positions = new Map<string, number[]>();
  childrenOf(collection).forEach((element, index) => {
    const identity = identityOf(element);
    if (!positions.get(identity)?.push(index)) positions.set(identity, [index]);
  });
  return positions;
});

/** Looks in an index, since a loop over a list often searches the same list. */
function positionOf(source: Value, wanted: Value): number | undefined {
  if (!isSequence(source)) fail('a list, set or tuple is required');
  const positions = positionsByIdentity(source).get(identityOf(wanted));
  return positions?.find((index) => equals(source.elements[index] ?? nullValue(), wanted));
}

function contains(source: Value, wanted: Value): Value {
  const marks = joinMarks(deepMarks(source), deepMarks(wanted));
  if (isSequence(source) && source.elements.length === 0) return boolValue(false, marks);
  if (source.kind === 'unknown' || timingOf(wanted)) return unknownFrom([source, wanted], BOOL);
  const found = positionOf(source, wanted) !== undefined;
  return found || !timingOf(source) ? boolValue(found, marks) : unknownFrom([source, wanted], BOOL);
}

function index(source: Value, wanted: Value): Value {
  requireOrdered(source);
  if (timingOfAll([source, wanted])) return unknownFrom([source, wanted], NUMBER);
  const marks = joinMarks(deepMarks(source), deepMarks(wanted));
  return numberValue(positionOf(source, wanted) ?? fail('the item is not in the list'), marks);
}

function isTrue(value: Value): boolean {
  return value.kind === 'bool' && value.value;
}

export const choiceFunctions: FunctionTable = {
  coalesce: structural([rest(anyOrNull)], coalesce),
  coalescelist: structural([rest(anyOrNull)], coalescelist),
  one: structural([anyValue], one),
  contains: structural([anyValue, anyValue], contains),
  index: structural([anyValue, anyValue], index),
  alltrue: strict([list(typed(BOOL))], BOOL, (values) => values.every(isTrue)),
  anytrue: strict([list(typed(BOOL))], BOOL, (values) => values.some(isTrue)),
};
