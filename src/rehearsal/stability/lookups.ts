import { addTo, cached } from '../../model/groups.js';
import type { Expression } from '../../syntax/ast.js';
import { literalKey } from '../../values/address.js';
import { textOf } from '../../values/convert.js';
import type { Value } from '../../values/value.js';
import { fingerprintOf } from '../fingerprints.js';

/** One evaluation of `list[i]` or `element(list, i)`. */
export interface Reading {
  readonly index: number;
  /** Undefined if it failed. */
  readonly result: Value | undefined;
  /** The `count` or `for_each` of the block that it is in. */
  readonly repeated: Value | undefined;
}

/** The readings at one place in the code, by the instance that made them. A loop makes several for one instance. */
export type Lookup = ReadonlyMap<string, readonly Reading[]>;

/** What an evaluation has read by position. The lookups inside an index come before the lookup that it serves. */
export class Lookups {
  readonly byPlace = new Map<string, Map<string, Reading[]>>();

  add(place: string, reader: string, reading: Reading): void {
    addTo(
      cached(this.byPlace, place, () => new Map()),
      reader,
      reading,
    );
  }
}

/** The position that an expression has looked up, given the values of the expressions in it, unless it is written out. */
export function indexIn(node: Expression, operands: readonly Value[]): number | undefined {
  const isLookup =
    node.kind === 'call'
      ? node.name === 'element' && node.args[1]?.kind !== 'number'
      : node.kind === 'traversal' &&
        node.steps.some((step) => step.kind === 'index-step' && literalKey(step.key) === undefined);
  const index = isLookup ? operands.map(textOf).find((text) => text !== undefined && /^\d+$/.test(text)) : undefined;
  return index === undefined ? undefined : Number(index);
}

function resultsOf(readings: readonly Reading[] = []): string[] {
  return readings.map(({ result }) => (result ? fingerprintOf(result, 'converted') : 'fails'));
}

/** Whether an instance finds what it found before, or in a loop some of that in the same order. */
export function findsTheSame(before: readonly Reading[] | undefined, after: readonly Reading[]): boolean {
  const earlier = resultsOf(before);
  let next = 0;
  return resultsOf(after).every((result) => {
    next = earlier.indexOf(result, next) + 1;
    return next > 0;
  });
}

export function hasOtherIndexes(before: readonly Reading[], after: readonly Reading[]): boolean {
  return before.length !== after.length || before.some(({ index }, each) => index !== after[each]?.index);
}

/** Equal for two lookups in which the same instances find the same. */
export function outcomeOf(lookup: Lookup | undefined): string {
  return JSON.stringify(Array.from(lookup ?? [], ([reader, readings]) => [reader, resultsOf(readings)]));
}

export function countOf(lookup: Lookup | undefined): number {
  return [...(lookup?.values() ?? [])].reduce((sum, { length }) => sum + length, 0);
}
