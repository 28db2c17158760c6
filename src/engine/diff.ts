import { diffLines } from './line-diff.js';

const CONTEXT = 3;

/** Git quotes a path that has a quote, a backslash or a control character, and ends one that has a space with a tab. */
function pathLine(prefix: string, path: string): string {
  const plain = `${prefix}/${path}`;
  const escaped = plain
    .replace(/["\\]/g, '\\$&')
    .replace(/\p{Cc}/gu, (character) =>
      Array.from(Buffer.from(character), (byte) => `\\${byte.toString(8).padStart(3, '0')}`).join(''),
    );
  return escaped === plain ? plain : `"${escaped}"`;
}

/**
 * One file's part of a diff that `git apply` takes. `before` is undefined for a new file, and `after` for a deleted one. The context of a change ends
 * at a line of `before`, counted from 1, that `isHidden`.
 */
export function diffOf(
  path: string,
  before: string | undefined,
  after: string | undefined,
  isExecutable: boolean = false,
  isHidden: (line: number) => boolean = () => false,
): string {
  const [from, to] = [pathLine('a', path), pathLine('b', path)];
  const end = path.includes(' ') ? '\t' : '';
  const lines = [`diff --git ${from} ${to}`];
  const mode = isExecutable ? 100755 : 100644;
  if (before === undefined) lines.push(`new file mode ${mode}`);
  if (after === undefined) lines.push(`deleted file mode ${mode}`);
  lines.push(
    `--- ${before === undefined ? '/dev/null' : from + end}`,
    `+++ ${after === undefined ? '/dev/null' : to + end}`,
  );
  return `${lines.join('\n')}\n${hunksOf(diffLines(before ?? '', after ?? ''), isHidden)}`;
}

/** Each run of changed lines with its context. Runs whose contexts would touch share a hunk. */
function hunksOf(lines: readonly string[], isHidden: (line: number) => boolean): string {
  let count = 0;
  const numbers = lines.map((line) => (line.startsWith('+') ? count : ++count));
  const contextFrom = (index: number, step: 1 | -1): number => {
    const isShown = (at: number): boolean => lines[at]?.startsWith(' ') === true && !isHidden(numbers[at] as number);
    let length = 0;
    while (length < CONTEXT && isShown(index + step * (length + 1))) length++;
    return length;
  };
  const spans: { start: number; end: number }[] = [];
  for (const [index, line] of lines.entries()) {
    if (line.startsWith(' ')) continue;
    const last = spans.at(-1);
    const [start, end] = [index - contextFrom(index, -1), index + 1 + contextFrom(index, 1)];
    if (last && start <= last.end) last.end = end;
    else spans.push({ start, end });
  }
  const range = (skipped: number, length: number): string => `${length === 0 ? skipped : skipped + 1},${length}`;
  let [added, removed] = [0, 0];
  let text = '';
  for (const { start, end } of spans) {
    const hunk = lines.slice(start, end);
    const plus = hunk.filter((line) => line.startsWith('+')).length;
    const minus = hunk.filter((line) => line.startsWith('-')).length;
    text += `@@ -${range(start - added, hunk.length - plus)} +${range(start - removed, hunk.length - minus)} @@\n`;
    text += hunk.map((line) => (line.endsWith('\n') ? line : `${line}\n\\ No newline at end of file\n`)).join('');
    added += plus;
    removed += minus;
  }
  return text;
}
