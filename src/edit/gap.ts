import type { Comment, Span } from '../syntax/ast.js';
import { placeCommas } from './commas.js';
import { type Container, endOf, startOf } from './container.js';
import { joinRows } from './rows.js';
import { commentsIn, indentAt, startsLine } from './spans.js';
import { styleOf } from './style.js';

/** New code, ready to go in at the offset `at`. */
export interface Arrival {
  readonly at: number;
  /** Orders those with the same offset. */
  readonly rank: number;
  readonly text: string;
  readonly indent: string;
  readonly layout: 'own-line' | 'before' | 'after';
  readonly holds: 'code' | 'comments';
  readonly apart?: boolean;
  readonly endsWithBlock?: boolean;
}

/** The stretch between two items that stay, or a bracket. Any items between `left` and `right` are removed. */
export interface Gap {
  readonly left: number;
  right: number;
  readonly taken: Set<Comment>;
  readonly arrivals: Arrival[];
  /** A one-line block becomes a block of several lines. */
  readonly opens: boolean;
}

export interface Atom {
  kind: 'space' | 'break' | 'comma' | 'comment' | 'gone' | 'new';
  text: string;
  readonly arrival?: Arrival;
}

type Scanned = Atom & Span;

export function rewriteGap(
  container: Container,
  gap: Gap,
  indent: string,
  afterHeredoc: boolean,
): (Span & { text: string }) | undefined {
  const { source, node } = container;
  const { eol } = styleOf(source);
  const span = { start: endOf(container, gap.left), end: startOf(container, gap.right) };
  const scanned = scan(container, gap);
  const removed = scanned.filter((atom) => atom.kind === 'gone');
  const atEnd = gap.right === container.items.length;
  const left = container.items[gap.left];
  const value = left && 'value' in left ? left.value : left;
  const heredoc = afterHeredoc || (typeof value === 'object' && value?.kind === 'template' && value.heredoc);

  // A file is handled as a block is, by lending it the line breaks that would stand inside the braces.
  const lendsFirst = node.kind === 'file' && gap.left < 0;
  const lendsLast = node.kind === 'file' && atEnd && !startsLine(source.text, span.end);
  if (lendsFirst) scanned.unshift({ kind: 'break', text: eol, start: span.start - 1, end: span.start });
  if (lendsLast) scanned.push({ kind: 'break', text: eol, start: span.end, end: span.end });

  const nextIndent = atEnd ? indentAt(source.text, container.start - 1) : indent;
  const atoms = withArrivals(scanned, gap, eol, nextIndent);
  if (!container.isBody) placeCommas(container, gap, atoms, heredoc);
  let text = joinRows(container, gap, atoms);
  if (lendsFirst) text = text.replace(/^\r?\n/, '');
  const keepsBreak = heredoc || gap.arrivals.some((arrival) => arrival.at === span.end);
  if (lendsLast && !keepsBreak) text = text.replace(/\r?\n$/, '');
  return narrowed(source.text, span, text, removed);
}

function scan(container: Container, gap: Gap): Scanned[] {
  const { source } = container;
  const atoms: Scanned[] = [];
  let at = endOf(container, gap.left);
  const add = (kind: Atom['kind'], end: number): void => {
    atoms.push({ kind, text: source.text.slice(at, end), start: at, end });
    at = end;
  };
  const punctuation = (end: number): void => {
    for (const [text] of source.text.slice(at, end).matchAll(/\r?\n|,|[^,\r\n]+|\r/g)) {
      add(text === ',' ? 'comma' : text.endsWith('\n') ? 'break' : 'space', at + text.length);
    }
  };
  for (let index = gap.left + 1; index <= gap.right; index++) {
    for (const comment of commentsIn(source, at, startOf(container, index))) {
      punctuation(comment.start);
      add(gap.taken.has(comment) ? 'gone' : 'comment', comment.end);
    }
    punctuation(startOf(container, index));
    if (index < gap.right) add('gone', endOf(container, index));
  }
  return atoms;
}

function withArrivals(scanned: readonly Scanned[], gap: Gap, eol: string, nextIndent: string): Atom[] {
  const waiting = gap.arrivals.toSorted((one, other) => one.at - other.at || one.rank - other.rank).reverse();
  const atoms: Atom[] = [];
  let lineIsFull = false;
  const newLine = (indent: string): void => {
    while (atoms.at(-1)?.kind === 'space') atoms.pop();
    atoms.push({ kind: 'break', text: eol }, { kind: 'space', text: indent });
    lineIsFull = false;
  };
  const arrive = (offset: number, atBreak: boolean): void => {
    for (let arrival = waiting.at(-1); arrival && arrival.at <= offset; arrival = waiting.at(-1)) {
      waiting.pop();
      const follows = gap.left >= 0 || atoms.length > 0;
      if (arrival.layout === 'own-line' && atBreak) {
        // The line ends here as it did before, with any trailing space.
        atoms.push({ kind: 'break', text: eol }, { kind: 'space', text: arrival.indent });
      } else if (arrival.layout === 'own-line' || lineIsFull) newLine(arrival.indent);
      else if (arrival.layout === 'after' && follows) atoms.push({ kind: 'space', text: ' ' });
      atoms.push({ kind: 'new', text: arrival.text, arrival });
      if (arrival.layout === 'before') atoms.push({ kind: 'space', text: ' ' });
      lineIsFull = arrival.layout === 'own-line';
    }
  };
  for (const atom of scanned) {
    arrive(atom.start, atom.kind === 'break');
    if (atom.kind === 'break') lineIsFull = false;
    if (lineIsFull && atom.kind === 'space') continue;
    if (lineIsFull) newLine(nextIndent);
    atoms.push(atom);
  }
  arrive(Number.POSITIVE_INFINITY, false);
  if (lineIsFull || gap.opens) newLine(nextIndent);
  return atoms;
}

/** Leaves out the whole lines that stay, so that two changes can insert at one place. It still covers what is removed. */
function narrowed(
  original: string,
  span: Span,
  text: string,
  removed: readonly Span[],
): (Span & { text: string }) | undefined {
  const rowsOf = (stretch: string): string[] => stretch.split(/(?<!\r)(?=\r?\n)/);
  const [before, after] = [rowsOf(original.slice(span.start, span.end)), rowsOf(text)];
  let { start, end } = span;
  let same = 0;
  for (const row of before) {
    if (row !== after[same] || start + row.length > (removed[0]?.start ?? end)) break;
    start += row.length;
    same++;
  }
  for (const row of before.slice(same).reverse()) {
    if (after.length === same || row !== after.at(-1) || end - row.length < (removed.at(-1)?.end ?? start)) break;
    end -= row.length;
    after.pop();
  }
  const kept = after.slice(same).join('');
  return start === end && kept === '' ? undefined : { start, end, text: kept };
}
