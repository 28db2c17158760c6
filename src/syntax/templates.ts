import type { Interpolation, Template } from './ast.js';
import {
  BACKSLASH,
  CARRIAGE_RETURN,
  DOLLAR,
  LINE_FEED,
  OPEN_BRACE,
  PERCENT,
  QUOTE,
  TILDE,
  trimEnd,
  trimStart,
} from './characters.js';
import { LONE_CARRIAGE_RETURN } from './diagnostics.js';
import { readExpression, readLoopHeader } from './expressions.js';
import { type Lexer, NONE } from './lexer.js';
import {
  type Directive,
  failUnopened,
  type Literal,
  nestPieces,
  type Piece,
  removeIndentation,
} from './template-parts.js';

const ESCAPES = new Map([
  ['\\n', '\n'],
  ['\\r', '\r'],
  ['\\t', '\t'],
  ['\\"', '"'],
  ['\\\\', '\\'],
  ['$${', '${'],
  ['%%{', '%{'],
]);

export function readQuoted(lexer: Lexer): Template {
  const { text, start, depth } = lexer;
  let pieces: Piece[] | undefined;
  for (;;) {
    const from = lexer.end;
    const value = readQuotedText(lexer);
    const to = lexer.end;
    const closed = text.charCodeAt(to) === QUOTE;
    if (to > from) lexer.count(from);
    if (closed && !pieces) {
      closeQuote(lexer);
      const parts = to > from ? [{ kind: 'text', start: from, end: to, value } as const] : NONE;
      return { kind: 'template', start, end: to + 1, heredoc: false, parts };
    }
    pieces ??= [];
    if (to > from) pieces.push(strippedText(lexer, pieces, from, value));
    if (closed) {
      const parts = nestPieces(lexer, pieces, to);
      closeQuote(lexer);
      return { kind: 'template', start, end: to + 1, heredoc: false, parts };
    }
    pieces.push(readSequence(lexer, depth));
  }
}

function closeQuote(lexer: Lexer): void {
  lexer.count(lexer.end++);
  lexer.advance();
}

/** Moves `lexer.end` to the closing quote or the next sequence, and returns the text on the way. */
function readQuotedText(lexer: Lexer): string {
  const { text, end: start } = lexer;
  let escaped = false;
  for (let at = start, { length } = text; at < length; at++) {
    const code = text.charCodeAt(at);
    if (code > PERCENT && code !== BACKSLASH) continue;
    if (code === QUOTE || opensSequence(text, at)) {
      lexer.end = at;
      return escaped ? unescapeQuoted(lexer, start, at) : text.slice(start, at);
    }
    if (code === LINE_FEED || code === CARRIAGE_RETURN) {
      lexer.fail(
        'The string is not closed on its line. Add the closing quote, or use \\n or a heredoc for more lines.',
        at,
      );
    }
    if (code === BACKSLASH) {
      escaped = true;
      if (text.charCodeAt(at + 1) > CARRIAGE_RETURN) at++;
    } else if (escapesSequence(text, at)) {
      escaped = true;
      at += 2;
    }
  }
  return lexer.fail('The string is never closed. Add the closing quote.', text.length);
}

function opensSequence(text: string, at: number): boolean {
  const code = text.charCodeAt(at);
  return (code === DOLLAR || code === PERCENT) && text.charCodeAt(at + 1) === OPEN_BRACE;
}

function escapesSequence(text: string, at: number): boolean {
  return text.charCodeAt(at + 1) === text.charCodeAt(at) && opensSequence(text, at + 1);
}

