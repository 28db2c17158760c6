import type { BinaryOperator } from './ast.js';

/** The kind of an operator or a punctuation mark is its text. The parser reads the text of a template by itself. */
export type TokenKind =
  | 'identifier'
  | 'number'
  /** `\n` or `\r\n`. */
  | 'newline'
  /** A line comment ends before its line break. */
  | 'comment'
  | 'open-quote'
  /** `<<EOT` or `<<-EOT`, with its line break. */
  | 'open-heredoc'
  /** `~}`, which only an interpolation or a directive can end with. */
  | 'template-end'
  | BinaryOperator
  | '!'
  | '='
  | '=>'
  | '?'
  | ':'
  | '::'
  | ','
  | '.'
  | '...'
  | '('
  | ')'
  | '['
  | ']'
  | '{'
  | '}'
  | 'end';
