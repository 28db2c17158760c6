import type { BinaryOperator, Span } from './ast.js';

/** The tokens of HashiCorp's scanner. The kind of an operator or a punctuation mark is its text. */
export type TokenKind =
  | 'identifier'
  | 'number'
  /** `\n` or `\r\n`. */
  | 'newline'
  /** A line comment ends before its line break. */
  | 'comment'
  | 'open-quote'
  | 'close-quote'
  | 'quoted-literal'
  /** `<<EOT` or `<<-EOT`, with its line break. */
  | 'open-heredoc'
  /** The whole closing line, indentation included, without its line break. */
  | 'close-heredoc'
  /** At most one line, with its line break. */
  | 'heredoc-literal'
  /** `${` or `${~`. */
  | 'template-interpolation'
  /** `%{` or `%{~`. */
  | 'template-control'
  /** The `}` or `~}` that ends an interpolation or a directive. */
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
  | '}';

export interface Token extends Span {
  readonly kind: TokenKind;
}
