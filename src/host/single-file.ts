import { chmodSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { resolveLinks, statsOf } from './paths.js';

/** Writes one file whole or not at all. A symlink and the mode stay. Throws the error of the system call. */
export function replaceFile(path: string, text: string): void {
  const real = resolveLinks(path);
  const copy = join(dirname(real), `.${basename(real)}.${process.pid}.new`);
  const old = statsOf(real);
  mkdirSync(dirname(real), { recursive: true });
  try {
    writeFileSync(copy, text, { flag: 'wx', flush: true });
    if (old) chmodSync(copy, old.mode);
    renameSync(copy, real);
  } finally {
    rmSync(copy, { force: true });
  }
}
