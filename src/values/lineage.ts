// Where the characters of a text come from. Marks say what a value depends on, which includes every condition and index
// on its way. A lineage follows the characters alone, so it tells a password from the name beside it in one variable.
import { childrenOf, isCollection, mapChildren } from './contents.js';
import { LINEAGE, type Lineage, type Mapping, type StringValue, type Value } from './value.js';

/**
 * - `joined`: put together from its inputs, as by a template, `format()` or `jsonencode()`.
 * - `whole`: all of one input in another form, as by `lower()` or `sha256()`; or one of the inputs, we cannot tell which.
 * - `cut`: a piece of its one input, as from `split()` or `jsondecode()`.
 */
export type Making = 'joined' | 'whole' | 'cut';

/** The lineage of a text that was computed. Any other lineage stands for a source, such as a literal or a file. */
export class Derivation {
  constructor(
    readonly making: Making,
    readonly inputs: readonly Value[],
  ) {}
}

export function lineageOf(value: Value): Lineage | undefined {
  return value.kind === 'string' || value.kind === 'unknown' ? value[LINEAGE] : undefined;
}

export function derivationOf(value: Value): Derivation | undefined {
  const lineage = lineageOf(value);
  return lineage instanceof Derivation ? lineage : undefined;
}

/** The same value, where each text in it that has no lineage has this one. */
export function withLineage(value: Value, lineage: Lineage | undefined): Value {
  if (isCollection(value)) return mapChildren(value, (child) => withLineage(child, lineage));
  const isText = value.kind === 'string' || value.kind === 'unknown';
  return isText && lineage !== undefined && value[LINEAGE] === undefined ? { ...value, [LINEAGE]: lineage } : value;
}

/** The lineage of a single text that is computed from these operands. */
export function computedFrom(operands: readonly Value[]): Derivation {
  const [only, other] = operands;
  return new Derivation(only && !other && !isCollection(only) ? 'whole' : 'joined', operands);
}

/** The result of a function that reads its arguments. One that gives a collection cuts up the last text among them. */
export function resultOf(result: Value, args: readonly Value[]): Value {
  if (result.kind === 'string') return withLineage(result, computedFrom(args));
  const subject = isCollection(result) ? args.findLast(({ kind }) => kind === 'string') : undefined;
  if (!subject) return result;
  // What `split()` takes out of the result of `join()` is what went in.
  const parts = (derivationOf(subject)?.inputs ?? []).flatMap(textsIn);
  const lineages = new Map(parts.map((part) => [part.value, part[LINEAGE]]));
  const cut = new Derivation('cut', [subject]);
  const traced = (value: Value): Value => {
    if (isCollection(value)) return mapChildren(value, traced);
    return value.kind === 'string' ? withLineage(value, lineages.get(value.value) ?? cut) : value;
  };
  return traced(result);
}

function textsIn(value: Value): StringValue[] {
  if (isCollection(value)) return childrenOf(value).flatMap(textsIn);
  return value.kind === 'string' ? [value] : [];
}

/** By the entries of a map, which every marked copy of it shares. */
const computedKeys = new WeakMap<object, ReadonlyMap<string, Derivation>>();

/** A map holds its keys as bare strings, so the lineage of those that were computed is kept beside it. */
export function keepingKeys(map: Mapping, keys: readonly Value[]): Mapping {
  if (!keys.some(derivationOf)) return map;
  const lineages = new Map<string, Derivation>();
  for (const key of keys) {
    const derivation = derivationOf(key);
    if (derivation && key.kind === 'string') lineages.set(key.value, derivation);
  }
  computedKeys.set(map.entries, lineages);
  return map;
}

export function lineageOfKey(map: Mapping, key: string): Lineage | undefined {
  return computedKeys.get(map.entries)?.get(key);
}
