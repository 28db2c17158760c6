import { printable } from '../printable.js';
import type { Colors } from '../terminal.js';

/** A diff for a person to read. */
export function diffLines(diff: string, colors: Colors): string[] {
  let isHeader = false;
  return diff
    .split(/\r?\n/)
    .slice(0, -1)
    .map((line) => {
      const text = printable(line);
      if (line.startsWith('diff ') || line.startsWith('@@')) isHeader = line.startsWith('diff ');
      if (isHeader) return colors.bold(text);
      if (line.startsWith('@@')) return colors.cyan(text);
      if (line.startsWith('+')) return colors.green(text);
      return line.startsWith('-') ? colors.red(text) : text;
    });
}
