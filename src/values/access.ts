import { NUMBER, normalized, STRING } from './construct.js';
import { isMapping } from './contents.js';
import { convertPresent } from './convert.js';
import { EvaluationError } from './errors.js';
import { joinMarks, mark } from './marks.js';
import { isMappingType, isPrimitiveType, isSequenceType, typeOf } from './types.js';
import { attributeOf, chosenAt, elementOf, outerTiming } from './unknowns.js';
import type { Value } from './value.js';

/** Whether we can tell which attributes or elements a value has. */
export function isCertain(value: Value): boolean {
  return value.kind !== 'unknown' || (value.attribute !== undefined && !value.partial);
}

/** `source.name` */
export function attributeAt(source: Value, name: string): Value {
  const hasAttributes = isMapping(source) || (source.kind === 'unknown' && mayBeMapping(source));
  const found = hasAttributes ? attributeOf(source, normalized(name)) : undefined;
  if (!found) throw new EvaluationError(`this ${source.kind} value has no attribute "${name}"`, source.marks);
  return mark(found, source.marks);
}

function mayBeMapping(value: Value): boolean {
  const type = typeOf(value);
  return type.kind === 'any' || isMappingType(type);
}

/** `source[key]` */
export function elementAt(source: Value, key: Value): Value {
  const marks = joinMarks(source.marks, key.marks);
  const found = source.kind === 'null' || key.kind === 'null' ? undefined : lookUp(source, key);
  if (!found) throw new EvaluationError(`this ${source.kind} value has no element with that key`, marks);
  return chosenAt(outerTiming([key]) ?? 'plan', found, marks);
}

function lookUp(source: Value, key: Value): Value | undefined {
  const type = typeOf(source);
  if (isPrimitiveType(type) || type.kind === 'set') return undefined;
  if (key.kind === 'unknown') return elementOf(source);
  const index = convertPresent(key, isSequenceType(type) ? NUMBER : STRING, 'the key');
  if (index.kind === 'string') return attributeOf(source, index.value);
  if (index.kind !== 'number' || !('elements' in source)) return elementOf(source);
  return index.value.isInteger() ? source.elements[index.value.toNumber()] : undefined;
}
