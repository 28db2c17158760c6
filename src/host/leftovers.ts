import { join } from 'node:path';
import { isOwnLeftover, isSkippedFolder } from '../model/file-names.js';
import { pathIn } from '../model/paths.js';
import type { Entry } from '../model/reader.js';
import { diskReader } from './disk.js';
import { isJournal, Journal } from './journal.js';
import { isLock } from './lock.js';
import { foldersAbove, isWithin } from './paths.js';

/** The journals and locks in `top`, below it and above it: a run on any of those folders may write the same files. */
export function leftoversAround(top: string, list: (folder: string) => readonly Entry[] = entriesOf): string[] {
  const found: string[] = [];
  const folders = [top];
  for (const folder of folders) {
    for (const entry of list(folder)) {
      if (isLeftover(entry)) found.push(join(folder, entry.name));
      if (entry.kind === 'directory' && !entry.isLink && !isSkippedFolder(entry.name))
        folders.push(pathIn(folder, entry.name));
    }
  }
  return [...found, ...foldersAbove(top).flatMap(leftoversIn)];
}

export function leftoversIn(folder: string): string[] {
  return entriesOf(folder)
    .filter(isLeftover)
    .map(({ name }) => join(folder, name));
}

/** The journals in `top`, and those above it that name a file in it. */
export function journalsAffecting(top: string, leftovers: readonly string[]): Journal[] {
  return leftovers.filter(isJournal).flatMap((path) => {
    if (isWithin(top, path)) return [Journal.read(path)];
    try {
      const journal = Journal.read(path);
      return journal.entries.some((entry) => isWithin(top, entry.path)) ? [journal] : [];
    } catch {
      // A stray file in a shared folder above must not stop every run below it.
      return [];
    }
  });
}

function isLeftover({ name }: Entry): boolean {
  return isOwnLeftover(name) && (isJournal(name) || isLock(name));
}

function entriesOf(folder: string): readonly Entry[] {
  try {
    return diskReader.list(folder) ?? [];
  } catch {
    // Whoever reads the configuration reports a folder that cannot be listed.
    return [];
  }
}
