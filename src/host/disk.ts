import { isUtf8 } from 'node:buffer';
import {
  closeSync,
  type Dirent,
  existsSync,
  constants as flags,
  fstatSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
} from 'node:fs';
import { basename, sep } from 'node:path';
import { getBOMEncoding, TextDecoder as AnyDecoder } from '@exodus/bytes/encoding-lite.js';
import type { Document } from '../model/document.js';
import { cached } from '../model/groups.js';
import { fromWindows } from '../model/paths.js';
import { type Entry, ReadError, type Reader } from '../model/reader.js';
import { MAX_FILE_SIZE } from '../syntax/limits.js';
import { causeOf, isAbsence, isDenial } from './system-errors.js';

const MAX_DOCUMENT_SIZE = 2 ** 30;
const PIECE = 2 ** 20;

export const diskReader: Reader = {
  list(dir: string): Entry[] | undefined {
    return unlessAbsent(dir, () => readdirSync(dir, { withFileTypes: true }))
      ?.map((found) => entryOf(dir, found))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
  },

  read(path: string): string | undefined {
    return readRegularFile(path, checkFileSize, (file) => readFileSync(file, { encoding: 'utf8' }));
  },

  isUtf8(path: string): boolean {
    const bytes = bytesOf(path, checkFileSize);
    return bytes !== undefined && isUtf8(bytes);
  },

  readDocument(path: string): Document | undefined {
    const bytes = pipedBytes(path) ?? bytesOf(path, checkDocumentSize);
    return bytes && documentOf(bytes);
  },

  realPath(path: string): string | undefined {
    // Most of the paths that are asked about are absent, and an error is slow to make.
    if (!existsSync(path)) return undefined;
    try {
      const real = realpathSync.native(path);
      return sep === '/' ? real : fromWindows(real);
    } catch {
      return undefined;
    }
  },
};

/** A state, plan or schema, from a file or from standard input. Throws ReadError. */
export function documentOf(bytes: Uint8Array): Document {
  checkDocumentSize(bytes.length);
  const marked = getBOMEncoding(bytes);
  if (marked === null || marked === 'utf-8') return { bytes: marked ? bytes.subarray(3) : bytes, isUtf16: false };
  // The whole as one string might not fit in the heap.
  const decoder = new AnyDecoder(marked);
  const pieces: Buffer[] = [];
  for (let at = 0; at < bytes.length; at += PIECE)
    pieces.push(Buffer.from(decoder.decode(bytes.subarray(at, at + PIECE), { stream: at + PIECE < bytes.length })));
  return { bytes: Buffer.concat(pieces), isUtf16: true };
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

/** How a shell names `<(command)` and standard input. Any other pipe may have no writer, and would never end. */
const DESCRIPTOR = /^\/(dev\/stdin|(dev|proc\/self)\/fd\/\d+)$/;

/** A pipe gives its bytes once, and planning reads a state again. */
const piped = new Map<string, Buffer | undefined>();

function pipedBytes(path: string): Buffer | undefined {
  const stats = DESCRIPTOR.test(path) ? unlessAbsent(path, () => statSync(path)) : undefined;
  if (!stats?.isFIFO()) return undefined;
  return cached(piped, `${path}:${stats.ino}`, () => unlessAbsent(path, () => readFileSync(path)));
}

function bytesOf(path: string, check: (size: number) => void): Buffer | undefined {
  return readRegularFile(path, check, (file) => readFileSync(file));
}

function readRegularFile<T>(path: string, check: (size: number) => void, read: (file: number) => T): T | undefined {
  // Opening a pipe would otherwise wait for a writer.
  const file = unlessAbsent(path, () => openSync(path, flags.O_RDONLY | flags.O_NONBLOCK));
  if (file === undefined) return undefined;
  try {
    const stats = fstatSync(file);
    if (stats.isDirectory()) throw new ReadError('It is a folder, not a regular file. Name a file.');
    // Reading a pipe or a device may never end.
    if (!stats.isFile()) throw new ReadError('It is not a regular file. Save its text in one.');
    check(stats.size);
    return unlessAbsent(path, () => read(file));
  } finally {
    closeSync(file);
  }
}

function checkFileSize(size: number): void {
  checkSize(size, MAX_FILE_SIZE, 'Split it into smaller files.');
}

function checkDocumentSize(size: number): void {
  checkSize(size, MAX_DOCUMENT_SIZE, 'Give a smaller one.');
}

function checkSize(size: number, limit: number, wayForward: string): void {
  if (size > limit)
    throw new ReadError(`It is larger than the limit of ${Math.round(limit / 2 ** 20)} MiB. ${wayForward}`);
}

function unlessAbsent<T>(path: string, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    // Node lists such a name with U+FFFD for its odd bytes, and then finds nothing under that name.
    if (isAbsence(error) && basename(path).includes('\uFFFD'))
      throw new ReadError('Its name is not UTF-8 text. Rename it.');
    if (isAbsence(error)) return undefined;
    throw new ReadError(
      isDenial(error)
        ? 'There is no permission to read it. Grant that, and run again.'
        : `Reading it failed: ${causeOf(error)}.`,
    );
  }
}
