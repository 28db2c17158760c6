import { ANY, boolValue, nullValue, numberValue, objectValue, stringValue, tupleValue } from '../values/construct.js';
import { childrenOf, type Collection, isCollection, isMapping, lengthOf } from '../values/contents.js';
import { convert, textOf } from '../values/convert.js';
import type { Type, Value } from '../values/value.js';
import type { Hints } from './inputs.js';
import { otherText, otherThan, sampleOf, withoutOptionals } from './samples.js';
import { hasStandIn, MADE_UP, MADE_UP_LAST } from './stand-ins.js';

/** One small change of an input. */
export interface Variation {
  /** `twin` adds an item that is like another in all but what must tell the two apart. */
  readonly kind: 'empty' | 'drop' | 'add' | 'twin' | 'flip' | 'grow' | 'other';
  /** Such as "var.zones emptied". */
  readonly description: string;
  /** Leaves a value of another shape as it is, as another instance of the module may have one. */
  readonly apply: (value: Value) => Value;
  /** For a new key that sorts first, the same with one that sorts last. */
  readonly applyLast?: ((value: Value) => Value) | undefined;
}

/** Where in an input a variation is made. */
interface Spot {
  /** Such as `var.network.zones`. */
  readonly path: string;
  readonly name: string;
  readonly type: Type;
  readonly depth: number;
}

const MAX_DEPTH = 3;
const MAX_TEXTS = 4;

const NAME_LIKE = /(name|key|id|label|title)$/i;
const SELECTOR = /(^|_)(port|protocol|cidr|cidr_block|source|sources|zone|az|region)$/;

export interface Input {
  readonly address: string;
  readonly value: Value;
  /** As declared. */
  readonly type: Type;
  readonly isVariable: boolean;
  /** Whether its parts are inputs too, as they are unless the code computes them. */
  readonly isConstant: boolean;
}

export function variationsOf({ address, value, type, isVariable, isConstant }: Input, hints: Hints): Variation[] {
  const name = address.slice(address.lastIndexOf('.') + 1);
  const spot = { path: address, name, type, depth: isConstant ? 0 : MAX_DEPTH };
  const variations = new Variations(hints);
  const own = hints.listed.has(name) ? variations.ofItem(spot, value) : variations.at(spot, value);
  return isVariable && value.kind !== 'null' ? [...own, toNull(address)] : own;
}

function toNull(path: string): Variation {
  return { kind: 'other', description: `${path} set to null`, apply: () => nullValue() };
}

class Variations {
  constructor(private readonly hints: Hints) {}

  at(spot: Spot, value: Value): Variation[] {
    const { path, type } = spot;
    if (isCollection(value)) return [...this.#ofCollection(spot, value), ...this.#inside(spot, value)];
    if (value.kind === 'bool') {
      const apply = (each: Value): Value => (each.kind === 'bool' ? boolValue(!each.value, each.marks) : each);
      return [{ kind: 'flip', description: `${path} flipped`, apply }];
    }
    if (value.kind === 'number') {
      return [1, ...(value.value.greaterThan(0) ? [-1] : [])].map((step) => ({
        kind: step > 0 ? 'grow' : 'other',
        description: `${path} ${step > 0 ? 'raised' : 'lowered'} by 1`,
        apply: (each) => (each.kind === 'number' ? numberValue(each.value.plus(step), each.marks) : each),
      }));
    }
    if (value.kind === 'string') return this.#ofText(spot, value.value);
    const isSample = value.kind === 'null' ? type.kind !== 'any' : type.kind !== 'any' && type.kind !== 'string';
    return isSample
      ? [{ kind: 'grow', description: `${path} given a value`, apply: () => sampleOf(type, spot.name) }]
      : [];
  }

  /** For an item of a list or a map. One with attributes that the code reads is an object, which gains and loses none. */
  ofItem(spot: Spot, item: Value): Variation[] {
    const isObject =
      isMapping(item) &&
      spot.type.kind === 'any' &&
      [...item.entries.keys()].some((name) => this.hints.mentions.has(name));
    return isObject ? this.#inside(spot, item) : this.at(spot, item);
  }

  #ofText({ path, name }: Spot, text: string): Variation[] {
    const to = (kind: Variation['kind'], what: string, make: (old: string) => string): Variation => ({
      kind,
      description: `${path} set to ${what}`,
      apply: (each) => (each.kind === 'string' ? stringValue(make(each.value), each.marks) : each),
    });
    if (text === 'true' || text === 'false') return [to('flip', 'its opposite', (old) => String(old !== 'true'))];
    if (/^\d{1,2}$/.test(text)) return [to('grow', 'a number that is 1 higher', () => String(Number(text) + 1))];
    const compared = [...(this.hints.comparedWith.get(name) ?? [])].filter((each) => each !== text).slice(0, MAX_TEXTS);
    return [
      to('other', 'another text', otherText),
      ...compared.map((each) => to('flip', JSON.stringify(each), () => each)),
    ];
  }

