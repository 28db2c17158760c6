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
import { ancestorsOf, isWithin, parentOf } from '../model/paths.js';
import type { Project } from '../model/project.js';
import { FilePool } from './file-pool.js';
import { MAX_SHARED_ENVIRONMENTS } from './limits.js';
import type { Root } from './roots.js';
import { FileGroup, SharedFiles } from './shared-variable-files.js';

interface Index {
  /** By the folder of the nearest module or unit around the file. */
  readonly owned: Map<string, string[]>;
  /** By the nearest folder around the file that has roots below it, where that is nearer than any module. */
  readonly shared: Map<string, string[]>;
}

/** The files that may each be an environment of a root. */
export interface FoundFiles {
  /** Real paths. */
  readonly files: readonly string[];
  readonly pools: readonly FilePool[];
}

/** `module` is also for a Terragrunt unit, and `not deployed` for a folder of samples or tests. */
type FolderKind = 'module' | 'above roots' | 'not deployed' | 'other';

export class VariableFiles {
  #index: Index | undefined;
  #foldersBelow: Map<string, string[]> | undefined;
  #sharingRoots: number | undefined;
  readonly #pools = new Map<readonly string[], FilePool>();
  readonly #shared = new Map<string, SharedFiles>();
  readonly #kinds = new Map<string, FolderKind>();

  constructor(
    private readonly project: Project,
    private readonly rootAt: (dir: string) => Root | undefined,
    /** The variable files that a root loads without a flag. */
    private readonly loadedBy: (root: Root) => readonly string[],
  ) {}

  of(root: Root): FoundFiles {
    const { snapshot } = this.project;
    const { owned, shared } = (this.#index ??= this.#makeIndex());
    const files = [new FileGroup(snapshot, owned.get(root.dir) ?? []).concerning(root)];
    const pools: FilePool[] = [];
    for (const dir of ancestorsOf(root.dir).filter((each) => shared.has(each))) {
      const { common, own } = this.#sharedIn(dir, shared.get(dir) ?? []).of(root);
      const isPooled = common.length > 1 && this.#areTooMany(common.length, [...shared.keys()]);
      if (isPooled) pools.push(cached(this.#pools, common, () => new FilePool(snapshot, common)));
      files.push(isPooled ? [] : common, own);
    }
    return { files: [...new Set(files.flat())], pools };
  }

  /** Whether so many files for each root below some folders are past the limit. Counting folders parses nothing. */
  #areTooMany(files: number, dirs: readonly string[]): boolean {
    const count = (below: (dir: string) => readonly unknown[]): number =>
      dirs.reduce((sum, dir) => sum + below(dir).length, 0);
    if (files * count((dir) => this.#deployableBelow(dir)) <= MAX_SHARED_ENVIRONMENTS) return false;
    return files * (this.#sharingRoots ??= count((dir) => this.#rootsBelow(dir))) > MAX_SHARED_ENVIRONMENTS;
  }

  #sharedIn(dir: string, paths: readonly string[]): SharedFiles {
    return cached(this.#shared, dir, () => {
      const files = new SharedFiles(this.project.snapshot, dir, this.#rootsBelow(dir), this.loadedBy);
      for (const path of paths) files.add(path);
      return files;
    });
  }

  #rootsBelow(dir: string): Root[] {
    return this.#deployableBelow(dir).flatMap((each) => this.rootAt(each) ?? []);
  }

  #makeIndex(): Index {
    const { project } = this;
    const { snapshot, inside, surroundings } = project;
    const top = project.workTree ?? snapshot.folder;
    const index: Index = { owned: new Map(), shared: new Map() };
    for (const path of [...inside.variableFiles, ...surroundings.variableFiles]) {
      const name = posix.basename(path);
      if (isSampleVariableFile(name) || project.offLimits(parentOf(path), name) === 'excluded') continue;
      let isShared = false;
      for (const dir of ancestorsOf(parentOf(path)).filter((each) => isWithin(top, each))) {
        const kind = this.#kindOf(dir);
        if (kind === 'module') addTo(index.owned, dir, path);
        if (kind === 'module' || kind === 'not deployed') break;
        if (kind !== 'above roots' || isShared) continue;
        addTo(index.shared, dir, path);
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
