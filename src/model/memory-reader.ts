import { posix } from 'node:path';
import { documentOfText } from './document.js';
import { ancestorsOf, parentOf } from './paths.js';
import type { Entry, Reader } from './reader.js';

/** A disk that holds just these files, by absolute path. */
export function memoryReader(files: ReadonlyMap<string, string>): Reader {
  const folders = new Map<string, Map<string, Entry>>([['/', new Map()]]);
  for (const file of files.keys()) {
    for (const path of ancestorsOf(file).slice(0, -1)) {
      const parent = parentOf(path);
      const name = posix.basename(path);
      const entries = folders.get(parent) ?? new Map<string, Entry>();
      folders.set(parent, entries.set(name, { name, kind: path === file ? 'file' : 'directory', isLink: false }));
    }
  }
  return {
    list(dir) {
      const entries = folders.get(dir);
      return entries && [...entries.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
    },
    read: (path) => files.get(path),
    readDocument(path) {
      const text = files.get(path);
      return text === undefined ? undefined : documentOfText(text);
    },
    realPath: (path) => (files.has(path) || folders.has(path) ? path : undefined),
  };
}
