import type { Comment } from './ast.js';
import { asciiNameEnd, CARRIAGE_RETURN, DOT, HYPHEN, isDigit, LINE_FEED, QUOTE, SPACE, TAB } from './characters.js';
import { invalidCharacter, syntaxError } from './diagnostics.js';
import { identifierEnd } from './identifiers.js';
import { MAX_NESTING, MAX_TOKENS, nestedTooDeeply, tooManyTokens } from './limits.js';
import type { TokenKind } from './tokens.js';

export const NONE: readonly never[] = [];

const DESCRIPTIONS = new Map<TokenKind, string>([
  ['identifier', 'a name'],
  ['number', 'a number'],
  ['newline', 'the end of the line'],
  ['open-quote', 'a string'],
  ['open-heredoc', 'a heredoc'],
  ['template-end', '"~}"'],
  ['end', 'the end of the file'],
]);

/**
 * A cursor on one token, with the state of the parse that moves it. It never reads past that token, so the parser can
 * change whether newlines count before it advances, and can read a template's text by itself.
 */
export class Lexer {
  kind: TokenKind = 'end';
  start = 0;
  end = 0;
  /** Newlines are tokens in bodies and objects, and spacing inside any other bracket. */
  newlinesCount = false;
  depth = 0;
  /** The most binary operators on one path down the expression that was parsed last. */
  operatorDepth = 0;
  readonly comments: Comment[] = [];
  readonly functions = new Set<string>();
  /** The members of every unfinished list. A list grown by `push` would keep room for 16 more. */
  readonly pending: unknown[] = [];
  tokenCount = 0;

  constructor(readonly text: string) {}

  advance(): void {
    const { text } = this;
    for (;;) {
      let at = this.end;
      let code = text.charCodeAt(at);
      while (code === SPACE || code === TAB) code = text.charCodeAt(++at);
      this.start = at;
      this.end = at + 1;
      const kind = code >= 0x61 && code <= 0x7a ? this.scanIdentifier(at) : this.scan(code, at);
      this.kind = kind;
      if (kind === 'end') return;
      this.count(at);
      if (kind === 'comment') this.comments.push({ start: at, end: this.end });
      else if (kind !== 'newline' || this.newlinesCount) return;
    }
  }

  /** Counts the token at `start` against the limit. */
  count(start: number): void {
    if (++this.tokenCount > MAX_TOKENS) throw tooManyTokens(start);
  }

  /** A method, because TypeScript would keep what a comparison told it across `advance`. */
  is(kind: TokenKind): boolean {
    return this.kind === kind;
  }

  isWord(word: string): boolean {
    return (
      this.kind === 'identifier' && this.end - this.start === word.length && this.text.startsWith(word, this.start)
    );
  }

  /** Whether the token is a name with ` = ` after it. */
  isAssigned(): boolean {
    if (this.kind !== 'identifier') return false;
    const { text } = this;
    let at = this.end;
    while (text.charCodeAt(at) === SPACE) at++;
    return text.charCodeAt(at) === 0x3d && text.charCodeAt(at + 1) === SPACE;
  }

  accept(kind: TokenKind): boolean {
    if (this.kind !== kind) return false;
    this.advance();
    return true;
  }

  /** Returns the token's text and moves past it. */
  take(): string {
    const text = this.text.slice(this.start, this.end);
    this.advance();
    return text;
  }

  /** On an opening quote: if the string is only a plain name, as nearly every label is, returns it and moves past. */
  takeQuotedName(): string | undefined {
    const { text, end: start } = this;
    const end = asciiNameEnd(text, start);
    if (end === start || text.charCodeAt(end) !== QUOTE) return undefined;
    const name = text.slice(start, end);
    this.tokenCount += 2;
    this.end = end + 1;
    this.advance();
    return name;
  }

  descend(): void {
    if (++this.depth > MAX_NESTING) throw nestedTooDeeply(this.start);
  }

  /** Moves past an opening bracket. The result goes to `close`. */
  open(): boolean {
    const outer = this.newlinesCount;
    this.descend();
    this.newlinesCount = false;
    this.advance();
    return outer;
  }

  /** Moves past the closing bracket of the one at `opener`, and returns its end. */
  close(kind: ')' | ']' | '}', opener: number, outer: boolean, expected: string): number {
    if (this.kind === 'end')
      this.fail(`This "${this.text.charAt(opener)}" is never closed. Add its "${kind}".`, opener);
    if (this.kind !== kind) this.expected(expected);
    const { end } = this;
    this.depth--;
    this.newlinesCount = outer;
    this.advance();
    return end;
  }

  /** Removes and returns what became pending since `pending` had the length `mark`. */
  collect<T>(mark: number): readonly T[] {
    const { pending } = this;
    const count = pending.length - mark;
    if (count === 0) return NONE;
    // V8 can make a literal among the long-lived objects at once, and most lists are this short.
    if (count === 1) return [pending.pop() as T];
    if (count === 2) {
      const last = pending.pop() as T;
      return [pending.pop() as T, last];
    }
    // oxlint-disable-next-line unicorn/no-new-array -- Array.from is far slower, and this runs for every list.
    const list = new Array<T>(count);
    for (let index = count - 1; index >= 0; index--) list[index] = pending.pop() as T;
    return list;
  }

