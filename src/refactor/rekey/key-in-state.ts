// An argument that is made from an instance's key shows that key in state.
import type * as ast from '../../syntax/ast.js';
import type { Bindings } from '../../analysis/evaluator/evaluate.js';
import type { ModuleInstance } from '../../analysis/module-instance.js';
import { fieldOf } from '../../analysis/secrets/reached-code.js';
import type { Block } from '../../tree/block.js';
import { type InstanceKey, joinAddress, keySuffix } from '../../values/address.js';
import { numberValue, objectValue } from '../../values/construct.js';
import { isMapping, isSequence } from '../../values/contents.js';
import { textOf } from '../../values/convert.js';
import { mark, originsOf } from '../../values/marks.js';
import { ANY_TEXT, fitsOutline, isExactOutline } from '../../values/outlines.js';
import type { Value } from '../../values/value.js';
import { innerAddress, type KeyLocation, NO_SPAN } from './key-locations.js';

/** A value in state, with the path that leads to it alone. */
interface Held {
  readonly value: Value;
  readonly path: KeyLocation['path'];
}

/** One way to take a stored text apart into a key and what is around it. */
export interface Reading extends Held {
  readonly key: string;
  /** The text around the key, if every instance must have the same there; otherwise empty. */
  readonly rest: string;
}

/** What state has at a location, for one instance. */
export interface StoredKey {
  /** The values that may hold the key. */
  readonly values: readonly Value[];
  /** The parts of the text around the key, as the code gives them. */
  readonly around: readonly Value[];
  /** The true one is among them. There are none if the values are not known, or lack the text around the key. */
  readonly readings: readonly Reading[];
}

/** A longer text is taken apart only if all that is around the key is known. It is the limit of a DNS name. */
const MAX_NAME_LENGTH = 253;

export function storedKeyAt(
  location: KeyLocation,
  instance: ModuleInstance,
  oldKey: InstanceKey,
): StoredKey | undefined {
  const { state } = instance;
  const { blocks, path } = location;
  const [name, ...steps] = path as [string, ...KeyLocation['path']];
  const address = joinAddress(instance.address ?? '', (blocks[0] as Block).address);
  const inner = innerAddress(location);
  const deployed =
    inner === undefined
      ? state?.resource(address).get(oldKey)
      : state?.resource(`${address}${keySuffix(oldKey)}.${inner}`).get(undefined);
  const attribute = deployed && state?.attribute(deployed, name);
  let found = attribute ? heldAt({ value: attribute, path: [name] }, steps) : [];

  let scope: ModuleInstance | undefined = instance;
  for (const [depth, call] of blocks.slice(0, -1).entries())
    scope = scope?.child(call.address, depth === 0 ? oldKey : undefined);
  if (found.length === 0 || !scope) return undefined;
  if (found.length > 1 && inner === undefined) {
    const written = fieldOf(scope, (blocks[0] as Block).syntax, name, new Map());
    found = withoutConstants(found, heldAt({ value: written, path: [name] }, steps));
  }

  const isCounted = inner === undefined && typeof oldKey === 'number';
  const bindings = new Map(isCounted ? [['count', objectValue([['index', numberValue(oldKey)]])]] : []);
  const [before = [], after = []] = (location.around ?? []).map((parts) => valuesOfParts(parts, scope, bindings));
  const isShared = inner === undefined && !readsOwnInstance(valuesOfParts(location.around?.flat() ?? [], scope));
  const readings = found.flatMap((held) =>
    splits(textOf(held.value) ?? '', outlineOf(before), outlineOf(after)).map(({ key, rest }) => ({
      ...held,
      key,
      rest: isShared ? rest : '',
    })),
  );
  return { values: found.map(({ value }) => value), around: [...before, ...after], readings };
}

/** The keys of some instances, if their stored texts can be taken apart in only one way. */
export function onlyKeysIn(stored: readonly StoredKey[]): string[] | undefined {
  const rests = new Set(stored[0]?.readings.map(({ rest }) => rest));
  const [only, another] = [...rests]
    .map((wanted) =>
      stored.map(({ readings }) => new Set(readings.flatMap(({ key, rest }) => (rest === wanted ? key : [])))),
    )
    .filter((choices) => choices.every(({ size }) => size > 0));
  return only && !another && only.every(({ size }) => size === 1) ? only.flatMap((keys) => [...keys]) : undefined;
}

