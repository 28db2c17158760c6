import { dirname } from 'node:path';
import type { Problem } from '../engine/report.js';
import { isHalfWritten, Journal } from '../host/journal.js';
import { leftoversIn } from '../host/leftovers.js';
import { foldersAbove, isWithin } from '../host/paths.js';
import { isOwnLeftover } from '../model/file-names.js';
import type { Snapshot } from '../model/snapshot.js';
import { shellWord } from '../migrate/shell-word.js';

/** A problem at the journal of each write that has replaced only some of its files, in the folder or in code that was read for it. */
export function interruptedWrites(snapshot: Snapshot): Problem[] {
  const listed = snapshot.listedPaths(isOwnLeftover);
  const above = foldersAbove(snapshot.folder).flatMap(leftoversIn);
  const journals = new Set([...listed, ...above].map((path) => snapshot.resolve(path)).filter(isHalfWritten));
  return [...journals]
    .filter((path) => isWithin(snapshot.folder, path) || reachesIn(snapshot, path))
    .map((path) => ({
      file: snapshot.display(path),
      line: 1,
      column: 1,
      message:
        'A write was interrupted here, so some files are new and some are old. Do not commit or apply them. ' +
        `Run the same \`tf-codemod apply\` on ${shellWord(snapshot.display(dirname(path)))} again, which first finishes or undoes that write.`,
      kind: 'interrupted-write',
    }));
}

function reachesIn(snapshot: Snapshot, journal: string): boolean {
  const opened = snapshot.openedFolders();
  try {
    return Journal.read(journal).entries.some(
      ({ path }) => isWithin(snapshot.folder, path) || opened.has(snapshot.resolve(dirname(path))),
    );
  } catch {
    // A stray file in a shared folder above must not fail every run below it.
    return false;
  }
}
