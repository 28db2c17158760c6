import { readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { isAbsence } from './system-errors.js';

/** Whether `path` is `folder` or lies below it, going by their names alone. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** The folders that hold `path`, nearest first. */
export function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  for (let below = path; dirname(below) !== below; below = dirname(below)) folders.push(dirname(below));
  return folders;
}

/** Where a path leads once its symlinks are followed, even if its last parts do not exist yet. */
export function resolveLinks(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (!isAbsence(error) || dirname(path) === path) throw error;
    return join(resolveLinks(dirname(path)), basename(path));
  }
}

/** Where a symlink says that it leads; undefined for anything else. */
export function linkTextOf(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** For a word that may be no path at all, so any failure means that nothing is there. */
export function statsOf(word: string): Stats | undefined {
  try {
    return statSync(word);
  } catch {
    return undefined;
  }
}