/** Whether the stored texts of some instances are what the code would make of these keys. */
export function fitsKeys(stored: readonly StoredKey[], keys: readonly string[]): boolean {
  const restsOf = ({ readings }: StoredKey, i: number): string[] =>
    readings.flatMap(({ key, rest }) => (key === keys[i] ? rest : []));
  const isItem = ({ values }: StoredKey): boolean => values.length === 1;
  const [first = [], ...others] = stored.map(restsOf);
  return stored.every(isItem) && first.some((rest) => others.every((rests) => rests.includes(rest)));
}

function heldAt(held: Held, [step, ...steps]: KeyLocation['path']): Held[] {
  const { value, path } = held;
  // What is garbled is unknown as a whole.
  if (step === undefined || value.kind === 'unknown') return value.kind === 'null' ? [] : [held];
  const inside = (part: Value | undefined, key: string | number): Held[] =>
    part ? heldAt({ value: mark(part, value.marks), path: [...path, key] }, steps) : [];
  if (typeof step === 'string') return isMapping(value) ? inside(value.entries.get(step), step) : [];
  // A provider may hold a single nested block as an object.
  return isSequence(value) ? value.elements.flatMap(inside) : isMapping(value) ? heldAt(held, steps) : [];
}

/** Leaves out one value for each that the code has beside the key, and that is the same in every instance. */
function withoutConstants(found: readonly Held[], written: readonly Held[]): Held[] {
  const left = [...found];
  for (const text of written.flatMap(({ value }) => textOf(value) ?? [])) {
    const at = left.findIndex(({ value }) => textOf(value) === text);
    if (at >= 0) left.splice(at, 1);
  }
  return left;
}

function valuesOfParts(parts: readonly ast.TemplatePart[], scope: ModuleInstance, bindings?: Bindings): Value[] {
  // A template that starts with text gives a string, also of a lone interpolation.
  const empty: ast.Text = { ...NO_SPAN, kind: 'text', value: '' };
  return parts.map((part) =>
    scope.evaluate({ ...NO_SPAN, kind: 'template', heredoc: false, parts: [empty, part] }, bindings),
  );
}

/** Without their bindings, `count`, `each` and the iterator of a dynamic block are unknowns of these kinds. */
function readsOwnInstance(values: readonly Value[]): boolean {
  const origins = originsOf(values.map(({ marks }) => marks));
  return origins.some(({ kind }) => kind === 'unsupported' || kind === 'undeclared' || kind === 'invalid');
}

/** Every text starts and ends with an empty one, so state cannot confirm an empty default. */
function outlineOf(parts: readonly Value[]): string {
  const isDoubtful = ({ marks }: Value): boolean => originsOf([marks]).some(({ kind }) => kind === 'doubtful-default');
  return parts
    .map((part) => {
      const text = textOf(part);
      return text === undefined || (text === '' && isDoubtful(part)) ? ANY_TEXT : text;
    })
    .join('');
}

/** Each way in which a text is a key between two outlines. Nothing shows where a key ends beside an unknown part. */
function splits(text: string, before: string, after: string): { key: string; rest: string }[] {
  if (before.endsWith(ANY_TEXT) || after.startsWith(ANY_TEXT)) return [];
  const lengthsOf = (outline: string, cut: (length: number) => string): number[] => {
    const all = isExactOutline(outline)
      ? [outline.length]
      : Array.from({ length: text.length > MAX_NAME_LENGTH ? 0 : text.length }, (_, length) => length);
    return all.filter((length) => length < text.length && fitsOutline(cut(length), outline));
  };
  const ends = lengthsOf(after, (length) => text.slice(text.length - length)).map((length) => text.length - length);
  return lengthsOf(before, (length) => text.slice(0, length)).flatMap((start) =>
    ends
      .filter((end) => start < end)
      .map((end) => ({ key: text.slice(start, end), rest: text.slice(0, start) + ANY_TEXT + text.slice(end) })),
  );
}
