import {
  ANY,
  BOOL,
  boolValue,
  listValue,
  mapValue,
  NUMBER,
  nullValue,
  numberValue,
  objectValue,
  stringValue,
  tupleValue,
  unknownValue,
} from './construct.js';
import { childrenOf, isCollection, isMapping, isSequence, mapChildren } from './contents.js';
import { identityOf } from './equality.js';
import { attempt, EvaluationError } from './errors.js';
import { spend } from './limits.js';
import { deepMarks, joinMarks, mark } from './marks.js';
import { numberText, RELIABLE_DIGITS } from './numbers.js';
import { setValue } from './sets.js';
import {
  HIDDEN,
  hasAny,
  isMappingType,
  isPrimitiveType,
  isSequenceType,
  partsOf,
  sameType,
  typeOf,
  unify,
  withoutOptional,
} from './types.js';
import { attributeOf, either, elementOf, timingOf, unknownFrom, unsupported, worstTiming } from './unknowns.js';
import { LINEAGE, type Mapping, type Marks, type Type, type Unknown, type Value } from './value.js';

type CollectionType = Extract<Type, { element: Type }>;
type ObjectType = Extract<Type, { kind: 'object' }>;

/** A known string, number or bool as Terraform converts it to a string. */
export function textOf(value: Value): string | undefined {
  if (value.kind === 'string') return value.value;
  if (value.kind === 'number') return numberText(value.value);
  return value.kind === 'bool' ? String(value.value) : undefined;
}

/** Converts as Terraform does, and fills in the defaults of `optional()`. */
export function convert(value: Value, type: Type): Value {
  if (type === HIDDEN) return blurred(value);
  if (type.kind === 'any') return value;
  if (isPrimitiveType(type) && value.kind === type.kind) return value;
  spend(1);
  if (value.kind === 'null') return nullValue(withoutOptional(type), value.marks);
  if (value.kind === 'unknown') return keepingIdentity(value, convertUnknown(value, type), type);
  if ('element' in type) return toCollection(value, type);
  if (type.kind === 'object' && isMapping(value)) return toObject(value, type);
  if (type.kind === 'tuple' && isSequence(value) && value.elements.length === type.elements.length) {
    return tupleValue(
      value.elements.map((element, index) => convert(element, type.elements[index] ?? ANY)),
      value.marks,
    );
  }
  const converted = toPrimitive(value, type);
  if (!converted) throw mismatch(value, type);
  return converted;
}

/** Converts where null will not do, as for an operand. `role` names the value in the error. */
export function convertPresent(value: Value, type: Type, role: string): Value {
  if (value.kind === 'null') throw new EvaluationError(`${role} is null`, value.marks);
  return convert(value, type);
}

/** The one type that Terraform gives to all of these values. */
export function commonType(values: readonly Value[]): Type {
  const type = unify(values.map(typeOf));
  if (!type) throw new EvaluationError('the values have no type in common', deepMarks(tupleValue(values)));
  return type;
}

export function parseNumber(text: string, marks: Marks): Value {
  const number = numberValue(text, marks);
  return text.length > RELIABLE_DIGITS && number.value.precision() > RELIABLE_DIGITS
    ? unsupported('a number with so many digits', [number], NUMBER)
    : number;
}

function mismatch(value: Value, type: Type): EvaluationError {
  return new EvaluationError(`cannot convert this ${typeOf(value).kind} to ${type.kind}`, value.marks);
}

function toPrimitive(value: Value, type: Type): Value | undefined {
  if (type.kind === 'string') {
    const text = textOf(value);
    return text === undefined ? undefined : stringValue(text, value.marks);
  }
  if (value.kind !== 'string') return undefined;
  const text = value.value;
  if (type.kind === 'bool' && /^(true|false|1|0)$/.test(text))
    return boolValue(text === 'true' || text === '1', value.marks);
  if (type.kind !== 'number') return undefined;
  if (/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text)) return parseNumber(text, value.marks);
  return /^[+-]?(inf|[\d.]+p[+-]?\d+)$/i.test(text)
    ? unsupported('an infinite or binary number', [value], NUMBER)
    : undefined;
}

function toCollection(value: Value, type: CollectionType): Value {
  if (!isCollection(value) || isMapping(value) !== (type.kind === 'map')) throw mismatch(value, type);
  if (value.kind === type.kind && (type.element === ANY || sameType(typeOf(value), type))) return value;

  let elements = childrenOf(value).map((element) => convert(element, type.element));
  let elementType = withoutOptional(type.element);
  if (elements.length === 0) {
    if (elementType === ANY) elementType = value.elementType ?? ANY;
  } else if (hasAny(elementType)) {
    elementType = commonType(elements);
    elements = elements.map((element) => convert(element, elementType));
  }
  if (type.kind === 'set') return setValue(elements, elementType, value.marks);
  if (!isMapping(value)) return listValue(elements, elementType, value.marks);
  const entries = [...value.entries.keys()].map((key, index) => [key, elements[index] ?? nullValue()] as const);
  return mapValue(entries, elementType, value.marks);
}

