// Compares the attributes of an object that exists with those that a plan gives a new one.
import { LongNumber } from '../values/json.js';
import { isCollection, isObject, type JsonObject } from '../verify/json.js';

/** Stands where the plan does not know a value, and agrees with any. */
const UNKNOWN = Symbol('unknown');

/** A planned value with its mask of unknowns worked in. */
export function withUnknowns(value: unknown, mask: unknown): unknown {
  if (mask === true) return UNKNOWN;
  if (!isCollection(mask) || !isCollection(value)) return value;
  if (Array.isArray(value)) return value.map((element, index) => withUnknowns(element, mask[index]));
  return Object.fromEntries(
    namesIn(value, mask).map((name) => [name, withUnknowns(member(value, name), member(mask, name))]),
  );
}

export function hasUnknown(value: unknown): boolean {
  return value === UNKNOWN || (isCollection(value) && Object.values(value).some(hasUnknown));
}

/** A text that is the same for equal values, unknowns included. */
export function signatureOf(value: unknown): string {
  return JSON.stringify(value, (_, each) => (each === UNKNOWN ? { '\0': true } : each));
}

/**
 * The attributes that are known to differ. Many providers store an empty value, `false` or 0 for an argument that
 * is not set, so those agree with null unless the comparison `isExact`.
 */
export function differingNames(old: JsonObject, planned: JsonObject, isExact: boolean): string[] {
  return namesIn(old, planned).filter((name) => !agrees(member(old, name), member(planned, name), isExact));
}

/** Each known text, number and flag that is not empty, with its path. An object has all those of one that it agrees with. */
export function factsOf(value: unknown, path: string = '', facts: Set<string> = new Set()): Set<string> {
  if (Array.isArray(value)) for (const element of value) factsOf(element, path, facts);
  else if (isObject(value)) for (const [name, each] of Object.entries(value)) factsOf(each, `${path}.${name}`, facts);
  else if (value !== UNKNOWN && !isEmpty(value)) facts.add(`${path}=${String(value)}`);
  return facts;
}

export function textsIn(value: unknown): string[] {
  return isCollection(value) ? Object.values(value).flatMap(textsIn) : typeof value === 'string' ? [value] : [];
}

/** The texts that a mask marks one by one. A collection that is marked whole also holds ordinary names. */
export function markedTexts(value: unknown, mask: unknown): string[] {
  if (!isCollection(value) || !isCollection(mask)) return typeof value === 'string' && mask === true ? [value] : [];
  return Object.entries(mask).flatMap(([name, inner]) => markedTexts(member(value, name), inner));
}

function agrees(old: unknown, planned: unknown, isExact: boolean): boolean {
  if (planned === UNKNOWN) return true;
  if (old === null || planned === null) return isExact ? old === planned : isEmpty(old) && isEmpty(planned);
  if (Array.isArray(old) && Array.isArray(planned)) {
    if (old.length !== planned.length) return false;
    if (planned.every((element, index) => agrees(old[index], element, isExact))) return true;
    // A plan shows a set as a list, in an order that changes with each unknown or default in its elements.
    const mayBeReordered = hasUnknown(planned) || (!isExact && planned.some(isObject));
    return mayBeReordered && agreesInAnyOrder(old, planned, isExact);
  }
  if (isObject(old) && isObject(planned))
    return namesIn(old, planned).every((name) => agrees(member(old, name), member(planned, name), isExact));
  return old instanceof LongNumber && planned instanceof LongNumber ? old.text === planned.text : old === planned;
}

/** Whether each planned element can have an old one of its own. One that is taken is freed if its taker has another. */
function agreesInAnyOrder(old: readonly unknown[], planned: readonly unknown[], isExact: boolean): boolean {
  const takers = new Map<number, number>();
  const take = (taker: number, tried: Set<number>): boolean => {
    const fits = (index: number): boolean => !tried.has(index) && agrees(old[index], planned[taker], isExact);
    let found = old.findIndex((_, index) => !takers.has(index) && fits(index));
    if (found < 0)
      found = old.findIndex((_, index) => fits(index) && take(takers.get(index) as number, tried.add(index)));
    if (found >= 0) takers.set(found, taker);
    return found >= 0;
  };
  return planned.every((_, taker) => take(taker, new Set()));
}

function isEmpty(value: unknown): boolean {
  return isCollection(value) ? Object.keys(value).length === 0 : !value;
}

function namesIn(a: JsonObject, b: JsonObject): string[] {
  return [...new Set([...Object.keys(a), ...Object.keys(b)])];
}

function member(object: JsonObject, name: string): unknown {
  return Object.hasOwn(object, name) ? object[name] : null;
}
