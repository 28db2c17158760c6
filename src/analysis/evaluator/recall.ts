import { childrenOf, isCollection, isMapping, isSequence, lengthOf } from '../../values/contents.js';
import { textOf } from '../../values/convert.js';
import { sameType, typeOf } from '../../values/types.js';
import type { Marks, Value } from '../../values/value.js';

const LONG = 16;
const MARKS_DEPTH = 6;

/**
 * Remembers the last result at each node. Every instance of a block evaluates `element(concat(a, b), count.index)` or
 * `x[*].id` again on the same long lists, which would otherwise take quadratic time.
 */
export function recaller<T>(): (node: object, inputs: readonly Value[], compute: () => T) => T {
  const last = new WeakMap<object, { inputs: readonly Value[]; result: T }>();
  return (node, inputs, compute) => {
    if (!inputs.some(isCostly)) return compute();
    const known = last.get(node);
    if (known && allSame(known.inputs, inputs)) return known.result;
    const result = compute();
    last.set(node, { inputs, result });
    return result;
  };
}

function isLong(value: Value): boolean {
  return isCollection(value) ? lengthOf(value) > LONG : value.kind === 'string' && value.value.length > LONG ** 2;
}

function isCostly(value: Value): boolean {
  return isLong(value) || (isCollection(value) && childrenOf(value).some(isLong));
}

function allSame(ours: readonly Value[], theirs: readonly Value[]): boolean {
  return ours.length === theirs.length && ours.every((value, index) => same(value, theirs[index]));
}

function same(a: Value, b: Value | undefined): boolean {
  if (a === b) return true;
  if (a.kind !== b?.kind || !sameMarks(a.marks, b.marks, MARKS_DEPTH) || !sameType(typeOf(a), typeOf(b))) return false;
  if (isSequence(a) && isSequence(b))
    return a.elements === b.elements || (!isLong(a) && allSame(a.elements, b.elements));
  if (!isMapping(a) || !isMapping(b)) return a.kind !== 'unknown' && textOf(a) === textOf(b);
  if (a.entries === b.entries) return true;
  return (
    !isLong(a) && lengthOf(a) === lengthOf(b) && [...a.entries].every(([key, value]) => same(value, b.entries.get(key)))
  );
}

function sameMarks(a: Marks, b: Marks | undefined, depth: number): boolean {
  if (a === b) return true;
  if (depth === 0 || a.sensitive !== b?.sensitive || a.origin !== b.origin) return false;
  const [ours, theirs] = [a.parents ?? [], b.parents ?? []];
  if (ours.length !== theirs.length || ours.length > LONG) return false;
  return ours.every((parent, index) => sameMarks(parent, theirs[index], depth - 1));
}
