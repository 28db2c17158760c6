import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { foldersAbove, isWithin } from '../host/paths.js';

/** The folder that a diff's paths start from, and the one to run `git apply` in, if that is not the working directory. */
export interface PatchBase {
  readonly from: string;
  readonly applyIn: string | undefined;
}

/**
 * In a work tree, git reads a diff's paths from the top, and silently skips those that are not below the working
 * directory. It rejects any path with `..`.
 */
export function patchBaseOf(dir: string): PatchBase {
  const [cwd, folder] = [process.cwd(), realpathSync.native(dir)];
  const isBelow = isWithin(cwd, folder);
  const start = isBelow ? cwd : folder;
  const from = [start, ...foldersAbove(start)].find((each) => existsSync(join(each, '.git'))) ?? start;
  return { from, applyIn: isBelow ? undefined : from };
}
