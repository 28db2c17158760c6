import { createRequire } from 'node:module';
import { posix } from 'node:path';
import type { Ignore } from 'ignore';
import { Source } from '../syntax/source.js';
import { cached } from './groups.js';
import { ancestorsOf, isWithin, pathIn, relativePath, resolvePath } from './paths.js';
import type { Snapshot } from './snapshot.js';

/** What the repository's `.gitignore` files keep out of a checkout. */
export class GitIgnore {
  readonly #rules = new Map<string, { lines: string[]; matcher: Ignore } | undefined>();
  readonly #folders = new Map<string, boolean>();
  readonly #top: string;
  readonly ignoresGivenFolder: boolean;

  constructor(
    private readonly snapshot: Snapshot,
    workTree: string | undefined,
  ) {
    this.ignoresGivenFolder = workTree !== undefined && this.#ignoredBelow(workTree, snapshot.folder, '/');
    // The given folder itself was asked for, whatever git says of it.
    this.#top = workTree === undefined || this.ignoresGivenFolder ? snapshot.folder : workTree;
  }

  ignoresFolder(dir: string): boolean {
    return cached(this.#folders, dir, () => this.#ignoredBelow(this.#top, dir, '/'));
  }

  /** Whether git would ignore a file at this path. It need not exist. */
  ignoresFile(path: string): boolean {
    return this.#ignoredBelow(this.#top, path, '');
  }

  /** For each rule that may reach files in or below `dir`, the path of a file there that it would ignore. */
  samplesIn(dir: string): string[] {
    return ancestorsOf(dir)
      .filter((holder) => isWithin(this.#top, holder))
      .flatMap((holder) =>
        (this.#rulesIn(holder)?.lines ?? []).flatMap((line) => {
          const sample = sampleOfGlob(line);
          return [resolvePath(holder, `./${sample}`), resolvePath(dir, posix.basename(sample))];
        }),
      )
      .filter((path) => path !== dir && isWithin(dir, path) && this.ignoresFile(path));
  }

  #rulesIn(dir: string): { lines: string[]; matcher: Ignore } | undefined {
    return cached(this.#rules, dir, () => {
      const { snapshot } = this;
      const file = snapshot.has(dir, '.gitignore') ? snapshot.follow(pathIn(dir, '.gitignore')) : undefined;
      if (!(file instanceof Source)) return undefined;
      const lines = file.text.split('\n').map((line) => line.trim());
      const matcher = (createRequire(import.meta.url)('ignore') as () => Ignore)().add(file.text);
      return { lines: lines.filter((line) => /^[^#!]/.test(line)), matcher };
    });
  }

  #ignoredBelow(top: string, path: string, suffix: '/' | ''): boolean {
    for (const holder of ancestorsOf(path).slice(1)) {
      if (!isWithin(top, holder)) break;
      const verdict = this.#rulesIn(holder)?.matcher.test(relativePath(holder, path) + suffix);
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
    }
    return false;
  }
}

/** One path that a glob matches. */
export function sampleOfGlob(glob: string): string {
  return glob
    .replace(/\{([^,}]*)[^}]*\}|\[([^\]])[^\]]*\]/g, '$1$2')
    .replace(/\*\*\//g, '')
    .replace(/\*+|\?/g, 'x');
}
