import { ANY, mapValue, NUMBER, objectValue, STRING, unknownValue } from './construct.js';
import { byContents, childrenOf, isCollection, isMapping, isSequence, lengthOf } from './contents.js';
import { equals } from './equality.js';
import { spend } from './limits.js';
import { computedFrom, Derivation } from './lineage.js';
import { deepMarks, joinAll, joinMarks, mark, marksOf } from './marks.js';
import { outlinesOfEither } from './outlines.js';
import { isMappingType, isSequenceType, listOf, mapOf, partsOf, sameType, typeOf } from './types.js';
import { LINEAGE, type Marks, type Timing, type Type, type Unknown, type Value } from './value.js';

const RANK = { plan: 0, unsure: 1, apply: 2 };

export function worstTiming(a: Timing, b: Timing | undefined): Timing;
export function worstTiming(a: Timing | undefined, b: Timing): Timing;
export function worstTiming(a: Timing | undefined, b: Timing | undefined): Timing | undefined;
export function worstTiming(a: Timing | undefined, b: Timing | undefined): Timing | undefined {
  return a === undefined || (b !== undefined && RANK[b] > RANK[a]) ? b : a;
}

const timingOfChildren = byContents((collection) => timingOfAll(childrenOf(collection)));

/** When all of a value is known; undefined if we know it now. */
export function timingOf(value: Value): Timing | undefined {
  if (isCollection(value)) return timingOfChildren(value);
  if (value.kind !== 'unknown') return undefined;
  const inside = worstTiming(value.element && timingOf(value.element), value.key && timingOf(value.key));
  return worstTiming(worstTiming(value.timing, value.wholeTiming), inside);
}

export function timingOfAll(values: readonly Value[]): Timing | undefined {
  return values.reduce<Timing | undefined>((worst, value) => worstTiming(worst, timingOf(value)), undefined);
}

/** When the values themselves are known, whatever is inside them. */
export function outerTiming(values: readonly Value[]): Timing | undefined {
  return values.reduce<Timing | undefined>(
    (worst, value) => (value.kind === 'unknown' ? worstTiming(worst, value.timing) : worst),
    undefined,
  );
}

/** When the instance keys that a value gives as a `for_each` are known; undefined if we know them now. */
export function keysTimingOf(value: Value): Timing | undefined {
  if (value.kind !== 'unknown') return undefined;
  return value.type.kind === 'set' ? timingOf(value) : worstTiming(value.timing, value.key && timingOf(value.key));
}

/** A list or tuple whose length we do not know. */
export function unknownList(timing: Timing, marks: Marks, element?: Value): Unknown {
  return unknownValue(timing, marks, { type: listOf(element ? typeOf(element) : ANY), element });
}

/** A map or object whose keys we do not know. */
export function unknownMap(timing: Timing, marks: Marks, element?: Value, key?: Value): Unknown {
  return unknownValue(timing, marks, { type: mapOf(element ? typeOf(element) : ANY), element, key });
}

/** The result of an operation that needs all of its operands, not all of which we know. */
export function unknownFrom(operands: readonly Value[], type: Type = ANY): Unknown {
  const lineage = type.kind === 'string' || type.kind === 'any' ? computedFrom(operands) : undefined;
  return unknownValue(timingOfAll(operands) ?? 'plan', joinAll(operands.map(deepMarks)), { type, [LINEAGE]: lineage });
}

/** Giving up: Terraform computes `what` from these operands, and we do not. */
export function unsupported(what: string, operands: readonly Value[], type: Type = ANY): Unknown {
  return mark(unknownFrom(operands, type), marksOf({ kind: 'unsupported', description: what }));
}

/** A value that is chosen by something of this timing. If Terraform cannot choose while planning, it sees none of it. */
export function chosenAt(timing: Timing, value: Value, marks: Marks): Value {
  if (timing === 'plan') return mark(value, marks);
  return unknownValue(worstTiming(timing, timingOf(value)), joinMarks(deepMarks(value), marks), {
    type: typeOf(value),
    [LINEAGE]: new Derivation('whole', [value]),
  });
}

const summaryOfChildren = byContents((collection) =>
  lengthOf(collection) > 0 ? either(childrenOf(collection)) : undefined,
);

/** What every element of a collection looks like, without the collection's own marks. Undefined if it has none. */
export function elementOf(collection: Value): Value | undefined {
  if (isCollection(collection)) return summaryOfChildren(collection);
  if (collection.kind !== 'unknown') return undefined;
  const { element, timing, type, marks, wholeTiming } = collection;
  if (element) return timing === 'plan' ? element : chosenAt(timing, element, marks);
  return unknownValue(worstTiming(timing, wholeTiming), marks, { type: sharedType(partsOf(type)) });
}

