import { constants } from 'node:buffer';
import { type Dirent, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { sep } from 'node:path';
import { type Entry, ReadError, type Reader } from '../model/reader.js';
import { MAX_FILE_SIZE } from '../syntax/limits.js';
import { causeOf, codeOf, isAbsence } from './system-errors.js';

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

export const diskReader: Reader = {
  list(dir: string): Entry[] | undefined {
    return attempt(() => readdirSync(dir, { withFileTypes: true }))
      ?.map((found) => entryOf(dir, found))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
  },

  read(path: string): string | undefined {
    const bytes = bytesOf(path, MAX_FILE_SIZE, 'split it into smaller files');
    try {
      return bytes && utf8.decode(bytes);
    } catch {
      throw new ReadError('it is not UTF-8 text; save it as UTF-8');
    }
  },

  readDocument(path: string): string | undefined {
    const bytes = bytesOf(path, constants.MAX_STRING_LENGTH, 'give a smaller one');
    return bytes && decodeDocument(bytes);
  },

  realPath(path: string): string | undefined {
    try {
      return realpathSync.native(path).replaceAll(sep, '/');
    } catch {
      return undefined;
    }
  },
};

/** The text of a state, plan or schema, from a file or from standard input. */
export function decodeDocument(bytes: Uint8Array): string {
  const load = createRequire(import.meta.url);
  const { legacyHookDecode } = load(
    '@exodus/bytes/encoding-lite.js',
  ) as typeof import('@exodus/bytes/encoding-lite.js');
  return legacyHookDecode(bytes, 'utf-8');
}

function entryOf(dir: string, found: Dirent): Entry {
  const { name } = found;
  if (!found.isSymbolicLink()) return { name, kind: found.isDirectory() ? 'directory' : 'file', isLink: false };
  try {
    return { name, kind: statSync(`${dir}/${name}`).isDirectory() ? 'directory' : 'file', isLink: true };
  } catch {
    return { name, kind: 'broken', isLink: true };
  }
}

function bytesOf(path: string, limit: number, wayForward: string): Buffer | undefined {
  const stats = attempt(() => statSync(path, { throwIfNoEntry: false }));
  if (!stats) return undefined;
  if (stats.isDirectory()) throw new ReadError('it is a folder, not a regular file; name a file');
  // Reading a pipe or a device may never end.
  if (!stats.isFile()) throw new ReadError('it is not a regular file; save its text in one');
  if (stats.size > limit) {
    throw new ReadError(`it is larger than the limit of ${Math.round(limit / 2 ** 20)} MB; ${wayForward}`);
  }
  return attempt(() => readFileSync(path));
}

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isAbsence(error)) return undefined;
    const isDenied = codeOf(error) === 'EACCES' || codeOf(error) === 'EPERM';
    throw new ReadError(isDenied ? 'there is no permission to read it; grant that, and run again' : causeOf(error));
  }
}
