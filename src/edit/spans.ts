import type { Comment, Span } from '../syntax/ast.js';
import type { Source } from '../syntax/source.js';

/** The index of the first span that starts at or after `offset`, among spans in order. */
export function firstFrom(spans: readonly Span[], offset: number): number {
  let low = 0;
  for (let high = spans.length; low < high; ) {
    const middle = (low + high) >> 1;
    if ((spans[middle] as Span).start < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export function sameSpan(one: Span, other: Span): boolean {
  return one.start === other.start && one.end === other.end;
}

export function commentsIn(source: Source, start: number, end: number): readonly Comment[] {
  const { comments } = source.file;
  return comments.slice(firstFrom(comments, start), firstFrom(comments, end));
}

/** A byte order mark is no part of the first line. */
export function lineStart(text: string, offset: number): number {
  const start = offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
  return start === 0 && text.startsWith('\uFEFF') ? 1 : start;
}

export function startsLine(text: string, offset: number): boolean {
  let at = offset;
  while (text[at - 1] === ' ' || text[at - 1] === '\t') at--;
  return at === 0 || text[at - 1] === '\n' || (at === 1 && text[0] === '\uFEFF');
}

/** The indentation of the line that holds `offset`. */
export function indentAt(text: string, offset: number): string {
  const indent = /[ \t]*/y;
  indent.lastIndex = lineStart(text, offset);
  return indent.exec(text)?.[0] ?? '';
}

export function breaksIn(text: string, start: number, end: number): boolean {
  return text.slice(start, end).includes('\n');
}
