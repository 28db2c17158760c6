import type { Location } from '../../engine/report.js';
import { characterCount } from '../../syntax/characters.js';
import { printable } from '../printable.js';
import type { Colors } from '../terminal.js';

const MAX_BEFORE = 70;
const MAX_WIDTH = 110;

/** The place, and its line with the cause underlined. A line that may hold a variable's value comes without its text. */
export function codeFrame({ file, line, column, text, length = 1 }: Location, colors: Colors): string[] {
  const margin = ' '.repeat(String(line).length);
  const heading = `${margin}${colors.dim('-->')} ${printable(file)}:${line}:${column}`;
  if (text === undefined) return [heading];

  const characters = Array.from(text);
  const start = column - 1;
  const first = start > MAX_BEFORE ? start - MAX_BEFORE / 2 : 0;
  const last = Math.min(characters.length, first + MAX_WIDTH);
  const end = Math.min(start + length, last);
  const part = (from: number, to: number): string =>
    printable(characters.slice(from, to).join('')).replaceAll('\t', '  ');
  const before = (first > 0 ? '...' : '') + part(first, start);
  const marked = part(start, end);
  const after = part(end, last) + (last < characters.length ? '...' : '');
  const underline = ' '.repeat(characterCount(before)) + colors.yellow('^'.repeat(characterCount(marked) || 1));
  return [
    heading,
    `${colors.dim(`${line} |`)} ${before}${marked}${after}`,
    `${colors.dim(`${margin} |`)} ${underline}`,
  ];
}
