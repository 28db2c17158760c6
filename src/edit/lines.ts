import { indentAt } from './spans.js';
import { PLAIN, type Style } from './style.js';
import { tokensOf } from './tokens.js';

/** A line of rendered code, free of any one file's indentation and line ending. */
export interface Line {
  /** In levels, from the line on which the code starts. */
  readonly depth: number;
  readonly text: string;
  /** Set inside a heredoc or block comment, where every byte counts: the line break before it, or '' for the file's. */
  readonly verbatim?: string;
  /** Empty so far, but what follows the code goes on it, so it is indented. */
  readonly continued?: boolean;
  /** Indentation that levels can't express, kept for as long as the code stays at the same margin. */
  readonly odd?: { readonly margin: string; readonly indent: string };
}

export type Lines = readonly Line[];

/** `origin` is given for existing code: the indentation of the line on which it starts, and its file's unit. */
export function linesOf(text: string, origin?: { readonly margin: string; readonly unit: string }): Line[] {
  if (text === '') return [];
  if (!text.includes('\n')) return [{ depth: 0, text }];
  const { margin, unit } = origin ?? { margin: '', unit: PLAIN.unit };
  const verbatim = verbatimStarts(text);
  const lines: Line[] = [];
  let start = 0;
  let eol = '';
  for (const [index, piece] of text.split(/(\r?\n)/).entries()) {
    if (index % 2 === 1) eol = piece;
    else if (index === 0) lines.push({ depth: 0, text: piece });
    else if (verbatim.has(start)) lines.push({ depth: 0, text: piece, verbatim: origin ? eol : '' });
    else lines.push(indented(piece, margin, unit));
    start += piece.length;
  }
  return lines;
}

function indented(line: string, margin: string, unit: string): Line {
  const indent = indentAt(line, 0);
  const text = line.slice(indent.length);
  const beyond = indent.startsWith(margin) ? indent.slice(margin.length) : '';
  const depth = Math.ceil(beyond.replaceAll('\t', unit).length / unit.length);
  const regular = text === '' ? '' : margin + unit.repeat(depth);
  return indent === regular ? { depth, text } : { depth, text, odd: { margin: margin + unit.repeat(depth), indent } };
}

/** The offsets of the lines that start inside a string, a heredoc or a block comment. */
function verbatimStarts(text: string): Set<number> {
  const starts = new Set<number>();
  if (!/<<|\/\*|[$%]\{/.test(text)) return starts;
  let depth = 0;
  for (const token of tokensOf(text)) {
    if (token.kind === 'open-heredoc' || token.kind === 'open-quote') depth++;
    else if (token.kind === 'close-heredoc' || token.kind === 'close-quote') depth--;
    if (depth === 0 && token.kind !== 'comment') continue;
    for (const { index } of token.text.matchAll(/\n/g)) starts.add(token.start + index + 1);
  }
  return starts;
}

/** The first line is not indented: it continues a line whose indentation is `margin`. */
export function textOf(lines: Lines, margin = '', style: Style = PLAIN): string {
  return lines
    .map((line, index) => {
      if (index === 0) return line.text;
      if (line.verbatim !== undefined) return (line.verbatim || style.eol) + line.text;
      const indent = margin + style.unit.repeat(line.depth);
      if (line.odd?.margin === indent) return style.eol + line.odd.indent + line.text;
      return style.eol + (line.text === '' && !line.continued ? '' : indent + line.text);
    })
    .join('');
}

/** Continues the last of `lines` with `more`, whose later lines go `depth` levels in. */
export function extend(lines: Line[], more: Lines, depth = 0): Line[] {
  more.forEach((line, index) => {
    const last = index === 0 ? lines.pop() : undefined;
    lines.push(last ? { ...last, text: last.text + line.text } : { ...line, depth: line.depth + depth });
  });
  return lines;
}

export function enclose(before: string, lines: Lines, after: string): Line[] {
  return extend(extend([{ depth: 0, text: before }], lines), [{ depth: 0, text: after }]);
}

/** Code that is put on lines of its own brings no blank lines around it. */
export function trimmed(lines: Lines): Lines {
  const filled = (line: Line): boolean => line.text.trim() !== '';
  return lines.slice(Math.max(0, lines.findIndex(filled)), lines.findLastIndex(filled) + 1);
}
