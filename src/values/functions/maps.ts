import { isCertain } from '../access.js';
import { listValue, mapValue, objectValue, STRING, stringList, stringValue, tupleValue } from '../construct.js';
import { childrenOf, isMapping, isSequence } from '../contents.js';
import { convert } from '../convert.js';
import { spend } from '../limits.js';
import { lineageOfKey } from '../lineage.js';
import { deepMarks, joinAll, joinMarks, mark, UNMARKED } from '../marks.js';
import { isMappingType, listOf, mapOf, sameType, typeOf } from '../types.js';
import {
  attributeOf,
  chosenAt,
  either,
  elementOf,
  elementOfAll,
  keyOf,
  outerTiming,
  timingOf,
  timingOfAll,
  unknownList,
  unknownMap,
  worstTiming,
} from '../unknowns.js';
import type { Value } from '../value.js';
import { requireOrdered } from './lists.js';
import {
  anyOrNull,
  anyValue,
  fail,
  type FunctionTable,
  list,
  rest,
  strict,
  structural,
  text,
  typed,
} from './signature.js';

function requireMapping(value: Value): void {
  const type = typeOf(value);
  if (type.kind !== 'any' && !isMappingType(type)) fail('a map or object is required');
}

function keys(source: Value): Value {
  requireMapping(source);
  if (!isMapping(source))
    return unknownList(outerTiming([source]) ?? 'plan', source.marks, convert(keyOf(source), STRING));
  spend(source.entries.size);
  const names = Array.from(source.entries.keys(), (name) => stringValue(name, UNMARKED, lineageOfKey(source, name)));
  return source.kind === 'map' ? listValue(names, STRING, source.marks) : tupleValue(names, source.marks);
}

function values(source: Value): Value {
  requireMapping(source);
  if (!isMapping(source)) return unknownList(outerTiming([source]) ?? 'plan', source.marks, elementOf(source));
  spend(source.entries.size);
  const elements = childrenOf(source);
  return source.elementType
    ? listValue(elements, source.elementType, source.marks)
    : tupleValue(elements, source.marks);
}

function lookup(source: Value, key: Value, defaults: Value[]): Value {
  requireMapping(source);
  if (defaults.length > 1) fail('too many arguments');
  const elementType = source.kind === 'map' ? source.elementType : undefined;
  const fallbacks = defaults.map((fallback) => (elementType ? convert(fallback, elementType) : fallback));
  const marks = joinMarks(source.marks, key.marks);
  const found = key.kind === 'string' ? attributeOf(source, key.value) : elementOf(source);
  const isSure = key.kind === 'string' && isCertain(source);
  if (found && isSure) return mark(found, marks);
  const candidates = found ? [found, ...fallbacks] : fallbacks;
  if (candidates.length === 0) fail('the key is not in the map');
  return chosenAt(outerTiming(isSure ? [] : [source, key]) ?? 'plan', either(candidates), marks);
}

function merge(args: Value[]): Value {
  args.forEach(requireMapping);
  const marks = joinAll(args.map((arg) => arg.marks));
  const sources = args.filter((arg) => arg.kind !== 'null');
  const timing = outerTiming(sources);
  if (timing) {
    const merged = unknownMap(timing, marks, elementOfAll(sources), either(sources.map(keyOf)));
    if (timing !== 'plan') return merged;
    return {
      ...merged,
      attribute: (name) => mergedAttribute(sources, name),
      partial: true,
      wholeTiming: timingOfAll(sources),
    };
  }
  const entries = sources.filter(isMapping).flatMap((source) => [...source.entries]);
  spend(entries.length);
  const [first, ...others] = args.map(typeOf);
  const isMap = first?.kind === 'map' && others.every((type) => sameType(type, first));
  return isMap ? mapValue(entries, first.element, marks) : objectValue(entries, marks);
}

function mergedAttribute(sources: readonly Value[], name: string): Value | undefined {
  const candidates: Value[] = [];
  for (const source of sources.toReversed()) {
    const found = attributeOf(source, name);
    if (found) candidates.push(found);
    if (found && isMapping(source)) break;
  }
  return candidates.length > 0 ? either(candidates) : undefined;
}

function zipmap(names: Value, source: Value): Value {
  requireOrdered(source);
  const marks = joinMarks(deepMarks(names), source.marks);
  const timing = worstTiming(timingOf(names), outerTiming([source]));
  if (timing || !isSequence(source)) return unknownMap(timing ?? 'plan', marks, elementOf(source), elementOf(names));
  const texts = list(text).read(names);
  if (texts.length !== source.elements.length) fail('the lists differ in length');
  spend(texts.length);
  const entries = source.elements.map((element, index) => [texts[index] ?? '', element] as const);
  return source.elementType ? mapValue(entries, source.elementType, marks) : objectValue(entries, marks);
}

function transpose(source: Value): Value {
  const groups = new Map<string, string[]>();
  for (const [key, names] of isMapping(source) ? source.entries : []) {
    for (const name of list(text).read(names)) {
      if (!groups.get(name)?.push(key)) groups.set(name, [key]);
    }
  }
  return mapValue(
    [...groups].map(([name, group]) => [name, stringList(group)]),
    listOf(STRING),
  );
}

export const mapFunctions: FunctionTable = {
  keys: structural([anyValue], keys),
  values: structural([anyValue], values),
  lookup: structural([anyValue, typed(STRING), rest(anyOrNull)], lookup),
  merge: structural([rest(anyOrNull)], merge),
  zipmap: structural([typed(listOf(STRING)), anyValue], zipmap),
  transpose: strict([typed(mapOf(listOf(STRING)))], mapOf(listOf(STRING)), transpose),
};