/** What every key of a collection looks like in a `for`. */
export function keyOf(collection: Value): Value {
  const type = typeOf(collection);
  const element = type.kind === 'set' ? elementOf(collection) : undefined;
  if (element) return element;
  if (collection.kind === 'unknown' && collection.key)
    return chosenAt(collection.timing, collection.key, collection.marks);
  const keyType = isMappingType(type) ? STRING : isSequenceType(type) ? NUMBER : ANY;
  return unknownValue(outerTiming([collection]) ?? 'plan', collection.marks, { type: keyType });
}

/** What every element of all these collections looks like. */
export function elementOfAll(collections: readonly Value[]): Value | undefined {
  const elements = collections.flatMap((collection) => elementOf(collection) ?? []);
  return elements.length > 0 ? either(elements) : undefined;
}

/** What a value holds under a name, if it may have that attribute. */
export function attributeOf(value: Value, name: string): Value | undefined {
  if (isMapping(value)) return value.entries.get(name);
  if (value.kind !== 'unknown') return undefined;
  if (value.attribute) return value.attribute(name);
  if (value.type.kind !== 'object' || value.element) return elementOf(value);
  const type = value.type.attributes.get(name);
  return type && unknownValue(worstTiming(value.timing, value.wholeTiming), value.marks, { type });
}

/** What is known of a value that is one of these, chosen while planning. */
export function either(values: readonly Value[]): Value {
  const first = values[0];
  if (first && values.every((value) => value === first)) return first;
  spend(values.length);
  const marks = joinAll(values.map((value) => value.marks));
  if (!first) return unknownValue('plan', marks);
  if (values.every((value) => timingOf(value) === undefined && equals(value, first))) {
    if (!isCollection(first) || first.kind === 'set') return { ...first, marks };
  }
  return partByPart(first, values, marks) ?? summary(values, marks);
}

function partByPart(first: Value, values: readonly Value[], marks: Marks): Value | undefined {
  if (!isCollection(first) || first.kind === 'set') return undefined;
  const alike = values.every(
    (value) =>
      isCollection(value) &&
      value.kind === first.kind &&
      lengthOf(value) === lengthOf(first) &&
      sameType(value.elementType ?? ANY, first.elementType ?? ANY),
  );
  if (!alike) return undefined;
  if (isSequence(first)) {
    const rows = values.filter(isSequence);
    const elements = first.elements.map((_, index) => either(rows.flatMap((row) => row.elements[index] ?? [])));
    return { ...first, elements, marks };
  }
  const rows = values.filter(isMapping);
  const names = [...first.entries.keys()];
  if (!rows.every((row) => names.every((name) => row.entries.has(name)))) return undefined;
  const entries = names.map((name) => [name, either(rows.flatMap((row) => row.entries.get(name) ?? []))] as const);
  return first.elementType ? mapValue(entries, first.elementType, marks) : objectValue(entries, marks);
}

function summary(values: readonly Value[], marks: Marks): Unknown {
  const timing = outerTiming(values) ?? 'plan';
  const present = values.filter((value) => value.kind !== 'null');
  const type = sharedType(present.map(typeOf));
  const mayBeNull = values.some((value) => value.kind === 'null' || (value.kind === 'unknown' && value.mayBeNull));
  if (!present.some(hasParts)) {
    const lineage = new Derivation('whole', present);
    return unknownValue(timing, marks, { type, mayBeNull, outlines: outlinesOfEither(present), [LINEAGE]: lineage });
  }

  const shape = { type, mayBeNull, element: elementOfAll(present), key: either(present.map(keyOf)) };
  if (!present.some((value) => isMapping(value) || (value.kind === 'unknown' && value.attribute))) {
    return unknownValue(timing, marks, shape);
  }
  const attributes = new Map<string, Value | undefined>();
  const attribute = (name: string): Value | undefined => {
    if (!attributes.has(name)) {
      const found = present.flatMap((value) => attributeOf(value, name) ?? []);
      attributes.set(name, found.length > 0 ? either(found) : undefined);
    }
    return attributes.get(name);
  };
  return unknownValue(timing, marks, { ...shape, attribute, partial: true, wholeTiming: timingOfAll(values) });
}

function hasParts(value: Value): boolean {
  if (value.kind !== 'unknown') return isCollection(value);
  return Boolean(value.element ?? value.attribute) || isSequenceType(value.type) || isMappingType(value.type);
}

/** A type that describes each of these; a tuple of unknown length counts as a list, and such an object as a map. */
function sharedType(types: readonly Type[]): Type {
  const [first = ANY] = types;
  if (types.every((type) => sameType(type, first))) return first;
  for (const [kind, structural] of [
    ['list', 'tuple'],
    ['map', 'object'],
    ['set', 'set'],
  ] as const) {
    if (types.every((type) => type.kind === kind || type.kind === structural)) {
      return { kind, element: sharedType(types.flatMap(partsOf)) };
    }
  }
  return ANY;
}
