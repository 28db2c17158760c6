// A state, plan or schema can be far larger than the heap once parsed, so only the parts that are asked for are.
import { jsonNumber } from '../values/json.js';
import { hasRoomFor, MORE_MEMORY } from './heap.js';
import { type Extent, JsonError, JsonScanner, OPEN_ARRAY, OPEN_OBJECT, QUOTE } from './json-scanner.js';
import { UsageError } from './usage-error.js';

export { JsonError };

/** For a value in a state or a plan, since whatever reads one recurses. */
export const MAX_JSON_DEPTH = 200;

/**
 * What to take of a value: all of it, a view of it, a part of each element, or parts of the members that are named,
 * where `*` names all the others. A null stays null, and a collection of the wrong kind comes out empty.
 */
export type Selection = 'all' | 'view' | readonly [Selection] | { readonly [name: string]: Selection };

/** About what a parsed value takes in the heap, besides its text. */
const BYTES_PER_VALUE = 64;

interface Text {
  readonly scanner: JsonScanner;
  /** What a message calls it. */
  readonly name: string;
}

/** One value in a JSON text, which is not parsed yet. */
export class JsonView {
  private constructor(
    private readonly text: Text,
    private readonly start: number,
  ) {}

  /** Throws JsonError unless the bytes are JSON. */
  static of(bytes: Uint8Array, name: string): JsonView {
    const scanner = new JsonScanner(bytes);
    return new JsonView({ scanner, name }, scanner.start);
  }

  get extent(): Extent {
    return this.text.scanner.extentOf(this.start);
  }

  get isTooDeep(): boolean {
    return this.text.scanner.extent.depth > MAX_JSON_DEPTH && this.extent.depth > MAX_JSON_DEPTH;
  }

  /** Each element with what `read` gives of it, one by one, so that none need outlast its turn. Throws JsonError unless this is an array. */
  *elements(selection: Selection): Generator<{ view: JsonView; part: unknown }> {
    const { scanner } = this.text;
    if (scanner.bytes[this.start] !== OPEN_ARRAY) throw new JsonError('layout');
    const cursor = { at: this.start };
    for (let at = scanner.firstIn(this.start); at !== undefined; at = scanner.nextAfter(cursor.at)) {
      cursor.at = at;
      yield { view: new JsonView(this.text, at), part: this.#read(cursor, selection) };
    }
  }

  /**
   * Parses it as `JSON.parse` would, except that a number which JavaScript would round is a LongNumber. It keeps
   * nothing. Throws UsageError if the heap is full.
   */
  read(selection: Selection = 'all'): unknown {
    return this.#read({ at: this.start }, selection);
  }

  /** Throws UsageError unless the heap can take this many more bytes. */
  requireRoom(bytes: number): void {
    if (!hasRoomFor(bytes))
      throw new UsageError(`What is needed of ${this.text.name} does not fit in the heap. ${MORE_MEMORY}`);
  }

  /** Leaves the cursor at the end of the value. */
  #read(cursor: { at: number }, selection: Selection): unknown {
    const { scanner } = this.text;
    const start = cursor.at;
    const first = scanner.bytes[start];
    this.requireRoom(BYTES_PER_VALUE);
    if (selection !== 'view' && (first === OPEN_ARRAY || first === OPEN_OBJECT))
      return this.#readCollection(cursor, selection);
    const end = (cursor.at = scanner.endOf(start));
    if (selection === 'view' && first !== 'n'.charCodeAt(0)) return new JsonView(this.text, start);
    if (first === QUOTE) return this.#string(start, end);
    const word = scanner.bytes.toString('latin1', start, end);
    return word === 'null' ? null : word === 'true' ? true : word === 'false' ? false : jsonNumber(word);
  }

  #readCollection(cursor: { at: number }, selection: Exclude<Selection, 'view'>): unknown {
    const { scanner } = this.text;
    const start = cursor.at++;
    const isArray = scanner.bytes[start] === OPEN_ARRAY;
    const elements: unknown[] = [];
    const members: [string, unknown][] = [];
    for (let at = scanner.firstIn(start); at !== undefined; at = scanner.nextAfter(cursor.at)) {
      const nameEnd = isArray ? undefined : scanner.endOf(at);
      const name = nameEnd === undefined ? undefined : this.#string(at, nameEnd);
      cursor.at = nameEnd === undefined ? at : scanner.valueAfter(nameEnd);
      const part = partOf(selection, name);
      if (part === undefined) cursor.at = scanner.endOf(cursor.at);
      else if (name === undefined) elements.push(this.#read(cursor, part));
      else members.push([name, this.#read(cursor, part)]);
    }
    cursor.at = scanner.closeAfter(cursor.at);
    return isArray ? elements : Object.fromEntries(members);
  }

  #string(start: number, end: number): string {
    const { bytes } = this.text.scanner;
    this.requireRoom(3 * (end - start));
    const text = bytes.toString('utf8', start + 1, end - 1);
    return text.includes('\\') ? (JSON.parse(`"${text}"`) as string) : text;
  }
}

/** What to take of the member with this name or, without a name, of an element. */
function partOf(selection: Exclude<Selection, 'view'>, name: string | undefined): Selection | undefined {
  if (selection === 'all') return selection;
  if (Array.isArray(selection)) return name === undefined ? (selection[0] as Selection) : undefined;
  const members = selection as Readonly<Record<string, Selection>>;
  return name === undefined ? undefined : members[Object.hasOwn(members, name) ? name : '*'];
}
