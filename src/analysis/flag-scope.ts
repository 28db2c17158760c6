// A typed flag speaks of the given folder. One from the settings file speaks of all that lies below that file.
import { isWithin, relativePath } from '../model/paths.js';
import type { Snapshot } from '../model/snapshot.js';
import { UsageError } from '../model/usage-error.js';
import type { DeploymentOptions } from './options.js';

/** Which options come from the settings file. */
export interface OptionsFromFile {
  /** The real path of the file's folder. */
  readonly folder: string;
  /** By the option's name: where each of its entries stands, as `FILE:LINE:COLUMN`. */
  readonly places: ReadonlyMap<string, ReadonlyMap<string, string>>;
}

/** How the entries of one flag are understood. */
export class FlagScope {
  /** The folder that the paths are from. */
  readonly base: string;
  /** The folder in which the flag may name roots. */
  readonly top: string;
  readonly #places: ReadonlyMap<string, string> | undefined;

  /** @internal */
  constructor(
    private readonly snapshot: Snapshot,
    { fromFile }: DeploymentOptions,
    option: string,
  ) {
    this.#places = fromFile?.places.get(option);
    const folder = this.#places && fromFile?.folder;
    this.base = folder ?? snapshot.cwd;
    this.top = folder ?? snapshot.folder;
  }

  /** The real paths that a path may mean, the likelier one first. */
  candidates(path: string, otherBase: string = this.top): string[] {
    return [this.base, otherBase].map((from) => this.snapshot.resolve(path, from));
  }

  /** A real path as this flag would name it. */
  display(path: string): string {
    return relativePath(this.base, path) || '.';
  }

  /**
   * Gives what `read` makes of an entry. If that throws UsageError for an entry of the settings file, the error gets
   * the entry's place. But the entry is passed over if the run is on a subfolder, and its `subject` lies elsewhere.
   */
  read<Result>(entry: string, read: () => Result[], subject?: () => string | undefined): Result[] {
    try {
      return read();
    } catch (error) {
      const place = this.#places?.get(entry);
      if (place === undefined || !(error instanceof UsageError)) throw error;
      const { folder } = this.snapshot;
      if (folder !== this.top && !isWithin(folder, subject?.() ?? folder)) return [];
      throw new UsageError(`${place}: ${error.message}`);
    }
  }
}
