import { byContents, childrenOf, isCollection, isMapping } from './contents.js';
import { LimitError } from './errors.js';
import type { Value } from './value.js';

const MAX_SIZE = 500_000;
const CHARACTERS_PER_ELEMENT = 32;
const MAX_DEPTH = 200;
const MAX_EXPONENT = 1000;
const MAX_WORK = 10_000_000;

/** What these cost, in steps as cheap as reading a variable. */
export const WORK = { collection: 15, call: 15, failure: 50 };

interface Extent {
  /** Elements at every depth. A shared part counts each time it appears, since a deep walk visits it each time. */
  readonly size: number;
  readonly depth: number;
}

const SCALAR: Extent = { size: 1, depth: 0 };

const extentOfContents = byContents((collection): Extent => {
  let size = 1;
  let depth = 0;
  for (const child of childrenOf(collection)) {
    const extent = extentOf(child);
    size += extent.size;
    depth = Math.max(depth, extent.depth);
  }
  if (isMapping(collection)) for (const key of collection.entries.keys()) size += key.length / CHARACTERS_PER_ELEMENT;
  return { size, depth: depth + 1 };
});

function extentOf(value: Value): Extent {
  if (isCollection(value)) return extentOfContents(value);
  if (value.kind === 'string') return { size: sizeOfText(value.value), depth: 0 };
  if (value.kind !== 'unknown' || !value.element) return SCALAR;
  const { size, depth } = extentOf(value.element);
  return { size: size + 1, depth: depth + 1 };
}

function sizeOfText(text: string): number {
  return 1 + text.length / CHARACTERS_PER_ELEMENT;
}

export function sizeOf(value: Value): number {
  return value.kind === 'string' ? sizeOfText(value.value) : extentOf(value).size;
}

export function checkSize(size: number): void {
  if (size > MAX_SIZE) throw new LimitError(`a value is larger than the limit of ${MAX_SIZE} elements`);
}

export function checkLength(characters: number): void {
  const limit = MAX_SIZE * CHARACTERS_PER_ELEMENT;
  if (characters > limit) throw new LimitError(`a string is longer than the limit of ${limit} characters`);
}

export function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) throw new LimitError(`a value is nested deeper than the limit of ${MAX_DEPTH} levels`);
}

export function checkExponent(exponent: number): void {
  if (!(Math.abs(exponent) <= MAX_EXPONENT)) {
    throw new LimitError(`a number has an exponent beyond the limit of ${MAX_EXPONENT}`);
  }
}

export function withinLimits(value: Value): Value {
  const { size, depth } = extentOf(value);
  checkSize(size);
  checkDepth(depth);
  if (depth > 0) spend(WORK.collection);
  return value;
}

let workLeft = Infinity;

export function spend(work: number): void {
  workLeft -= work;
  if (workLeft < 0) throw new LimitError(`an expression takes more than the limit of ${MAX_WORK} steps to evaluate`);
}

export function spendOnText(characters: number): void {
  spend(characters / CHARACTERS_PER_ELEMENT);
}

/** Runs one evaluation. One that it starts, such as a local's, has a budget of its own. */
export function withBudget<T>(compute: () => T): T {
  const outer = workLeft;
  workLeft = MAX_WORK;
  try {
    return compute();
  } catch (error) {
    if (error instanceof RangeError) throw new LimitError('an expression is too large or too deep to evaluate');
    throw error;
  } finally {
    workLeft = outer;
  }
}
