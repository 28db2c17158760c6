import type { Colors } from '../terminal.js';

/** A page of the manual, which is Markdown, without its comments. */
export function pageLines(page: string, colors: Colors): string[] {
  let fence: string | undefined;
  return page
    .trimEnd()
    .split(/\r?\n/)
    .filter((line) => !/^<!--.*-->$/.test(line))
    .map((line) => {
      if (line.startsWith('```')) {
        fence = fence === undefined ? line : undefined;
        return colors.dim(line);
      }
      if (fence === undefined) return line.startsWith('#') ? colors.bold(line) : line;
      if (fence !== '```diff') return line;
      return line.startsWith('+') ? colors.green(line) : line.startsWith('-') ? colors.red(line) : line;
    });
}
