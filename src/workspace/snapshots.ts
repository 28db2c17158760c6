import { posix, resolve, sep } from 'node:path';
import { diskReader } from '../host/disk.js';
import { memoryReader } from '../model/memory-reader.js';
import { ancestorsOf, isWithin, Snapshot } from '../model/snapshot.js';
import { suggestion, UsageError } from '../model/usage-error.js';

/** Where the files of a workspace in memory lie. */
export const MOUNT = '/workspace';

/** Throws UsageError unless `typed` is a folder that can be listed. Nothing below it is read yet. */
export function snapshotOfFolder(typed: string): Snapshot {
  if (typed === '') throw new UsageError('The name of the folder is empty. The working directory is ".".');
  const cwd = diskReader.realPath(process.cwd()) as string;
  const absolute = resolve(typed).replaceAll(sep, '/');
  const folder = diskReader.realPath(absolute);
  // What this one lists is dropped with it, since recovering from an interrupted write may change that.
  const probe = new Snapshot(diskReader, cwd, cwd);
  const error = probe.listingError(folder ?? absolute);
  if (error) throw new UsageError(`Cannot read the folder ${typed}. ${error.message}`);
  if (folder === undefined) throw new UsageError(`There is no folder ${typed}.${nearestFolder(probe, absolute)}`);
  if (!diskReader.list(folder)) {
    const parent = probe.display(posix.dirname(absolute));
    throw new UsageError(
      `${typed} is a file, and Terraform reads a whole folder at a time. Give its folder: ${parent}`,
    );
  }
  return new Snapshot(diskReader, folder, cwd);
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

/** Respells the first part of the path that does not exist. */
function nearestFolder(probe: Snapshot, path: string): string {
  const missing = ancestorsOf(path).findLast((each) => diskReader.realPath(each) === undefined) ?? path;
  const parent = posix.dirname(missing);
  const names = probe.list(parent).flatMap(({ name, kind }) => (kind === 'directory' ? name : []));
  const candidates = names
    .filter((name) => suggestion(posix.basename(missing), [name]) !== '')
    .map((name) => posix.join(parent, name, path.slice(missing.length)))
    .filter((each) => diskReader.realPath(each) !== undefined);
  return suggestion(
    probe.display(path),
    candidates.map((each) => probe.display(each)),
  );
}
