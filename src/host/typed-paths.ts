import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { suggestion, UsageError } from '../model/usage-error.js';
import { foldersAbove } from './paths.js';

export function requireFile(typed: string): void {
  if (!existsSync(typed)) throw new UsageError(`There is no file ${typed}.${pathSuggestion(typed)}`);
  if (statSync(typed).isDirectory()) throw new UsageError(`${typed} is a folder. Name a file.`);
}

/** " Did you mean ...?" with the first part of the path that does not exist respelt, or nothing. */
export function pathSuggestion(typed: string): string {
  const missing = [typed, ...foldersAbove(typed)].findLast((each) => !existsSync(each)) ?? typed;
  const parent = dirname(missing);
  const pathWith = (name: string): string => join(parent, name) + typed.slice(missing.length);
  // In a long path, any other name would seem near.
  const near = namesIn(parent).filter((name) => suggestion(basename(missing), [name]) !== '');
  return suggestion(pathWith(basename(missing)), near.map(pathWith).filter(existsSync));
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
