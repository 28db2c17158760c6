import type { Span } from '../syntax/ast.js';
import { identifierEnd } from '../syntax/identifiers.js';

export interface Token extends Span {
  readonly kind:
    | 'name'
    | 'number'
    | 'symbol'
    | 'newline'
    | 'comment'
    | 'text'
    | 'open-quote'
    | 'close-quote'
    | 'open-heredoc'
    | 'close-heredoc'
    | 'open-sequence'
    | 'close-sequence';
  readonly text: string;
}

// No `u` flag: with it V8 takes stack for each character of a token, and a long comment overflows that.
const CODE =
  /[ \t\uFEFF]+|(\r?\n)|((?:#|\/\/)[^\n]*(?!(?<=\r)\n)|\/\*[^]*?\*\/)|(\d+(?:(?:\.+|\.*[eE][+-]?)\d+)*)|[=!<>]=|&&|\|\||=>|::|\.\.\.|~\}|[\ud800-\udbff][\udc00-\udfff]|[^]/y;
const HEREDOC_OPENER = /<<-?([\p{ID_Continue}-]+)\r?\n/uy;
const SEQUENCE = /[$%]\{~?/y;
const QUOTED_TEXT = /(?:[^"\\$%]+|\\[^]?|\$\$\{|%%\{|[$%](?!\{)){1,999}/y;
const HEREDOC_TEXT = /(?:[^\n$%]+|\$\$\{|%%\{|[$%](?!\{)){0,999}\n?/y;
const LINE = /[^\r\n]*/y;

/**
 * The tokens of any piece of code. The parser has tokens only for a whole, valid file, but new code comes in pieces such
 * as `key, value`. This never fails.
 */
export function tokensOf(text: string): Token[] {
  const tokens: Token[] = [];
  // '"', '{', '${', or a heredoc's marker.
  const open: string[] = [];
  let at = 0;
  const match = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    return pattern.exec(text);
  };
  const add = (kind: Token['kind'], piece: string, opens?: string): void => {
    tokens.push({ kind, text: piece, start: at, end: at + piece.length });
    at += piece.length;
    if (opens) open.push(opens);
    else if (kind.startsWith('close-') || (kind === 'symbol' && piece === '}')) open.pop();
  };
  while (at < text.length) {
    const inside = open.at(-1) ?? '{';
    if (inside !== '{' && inside !== '${') {
      const sequence = match(SEQUENCE)?.[0];
      const line = text[at - 1] === '\n' && inside !== '"' ? match(LINE)?.[0] : undefined;
      if (sequence) add('open-sequence', sequence, '${');
      else if (line?.trim() === inside) add('close-heredoc', line);
      else if (inside === '"' && text[at] === '"') add('close-quote', '"');
      else add('text', match(inside === '"' ? QUOTED_TEXT : HEREDOC_TEXT)?.[0] ?? '');
      continue;
    }
    const nameEnd = identifierEnd(text, at);
    if (nameEnd > at) {
      add('name', text.slice(at, nameEnd));
      continue;
    }
    const [piece = '', newline, comment, number] = match(CODE) ?? [];
    const opener = piece === '<' ? match(HEREDOC_OPENER) : null;
    if (newline) add('newline', piece);
    else if (comment) add('comment', piece);
    else if (number) add('number', piece);
    else if (opener) add('open-heredoc', opener[0], opener[1]);
    else if (piece === '"') add('open-quote', piece, piece);
    else if (inside === '${' && piece.endsWith('}')) add('close-sequence', piece);
    else if (/^[ \t\uFEFF]/.test(piece)) at += piece.length;
    else add('symbol', piece, piece === '{' ? piece : undefined);
  }
  return tokens;
}

export function bracketChange({ kind, text }: Token): number {
  if (kind === 'symbol') return '([{'.includes(text) ? 1 : ')]}'.includes(text) ? -1 : 0;
  return kind === 'open-sequence' ? 1 : kind === 'close-sequence' ? -1 : 0;
}
