import { isCertain } from '../access.js';
import {
  ANY,
  listValue,
  NUMBER,
  numberValue,
  STRING,
  stringValue,
  tupleValue,
  unknownValue,
  compareText,
} from '../construct.js';
import { isCollection, isSequence, lengthOf } from '../contents.js';
import { commonType, convert, textOf } from '../convert.js';
import { distinctValues, identityOf } from '../equality.js';
import { sizeOf, spend } from '../limits.js';
import { lineageOf } from '../lineage.js';
import { deepMarks, joinAll, joinMarks, mark, UNMARKED } from '../marks.js';
import { isMappingType, isPrimitiveType, isSequenceType, listOf, typeOf, unify } from '../types.js';
import {
  chosenAt,
  either,
  elementOf,
  elementOfAll,
  outerTiming,
  timingOf,
  unknownFrom,
  unknownList,
  worstTiming,
} from '../unknowns.js';
import type { Marks, Sequence, Timing, Type, Value } from '../value.js';
import {
  anyValue,
  elementsOf,
  fail,
  type FunctionTable,
  int64,
  integer,
  rest,
  strict,
  structural,
  type TerraformFunction,
  text,
  typed,
} from './signature.js';
import { graphemes } from './strings.js';

/** Fails unless the value is, or may be, a list or tuple. */
export function requireOrdered(value: Value): void {
  const { kind } = typeOf(value);
  if (value.kind === 'null' || (kind !== 'list' && kind !== 'tuple' && kind !== 'any'))
    fail('a list or tuple is required');
}

/** Other elements in the same kind of sequence; a set becomes a list. */
function withElements(source: Sequence, elements: readonly Value[], marks: Marks): Value {
  spend(elements.length);
  return source.elementType ? listValue(elements, source.elementType, marks) : tupleValue(elements, marks);
}

function length(value: Value): Value | undefined {
  if (isCollection(value)) return numberValue(lengthOf(value), value.marks);
  if (value.kind === 'unknown') {
    const timing = value.type.kind === 'set' ? worstTiming(value.timing, timingOf(value)) : value.timing;
    return unknownValue(timing, value.marks, { type: NUMBER });
  }
  if (value.kind !== 'string') fail('a string or a collection is required');
  const characters = graphemes(value.value);
  return characters && numberValue(characters.length, value.marks);
}

function element(source: Value, index: Value): Value {
  requireOrdered(source);
  const marks = joinMarks(source.marks, index.marks);
  if (!isSequence(source) || index.kind === 'unknown') {
    return chosenAt(outerTiming([index]) ?? 'plan', elementOf(source) ?? fail('the list is empty'), marks);
  }
  const count = BigInt(source.elements.length);
  const found = count > 0n ? source.elements.at(Number(int64.read(index) % count)) : undefined;
  return mark(found ?? fail('the list is empty'), marks);
}

function concat(sources: Value[]): Value {
  if (sources.length === 0) fail('too few arguments');
  sources.forEach(requireOrdered);
  const marks = joinAll(sources.map((source) => source.marks));
  const timing = outerTiming(sources);
  if (timing) return unknownList(timing, marks, elementOfAll(sources));
  const type = sources.every((source) => source.kind === 'list') ? unify(sources.map(typeOf)) : undefined;
  const elements = sources.flatMap((source) => elementsOf(type ? convert(source, type) : source));
  spend(elements.length);
  return type?.kind === 'list' ? listValue(elements, type.element, marks) : tupleValue(elements, marks);
}

function flatten(source: Value): Value {
  const { kind } = typeOf(source);
  if (kind !== 'any' && !isSequenceType(typeOf(source))) fail('a list, set or tuple is required');
  const leaves: Value[] = [];
  const marks = new Set<Marks>();
  let timing: Timing | undefined;
  const visit = (value: Value): void => {
    spend(1);
    if (isSequence(value)) {
      marks.add(value.marks);
      value.elements.forEach(visit);
    } else if (
      value.kind !== 'unknown' ||
      isPrimitiveType(value.type) ||
      isMappingType(value.type) ||
      isCertain(value)
    ) {
      leaves.push(value);
    } else {
      marks.add(value.marks);
      timing = worstTiming(timing, value.timing);
      const isList = isSequenceType(value.type) || (value.element !== undefined && !value.attribute);
      const inner = isList ? elementOf(value) : undefined;
      if (inner) visit(inner);
      else leaves.push(unknownFrom([value]));
    }
  };
  visit(source);
  if (!timing) return tupleValue(leaves, joinAll(marks));
  return unknownList(timing, joinAll(marks), leaves.length > 0 ? either(leaves) : undefined);
}

