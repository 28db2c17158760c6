/** The bytes are not the JSON that was expected. It quotes none of them, since they may hold secrets. */
export class JsonError extends Error {
  constructor(readonly fault: 'syntax' | 'depth' | 'layout') {
    super(`The JSON has the wrong ${fault}.`);
  }
}

/** A document has two levels for each module call, around values of their own depth. */
const MAX_DOCUMENT_DEPTH = 2000;

/** The end of a collection of this many bytes is remembered, down to this level, so that it is scanned only once. */
const LARGE = 16_384;
const REMEMBERED_LEVELS = 32;

const code = (character: string): number => character.charCodeAt(0);
export const QUOTE = code('"');
export const OPEN_OBJECT = code('{');
export const OPEN_ARRAY = code('[');
const CLOSE_OBJECT = code('}');
const CLOSE_ARRAY = code(']');
const BACKSLASH = code('\\');
const COLON = code(':');
const COMMA = code(',');
const SPACE = code(' ');
const TAB = code('\t');
const LINE_FEED = code('\n');
const RETURN = code('\r');
const ZERO = code('0');
const NINE = code('9');
const MINUS = code('-');
const PLUS = code('+');
const POINT = code('.');
const LOWER_E = code('e');
const UPPER_E = code('E');
const ESCAPED = new Set(Array.from('"\\/bfnrt', code));
const WORDS = new Map(['true', 'false', 'null'].map((word) => [code(word), word]));

/** How much a value holds. */
export interface Extent {
  /** Itself, and its members at every depth. */
  values: number;
  /** The levels of collections. */
  depth: number;
}

/** Finds where the values of a JSON text begin and end, and builds none. Every position is an offset into the bytes. */
export class JsonScanner {
  /** @internal The published types name none of Node's. */
  readonly bytes: Buffer;
  /** Where the one value at the top begins. */
  readonly start: number;
  readonly extent: Extent = { values: 0, depth: 0 };
  readonly #ends = new Map<number, number>();

  /** Checks the whole text, as strictly as `JSON.parse`. Throws JsonError. */
  constructor(bytes: Uint8Array) {
    this.bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    this.start = this.#afterSpace(0);
    const end = this.#scan(this.start, 0, this.extent);
    if (this.#afterSpace(end) < bytes.length) throw new JsonError('syntax');
  }

  /** The text has been checked, so a collection ends where its brackets balance. */
  endOf(start: number): number {
    const { bytes } = this;
    const first = bytes[start];
    if (first === QUOTE) return this.#afterString(start);
    if (first !== OPEN_OBJECT && first !== OPEN_ARRAY) return this.#afterWordOrNumber(start);
    const known = this.#ends.get(start);
    if (known !== undefined) return known;
    let at = start + 1;
    for (let open = 1; open > 0; ) {
      const byte = bytes[at++];
      if (byte === QUOTE) {
        for (let inner = bytes[at++]; inner !== QUOTE; inner = bytes[at++]) if (inner === BACKSLASH) at++;
      } else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) open++;
      else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) open--;
    }
    return at;
  }

  extentOf(start: number): Extent {
    const extent = { values: 0, depth: 0 };
    this.#scan(start, 0, extent);
    return extent;
  }

  /** Where the first element, or the first member's name, of a collection begins; undefined if it is empty. */
  firstIn(start: number): number | undefined {
    const at = this.#afterSpace(start + 1);
    return this.bytes[at] === CLOSE_ARRAY || this.bytes[at] === CLOSE_OBJECT ? undefined : at;
  }

  /** Where the next element or name begins, after a value that ends here; undefined after the last. */
  nextAfter(end: number): number | undefined {
    const at = this.#afterSpace(end);
    return this.bytes[at] === COMMA ? this.#afterSpace(at + 1) : undefined;
  }

  /** Where a member's value begins, after a name that ends here. */
  valueAfter(end: number): number {
    const at = this.#afterSpace(end);
    if (this.bytes[at] !== COLON) throw new JsonError('syntax');
    return this.#afterSpace(at + 1);
  }

  /** Where a collection ends, given the end of its last value or of its opening bracket. */
  closeAfter(end: number): number {
    return this.#afterSpace(end) + 1;
  }

  #scan(start: number, level: number, extent: Extent): number {
    const first = this.bytes[start];
    extent.values++;
    if (first === QUOTE) return this.#afterString(start);
    if (first !== OPEN_OBJECT && first !== OPEN_ARRAY) return this.#afterWordOrNumber(start);
    if (level >= MAX_DOCUMENT_DEPTH) throw new JsonError('depth');
    if (level >= extent.depth) extent.depth = level + 1;

    let end = start + 1;
    for (let at = this.firstIn(start); at !== undefined; at = this.nextAfter(end))
      end = this.#scan(first === OPEN_OBJECT ? this.valueAfter(this.#afterString(at)) : at, level + 1, extent);
    end = this.closeAfter(end);
    if (this.bytes[end - 1] !== (first === OPEN_OBJECT ? CLOSE_OBJECT : CLOSE_ARRAY)) throw new JsonError('syntax');
    if (end - start >= LARGE && level < REMEMBERED_LEVELS) this.#ends.set(start, end);
    return end;
  }

  #afterString(start: number): number {
    const { bytes } = this;
    if (bytes[start] !== QUOTE) throw new JsonError('syntax');
    for (let at = start + 1; at < bytes.length; at++) {
      const byte = bytes[at] as number;
      if (byte === QUOTE) return at + 1;
      if (byte < SPACE) break;
      if (byte !== BACKSLASH || ESCAPED.has(bytes[++at] as number)) continue;
      if (!/^u[\da-fA-F]{4}$/.test(bytes.toString('latin1', at, at + 5))) break;
    }
    throw new JsonError('syntax');
  }

  #afterWordOrNumber(start: number): number {
    const { bytes } = this;
    const word = (bytes[start] as number) > NINE ? WORDS.get(bytes[start] as number) : undefined;
    if (word) {
      for (let i = 1; i < word.length; i++) if (bytes[start + i] !== word.charCodeAt(i)) throw new JsonError('syntax');
      return start + word.length;
    }
    let at = bytes[start] === MINUS ? start + 1 : start;
    at = bytes[at] === ZERO ? at + 1 : this.#afterDigits(at);
    if (bytes[at] === POINT) at = this.#afterDigits(at + 1);
    if (bytes[at] !== LOWER_E && bytes[at] !== UPPER_E) return at;
    return this.#afterDigits(bytes[at + 1] === PLUS || bytes[at + 1] === MINUS ? at + 2 : at + 1);
  }

  #afterDigits(start: number): number {
    let at = start;
    while ((this.bytes[at] as number) >= ZERO && (this.bytes[at] as number) <= NINE) at++;
    if (at === start) throw new JsonError('syntax');
    return at;
  }

  #afterSpace(start: number): number {
    const { bytes } = this;
    let at = start;
    for (; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte !== SPACE && byte !== LINE_FEED && byte !== RETURN && byte !== TAB) break;
    }
    return at;
  }
}