  #ofCollection(spot: Spot, value: Collection): Variation[] {
    const { path, type } = spot;
    if (type.kind === 'object' || type.kind === 'tuple') return [];
    const change =
      (edit: (entries: Entry[], each: Collection) => Entry[]) =>
      (each: Value): Value =>
        isCollection(each) && isMapping(each) === isMapping(value)
          ? withEntries(each, edit(entriesOf(each), each))
          : each;
    const add = (
      kind: 'add' | 'twin',
      what: string,
      make: (first: Value | undefined, prefix: string) => Value,
    ): Variation => {
      const adding = (prefix: string): ((each: Value) => Value) =>
        change((entries) => {
          const [key = 'key', first] = least(entries) ?? [];
          return [...entries, [otherText(key, prefix), make(first, prefix)]];
        });
      return { kind, description: `${what} added to ${path}`, apply: adding(MADE_UP), applyLast: adding(MADE_UP_LAST) };
    };

    const itemType = 'element' in type ? type.element : (value.elementType ?? ANY);
    const fresh = (first: Value | undefined, prefix: string): Value =>
      first && first.kind !== 'null' && textOf(first) !== '' ? otherThan(first, prefix) : sampleOf(itemType, spot.name);
    const variations = [add('add', 'an item', fresh)];
    if (itemType.kind === 'object' && itemType.optional?.size)
      variations.push(
        add('add', 'an item without its optional attributes', (...args) => withoutOptionals(fresh(...args), itemType)),
      );
    const [first] = childrenOf(value);
    if (!first) return variations;

    for (const names of this.#distinguishing(spot, requiredAttributes(value, itemType)))
      variations.push(
        add('twin', `an item that differs from another only in ${names.join(' and ')}`, (item, prefix) =>
          withOther(item ?? first, names, prefix),
        ),
      );
    if (isMapping(value) && !isCollection(first) && !hasStandIn(first))
      variations.push(add('twin', 'a key with the value of another', (item) => item ?? first));
    variations.push({ kind: 'empty', description: `${path} emptied`, apply: change(() => []) });
    if (lengthOf(value) > 1)
      variations.push({
        kind: 'drop',
        description: `the first item of ${path} removed`,
        apply: change((entries) => entries.slice(1)),
      });
    return variations;
  }

