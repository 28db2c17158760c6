import { PLAIN } from './style.js';
import { bracketChange, type Token, tokensOf } from './tokens.js';

/** A line as `terraform fmt` sees it: a heredoc or a block comment does not end it. */
export interface LayoutLine {
  readonly start: number;
  readonly tokens: readonly Token[];
  /** The white space before each token, and last before the line break. */
  readonly gaps: string[];
  readonly eol: string;
  /** The index of the `=` that lines up with its neighbours', or -1. */
  readonly equals: number;
  /** The index of the trailing comment that lines up with its neighbours', or -1. */
  readonly comment: number;
}

export const COLUMNS = ['equals', 'comment'] as const;
export type Column = (typeof COLUMNS)[number];

/** Lays out code as `terraform fmt` does. Only the white space within lines changes. */
export function format(text: string): string {
  const lines = layoutOf(text);
  return lines.length === 0
    ? text
    : text.slice(0, lines[0]?.start) + formatted(lines, PLAIN.unit).map(printLine).join('');
}

/** Empty for text that has no tokens. */
export function layoutOf(text: string): LayoutLine[] {
  const lines: LayoutLine[] = [];
  let start = text.startsWith('\uFEFF') ? 1 : 0;
  let at = start;
  let tokens: Token[] = [];
  let gaps: string[] = [];
  const finish = (eol: string): void => {
    const last = tokens.at(-1);
    const trails = tokens.length > 1 && last?.kind === 'comment' && (eol === '' || !last.text.startsWith('/*'));
    const comment = trails ? tokens.length - 1 : -1;
    // An array that grew by pushes has room to spare, which would be most of a line's memory.
    lines.push({ start, tokens: tokens.slice(), gaps: gaps.slice(), eol, equals: equalsIn(tokens), comment });
    [start, tokens, gaps] = [at, [], []];
  };
  for (const token of tokensOf(text)) {
    gaps.push(text.slice(at, token.start));
    at = token.end;
    if (token.kind === 'newline') finish(token.text);
    else tokens.push(token);
  }
  if (lines.length === 0 && tokens.length === 0) return [];
  gaps.push(text.slice(at));
  finish('');
  return lines;
}

/** A value that opens a bracket for later lines takes no part in the alignment. */
function equalsIn(tokens: readonly Token[]): number {
  const index = tokens.findIndex((token, position) => position > 0 && isSymbol(token, '='));
  return index > 0 && netBrackets(tokens.slice(index)) === 0 ? index : -1;
}

export function netBrackets(tokens: readonly Token[]): number {
  return tokens.reduce((net, token) => net + bracketChange(token), 0);
}

export function printLine(line: LayoutLine): string {
  return textBefore(line, line.tokens.length) + line.gaps.at(-1) + line.eol;
}

function textBefore({ tokens, gaps }: LayoutLine, end: number): string {
  let text = '';
  for (let index = 0; index < end; index++) text += `${gaps[index]}${tokens[index]?.text}`;
  return text;
}

export function formatted(lines: readonly LayoutLine[], unit: string): LayoutLine[] {
  // A line that opens several brackets indents by one level.
  const open: number[] = [];
  const result = lines.map((line) => {
    const { tokens } = line;
    const heredoc = line.equals < 0 ? tokens.findIndex((token) => token.kind === 'open-heredoc') : -1;
    const net = netBrackets(heredoc < 0 ? tokens : tokens.slice(0, heredoc));
    for (let closed = -net; closed > 0 && open.length > 0; ) {
      const top = open.pop() as number;
      if (top > closed) open.push(top - closed);
      closed -= top;
    }
    const gaps = tokens.map((token, index) => {
      const subject = tokens[index - 1];
      if (!subject) return unit.repeat(open.length);
      return isSpaced(tokens[index - 2], subject, token) ? ' ' : '';
    });
    if (net > 0) open.push(net);
    return { ...line, gaps: gaps.concat('') };
  });
  for (const column of COLUMNS) for (const run of runsOf(result, column)) align(run, column);
  return result;
}

/** The stretches of neighbouring lines that have the column. */
export function runsOf(lines: readonly LayoutLine[], column: Column): LayoutLine[][] {
  const runs: LayoutLine[][] = [];
  lines.forEach((line, index) => {
    if (line[column] < 0) return;
    if ((lines[index - 1]?.[column] ?? -1) < 0) runs.push([]);
    runs.at(-1)?.push(line);
  });
  return runs;
}

/** Puts the column one space after the longest line, or at `least` if that is further. */
export function align(run: readonly LayoutLine[], column: Column, least = 0): void {
  const widths = run.map((line) => widthBefore(line, column));
  const target = widths.reduce((most, width) => Math.max(most, width + 1), least);
  run.forEach((line, index) => {
    line.gaps[line[column]] = ' '.repeat(target - (widths[index] as number));
  });
}

let segmenter: Intl.Segmenter | undefined;

/** In characters as a reader counts them, up to the white space before the column. */
export function widthBefore(line: LayoutLine, column: Column): number {
  const text = textBefore(line, line[column]);
  if (/^[\t\n -~]*$/.test(text)) return text.length;
  segmenter ??= new Intl.Segmenter();
  return Array.from(segmenter.segment(text)).length;
}

const BEFORE_NEGATION = new Set('( { [ = : , ? + - * / % == != < <= > >= && || !'.split(' '));

function isSymbol(token: Token, text: string): boolean {
  return token.kind === 'symbol' && token.text === text;
}

function isSpaced(before: Token | undefined, left: Token, right: Token): boolean {
  if (left.kind === 'name' && (isSymbol(right, '(') || isSymbol(right, '::'))) return false;
  if (isSymbol(left, '::') || isSymbol(left, '.') || isSymbol(right, '.')) return false;
  if (isSymbol(right, ',') || isSymbol(right, '...')) return false;
  if (isSymbol(left, ',')) return true;
  if (left.kind === 'text' || left.kind === 'open-quote' || left.kind === 'open-heredoc') return false;
  if (right.kind === 'text' || right.kind === 'close-quote' || right.kind === 'close-heredoc') return false;
  if (left.kind === 'name' && left.text === 'in' && before?.kind === 'name') return true;
  if (isSymbol(right, '[') && (left.kind === 'name' || left.kind === 'number' || bracketChange(left) < 0)) return false;
  if (isSymbol(left, '-'))
    return before !== undefined && !(before.kind === 'symbol' && BEFORE_NEGATION.has(before.text));
  if (isSymbol(left, '!')) return false;
  if (isSymbol(left, '{') || isSymbol(right, '}')) return !(isSymbol(left, '{') && isSymbol(right, '}'));
  if (left.kind === 'open-sequence' && isSymbol(right, '{')) return true;
  if (isSymbol(left, '}') && right.kind === 'close-sequence') return true;
  if (left.kind === 'close-sequence' && right.kind === 'open-sequence') return false;
  return bracketChange(left) <= 0 && bracketChange(right) >= 0;
}
