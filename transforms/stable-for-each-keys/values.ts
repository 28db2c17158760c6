import {
  Derivation,
  isMappingType,
  isPrimitiveType,
  isSequenceType,
  joinMarks,
  loopVariables,
  originsOf,
  stringValue,
  textOf,
  timingOf,
  typeOf,
  unknownValue,
  type Value,
  worstTiming,
} from '#analysis';

/** What a loop over the value binds; nothing if it is no collection. */
export function pairsOf(value: Value): { key: Value; value: Value }[] {
  return value.kind === 'null' || isPrimitiveType(typeOf(value)) ? [] : loopVariables(value);
}

function keyKind(value: Value): string | undefined {
  return value.kind === 'unknown' && value.key ? typeOf(value.key).kind : undefined;
}

export function isList(value: Value): boolean {
  return isSequenceType(typeOf(value)) || keyKind(value) === 'number';
}

export function isMap(value: Value): boolean {
  return isMappingType(typeOf(value)) || (keyKind(value) === 'string' && !isList(value));
}

export function isSetValue(value: Value): boolean {
  return typeOf(value).kind === 'set';
}

/** Whether it rests on a call of `merge()` that Terraform rejects. */
export function isFailedMerge(value: Pick<Value, 'marks'>): boolean {
  return originsOf([value.marks]).some(
    ({ kind, description }) => kind === 'invalid' && description.includes('merge()'),
  );
}

export function joinKeys(prefix: Value, key: Value): Value {
  const marks = joinMarks(prefix.marks, key.marks);
  const [left, right] = [textOf(prefix), textOf(key)];
  if (left !== undefined && right !== undefined)
    return stringValue(`${left}/${right}`, marks, new Derivation('joined', [prefix, key]));
  return unknownValue(worstTiming(timingOf(prefix) ?? 'plan', timingOf(key)), marks);
}