  /** Sets of attributes, each of which makes an item another thing: all that may name it, or else each that selects. */
  #distinguishing({ name }: Spot, attributes: readonly string[]): string[][] {
    const isKind = (word: string): boolean =>
      [...this.hints.words, ...name.split('_')].some((each) => each.startsWith(word.slice(0, -1)));
    const naming = attributes.filter(
      (each) => NAME_LIKE.test(each) || each.split('_').some((word) => word.length > 2 && isKind(word)),
    );
    return naming.length > 0 ? [naming] : attributes.filter((each) => SELECTOR.test(each)).map((each) => [each]);
  }

  /** The attributes of an object that the code reads, and the collections and switches in the first item of any other. */
  #inside(spot: Spot, value: Collection): Variation[] {
    const { type, depth } = spot;
    if (depth >= MAX_DEPTH) return [];
    return entriesOf(value).flatMap(([key, child], position) => {
      const isAttribute = isMapping(value) && this.hints.mentions.has(key);
      if (!isAttribute && (position > 0 || !isCollection(child) || type.kind === 'object')) return [];
      const childType =
        type.kind === 'object' ? type.attributes.get(key) : 'element' in type ? type.element : undefined;
      const path = isAttribute ? `${spot.path}.${key}` : `${spot.path}[first]`;
      const inner = { path, name: isAttribute ? key : spot.name, type: childType ?? ANY, depth: depth + 1 };
      const isOptional = type.kind === 'object' && type.optional?.has(key) && child.kind !== 'null';
      const variations = isAttribute ? this.at(inner, child) : this.ofItem(inner, child);
      const at =
        (apply: (each: Value) => Value) =>
        (each: Value): Value => {
          if (!isCollection(each)) return each;
          const entries = entriesOf(each).map(
            ([name, item], i): Entry => [name, (isAttribute ? name === key : i === 0) ? apply(item) : item],
          );
          const [first, ...others] = entries.map(([, item]) => item);
          const isDuplicate = !isAttribute && others.some((other) => takesNameOf(other, child, first));
          return isDuplicate ? each : withEntries(each, entries);
        };
      return [
        ...variations.filter(({ kind }) => kind !== 'other' || child.kind === 'number'),
        ...(isOptional ? [toNull(path)] : []),
      ].map((each) => ({
        ...each,
        apply: at(each.apply),
        applyLast: each.applyLast && at(each.applyLast),
      }));
    });
  }
}

/** Whether an item has been given another's value in what may name it. That makes a duplicate, which no for_each takes. */
function takesNameOf(other: Value, before: Value, after: Value | undefined): boolean {
  if (!after || !isMapping(after) || !isMapping(before) || !isMapping(other)) return false;
  return [...after.entries].some(([name, value]) => {
    const [old, theirs] = [before, other].map(({ entries }) => textOf(entries.get(name) ?? nullValue()));
    return value.kind !== 'bool' && theirs !== undefined && textOf(value) === theirs && old !== theirs;
  });
}

/** The attributes in which every item has a text or a number of its own. */
function requiredAttributes(collection: Collection, itemType: Type): string[] {
  const items = childrenOf(collection);
  const [first] = items;
  const isFilled = (item: Value, name: string): boolean => {
    const part = isMapping(item) ? item.entries.get(name) : undefined;
    return part?.kind === 'number' || (part?.kind === 'string' && part.value !== '');
  };
  const optional = itemType.kind === 'object' ? itemType.optional : undefined;
  const names = first && isMapping(first) ? [...first.entries.keys()] : [];
  return names.filter((name) => !optional?.has(name) && items.every((item) => isFilled(item, name)));
}

/** In a list, the key of an item is its text, if it has one. */
type Entry = readonly [key: string, item: Value];

function entriesOf(collection: Collection): Entry[] {
  return isMapping(collection)
    ? [...collection.entries]
    : collection.elements.map((item) => [textOf(item) ?? '', item]);
}

/** A list of names and a map by those names so get the same new name, and the code can still look one up in the other. */
function least(entries: readonly Entry[]): Entry | undefined {
  return entries.reduce<Entry | undefined>((best, entry) => (!best || entry[0] < best[0] ? entry : best), undefined);
}

function withEntries(collection: Collection, entries: readonly Entry[]): Value {
  const { marks, elementType } = collection;
  const plain = isMapping(collection)
    ? objectValue(entries, marks)
    : tupleValue(
        entries.map(([, item]) => item),
        marks,
      );
  return elementType
    ? convert(plain, { kind: collection.kind as 'list' | 'set' | 'map', element: elementType })
    : plain;
}

/** It gets other ids too, since an id that is listed twice is a duplicate item. */
function withOther(item: Value, names: readonly string[], prefix: string): Value {
  if (!isMapping(item)) return item;
  return withEntries(
    item,
    entriesOf(item).map(([name, value]) => [
      name,
      names.includes(name) || hasStandIn(value) ? otherThan(value, prefix) : value,
    ]),
  );
}
