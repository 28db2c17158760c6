// Markdown in which users' text stays text. GitHub finds mentions and references even behind a backslash, so any word
// that could mean something goes in a code span, where nothing does.
import { printable } from '../printable.js';

const MOST_CHARACTERS = 1500;

/** GitHub takes 65,536 characters, and a text has no more of those than bytes. */
const MOST_BYTES = 65_000;

const PLAIN_WORD = /^[\p{L}\p{N}.,;:'"()/=!?+%-]*$/u;
const LINK_OR_EMOJI = /:\/\/|www\.|gh-\d|:[\w+-]+:/i;
const STARTS_BLOCK = /^([-+=]+|\d+[.)])$/;

function shortened(text: string): string {
  const characters = Array.from(printable(text));
  return characters.length > MOST_CHARACTERS
    ? `${characters.slice(0, MOST_CHARACTERS).join('')}...`
    : characters.join('');
}

/** More backticks than the text has in a row. */
function fenceFor(text: string, least: number): string {
  return '`'.repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map((run) => run.length + 1)));
}

export function code(text: string): string {
  const shown = shortened(text);
  const [fence, padding] = [fenceFor(shown, 1), /^[` ]|[` ]$/.test(shown) ? ' ' : ''];
  return shown === '' ? '' : fence + padding + shown + padding + fence;
}

/** A sentence that may hold users' text. What it has between backticks stays code. */
export function prose(text: string): string {
  return shortened(text)
    .trim()
    .replace(/`([^`]+)`([.,;:]?)(?=\s|$)|(\S+?)([.,;:]?)(?=\s|$)/g, (all, quoted, stop, word, end, offset: number) => {
      if (quoted !== undefined) return code(quoted) + stop;
      const isPlain = PLAIN_WORD.test(all) && !LINK_OR_EMOJI.test(all) && !(offset === 0 && STARTS_BLOCK.test(all));
      return isPlain ? all : code(word) + end;
    });
}

/** A command is never shortened, since it would then do something else. */
export function shellBlock(lines: readonly string[]): string[] {
  const shown = lines.map((line) =>
    line.length > 4 * MOST_CHARACTERS ? '# This command is too long to show.' : printable(line),
  );
  const fence = fenceFor(shown.join('\n'), 3);
  return [`${fence}sh`, ...shown, fence];
}

/** Lists that show only so many items each. */
export class Lists {
  constructor(private readonly most: number) {}

  /** The lines of the first items, and then what `more` makes of the sentence that counts the others. */
  of<Item>(items: readonly Item[], linesOf: (item: Item) => string[], more: (sentence: string) => string[]): string[] {
    const rest = items.length - this.most;
    return [...items.slice(0, this.most).flatMap(linesOf), ...(rest > 0 ? more(`And ${rest} more.`) : [])];
  }

  bullets<Item>(items: readonly Item[], textOf: (item: Item) => string): string[] {
    return this.of(
      items,
      (item) => [`- ${textOf(item)}`],
      (sentence) => [`- ${sentence}`],
    );
  }

  /** The cells are Markdown already. In a table, even a code span needs its pipes escaped. */
  table<Item>(headings: readonly string[], items: readonly Item[], cellsOf: (item: Item) => string[]): string[] {
    const escaped = (cell: string): string => cell.replace(/\\(?=\|)/g, '\\u005c').replaceAll('|', '\\|');
    const row = (cells: readonly string[]): string => `| ${cells.map(escaped).join(' | ')} |`;
    const rows = this.of(
      items,
      (item) => [row(cellsOf(item))],
      (sentence) => ['', sentence],
    );
    return [row(headings), `|${'---|'.repeat(headings.length)}`, ...rows];
  }
}

const MOST_UNFOLDED = 12;

/** Folds a long list away under a title, which must hold no users' text. */
export function folded(title: string, lines: readonly string[]): string[] {
  return lines.length > MOST_UNFOLDED
    ? ['<details>', `<summary>${title}</summary>`, '', ...lines, '', '</details>']
    : [...lines];
}

/** Lines with a blank one between each two of these. */
export function paragraphs(all: readonly (readonly string[])[]): string[] {
  return all.filter((lines) => lines.length > 0).flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines));
}

/** The document with the longest lists at which GitHub still takes it. */
export function fitted(linesWith: (lists: Lists) => string[]): string {
  for (let most = 2000; ; most = Math.floor(most * 0.8)) {
    const text = `${linesWith(new Lists(most)).join('\n')}\n`;
    if (most === 0 || Buffer.byteLength(text) <= MOST_BYTES) return text;
  }
}
