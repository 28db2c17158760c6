import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { foldersAbove, isWithin } from '../host/paths.js';
import { suggestion, UsageError } from '../model/usage-error.js';

export function requireFolder(path: string): void {
  if (!existsSync(path)) throw new UsageError(`There is no folder ${path}.${nearestPath(path)}`);
  if (statSync(path).isDirectory()) return;
  throw new UsageError(
    `${path} is a file, and Terraform reads whole folders. Give ${dirname(path)}, with --only to choose blocks.`,
  );
}

export function requireFile(path: string): void {
  if (!existsSync(path)) throw new UsageError(`There is no file ${path}.${nearestPath(path)}`);
  if (statSync(path).isDirectory()) throw new UsageError(`${path} is a folder. Name a file.`);
}

/** Suggests another name for the first part of a path that does not exist. */
function nearestPath(path: string): string {
  const missing = [path, ...foldersAbove(path)].findLast((each) => !existsSync(each)) ?? path;
  const rest = path.slice(missing.length);
  try {
    const names = readdirSync(dirname(missing)).filter((name) => existsSync(join(dirname(missing), name) + rest));
    const [, name] = / mean (.*)\?$/s.exec(suggestion(basename(missing), names)) ?? [];
    return name === undefined ? '' : ` Did you mean ${join(dirname(missing), name)}${rest}?`;
  } catch {
    return '';
  }
}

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
