import { Analysis } from '../analysis/analysis.js';
import { diskReader } from '../host/disk.js';
import { isWithin } from '../model/paths.js';
import type { Reader } from '../model/reader.js';
import { Snapshot } from '../model/snapshot.js';
import { MOUNT } from '../workspace/snapshots.js';
import { Workspace } from '../workspace/workspace.js';

/** Gives the text that is read in place of a file's own. */
type Alter = (path: string, text: string) => string;

/** A workspace on one folder of a fixture. */
export function fixtureWorkspace(folder: string, options: Analysis['options'], alter: Alter): Workspace {
  return new Workspace(new Analysis(new Snapshot(fixtureReader(folder, alter), MOUNT, MOUNT), options));
}

/** A disk that holds one folder and nothing else, so that the repository around a fixture has no say in its result. */
function fixtureReader(folder: string, alter: Alter): Reader {
  const top = diskReader.realPath(folder) ?? folder;
  const onDisk = <T>(path: string, read: (real: string) => T): T | undefined =>
    isWithin(MOUNT, path) ? read(top + path.slice(MOUNT.length)) : undefined;
  return {
    list: (dir) => onDisk(dir, (real) => diskReader.list(real)),
    read(path) {
      const text = onDisk(path, (real) => diskReader.read(real));
      return text && alter(path, text);
    },
    isUtf8: (path) => onDisk(path, (real) => diskReader.isUtf8?.(real)) ?? true,
    readDocument: (path) => onDisk(path, (real) => diskReader.readDocument(real)),
    realPath(path) {
      const real = onDisk(path, (each) => diskReader.realPath(each));
      return real !== undefined && isWithin(top, real) ? MOUNT + real.slice(top.length) : undefined;
    },
  };
}
