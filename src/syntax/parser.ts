import type { Expression, File } from './ast.js';
import { BYTE_ORDER_MARK } from './characters.js';
import { readWholeExpression } from './expressions.js';
import { Lexer } from './lexer.js';
import { checkFileSize } from './limits.js';
import { readBody } from './structure.js';
import type { Token } from './tokens.js';

/** Parses HCL's native syntax. Throws a ParseError at the first fault. */
export function parseFile(text: string): File {
  return readFile(text, undefined);
}

/** Parses a text that is one expression. Newlines are spacing, as they are in parentheses. */
export function parseExpression(text: string): Expression {
  checkFileSize(text);
  return readWholeExpression(new Lexer(text, undefined));
}

/** Every token of a file that parses. Only spaces, tabs and a byte order mark lie outside them. */
export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  readFile(text, tokens);
  return tokens;
}

function readFile(text: string, tokens: Token[] | undefined): File {
  checkFileSize(text);
  const lexer = new Lexer(text, tokens);
  if (text.charCodeAt(0) === BYTE_ORDER_MARK) lexer.end = 1;
  lexer.newlinesCount = true;
  lexer.advance();
  const items = readBody(lexer);
  if (lexer.is('}')) lexer.fail('This "}" closes nothing. Remove it, or add the "{" that is missing above.');
  return { kind: 'file', start: 0, end: text.length, items, comments: lexer.comments };
}
