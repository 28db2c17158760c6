import { dirname, posix } from 'node:path';
import { diskReader } from '../host/disk.js';
import { leftoversAround } from '../host/leftovers.js';
import { pathSuggestion } from '../host/typed-paths.js';
import { recover } from '../host/writer.js';
import { memoryReader } from '../model/memory-reader.js';
import { isWithin, resolvePath } from '../model/paths.js';
import { Snapshot } from '../model/snapshot.js';
import { UsageError } from '../model/usage-error.js';
import { WatchingReader } from '../model/watching-reader.js';
import type { WorkspaceOptions } from './options.js';

/** Where the files of a workspace in memory lie. */
export const MOUNT = '/workspace';

/** A folder, once any interrupted write in it is finished or undone, and a sentence on which. */
export async function openFolder(
  typed: string,
  options: Pick<WorkspaceOptions, 'dryRun' | 'checkOnly'>,
): Promise<{ snapshot: Snapshot; recovered?: string }> {
  const snapshot = snapshotOfFolder(typed, !options.checkOnly);
  // The search for modules needs the same listings, and the snapshot keeps them.
  if (leftoversAround(snapshot.folder, (dir) => snapshot.list(dir)).length === 0) return { snapshot };
  const recovered = await recover(snapshot.folder, options);
  // Recovering, or waiting for another run, may have changed what was listed.
  return { snapshot: snapshotOfFolder(typed, !options.checkOnly), recovered };
}

/** Throws UsageError unless `typed` is a folder that can be listed. Nothing below it is read yet. */
export function snapshotOfFolder(typed: string, isWatched: boolean): Snapshot {
  if (typed === '') throw new UsageError('The name of the folder is empty. The working directory is ".".');
  const cwd = diskReader.realPath(process.cwd()) as string;
  const absolute = resolvePath(cwd, typed);
  const folder = diskReader.realPath(absolute);
  const top = folder ?? absolute;
  const snapshot = new Snapshot(isWatched ? new WatchingReader(diskReader, top) : diskReader, top, cwd);
  const error = snapshot.listingError(snapshot.folder);
  if (error) throw new UsageError(`Cannot read the folder ${typed}. ${error.message}`);
  if (folder === undefined) throw new UsageError(`There is no folder ${typed}.${pathSuggestion(typed)}`);
  if (!diskReader.list(folder)) {
    throw new UsageError(
      `${typed} is a file, and Terraform reads whole folders. Give ${dirname(typed)}, with --only to choose blocks.`,
    );
  }
  return snapshot;
}

export function snapshotOfTexts(texts: Readonly<Record<string, string>>): Snapshot {
  if (texts === null || typeof texts !== 'object' || Symbol.iterator in texts || texts instanceof URL) {
    throw new UsageError('openWorkspace() takes the path of a folder, or an object of texts by their paths.');
  }
  const files = new Map<string, string>();
  for (const [typed, text] of Object.entries(texts)) {
    const path = posix.resolve(MOUNT, `./${typed}`);
    if (typeof text !== 'string') throw new UsageError(`The text of ${typed} must be a string.`);
    if (path === MOUNT || !isWithin(MOUNT, path)) throw new UsageError(`"${typed}" is no path inside the workspace.`);
    files.set(path, text);
  }
  return new Snapshot(memoryReader(files), MOUNT, MOUNT);
}
