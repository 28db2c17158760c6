import { posix } from 'node:path';
import { addTo, cached } from '../model/groups.js';
import { readSource } from '../model/module.js';
import type { Snapshot } from '../model/snapshot.js';
import { Source } from '../syntax/source.js';
import type { Root } from './roots.js';

/** The names of the variables that a file sets; undefined if it cannot be read, and so may set any. */
function variablesSetBy(snapshot: Snapshot, path: string): string[] | undefined {
  const source = readSource(snapshot, path);
  if (!(source instanceof Source)) return undefined;
  return source.file.items.flatMap((item) => (item.kind === 'attribute' ? item.name : []));
}

/** Some variable files, of which each root uses those that concern it. Roots with the same variables share the answer. */
export class FileGroup {
  readonly #variables: Map<string, string[] | undefined>;
  readonly #allVariables: ReadonlySet<string>;
  readonly #concerning = new Map<string, readonly string[]>();

  constructor(snapshot: Snapshot, paths: readonly string[]) {
    this.#variables = new Map(paths.map((path) => [snapshot.resolve(path), variablesSetBy(snapshot, path)]));
    this.#allVariables = new Set([...this.#variables.values()].flatMap((names) => names ?? []));
  }

  /** A file that sets none of a root's variables, such as a backend's settings, is no environment of it. */
  concerning({ module }: Root): readonly string[] {
    const declared = module.blocks('variable').map(({ address }) => address.slice('var.'.length));
    const wanted = new Set(declared.filter((name) => this.#allVariables.has(name)).sort());
    return cached(this.#concerning, [...wanted].join(), () =>
      [...this.#variables].flatMap(([path, names]) => (!names || names.some((name) => wanted.has(name)) ? path : [])),
    );
  }
}

/** Variable files that lie beside some roots, and in none of them. */
export class SharedFiles {
  readonly #rootNames: ReadonlySet<string>;
  readonly #loaded: ReadonlySet<string>;
  readonly #byRootName = new Map<string | undefined, string[]>();
  readonly #groups = new Map<string | undefined, FileGroup>();
  #all: FileGroup | undefined;

  constructor(
    private readonly snapshot: Snapshot,
    private readonly dir: string,
    roots: readonly Root[],
    loadedBy: (root: Root) => readonly string[],
  ) {
    this.#rootNames = new Set(roots.map((root) => posix.basename(root.dir)));
    this.#loaded = new Set(roots.flatMap(loadedBy));
  }

  add(path: string): void {
    // A file that one root loads through a link or through Terragrunt is that root's, and not its neighbours'.
    if (this.#loaded.has(this.snapshot.resolve(path))) return;
    const names = posix
      .relative(this.dir, path)
      .replace(/(\.auto)?\.tfvars(\.json)?$/, '')
      .split('/');
    addTo(
      this.#byRootName,
      names.findLast((name) => this.#rootNames.has(name)),
      path,
    );
  }

  /** A root that has files named after it does not get those that are named after other roots. */
  of(root: Root): { common: readonly string[]; own: readonly string[] } {
    const name = posix.basename(root.dir);
    if (this.#byRootName.has(name))
      return { common: this.#namedAfter(undefined).concerning(root), own: this.#namedAfter(name).concerning(root) };
    this.#all ??= new FileGroup(this.snapshot, [...this.#byRootName.values()].flat());
    return { common: this.#all.concerning(root), own: [] };
  }

  #namedAfter(name: string | undefined): FileGroup {
    return cached(this.#groups, name, () => new FileGroup(this.snapshot, this.#byRootName.get(name) ?? []));
  }
}
