import { documentOfText } from './document.js';
import { memoryReader } from './memory-reader.js';
import { pathIn } from './paths.js';
import type { Reader } from './reader.js';

/** A disk on which some files have other texts, which are fetched when they are read, or are absent. */
export function overlayReader(disk: Reader, files: ReadonlyMap<string, (() => string) | undefined>): Reader {
  const names = memoryReader(new Map([...files].flatMap(([path, text]) => (text ? [[path, '']] : []))));
  return {
    list(dir) {
      const [own, below] = [names.list(dir), disk.list(dir)];
      if (!own && !below) return undefined;
      const kept = (below ?? []).filter(({ name }) => !files.has(pathIn(dir, name)));
      const byName = new Map([...(own ?? []), ...kept].map((entry) => [entry.name, entry]));
      return [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
    },
    read: (path) => (files.has(path) ? files.get(path)?.() : disk.read(path)),
    readDocument(path) {
      if (!files.has(path)) return disk.readDocument(path);
      const text = files.get(path)?.();
      return text === undefined ? undefined : documentOfText(text);
    },
    realPath: (path) => (files.has(path) ? undefined : disk.realPath(path)) ?? names.realPath(path),
  };
}