function toObject(value: Mapping, type: ObjectType): Value {
  const entries = [...type.attributes].map(([name, attributeType]) => {
    const given = value.entries.get(name);
    if (!given && !type.optional?.has(name))
      throw new EvaluationError(`the attribute "${name}" is required`, value.marks);
    return [name, convert(orDefault(given ?? nullValue(), type.optional?.get(name)), attributeType)] as const;
  });
  return objectValue(entries, value.marks);
}

/** The fallback in place of a null. An unknown may be null, so what it says of its elements must cover both. */
export function orDefault(given: Value, fallback: Value | undefined): Value {
  if (fallback && given.kind === 'null') return mark(fallback, given.marks);
  return fallback && given.kind === 'unknown' && given.element ? either([given, fallback]) : given;
}

/** A conversion to a collection may reorder or fill in, so its result is another unknown than the one converted. */
function keepingIdentity(value: Unknown, converted: Value, type: Type): Value {
  const { identity } = value;
  if (!identity || converted.kind !== 'unknown') return converted;
  if (isPrimitiveType(type) || sameType(value.type, type)) return { ...converted, identity };
  return { ...converted, identity: { operation: `as ${describeType(type)}`, operands: [value] } };
}

function describeType(type: Type): string {
  if (type.kind !== 'object') return `${type.kind}(${partsOf(type).map(describeType).join()})`;
  const attributes = [...type.attributes].map(([name, part]) => {
    const fallback = type.optional?.get(name);
    return `${name}=${describeType(part)}${fallback ? identityOf(fallback) : ''}`;
  });
  return `object(${attributes.sort().join()})`;
}

const FAMILIES = [isPrimitiveType, isSequenceType, isMappingType];

function convertUnknown(value: Unknown, type: Type): Value {
  const isInFamily = (family: (type: Type) => boolean): boolean => family(value.type) && family(type);
  if (value.type.kind !== 'any' && !FAMILIES.some(isInFamily)) throw mismatch(value, type);
  if (isPrimitiveType(type))
    return value.type.kind === type.kind
      ? value
      : unknownValue(value.timing, value.marks, { type, [LINEAGE]: value[LINEAGE] });

  // A summary that does not convert proves no error: the collection may be empty, or the attribute absent.
  const convertPart = (part: Value, partType: Type): Value => {
    const converted = attempt(() => convert(part, partType));
    if (!(converted instanceof EvaluationError)) return converted;
    return unknownValue(timingOf(part) ?? 'plan', deepMarks(part), { type: withoutOptional(partType) });
  };
  const plain = withoutOptional(type);
  if (type.kind === 'object') {
    const attribute = (name: string): Value | undefined => {
      const attributeType = type.attributes.get(name);
      if (!attributeType) return undefined;
      const fallback = type.optional?.get(name);
      const given = attributeOf(value, name) ?? nullValue();
      // What a partial object gives may be absent, and so give way to null or the default.
      const doubtful = (value.partial || (value.element && !value.attribute)) && type.optional?.has(name);
      const part = doubtful ? unknownValue(timingOf(given) ?? 'plan', deepMarks(given)) : orDefault(given, fallback);
      return convertPart(part, attributeType);
    };
    return unknownValue(value.timing, value.marks, {
      type: plain,
      attribute,
      element: value.element && unknownFrom([value]),
      wholeTiming: timingOf(value),
    });
  }
  const summary = elementOf(value);
  if (!('element' in type) || !summary) return { ...value, type: plain };

  const element = convertPart(summary, type.element);
  const shape = { type: type.element.kind === 'any' ? { kind: type.kind, element: typeOf(element) } : plain, element };
  if (type.kind !== 'set')
    return unknownValue(value.timing, value.marks, { key: type.kind === 'map' ? value.key : undefined, ...shape });
  return unknownValue(worstTiming(value.timing, timingOf(element)), joinMarks(value.marks, deepMarks(element)), shape);
}

/** A value after conversion to a type that we cannot see: its numbers and bools may have become strings. */
function blurred(value: Value): Value {
  spend(1);
  if (value.kind === 'number' || value.kind === 'bool')
    return unsupported('a conversion to a type that is not known', [value]);
  if (value.kind === 'unknown') return value.type === NUMBER || value.type === BOOL ? { ...value, type: ANY } : value;
  if (!isCollection(value)) return value;
  const result = mapChildren(value, blurred);
  if (timingOf(result) === undefined) return value;
  if (result.kind === 'set') return setValue(result.elements, HIDDEN, value.marks);
  return result.elementType ? { ...result, elementType: HIDDEN } : result;
}
