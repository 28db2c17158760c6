import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const PROJECT = join(import.meta.dirname, '..');

export const read = (path: string) => readFileSync(join(PROJECT, path), 'utf8');

/** The fenced blocks of a page. `mark` is the text of an HTML comment just above one. */
export function codeBlocksOf(page: string) {
  const markdown = read(page);
  return [...markdown.matchAll(/^(?:<!-- (.*) -->\n+)?```(\w*)\n([^]*?)^```$/gm)].map((match) => ({
    mark: match[1] as string | undefined,
    language: match[2],
    text: match[3],
    line: markdown.slice(0, match.index).split('\n').length,
  }));
}
