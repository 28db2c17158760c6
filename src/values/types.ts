import { ANY, BOOL, NUMBER, STRING } from './construct.js';
import { byContents, isSequence } from './contents.js';
import type { Type, Value } from './value.js';

/**
 * The type of an unknown where Terraform knows it and we do not. It differs from the `any` of a bare null or an empty
 * list, which gives way to every other type, only by its identity.
 */
export const HIDDEN: Type = { kind: 'any' };

export function listOf(element: Type): Type {
  return { kind: 'list', element };
}

export function setOf(element: Type): Type {
  return { kind: 'set', element };
}

export function mapOf(element: Type): Type {
  return { kind: 'map', element };
}

export function isSequenceType(type: Type): boolean {
  return type.kind === 'list' || type.kind === 'set' || type.kind === 'tuple';
}

export function isMappingType(type: Type): boolean {
  return type.kind === 'map' || type.kind === 'object';
}

export function isPrimitiveType(type: Type): boolean {
  return type.kind === 'string' || type.kind === 'number' || type.kind === 'bool';
}

const structuralType = byContents((collection): Type => {
  if (isSequence(collection)) return { kind: 'tuple', elements: collection.elements.map(typeOf) };
  return { kind: 'object', attributes: new Map([...collection.entries].map(([name, value]) => [name, typeOf(value)])) };
});

export function typeOf(value: Value): Type {
  switch (value.kind) {
    case 'string':
      return STRING;
    case 'number':
      return NUMBER;
    case 'bool':
      return BOOL;
    case 'null':
      return value.type;
    case 'unknown':
      return hidden(value.type);
    case 'tuple':
    case 'object':
      return structuralType(value);
    default:
      return { kind: value.kind, element: value.elementType ?? ANY };
  }
}

/** The types directly inside a type. */
export function partsOf(type: Type): readonly Type[] {
  if (type.kind === 'tuple') return type.elements;
  if (type.kind === 'object') return [...type.attributes.values()];
  return 'element' in type ? [type.element] : [];
}

function mapParts(type: Type, replace: (part: Type) => Type): Type {
  if (type.kind === 'tuple') return { kind: 'tuple', elements: type.elements.map(replace) };
  if (type.kind !== 'object') return 'element' in type ? { kind: type.kind, element: replace(type.element) } : type;
  return { kind: 'object', attributes: new Map([...type.attributes].map(([name, part]) => [name, replace(part)])) };
}

function byType<T>(compute: (type: Type) => T): (type: Type) => T {
  const facts = new WeakMap<Type, T>();
  return (type) => {
    // A weak entry costs more than the answer for a type with no parts.
    if (type.kind === 'any' || isPrimitiveType(type)) return compute(type);
    let fact = facts.get(type);
    if (fact === undefined) facts.set(type, (fact = compute(type)));
    return fact;
  };
}

const hidden: (type: Type) => Type = byType((type) => (type.kind === 'any' ? HIDDEN : mapParts(type, hidden)));

/** The type that a value has once it meets a constraint. */
export const withoutOptional: (type: Type) => Type = byType((type) => mapParts(type, withoutOptional));

export const hasAny: (type: Type) => boolean = byType((type) => type.kind === 'any' || partsOf(type).some(hasAny));

export function sameType(a: Type, b: Type): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind || a === HIDDEN || b === HIDDEN) return false;
  if (a.kind === 'object' && b.kind === 'object') {
    if (a.attributes.size !== b.attributes.size || a.optional?.size || b.optional?.size) return false;
    return [...a.attributes].every(
      ([name, part]) => b.attributes.has(name) && sameType(part, b.attributes.get(name) ?? ANY),
    );
  }
  const ours = partsOf(a);
  const theirs = partsOf(b);
  return ours.length === theirs.length && ours.every((part, index) => sameType(part, theirs[index] ?? ANY));
}

/** The type that Terraform converts all of these to, as in a conditional; undefined if there is none. */
export function unify(types: readonly Type[]): Type | undefined {
  if (types.length === 2 && types[0] === types[1]) return types[0];
  const concrete = [...new Set(types)].filter((type) => type.kind !== 'any');
  if (types.includes(HIDDEN)) return concrete.some((type) => type.kind === 'string') ? STRING : HIDDEN;
  const [first = ANY] = concrete;
  if (concrete.every((type) => sameType(type, first))) return first;
  if (concrete.every(isPrimitiveType)) return concrete.find((type) => type.kind === 'string');
  if (concrete.every(isMappingType)) return unifyObjects(concrete) ?? unifyElements('map', concrete);
  if (!concrete.every(isSequenceType)) return undefined;

  const sets = concrete.filter((type) => type.kind === 'set');
  if (sets.length === 0) return unifyTuples(concrete) ?? unifyElements('list', concrete);
  // Across these kinds Terraform picks one of the given types, and leaves the others' elements out of the choice.
  const lists = concrete.filter((type) => type.kind === 'list');
  return lists.length > 0 ? unifyElements('list', lists) : unifyElements('set', sets);
}

function unifyElements(kind: 'list' | 'set' | 'map', types: readonly Type[]): Type | undefined {
  const element = unify(types.flatMap(partsOf));
  return element && { kind, element };
}

function unifyTuples(types: readonly Type[]): Type | undefined {
  const rows = types.map(partsOf);
  const [first = []] = rows;
  if (types.some((type) => type.kind !== 'tuple') || rows.some((row) => row.length !== first.length)) return undefined;
  const elements = first.map((_, index) => unify(rows.map((row) => row[index] ?? ANY)));
  return elements.every((element) => element !== undefined) ? { kind: 'tuple', elements } : undefined;
}

function unifyObjects(types: readonly Type[]): Type | undefined {
  if (!types.every((type) => type.kind === 'object')) return undefined;
  const names = [...(types[0]?.attributes.keys() ?? [])];
  if (types.some((type) => type.attributes.size !== names.length)) return undefined;
  const attributes = new Map<string, Type>();
  for (const name of names) {
    const column = types.map((type) => type.attributes.get(name));
    const unified = column.every((type) => type !== undefined) ? unify(column) : undefined;
    if (!unified) return undefined;
    attributes.set(name, unified);
  }
  return { kind: 'object', attributes };
}
