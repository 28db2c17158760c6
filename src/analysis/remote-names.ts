import { posix } from 'node:path';
import { repositoryOf, subfolderOf } from '../model/calls.js';
import { ancestorsOf, relativePath } from '../model/paths.js';
import type { Project } from '../model/project.js';
import { fitsOutline, isExactOutline } from '../values/outlines.js';

/** The folders of the tree that some remote sources seem to name, by their subfolder or by the repository's name. */
export class RemoteNames {
  readonly #top: string;
  readonly #subfolders: ReadonlySet<string>;
  readonly #outlines: readonly string[];
  readonly #repositories: ReadonlySet<string>;

  constructor({ workTree, snapshot }: Project, sources: readonly string[]) {
    const subfolders = sources.flatMap((source) => subfolderOf(source) ?? []);
    this.#top = workTree ?? snapshot.folder;
    this.#subfolders = new Set(subfolders);
    this.#outlines = subfolders.filter((subfolder) => !isExactOutline(subfolder));
    this.#repositories = new Set(sources.flatMap((source) => repositoryOf(source) ?? []));
  }

  get isEmpty(): boolean {
    return this.#subfolders.size + this.#repositories.size === 0;
  }

  has(dir: string): boolean {
    if (dir === this.#top && this.#repositories.has(posix.basename(dir))) return true;
    return (
      ancestorsOf(dir).some((above) => this.#subfolders.has(dir.slice(above.length + 1))) ||
      this.#outlines.some((outline) => fitsOutline(relativePath(this.#top, dir), outline))
    );
  }
}
