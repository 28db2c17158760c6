import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { diffOf } from '../engine/diff.js';
import type { ChangedFile } from '../workspace/migration.js';

/** The bytes of each regular file, by its path from the top. */
export type Tree = ReadonlyMap<string, Buffer>;

export function readTree(top: string): Tree {
  const tree = new Map<string, Buffer>();
  const prefixes = [''];
  for (const prefix of prefixes) {
    for (const entry of readdirSync(join(top, prefix), { withFileTypes: true })) {
      const path = prefix + entry.name;
      if (entry.isDirectory()) prefixes.push(`${path}/`);
      else if (entry.isFile()) tree.set(path, readFileSync(join(top, path)));
    }
  }
  return tree;
}

export function treeOf(files: readonly Pick<ChangedFile, 'path' | 'text'>[], beneath: Tree = new Map()): Tree {
  return new Map([...beneath, ...files.map(({ path, text }) => [path, Buffer.from(text)] as const)]);
}

/** Empty if the two are the same. */
export function differenceBetween(expected: Tree, actual: Tree): string {
  const visible = (bytes: Buffer | undefined): string | undefined => bytes?.toString().replaceAll('\r', '␍');
  return [...new Set([...expected.keys(), ...actual.keys()])]
    .map((path) => {
      const [wanted, made] = [expected.get(path), actual.get(path)];
      if (!made) return `${path} is missing.\n`;
      return wanted?.equals(made) ? '' : diffOf(path, visible(wanted), visible(made) as string);
    })
    .join('');
}

export function recordAfter(before: string, after: string, files: readonly ChangedFile[]): void {
  rmSync(after, { recursive: true, force: true });
  if (files.length > 0) cpSync(before, after, { recursive: true, verbatimSymlinks: true });
  for (const { path, text } of files) {
    mkdirSync(dirname(join(after, path)), { recursive: true });
    writeFileSync(join(after, path), text, { mode: text.startsWith('#!') ? 0o777 : 0o666 });
  }
}
