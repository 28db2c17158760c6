// Whose the variable files of the work tree are, where no flag and no automatic name says so.
import { posix } from 'node:path';
import {
  isConfiguration,
  isSampleFolder,
  isSampleVariableFile,
  isTerragruntFile,
  isTest,
} from '../model/file-names.js';
import { addTo, cached } from '../model/groups.js';
import { readSource } from '../model/module.js';
import { ancestorsOf, isWithin, parentOf } from '../model/paths.js';
import type { Project } from '../model/project.js';
import { Source } from '../syntax/source.js';
import type { Root } from './roots.js';

interface Index {
  /** By the folder of the nearest module or unit around the file. */
  readonly owned: Map<string, string[]>;
  /** By the nearest folder around the file that has roots below it, where that is nearer than any module. */
  readonly shared: Map<string, SharedFiles>;
}

/** Variable files that lie beside some roots, and in none of them. */
class SharedFiles {
  readonly #rootNames: ReadonlySet<string>;
  readonly #loaded: ReadonlySet<string>;
  readonly #byRootName = new Map<string | undefined, string[]>();

  constructor(
    private readonly dir: string,
    roots: readonly Root[],
    loadedBy: (root: Root) => readonly string[],
  ) {
    this.#rootNames = new Set(roots.map((root) => posix.basename(root.dir)));
    this.#loaded = new Set(roots.flatMap(loadedBy));
  }

  add(path: string, realPath: string): void {
    // A file that one root loads through a link or through Terragrunt is that root's, and not its neighbours'.
    if (this.#loaded.has(realPath)) return;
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
  of(root: Root): string[] {
    const own = this.#byRootName.get(posix.basename(root.dir));
    return own ? [...(this.#byRootName.get(undefined) ?? []), ...own] : [...this.#byRootName.values()].flat();
  }
}

/** `module` is also for a Terragrunt unit, and `not deployed` for a folder of samples or tests. */
type FolderKind = 'module' | 'above roots' | 'not deployed' | 'other';

export class VariableFiles {
  #index: Index | undefined;
  #foldersBelow: Map<string, string[]> | undefined;
  readonly #kinds = new Map<string, FolderKind>();

  constructor(
    private readonly project: Project,
    private readonly rootAt: (dir: string) => Root | undefined,
    /** The variable files that a root loads without a flag. */
    private readonly loadedBy: (root: Root) => readonly string[],
  ) {}

  /** The real paths of the files that may each be an environment of a root. */
  of(root: Root): string[] {
    const { snapshot } = this.project;
    const { owned, shared } = (this.#index ??= this.#makeIndex());
    const paths = [
      ...(owned.get(root.dir) ?? []),
      ...ancestorsOf(root.dir).flatMap((dir) => shared.get(dir)?.of(root) ?? []),
    ];
    const concernsRoot = (path: string): boolean => {
      const source = readSource(snapshot, path);
      // A file that sets none of a root's variables, such as a backend's settings, is no environment of it.
      return (
        !(source instanceof Source) ||
        source.file.items.some((item) => item.kind === 'attribute' && root.module.block(`var.${item.name}`))
      );
    };
    return [...new Set(paths.filter(concernsRoot).map((path) => snapshot.resolve(path)))];
  }

  #makeIndex(): Index {
    const { project } = this;
    const { snapshot, inside, surroundings } = project;
    const top = project.workTree ?? snapshot.folder;
    const index: Index = { owned: new Map(), shared: new Map() };
    const sharedIn = (dir: string): SharedFiles =>
      cached(index.shared, dir, () => {
        const roots = this.#deployableBelow(dir).flatMap((each) => this.rootAt(each) ?? []);
        return new SharedFiles(dir, roots, this.loadedBy);
      });

    for (const path of [...inside.variableFiles, ...surroundings.variableFiles]) {
      const name = posix.basename(path);
      if (isSampleVariableFile(name) || project.offLimits(parentOf(path), name) === 'excluded') continue;
      let isShared = false;
      for (const dir of ancestorsOf(parentOf(path)).filter((each) => isWithin(top, each))) {
        const kind = this.#kindOf(dir);
        if (kind === 'module') addTo(index.owned, dir, path);
        if (kind === 'module' || kind === 'not deployed') break;
        if (kind !== 'above roots' || isShared) continue;
        sharedIn(dir).add(path, snapshot.resolve(path));
        isShared = true;
      }
    }
    return index;
  }

  #kindOf(dir: string): FolderKind {
    return cached(this.#kinds, dir, () => {
      const names = this.project.snapshot.list(dir).flatMap(({ kind, name }) => (kind === 'directory' ? [] : name));
      if (names.some(isConfiguration)) return 'module';
      const below = this.#deployableBelow(dir);
      // A `terragrunt.hcl` with units below it may be only there for them to include.
      if (names.some(isTerragruntFile) && (below.length === 0 || this.rootAt(dir))) return 'module';
      if (below.some((each) => this.rootAt(each))) return 'above roots';
      return isSampleFolder(posix.basename(dir)) || isTestFolder(dir, names) ? 'not deployed' : 'other';
    });
  }

  /** The folders of the modules and units below a folder. */
  #deployableBelow(dir: string): readonly string[] {
    if (!this.#foldersBelow) {
      this.#foldersBelow = new Map();
      for (const { modules, terragruntFiles } of [this.project.inside, this.project.surroundings])
        for (const each of [...modules, ...terragruntFiles.map((path) => parentOf(path))])
          for (const above of ancestorsOf(each).slice(1)) addTo(this.#foldersBelow, above, each);
    }
    return this.#foldersBelow.get(dir) ?? [];
  }
}

/** A folder named `test` may be an environment, so it takes a test to show that it is not. */
function isTestFolder(dir: string, names: readonly string[]): boolean {
  return posix.basename(dir) === 'tests' || names.some((name) => isTest(name) || name.endsWith('_test.go'));
}
