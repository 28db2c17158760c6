import { diskReader } from '../host/disk.js';
import { isWithin } from '../model/paths.js';
import type { Reader } from '../model/reader.js';
import { MOUNT } from '../workspace/snapshots.js';

/** A disk that holds one folder and nothing else, so that the repository around a fixture has no say in its result. */
export function fixtureReader(folder: string, alter: (path: string, text: string) => string): Reader {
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
