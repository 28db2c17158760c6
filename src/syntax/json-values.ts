import type { Comment, Expression, Property, Template } from './ast.js';
import { BACKSLASH, CARRIAGE_RETURN, LINE_FEED, QUOTE, SPACE, TAB } from './characters.js';
import { strayCharacter, syntaxError } from './diagnostics.js';
import { NONE } from './lexer.js';
import { checkFileSize, MAX_NESTING, MAX_TOKENS, nestedTooDeeply, tooManyTokens } from './limits.js';

const WORD = /[\w.+-]+/y;
const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;

/** The text of a string that `JsonReader` made. */
export function stringOf(string: Expression): string {
  const part = string.kind === 'template' ? string.parts[0] : undefined;
  return part?.kind === 'text' ? part.value : '';
}

/** Reads JSON as the literal expression that means the same. `JSON.parse` has no spans and rounds numbers. */
export class JsonReader {
  /** The `"//"` properties of the bodies that have been read. */
  readonly comments: Comment[] = [];
  readonly functions = new Set<string>();
  tokenCount = 0;
  private at = 0;

  constructor(readonly text: string) {}

  read(): Expression {
    checkFileSize(this.text);
    if (this.text.startsWith('\uFEFF')) {
      this.fail('Terraform does not read JSON that starts with a byte order mark. Save it as UTF-8 without one.');
    }
    if (this.peek() === '') this.fail('The file is empty, which JSON does not allow. Write {} in it.', 0);
    const value = this.readValue(0);
    if (this.peek() !== '') this.expected('the end of the file');
    return value;
  }

  fail(message: string, offset: number = this.at): never {
    throw syntaxError(this.text, offset, message);
  }

  private expected(what: string): never {
    const { text, at } = this;
    if (at >= text.length) this.fail(`Expected ${what}, but the file ends.`);
    if (/^(?:#|\/[/*])/.test(text.slice(at, at + 2))) this.fail('JSON has no comments. Remove it, or use a "//" key.');
    this.fail(strayCharacter(text, at) ?? `Expected ${what}.`);
  }

  /** Skips spacing, and returns the next character. */
  private peek(): string {
    for (; this.at < this.text.length; this.at++) {
      const code = this.text.charCodeAt(this.at);
      if (code !== SPACE && code !== LINE_FEED && code !== TAB && code !== CARRIAGE_RETURN) break;
    }
    return this.text.charAt(this.at);
  }

  private accept(mark: string): boolean {
    if (this.peek() !== mark) return false;
    this.count();
    this.at++;
    return true;
  }

  private count(): void {
    if (++this.tokenCount > MAX_TOKENS) throw tooManyTokens(this.at);
  }

  private readValue(depth: number): Expression {
    const first = this.peek();
    const start = this.at;
    if (first === '"') return this.readString();
    if (first !== '{' && first !== '[') return this.readWord();
    if (depth >= MAX_NESTING) throw nestedTooDeeply(start);
    this.accept(first);
    if (first === '[') {
      const elements = this.readList(']', () => this.readValue(depth + 1));
      return { kind: 'tuple', start, end: this.at, elements };
    }
    const properties = this.readList('}', () => this.readProperty(depth + 1));
    return { kind: 'object', start, end: this.at, properties };
  }

  private readList<T>(closer: string, readMember: () => T): readonly T[] {
    if (this.accept(closer)) return NONE;
    const members: T[] = [];
    for (;;) {
      members.push(readMember());
      // The copy has no spare room.
      if (this.accept(closer)) return members.slice();
      const comma = this.at;
      if (!this.accept(',')) this.expected(`a comma or "${closer}"`);
      if (this.peek() === closer) this.fail(`JSON allows no trailing comma before "${closer}". Remove it.`, comma);
    }
  }

  private readProperty(depth: number): Property {
    if (this.peek() !== '"') this.expected('a key in double quotes');
    const key = this.readString();
    if (!this.accept(':')) this.expected('":" after a key');
    const value = this.readValue(depth);
    return { kind: 'property', start: key.start, end: value.end, key, value };
  }

  private readWord(): Expression {
    const start = this.at;
    WORD.lastIndex = start;
    const word = WORD.exec(this.text)?.[0] ?? this.expected('a value');
    const end = start + word.length;
    this.count();
    this.at = end;
    if (word === 'true' || word === 'false' || word === 'null') {
      return { kind: 'keyword', start, end, value: word === 'null' ? null : word === 'true' };
    }
    if (!NUMBER.test(word)) {
      const advice = start === 0 ? ' If this file is HCL, its name must not end in ".json".' : '';
      this.fail(
        `This is not a JSON value. Text needs double quotes, and true, false and null are lower case.${advice}`,
        start,
      );
    }
    if (!word.startsWith('-')) return { kind: 'number', start, end, text: word };
    const operand: Expression = { kind: 'number', start: start + 1, end, text: word.slice(1) };
    return { kind: 'unary', start, end, operator: '-', operand };
  }

  private readString(): Template {
    const { text, at: start } = this;
    let escaped = false;
    this.count();
    for (this.at++; text.charCodeAt(this.at) !== QUOTE; this.at++) {
      const code = text.charCodeAt(this.at);
      if (code === BACKSLASH) {
        ESCAPE.lastIndex = this.at;
        if (!ESCAPE.test(text)) this.fail('JSON has no such escape. For a backslash itself, write \\\\.');
        escaped = true;
        this.at++;
      } else if (this.at >= text.length || code === LINE_FEED || code === CARRIAGE_RETURN) {
        this.fail('The string is not closed on its line. Add the closing quote, or write a line break as \\n.');
      } else if (code < SPACE) {
        this.fail('A JSON string cannot hold a tab or a control character. Write it as \\t or \\u and four digits.');
      }
    }
    const end = ++this.at;
    // Go reads half of a surrogate pair as the replacement character.
    const value = escaped
      ? (JSON.parse(text.slice(start, end)) as string).replace(/\p{Cs}/gu, '\uFFFD')
      : text.slice(start + 1, end - 1);
    const parts = value === '' ? NONE : [{ kind: 'text', start: start + 1, end: end - 1, value } as const];
    return { kind: 'template', start, end, heredoc: false, parts };
  }
}
