import type { Expression, Interpolation, Span, TemplatePart } from './ast.js';
import { leadingSpace } from './characters.js';
import type { LoopHeader } from './expressions.js';
import type { Lexer } from './lexer.js';

/** Text from at most one line: as far as a strip marker reaches. */
export interface Literal {
  readonly kind: 'text';
  readonly start: number;
  end: number;
  value: string;
}

export type Directive = Span &
  (
    | { readonly kind: 'if'; readonly condition: Expression }
    | { readonly kind: 'for'; readonly header: LoopHeader }
    | { readonly kind: 'else' | 'endif' | 'endfor' }
  );

/** A template is read as a flat run of pieces, since whitespace is stripped across the bounds of directives. */
export type Piece = Literal | Interpolation | Directive;

/** Applies `<<-`. A line whose break a strip marker took has no indentation, and blank lines keep theirs. */
export function removeIndentation(pieces: readonly Piece[]): void {
  const indented: Literal[] = [];
  let width = Infinity;
  let startsLine = true;
  for (const piece of pieces) {
    if (piece.kind !== 'text') {
      if (startsLine) return;
      continue;
    }
    const endsLine = piece.value.endsWith('\n');
    const spaces = leadingSpace(piece.value);
    if (startsLine && !(endsLine && spaces === piece.value.length)) {
      indented.push(piece);
      width = Math.min(width, spaces);
    }
    startsLine = endsLine;
  }
  for (const piece of indented) piece.value = piece.value.slice(width);
}

interface Cursor {
  readonly lexer: Lexer;
  readonly pieces: readonly Piece[];
  /** Where the template's content ends. */
  readonly end: number;
  next: number;
}

/** Joins neighbouring text, and gives each directive the parts up to its end. */
export function nestPieces(lexer: Lexer, pieces: readonly Piece[], end: number): readonly TemplatePart[] {
  const cursor: Cursor = { lexer, pieces, end, next: 0 };
  const parts = readParts(cursor);
  const stray = pieces[cursor.next];
  return stray ? failUnopened(lexer, stray) : parts;
}

export function failUnopened(lexer: Lexer, stray: Piece): never {
  const opener = stray.kind === 'endfor' ? 'for' : 'if';
  return lexer.fail(`This "%{ ${stray.kind} }" has no "%{ ${opener} }" before it.`, stray.start);
}

function readParts(cursor: Cursor): readonly TemplatePart[] {
  const { lexer, pieces } = cursor;
  const mark = lexer.pending.length;
  while (cursor.next < pieces.length) {
    const piece = pieces[cursor.next] as Piece;
    if (piece.kind === 'else' || piece.kind === 'endif' || piece.kind === 'endfor') break;
    cursor.next++;
    lexer.pending.push(readPart(cursor, piece));
  }
  return lexer.collect(mark);
}

function readPart(cursor: Cursor, piece: Piece): TemplatePart {
  const { start } = piece;
  if (piece.kind === 'text') return joinText(cursor, piece);
  if (piece.kind === 'for') {
    const { keyVariable, valueVariable, collection } = piece.header;
    const parts = readParts(cursor);
    const end = readEnd(cursor, 'endfor');
    return { kind: 'for-directive', start, end, keyVariable, valueVariable, collection, parts };
  }
  if (piece.kind !== 'if') return piece as Interpolation;
  const whenTrue = readParts(cursor);
  if (cursor.pieces[cursor.next]?.kind === 'else') cursor.next++;
  const whenFalse = readParts(cursor);
  const end = readEnd(cursor, 'endif');
  return { kind: 'if-directive', start, end, condition: piece.condition, whenTrue, whenFalse };
}

function joinText(cursor: Cursor, first: Literal): Literal {
  if (cursor.pieces[cursor.next]?.kind !== 'text') return first;
  const values = [first.value];
  for (let line = cursor.pieces[cursor.next]; line?.kind === 'text'; line = cursor.pieces[++cursor.next]) {
    values.push(line.value);
    first.end = line.end;
  }
  first.value = values.join('');
  return first;
}

function readEnd(cursor: Cursor, kind: 'endif' | 'endfor'): number {
  const piece = cursor.pieces[cursor.next++];
  if (piece?.kind === kind) return piece.end;
  const found = piece ? `"%{ ${piece.kind} }"` : 'the end of the string';
  return cursor.lexer.fail(`Expected "%{ ${kind} }", but found ${found}.`, piece?.start ?? cursor.end);
}
