import type { Document } from './document.js';

/** A name in a folder. A symlink has the kind of what it leads to. */
export interface Entry {
  readonly name: string;
  /** `broken`: a symlink that leads nowhere, or to itself. */
  readonly kind: 'file' | 'directory' | 'broken';
  readonly isLink: boolean;
}

/** A file or folder that exists but cannot be read. The message is the cause alone, without the path. */
export class ReadError extends Error {}

export function attempt<T>(read: () => T): T | ReadError {
  try {
    return read();
  } catch (error) {
    if (error instanceof ReadError) return error;
    throw error;
  }
}

/** A path that is no longer as it was when it was read. */
export interface DiskChange {
  readonly path: string;
  readonly how: 'changed' | 'gone' | 'appeared';
}

/** All that the core knows of a disk. Paths are absolute, with forward slashes. */
export interface Reader {
  /** Sorted by name; undefined if there is no such folder. Throws ReadError. */
  list(dir: string): readonly Entry[] | undefined;
  /** UTF-8 text, with its byte order mark, and U+FFFD for any other bytes; undefined if there is no such file. Throws ReadError. */
  read(path: string): string | undefined;
  /** Whether the text that `read` gives is all that the file holds. A reader that holds only texts leaves it out. */
  isUtf8?(path: string): boolean;
  /** A state, plan or schema, which may also be UTF-16 or a pipe. Otherwise as `read`. */
  readDocument(path: string): Document | undefined;
  /** With every symlink resolved; undefined if it leads nowhere. */
  realPath(path: string): string | undefined;
}