function slice(source: Value, start: Value, end: Value): Value {
  requireOrdered(source);
  const marks = joinMarks(source.marks, start.marks, end.marks);
  const timing = outerTiming([source, start, end]);
  if (timing || !isSequence(source)) return unknownList(timing ?? 'plan', marks, elementOf(source));
  const [from, to] = [integer.read(start), integer.read(end)];
  if (from < 0 || from > to || to > source.elements.length) fail('an index is out of range');
  return withElements(source, source.elements.slice(from, to), marks);
}

function reverse(source: Value): Value {
  if (source.kind === 'unknown') return unknownList(source.timing, source.marks, elementOf(source));
  if (!isSequence(source)) fail('a list, set or tuple is required');
  return withElements(source, source.elements.toReversed(), source.marks);
}

function chunklist(source: Value, size: Value): Value {
  const marks = joinMarks(source.marks, size.marks);
  const timing = outerTiming([source, size]);
  if (timing || !isSequence(source))
    return unknownList(timing ?? 'plan', marks, unknownList(timing ?? 'plan', marks, elementOf(source)));
  const step = integer.read(size) || source.elements.length;
  if (step < 0) fail('the size is negative');
  const chunks: Value[] = [];
  for (let start = 0; start < source.elements.length; start += step) {
    chunks.push(withElements(source, source.elements.slice(start, start + step), UNMARKED));
  }
  return listValue(chunks, typeOf(source), marks);
}

/** A function that reads every element to choose some. Of an unknown list, it keeps what the elements look like. */
function selecting(elementType: Type, select: (elements: readonly Value[]) => readonly Value[]): TerraformFunction {
  return structural([typed(listOf(elementType))], (source) => {
    const marks = deepMarks(source);
    const timing = timingOf(source);
    if (timing || !isSequence(source)) return unknownList(timing ?? 'plan', marks, elementOf(source));
    spend(sizeOf(source));
    return withElements(source, select(source.elements), marks);
  });
}

function sort(source: Value): Value {
  const marks = deepMarks(source);
  if (source.kind === 'unknown') return unknownList(source.timing, marks, unknownFrom([source], STRING));
  spend(sizeOf(source));
  if (!timingOf(source)) {
    const texts = elementsOf(source).map((element) => stringValue(text.read(element), UNMARKED, lineageOf(element)));
    return listValue(
      texts.sort((a, b) => compareText(a.value, b.value)),
      STRING,
      marks,
    );
  }
  const unknown = unknownFrom([source], STRING);
  return listValue(
    elementsOf(source).map(() => unknown),
    STRING,
    marks,
  );
}

function matchkeys(values: Value, keys: Value, wanted: Value): Value {
  const type = commonType([keys, wanted]);
  const identities = elementsOf(convert(keys, type)).map(identityOf);
  const searched = new Set(elementsOf(convert(wanted, type)).map(identityOf));
  if (!isSequence(values) || values.elements.length !== identities.length) fail('the lists differ in length');
  return withElements(
    values,
    values.elements.filter((_, index) => searched.has(identities[index] ?? '')),
    UNMARKED,
  );
}

const anyList = typed(listOf(ANY));

export const listFunctions: FunctionTable = {
  length: structural([anyValue], length),
  element: structural([anyValue, typed(NUMBER)], element),
  concat: structural([rest(anyValue)], concat),
  flatten: structural([anyValue], flatten),
  slice: structural([anyValue, typed(NUMBER), typed(NUMBER)], slice),
  reverse: structural([anyValue], reverse),
  chunklist: structural([anyList, typed(NUMBER)], chunklist),
  distinct: selecting(ANY, distinctValues),
  compact: selecting(STRING, (elements) => elements.filter((item) => textOf(item))),
  sort: structural([typed(listOf(STRING))], sort),
  matchkeys: strict([anyList, anyList, anyList], listOf(ANY), matchkeys),
};