function unescapeQuoted(lexer: Lexer, start: number, end: number): string {
  const escapes = /\\(?:u[\da-fA-F]{4}|U[\da-fA-F]{8}|[^])|\$\$\{|%%\{/g;
  return lexer.text.slice(start, end).replace(escapes, (escape: string, at: number) => {
    return ESCAPES.get(escape) ?? unescapeCodePoint(lexer, escape, start + at);
  });
}

function unescapeCodePoint(lexer: Lexer, escape: string, at: number): string {
  if (escape === '\\u' || escape === '\\U') {
    lexer.fail('\\u takes four hexadecimal digits and \\U eight. For a backslash itself, write \\\\.', at);
  }
  if (escape === '\\$' || escape === '\\%') {
    lexer.fail('A backslash does not escape "$" or "%". For the text "${" or "%{", write "$${" or "%%{".', at);
  }
  if (escape.length === 2) {
    lexer.fail('A backslash must start \\n, \\r, \\t, \\", \\u or \\U. For a backslash itself, write \\\\.', at);
  }
  const code = Number.parseInt(escape.slice(2), 16);
  if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) {
    lexer.fail('This escape names no Unicode character. Write one beyond U+FFFF as \\U and eight digits.', at);
  }
  return String.fromCodePoint(code);
}

export function readHeredoc(lexer: Lexer): Template {
  const { text, start, depth } = lexer;
  const indented = text[start + 2] === '-';
  const marker = trimEnd(text.slice(start + (indented ? 3 : 2), lexer.end));
  const pieces: Piece[] = [];
  while (lexer.end < text.length) {
    const from = lexer.end;
    const line = readRawText(lexer, true);
    if (text.charCodeAt(from - 1) !== LINE_FEED || !isClosingLine(line, marker)) {
      pieces.push(line ? rawText(lexer, pieces, from, line) : readSequence(lexer, depth));
      continue;
    }
    if (indented) removeIndentation(pieces);
    const parts = nestPieces(lexer, pieces, from);
    // Spaces after the marker belong to the heredoc, so that a line break always comes next.
    lexer.end -= line.endsWith('\r\n') ? 2 : 1;
    const { end } = lexer;
    lexer.count(from);
    lexer.advance();
    return { kind: 'template', start, end, heredoc: true, parts };
  }
  const advice = text.trimEnd().endsWith(marker) ? 'Add a line break after' : 'Add a line that holds only';
  return lexer.fail(`The heredoc is never closed. ${advice} its closing marker, ${marker}.`, text.length);
}

function isClosingLine(line: string, marker: string): boolean {
  return line.includes(marker) && line.endsWith('\n') && trimStart(trimEnd(line)) === marker;
}

/** Reads the whole text as a template without quotes or backslash escapes, as a JSON string holds one. */
export function readBareTemplate(lexer: Lexer): Template {
  const { depth } = lexer;
  const end = lexer.text.length;
  const pieces: Piece[] = [];
  while (lexer.end < end) {
    const from = lexer.end;
    const line = readRawText(lexer, false);
    pieces.push(line ? rawText(lexer, pieces, from, line) : readSequence(lexer, depth));
  }
  return { kind: 'template', start: 0, end, heredoc: false, parts: nestPieces(lexer, pieces, end) };
}

/** Moves `lexer.end` to the next line or the next sequence, and returns the text on the way. */
function readRawText(lexer: Lexer, heredoc: boolean): string {
  const { text, end: start } = lexer;
  let escaped = false;
  let at = start;
  for (const { length } = text; at < length; at++) {
    const code = text.charCodeAt(at);
    if (code === LINE_FEED) {
      at++;
      break;
    }
    if (code === DOLLAR || code === PERCENT) {
      if (opensSequence(text, at)) break;
      // HCL's scanner cuts off a line break two characters on, so a strip marker below takes only that break.
      if (/^(?:[^\r\n]\r?|\r)\n/.test(text.slice(at + 1, at + 4))) {
        at += 2;
        break;
      }
      if (!escapesSequence(text, at)) continue;
      escaped = true;
      at += 2;
    } else if (code === CARRIAGE_RETURN && heredoc && text.charCodeAt(at + 1) !== LINE_FEED) {
      lexer.fail(LONE_CARRIAGE_RETURN, at);
    }
  }
  lexer.end = at;
  const raw = text.slice(start, at);
  return escaped ? raw.replace(/([$%])\1\{/g, '$1{') : raw;
}

function rawText(lexer: Lexer, before: readonly Piece[], start: number, value: string): Literal {
  lexer.count(start);
  return strippedText(lexer, before, start, value);
}

/** The text that ends at `lexer.end`, less what the strip markers on either side of it take. */
function strippedText(lexer: Lexer, before: readonly Piece[], start: number, raw: string): Literal {
  const { text, end } = lexer;
  let value = raw;
  const followsSequence = before.length > 0 && before[before.length - 1]?.kind !== 'text';
  if (followsSequence && text.charCodeAt(start - 2) === TILDE) value = trimStart(value);
  if (opensSequence(text, end) && text.charCodeAt(end + 2) === TILDE) value = trimEnd(value);
  return { kind: 'text', start, end, value };
}

/** Reads the `${...}` or `%{...}` at `lexer.end`, and stops on its closing brace. */
function readSequence(lexer: Lexer, templateDepth: number): Interpolation | Directive {
  const { text, end: start } = lexer;
  const interpolates = text.charCodeAt(start) === DOLLAR;
  lexer.start = start;
  lexer.end += text.charCodeAt(start + 2) === TILDE ? 3 : 2;
  lexer.count(start);
  const outer = lexer.open();
  const piece = interpolates ? readInterpolation(lexer, start) : readDirective(lexer, start);
  if (!lexer.is('}') && !lexer.is('template-end')) {
    const opener = interpolates ? '${' : '%{';
    if (lexer.is('end')) lexer.fail(`This "${opener}" is never closed. Add its "}".`, start);
    lexer.expected(`the "}" that closes "${opener}"`, `For the text "${opener}", write "${opener[0]}${opener}".`);
  }
  lexer.newlinesCount = outer;
  // The parts of a directive lie one level down, until its end.
  if (piece.kind !== 'if' && piece.kind !== 'for') lexer.depth--;
  if (piece.kind === 'endif' || piece.kind === 'endfor') {
    if (lexer.depth === templateDepth) failUnopened(lexer, piece);
    lexer.depth--;
  }
  return piece;
}

function readInterpolation(lexer: Lexer, start: number): Interpolation {
  const expression = readExpression(lexer);
  return { kind: 'interpolation', start, end: lexer.end, expression };
}

function readDirective(lexer: Lexer, start: number): Directive {
  if (lexer.isWord('for')) {
    const header = readLoopHeader(lexer);
    return { kind: 'for', start, end: lexer.end, header };
  }
  const kind = lexer.is('identifier') ? lexer.take() : undefined;
  if (kind === 'if') {
    const condition = readExpression(lexer);
    return { kind, start, end: lexer.end, condition };
  }
  if (kind === 'else' || kind === 'endif' || kind === 'endfor') return { kind, start, end: lexer.end };
  return lexer.fail('"%{" must start if, else, endif, for or endfor. For the text "%{", write "%%{".', start);
}
