import type { Expression, File } from './ast.js';
import { BYTE_ORDER_MARK } from './characters.js';
import { readWholeExpression } from './expressions.js';
import { Lexer } from './lexer.js';
import { checkFileSize } from './limits.js';
import { readBody } from './structure.js';

/** Parses HCL's native syntax. Throws a ParseError at the first fault. */
export function parseFile(text: string): File {
  checkFileSize(text);
  const lexer = new Lexer(text);
  if (text.charCodeAt(0) === BYTE_ORDER_MARK) lexer.end = 1;
  lexer.newlinesCount = true;
  lexer.advance();
  const items = readBody(lexer);
  if (lexer.is('}')) lexer.fail('This "}" closes nothing. Remove it, or add the "{" that is missing above.');
  return { kind: 'file', start: 0, end: text.length, items, comments: lexer.comments, functions: lexer.functions };
}

/** Parses a text that is one expression. Newlines are spacing, as they are in parentheses. */
export function parseExpression(text: string): Expression {
  checkFileSize(text);
  return readWholeExpression(new Lexer(text));
}
