import type { Container } from './container.js';
import type { Arrival, Atom, Gap } from './gap.js';
import { indentAt } from './spans.js';
import { styleOf } from './style.js';

/** One line of a gap. The first continues the line of what is on the left, and the last leads up to what is on the right. */
interface Row {
  /** The line break before it. */
  readonly eol: string;
  readonly atoms: Atom[];
}

/** The text of a gap, less what is gone, with blank lines where they belong. */
export function joinRows(container: Container, gap: Gap, atoms: readonly Atom[]): string {
  const { source, items, isBody } = container;
  const opens = gap.left < 0;
  const closes = gap.right === items.length;
  const rows = rowsOf(atoms);
  if (opens && closes && !atoms.some(isContent) && (!isBody || rows.length === 1)) return '';

  const pieces: string[] = [];
  let above: Row | undefined;
  let blanks: string[] = [];
  let widest: string[] | undefined;
  for (const [index, row] of rows.entries()) {
    const isLast = index === rows.length - 1;
    const filled = row.atoms.some(isContent);
    const emptied = !filled && row.atoms.some((atom) => atom.kind === 'gone');
    if (above && !isLast && !filled) {
      if (!emptied) blanks.push(row.eol + textOfRow(row, false, false));
      else [widest, blanks] = [longer(widest, blanks), []];
      continue;
    }
    if (above) {
      const afterBracket = opens && above === rows[0];
      const beforeBracket = closes && isLast && !filled;
      const atBracket = afterBracket || beforeBracket;
      // Where lines went, one of the blank stretches around them is enough.
      if (widest) blanks = atBracket ? [] : longer(widest, blanks);
      const blockAbove = above === rows[0] && items[gap.left]?.kind === 'block';
      const blockBelow = items[gap.right]?.kind === 'block';
      const parted = !atBracket && wantsBlank(arrivalOf(above), arrivalOf(row), blockAbove, blockBelow);
      pieces.push(parted && blanks.length === 0 ? styleOf(source).eol : blanks.join(''));
    }
    const bareBracket = above && isLast && closes && emptied;
    const continues = !above && !opens;
    const text = bareBracket
      ? indentAt(source.text, container.start - 1)
      : textOfRow(row, continues, isLast && !closes);
    pieces.push(row.eol + (!isLast && emptied ? text.trimEnd() : text));
    [above, blanks, widest] = [row, [], undefined];
  }
  return pieces.join('');
}

function rowsOf(atoms: readonly Atom[]): Row[] {
  const rows: Row[] = [{ eol: '', atoms: [] }];
  for (const atom of atoms) {
    if (atom.kind === 'break') rows.push({ eol: atom.text, atoms: [] });
    else rows.at(-1)?.atoms.push(atom);
  }
  return rows;
}

function isContent(atom: Atom): boolean {
  return atom.kind === 'comma' || atom.kind === 'comment' || atom.kind === 'new';
}

function longer(one: string[] | undefined, other: string[]): string[] {
  return one && one.length > other.length ? one : other;
}

function arrivalOf(row: Row | undefined): Arrival | undefined {
  return row?.atoms.find((atom) => atom.arrival?.layout === 'own-line')?.arrival;
}

function wantsBlank(
  above: Arrival | undefined,
  below: Arrival | undefined,
  blockAbove: boolean,
  blockBelow: boolean,
): boolean {
  if (above?.holds === 'comments') return false;
  if (below) return Boolean(below.apart || above?.endsWithBlock || blockAbove);
  return above !== undefined && Boolean(above.endsWithBlock || blockBelow);
}

/** Of the spaces around what is gone, only those stay that the neighbours need. */
function textOfRow({ atoms }: Row, afterItem: boolean, beforeItem: boolean): string {
  let text = '';
  let started = afterItem;
  let first: string | undefined;
  let spaces = '';
  const between = (): string => (first === undefined ? spaces : started ? first || spaces : first);
  for (const atom of atoms) {
    if (atom.kind === 'space') spaces += atom.text;
    else if (atom.kind === 'gone') [first, spaces] = [first ?? spaces, ''];
    else {
      text += between() + atom.text;
      [started, first, spaces] = [true, undefined, ''];
    }
  }
  return text + (beforeItem ? between() : spaces);
}
