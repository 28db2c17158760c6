import { cached } from '../../model/groups.js';
import { ANY, numberValue, unknownValue } from '../../values/construct.js';
import { childrenOf, type Collection, isCollection, isMapping, lengthOf } from '../../values/contents.js';
import { mark, marksOf, originsOf } from '../../values/marks.js';
import type { Marks, Origin, Unknown, Value } from '../../values/value.js';
import type { GraphNode } from '../graph.js';
import { unknownNamed } from '../stand-ins.js';

/** A collection with more items than this is long. */
export const LONG = 16;

/** Where some lists are written: in a variable, a literal, or a text that is split or decoded. */
export interface Home {
  readonly id: string;
  /** For a sentence. */
  readonly name: string;
  /** The node that holds it. Undefined for a text, which any node may read. */
  readonly node: GraphNode | undefined;
  /** False for what a data source finds, which no user can edit in step with another list. */
  readonly isEditable: boolean;
}

/**
 * A list or map that items can be removed from, or a number that can be lowered. The like parts of all the items of a
 * long collection, such as `teams[*].users`, count as one list, so that the lists do not grow in number with the items.
 */
export class List {
  /** Undefined if its value is not known. For a number, that number. */
  size: number | undefined;
  /** Where each of the collections that it is made of starts and ends. */
  readonly firsts = new Set<number>();
  readonly lasts = new Set<number>();
  /** The items, with every one in place. */
  readonly items: Value[] = [];
  /** Every value whose length, order or keys rest on it has these. */
  readonly marks: Marks;

  constructor(
    readonly home: Home,
    readonly path: string,
    readonly kind: 'sequence' | 'mapping' | 'number',
  ) {
    this.marks = marksOf({ kind: 'given', description: home.name });
  }

  /** Whether one of the two is in an item of the other. */
  overlaps(other: List): boolean {
    return this.home.id === other.home.id && (this.path.startsWith(other.path) || other.path.startsWith(this.path));
  }
}

/** The positions that go from each list. A number is lowered by those that it counts. */
export type Removal = ReadonlyMap<List, ReadonlySet<number>>;

/** The lists of one deployment, found as it is evaluated. */
export class Lists {
  readonly #byId = new Map<string, List>();
  readonly #byOrigin = new Map<Origin | undefined, List>();

  /** The lists that a value with these marks rests on. */
  behind(marks: Marks): List[] {
    return originsOf([marks]).flatMap((origin) => this.#byOrigin.get(origin) ?? []);
  }

  /** Marks the lists in a value, and takes the removed items out. `isWritten` is false for a part that is computed. */
  edited(home: Home, whole: Value, removal: Removal, isWritten: (part: Value) => boolean = () => true): Value {
    const seen = new Map<List, number>();
    const edit = (value: Value, path: string, isItem: boolean): Value => {
      if (value.kind === 'unknown')
        return value.type.kind === 'list' ? unknownList(this.#at(home, path, 'sequence'), value, removal) : value;
      if (value.kind === 'number' && !isItem) {
        const list = this.#at(home, path, 'number');
        const size = (list.size = value.value.toNumber());
        const counted = [...(removal.get(list) ?? [])].filter((position) => position < size);
        return mark(numberValue(value.value.minus(counted.length), value.marks), list.marks);
      }
      if (!isCollection(value)) return value;
      const list = this.#at(home, path, isMapping(value) ? 'mapping' : 'sequence');
      const [start, length] = [seen.get(list) ?? 0, lengthOf(value)];
      seen.set(list, start + length);
      if (removal.size === 0) measure(list, start, childrenOf(value));
      const editPart = (part: Value, step: string | number): Value =>
        isWritten(part)
          ? edit(
              part,
              `${path}${length > LONG ? '*' : JSON.stringify(step)}/`,
              isItem || length > LONG || !isMapping(value),
            )
          : part;
      const removed = removal.get(list);
      return mark(
        withParts(value, editPart, (position) => !removed?.has(start + position)),
        list.marks,
      );
    };
    return edit(whole, '', false);
  }

  #at(home: Home, path: string, kind: List['kind']): List {
    return cached(this.#byId, `${kind} ${home.id} ${path}`, () => {
      const list = new List(home, path, kind);
      this.#byOrigin.set(list.marks.origin, list);
      return list;
    });
  }
}

function measure(list: List, start: number, items: readonly Value[]): void {
  const { length } = items;
  for (const [position, item] of items.entries()) list.items[start + position] = item;
  list.size = Math.max(list.size ?? 0, start + length);
  if (length === 0) return;
  list.firsts.add(start);
  list.lasts.add(start + length - 1);
}

function withParts(
  collection: Collection,
  edit: (part: Value, step: string | number) => Value,
  stays: (position: number) => boolean,
): Collection {
  if (!isMapping(collection))
    return { ...collection, elements: collection.elements.map(edit).filter((_, position) => stays(position)) };
  const entries = Array.from(collection.entries, ([key, part]) => [key, edit(part, key)] as const);
  return { ...collection, entries: new Map(entries.filter((_, position) => stays(position))) };
}

/** A list whose items are not known can still be a partner: each item is known by the position that it first had. */
function unknownList(list: List, value: Unknown, removal: Removal): Value {
  const removed = [...(removal.get(list) ?? [])].sort((a, b) => a - b);
  const name = list.home.id + list.path;
  const attribute = (index: string): Value =>
    unknownNamed(`${name}[${removed.reduce((first, gone) => (gone <= first ? first + 1 : first), Number(index))}]`);
  const identity =
    removed.length > 0 ? { operation: `${name} without ${removed.join()}`, operands: [] } : value.identity;
  return mark(
    unknownValue('plan', value.marks, { type: ANY, attribute, partial: true, ...(identity && { identity }) }),
    list.marks,
  );
}
