import { posix } from 'node:path';
import { REPLACEMENT, Source } from '../syntax/source.js';
import { textOfDocument } from './document.js';
import type { FilePattern } from './folder-watch.js';
import { addTo, cached } from './groups.js';
import { isWithin, parentOf, pathIn, relativePath, resolvePath } from './paths.js';
import { attempt, type Entry, ReadError, type Reader } from './reader.js';
import { type Gist, WatchingReader } from './watching-reader.js';

/** What has been read so far. Snapshots that descend from one another share it, so each file is read once. */
interface Cache {
  readonly folders: Map<string, readonly Entry[] | ReadError | undefined>;
  readonly files: Map<string, Source | ReadError | undefined>;
  readonly realPaths: Map<string, string | undefined>;
}

/** The files as they were when first read, with the rewrites made so far laid over them. */
export class Snapshot {
  readonly #created = new Map<string, Entry[]>();
  /** Absent unless the files may be written, so that it matters what has changed since they were read. */
  readonly watcher: WatchingReader | undefined;

  constructor(
    readonly reader: Reader,
    /** The real path of the folder that the user gave. Nothing outside it is ever rewritten. */
    readonly folder: string,
    /** What paths in flags and reports are relative to. */
    readonly cwd: string,
    /** By real path. */
    readonly rewritten: ReadonlyMap<string, Source> = new Map(),
    private readonly cache: Cache = { folders: new Map(), files: new Map(), realPaths: new Map() },
  ) {
    this.watcher = reader instanceof WatchingReader ? reader : undefined;
    for (const path of rewritten.keys()) if (this.original(path) === undefined) this.#addEntry(path, 'file');
  }

  /** Lists a new file or folder, and the new folders above it. */
  #addEntry(path: string, kind: Entry['kind']): void {
    const dir = parentOf(path);
    if (!this.#created.has(dir) && this.#listing(dir) === undefined) this.#addEntry(dir, 'directory');
    addTo(this.#created, dir, { name: posix.basename(path), kind, isLink: false });
  }

  with(sources: Iterable<Source>): Snapshot {
    const rewritten = new Map(this.rewritten);
    for (const source of sources) rewritten.set(source.path, source);
    return new Snapshot(this.reader, this.folder, this.cwd, rewritten, this.cache);
  }

  /**
   * Empty for a folder that is missing or cannot be listed. A write stops if a file that Terraform or Terragrunt reads
   * comes or goes there. A caller that looks for other files says so with `restsOnFiles`.
   */
  list(dir: string): readonly Entry[] {
    this.watcher?.folders.lookedForInputs(dir);
    return this.#entries(dir);
  }

  /** Makes a write stop if a file that fits comes or goes in a folder, or in one below it that is new or was listed. */
  restsOnFiles(top: string, pattern: FilePattern): void {
    if (!this.watcher) return;
    this.#listing(top);
    this.watcher.folders.lookedForFiles(top, pattern);
  }

  /** The paths with such a name in all the folders that have been listed. */
  listedPaths(isWanted: (name: string, entry: Entry) => boolean): string[] {
    const paths: string[] = [];
    for (const dir of this.cache.folders.keys())
      for (const entry of this.#entries(dir)) if (isWanted(entry.name, entry)) paths.push(pathIn(dir, entry.name));
    return paths;
  }

  /** The folders from which a file has been read, and not only skimmed. */
  openedFolders(): Set<string> {
    return new Set(Array.from(this.cache.files.keys(), parentOf));
  }

  #entries(dir: string): readonly Entry[] {
    const listed = this.#listing(dir);
    const entries = listed instanceof ReadError ? [] : (listed ?? []);
    const created = this.#created.get(dir);
    return created ? [...entries, ...created].sort((a, b) => (a.name < b.name ? -1 : 1)) : entries;
  }

  listingError(dir: string): ReadError | undefined {
    const listed = this.#listing(dir);
    return listed instanceof ReadError ? listed : undefined;
  }

  has(dir: string, name: string): boolean {
    return this.#entry(dir, name) !== undefined;
  }

  /** The file at a real path. */
  source(path: string): Source | ReadError | undefined {
    return this.rewritten.get(path) ?? this.original(path);
  }

  /** The file at a path that may lead through symlinks. */
  follow(path: string): Source | ReadError | undefined {
    return this.rewritten.get(path) ?? this.source(this.realPath(path) ?? path);
  }

  /** The file at a real path, before any rewrite. */
  original(path: string): Source | ReadError | undefined {
    return cached(this.cache.files, path, () =>
      attempt(() => {
        const text = this.reader.read(path);
        if (text === undefined) return undefined;
        return new Source(path, text, text.includes(REPLACEMENT) && this.reader.isUtf8?.(path) === false);
      }),
    );
  }

  /** Whatever can be made out of a file, even one in the wrong encoding. If only its `gist` counts, another edit stops no write. */
  skim(path: string, gist?: Gist): string {
    const { watcher, reader } = this;
    const document = attempt(() => (watcher && gist ? watcher.readForGist(path, gist) : reader.readDocument(path)));
    return document === undefined || document instanceof ReadError ? '' : textOfDocument(document);
  }

  /** The real path of a path that the user typed. */
  resolve(path: string, from: string = this.cwd): string {
    const absolute = resolvePath(from, path);
    return this.realPath(absolute) ?? absolute;
  }

  /** Undefined if there is nothing at the path. Below the given folder, the listings show it without asking the disk. */
  realPath(path: string): string | undefined {
    return cached(this.cache.realPaths, path, () => {
      if (path === this.folder) return path;
      const dir = parentOf(path);
      const isListed = dir !== path && isWithin(this.folder, dir) && this.realPath(dir) === dir;
      const entry = isListed ? this.#entry(dir, posix.basename(path)) : undefined;
      return entry && !entry.isLink ? path : this.reader.realPath(path);
    });
  }

  display(path: string): string {
    return relativePath(this.cwd, path) || '.';
  }

  /** Listings are sorted by name. */
  #entry(dir: string, name: string): Entry | undefined {
    this.watcher?.folders.lookedForName(dir, name);
    const entries = this.#entries(dir);
    let low = 0;
    for (let high = entries.length; high - low > 1; ) {
      const middle = (low + high) >> 1;
      if ((entries[middle] as Entry).name <= name) low = middle;
      else high = middle;
    }
    return entries[low]?.name === name ? entries[low] : undefined;
  }

  #listing(dir: string): readonly Entry[] | ReadError | undefined {
    if (!this.cache.folders.has(dir))
      this.cache.folders.set(
        dir,
        attempt(() => this.reader.list(dir)),
      );
    return this.cache.folders.get(dir);
  }
}