  fail(message: string, offset: number = this.start): never {
    throw syntaxError(this.text, offset, message);
  }

  expected(what: string, advice?: string): never {
    const found = DESCRIPTIONS.get(this.kind) ?? `"${this.kind}"`;
    this.fail(`Expected ${what}, but found ${found}.${advice ? ` ${advice}` : ''}`);
  }

  /** Extends the token whose first character is `code` to its end. */
  private scan(code: number, at: number): TokenKind {
    if (at >= this.text.length) {
      this.end = at;
      return 'end';
    }
    switch (code) {
      case 0x0a:
        return 'newline';
      case 0x0d:
        return this.eat(LINE_FEED) ? 'newline' : this.invalid(at);
      case 0x21:
        return this.eat(0x3d) ? '!=' : '!';
      case 0x22:
        return 'open-quote';
      case 0x23:
        return this.scanLineComment(at);
      case 0x25:
        return '%';
      case 0x26:
        return this.eat(0x26) ? '&&' : this.invalid(at);
      case 0x28:
        return '(';
      case 0x29:
        return ')';
      case 0x2a:
        return '*';
      case 0x2b:
        return '+';
      case 0x2c:
        return ',';
      case 0x2d:
        return '-';
      case 0x2e:
        if (!this.eat(DOT)) return '.';
        return this.eat(DOT) ? '...' : this.fail('Two dots mean nothing. Use one for an attribute, or "...".', at);
      case 0x2f:
        if (this.eat(0x2f)) return this.scanLineComment(at);
        return this.eat(0x2a) ? this.scanBlockComment(at) : '/';
      case 0x3a:
        return this.eat(0x3a) ? '::' : ':';
      case 0x3c:
        if (this.eat(0x3c)) return this.scanHeredocOpener(at);
        return this.eat(0x3d) ? '<=' : '<';
      case 0x3d:
        if (this.eat(0x3d)) return '==';
        return this.eat(0x3e) ? '=>' : '=';
      case 0x3e:
        return this.eat(0x3d) ? '>=' : '>';
      case 0x3f:
        return '?';
      case 0x5b:
        return '[';
      case 0x5d:
        return ']';
      case 0x7b:
        return '{';
      case 0x7c:
        return this.eat(0x7c) ? '||' : this.invalid(at);
      case 0x7d:
        return '}';
      case 0x7e:
        return this.eat(0x7d) ? 'template-end' : this.invalid(at);
      default:
        return isDigit(code) ? this.scanNumber(at) : this.scanIdentifier(at);
    }
  }

  private eat(code: number): boolean {
    if (this.text.charCodeAt(this.end) !== code) return false;
    this.end++;
    return true;
  }

  private invalid(at: number): never {
    this.fail(invalidCharacter(this.text, at), at);
  }

  private scanIdentifier(start: number): TokenKind {
    const { text } = this;
    const at = asciiNameEnd(text, start);
    this.end = text.charCodeAt(at) >= 0x80 ? identifierEnd(text, start) : at;
    return this.end > start ? 'identifier' : this.invalid(start);
  }

  /** As in HCL, the token takes in any dots and exponents, and only then must be a number. */
  private scanNumber(start: number): TokenKind {
    const { text } = this;
    let plain = true;
    for (let at = start + 1; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (isDigit(code)) {
        plain &&= this.end === at;
        this.end = at + 1;
      } else if (code === 0x45 || code === 0x65) {
        if (text[at + 1] === '+' || text[at + 1] === '-') at++;
        if (!isDigit(text.charCodeAt(at + 1))) break;
      } else if (code !== DOT) break;
    }
    if (!plain) this.checkNumber(start);
    return 'number';
  }

  private checkNumber(start: number): void {
    const match = /^(\d+(?:\.\d*)?)(?:e([+-]?\d+))?$/i.exec(this.text.slice(start, this.end));
    if (!match) this.fail('This is not a number. Put an address or a version in quotes, and an index in [ ].', start);
    const limit = Number(match[1]) === 0 ? 2 ** 63 : 2 ** 31;
    if (Math.abs(Number(match[2] ?? 0)) >= limit) this.fail('The exponent of this number is too large.', start);
  }

  private scanLineComment(start: number): TokenKind {
    const lineFeed = this.text.indexOf('\n', start);
    if (lineFeed < 0) this.end = this.text.length;
    else this.end = this.text.charCodeAt(lineFeed - 1) === CARRIAGE_RETURN ? lineFeed - 1 : lineFeed;
    return 'comment';
  }

  private scanBlockComment(start: number): TokenKind {
    const closer = this.text.indexOf('*/', start + 2);
    if (closer < 0) this.fail('This comment is never closed. Add its "*/".', start);
    this.end = closer + 2;
    return 'comment';
  }

  private scanHeredocOpener(start: number): TokenKind {
    this.eat(HYPHEN);
    const marker = this.end;
    this.end = identifierEnd(this.text, marker);
    if (this.end === marker) this.fail('A heredoc starts with "<<" or "<<-" and a bare name, as in <<EOT.', start);
    this.eat(CARRIAGE_RETURN);
    if (!this.eat(LINE_FEED)) this.fail("Nothing may follow a heredoc's marker on its line, not even a space.", start);
    return 'open-heredoc';
  }
}
