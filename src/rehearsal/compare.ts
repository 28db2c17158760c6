import { isIdentifier, quote } from '../syntax/quote.js';
import { nullValue } from '../values/construct.js';
import { isCollection, isMapping, isSequence } from '../values/contents.js';
import { deepMarks } from '../values/marks.js';
import type { Identity, Value } from '../values/value.js';
import { fingerprintOf, type Typing, typingInside, UNCOMPARABLE } from './fingerprints.js';

/** How two values are not shown to be equal. */
export interface Mismatch {
  /** `undecided`: they may be equal, but we cannot tell. */
  readonly aspect: 'value' | 'type' | 'sensitivity' | 'undecided';
  /** The steps to the part that differs, such as `.tags.Name`. They stop where a value is sensitive. */
  readonly path: string;
}

const UNDECIDED: Mismatch = { aspect: 'undecided', path: '' };
const OTHER_VALUE: Mismatch = { aspect: 'value', path: '' };

/** Undefined if the two are equal. */
export function compareValues(old: Value, fresh: Value, typing: Typing): Mismatch | undefined {
  const mismatch = compareContents(old, fresh, typing);
  if (mismatch) return mismatch;
  return deepMarks(old).sensitive === deepMarks(fresh).sensitive ? undefined : { aspect: 'sensitivity', path: '' };
}

function compareContents(old: Value, fresh: Value, typing: Typing): Mismatch | undefined {
  const [before, after] = [fingerprintOf(old, typing), fingerprintOf(fresh, typing)];
  if (before === after) return before.includes(UNCOMPARABLE) ? UNDECIDED : undefined;
  if (old.kind === 'unknown' || fresh.kind === 'unknown')
    return unknownsDiffer(old, fresh, typing) ? OTHER_VALUE : UNDECIDED;

  const parts = partsOfBoth(old, fresh, typing);
  let undecided: Mismatch | undefined;
  for (const [step, oldPart, newPart] of parts ?? []) {
    const mismatch = compareContents(oldPart, newPart, typing);
    if (mismatch?.aspect === 'undecided') undecided = UNDECIDED;
    else if (mismatch)
      return old.marks.sensitive ? { ...mismatch, path: '' } : { ...mismatch, path: step + mismatch.path };
  }
  if (parts && (old.kind === fresh.kind || typing === 'converted')) return undecided;
  const onlyInType = parts !== undefined || fingerprintOf(old, 'converted') === fingerprintOf(fresh, 'converted');
  return onlyInType ? { aspect: 'type', path: '' } : OTHER_VALUE;
}

/** The parts of two collections side by side; undefined if they do not have the same ones. */
function partsOfBoth(old: Value, fresh: Value, typing: Typing): [step: string, Value, Value][] | undefined {
  if (isSequence(old) && isSequence(fresh)) {
    if (old.elements.length !== fresh.elements.length) return undefined;
    return old.elements.map((element, index) => [`[${index}]`, element, fresh.elements[index] as Value]);
  }
  if (!isMapping(old) || !isMapping(fresh)) return undefined;
  const keys = [...new Set([...old.entries.keys(), ...fresh.entries.keys()])];
  if (typing === 'exact' && (keys.length > old.entries.size || keys.length > fresh.entries.size)) return undefined;
  return keys.map((key) => [
    isIdentifier(key) ? `.${key}` : `[${quote(key)}]`,
    old.entries.get(key) ?? nullValue(),
    fresh.entries.get(key) ?? nullValue(),
  ]);
}

/**
 * Whether some value of the unknowns surely tells the two apart. An attribute or an input may be anything, so it
 * differs from every other and from any known value. One operation differs from itself if just one operand does.
 */
function unknownsDiffer(old: Value, fresh: Value, typing: Typing): boolean {
  if (isFree(old) && isFree(fresh)) return true;
  const [before, after] = [old, fresh].map((value) => (value.kind === 'unknown' ? value.identity : undefined));
  if (!before || !after || before.operation !== after.operation || before.operands.length !== after.operands.length)
    return false;
  const inside = typingInside(before, typing);
  const [only, another] = before.operands
    .map((operand, index) => [operand, after.operands[index] as Value] as const)
    .filter(([a, b]) => fingerprintOf(a, inside) !== fingerprintOf(b, inside));
  if (!only || another || only.some(isCollection)) return false;
  return compareContents(...only, inside)?.aspect === 'value';
}

/** Whether a value is known, or is read from an object or an input with nothing done to it. */
function isFree(value: Value): boolean {
  if (value.kind !== 'unknown') return !isCollection(value) || !fingerprintOf(value, 'exact').includes(UNCOMPARABLE);
  let identity: Identity | undefined = value.identity;
  while (identity?.operation.startsWith('.')) {
    const source: Value | undefined = identity.operands[0];
    identity = source?.kind === 'unknown' ? source.identity : undefined;
  }
  return identity !== undefined && identity.operands.length === 0 && !identity.operation.includes(UNCOMPARABLE);
}
