import { structuredPatch } from 'diff';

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

/** One file's part of a diff that `git apply` takes. `before` is undefined for a new file. */
export function diffOf(path: string, before: string | undefined, after: string, isExecutable: boolean = false): string {
  const [from, to] = [pathLine('a', path), pathLine('b', path)];
  const end = path.includes(' ') ? '\t' : '';
  const lines = [`diff --git ${from} ${to}`];
  if (before === undefined) lines.push(`new file mode ${isExecutable ? 100755 : 100644}`);
  lines.push(`--- ${before === undefined ? '/dev/null' : from + end}`, `+++ ${to}${end}`);
  const range = (start: number, length: number): string => `${length === 0 ? start - 1 : start},${length}`;
  const hunks = structuredPatch('', '', before ?? '', after, '', '', { context: CONTEXT }).hunks.map(
    (hunk) =>
      `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@\n${hunk.lines.join('\n')}\n`,
  );
  return `${lines.join('\n')}\n${hunks.join('')}`;
}
