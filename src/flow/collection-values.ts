// What kind of collection a value is, also where the value is not known.
import { isIterable, loopVariables } from '../analysis/evaluator/evaluate.js';
import { isMappingType, isSequenceType, typeOf } from '../values/types.js';
import type { Value } from '../values/value.js';

/** What a loop over the value binds; nothing if it is no collection. */
export function pairsOf(value: Value): { key: Value; value: Value }[] {
  return isIterable(value) ? loopVariables(value) : [];
}

function keyKind(value: Value): string | undefined {
  return value.kind === 'unknown' && value.key ? typeOf(value.key).kind : undefined;
}

/** A tuple or a set counts too. */
export function isListValue(value: Value): boolean {
  return isSequenceType(typeOf(value)) || keyKind(value) === 'number';
}

/** An object counts too. */
export function isMapValue(value: Value): boolean {
  return isMappingType(typeOf(value)) || (keyKind(value) === 'string' && !isListValue(value));
}

export function isSetValue(value: Value): boolean {
  return typeOf(value).kind === 'set';
}

/** Whether the values of one expression show it to be a list that has positions. */
export function arePositional(values: readonly Value[]): boolean {
  return values.some(isListValue) && !values.some(isSetValue);
}
