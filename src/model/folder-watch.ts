// A folder is listed whole, but a change rests only on some of its names: editors, logs and other runs add the rest.
import { callsIn } from './calls.js';
import { isConfiguration, isOwnLeftover, isRunTrace, isSkippedFolder, isTerraformInput } from './file-names.js';
import { cached } from './groups.js';
import { ancestorsOf, isWithin, parentOf, pathIn, relativePath } from './paths.js';
import { attempt, type DiskChange, type Entry, ReadError, type Reader } from './reader.js';

/** Picks files by their paths from some folder, as a regular expression can. Two with one `source` are the same. */
export interface FilePattern {
  readonly source: string;
  test(path: string): boolean;
}

type Listing = readonly Entry[] | ReadError | undefined;

const entriesOf = (listing: Listing): readonly Entry[] => (listing instanceof ReadError ? [] : (listing ?? []));

/** The folders that have been listed, and what was looked for in each. */
export class FolderWatch {
  readonly listings = new Map<string, Listing>();
  readonly #names = new Map<string, Set<string>>();
  readonly #searched = new Set<string>();
  readonly #trees = new Set<string>();
  readonly #patterns = new Map<string, Map<string, FilePattern>>();
  readonly #opened = new Set<string>();

  /** `folder` is the one that the user gave. */
  constructor(
    private readonly disk: Reader,
    private readonly folder: string,
  ) {}

  lookedForName(dir: string, name: string): void {
    cached(this.#names, dir, () => new Set()).add(name);
  }

  /** For the files that Terraform or Terragrunt reads, in this folder alone. */
  lookedForInputs(dir: string): void {
    this.#searched.add(dir);
  }

  /** For the same at any depth, so that a new folder counts too. */
  lookedForInputsBelow(top: string): void {
    this.#trees.add(top);
  }

  lookedForFiles(top: string, pattern: FilePattern): void {
    cached(this.#patterns, top, () => new Map()).set(pattern.source, pattern);
  }

  openedFile(path: string): void {
    this.#opened.add(parentOf(path));
  }

  firstChange(onProgress: () => void): DiskChange | undefined {
    for (const [dir, listing] of this.listings) {
      onProgress();
      const [then, now] = [entriesOf(listing), this.#list(dir)];
      const earlier = new Map(then.map((entry) => [entry.name, entry]));
      const differences: [Entry, DiskChange['how']][] = [];
      for (const entry of now) {
        const old = earlier.get(entry.name);
        earlier.delete(entry.name);
        if (!old) differences.push([entry, 'appeared']);
        else if (old.kind !== entry.kind || old.isLink !== entry.isLink)
          differences.push([old, 'changed'], [entry, 'changed']);
      }
      for (const entry of earlier.values()) differences.push([entry, 'gone']);
      if (differences.length === 0) continue;

      const isModule = (entries: readonly Entry[]): boolean => entries.some(({ name }) => isConfiguration(name));
      const hasTurned = isModule(then) !== isModule(now);
      for (const [entry, how] of differences) {
        const path = pathIn(dir, entry.name);
        const isNamed = this.#names.get(dir)?.has(entry.name) || (how === 'changed' && this.listings.has(path));
        if (isNamed || (hasTurned && this.#searched.has(dir) && isConfiguration(entry.name))) return { path, how };
        // A folder that has gone has a listing of its own here, if anything in it counts.
        const wanted = this.#firstWanted(dir, entry, this.#searched.has(dir));
        if (wanted !== undefined) return { path: wanted, how };
      }
    }
    return undefined;
  }

  /** This file, or the first in this folder, if it is of a kind that was looked for. */
  #firstWanted(dir: string, entry: Entry, isSearched: boolean): string | undefined {
    const path = pathIn(dir, entry.name);
    if (isOwnLeftover(entry.name)) return undefined;
    const patterns = ancestorsOf(dir).flatMap((top) =>
      Array.from(this.#patterns.get(top)?.values() ?? [], (pattern) => ({ top, pattern })),
    );
    if (entry.kind !== 'directory') {
      const fits = patterns.some(({ top, pattern }) => pattern.test(relativePath(top, path)));
      return fits || (isSearched && this.#isInput(dir, entry)) ? path : undefined;
    }
    const isInTree = isSearched && !entry.isLink && ancestorsOf(dir).some((top) => this.#trees.has(top));
    if (isSkippedFolder(entry.name) || (!isInTree && patterns.length === 0)) return undefined;
    // What lies behind a new link may fit a pattern, and following it may never end.
    if (entry.isLink) return path;
    for (const inner of this.#list(path)) {
      const wanted = this.#firstWanted(path, inner, isInTree);
      if (wanted !== undefined) return wanted;
    }
    return undefined;
  }

  /** Of a folder outside, in which nothing was opened, it only counts what it calls. Another run may be rewriting it. */
  #isInput(dir: string, { name, isLink }: Entry): boolean {
    if (isWithin(this.folder, dir) || this.#opened.has(dir)) return isTerraformInput(name) || isRunTrace(name);
    if (!isConfiguration(name) || isLink) return isTerraformInput(name);
    const document = attempt(() => this.disk.readDocument(pathIn(dir, name)));
    return document instanceof ReadError || (document !== undefined && callsIn(document) !== '');
  }

  #list(dir: string): readonly Entry[] {
    return entriesOf(attempt(() => this.disk.list(dir)));
  }
}
