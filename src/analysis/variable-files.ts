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
import type { Project } from '../model/project.js';
import { ancestorsOf, isWithin } from '../model/snapshot.js';
import { Source } from '../syntax/source.js';
import type { Root } from './roots.js';

interface Index {
  /** By the folder of the nearest module or unit around the file. */
  readonly owned: Map<string, string[]>;
  /** By the nearest folder around the file that has roots below it, where that is nearer than any module. */
  readonly shared: Map<string, string[]>;
}

export class VariableFiles {
  #index: Index | undefined;
  #foldersBelow: Map<string, string[]> | undefined;
  readonly #holdsRoot = new Map<string, boolean>();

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
    const paths = [...(owned.get(root.dir) ?? []), ...ancestorsOf(root.dir).flatMap((dir) => shared.get(dir) ?? [])];
    const concernsRoot = (path: string): boolean => {
      const source = readSource(snapshot, path);
      // A file that sets none of a root's variables, such as a backend's settings, is no environment of it.
      return source instanceof Source
        ? source.file.items.some((item) => item.kind === 'attribute' && root.module.block(`var.${item.name}`))
        : isWithin(root.dir, path);
    };
    return [...new Set(paths.filter(concernsRoot).map((path) => snapshot.resolve(path)))];
  }

  #makeIndex(): Index {
    const { project } = this;
    const { snapshot, inside, surroundings } = project;
    const top = project.workTree ?? snapshot.folder;
    const index: Index = { owned: new Map(), shared: new Map() };
    const loaded = new Map<string, ReadonlySet<string>>();
    const loadedBelow = (dir: string): ReadonlySet<string> =>
      cached(
        loaded,
        dir,
        () =>
          new Set(
            this.#deployableBelow(dir)
              .flatMap((each) => this.rootAt(each) ?? [])
              .flatMap(this.loadedBy),
          ),
      );

    for (const path of [...inside.variableFiles, ...surroundings.variableFiles]) {
      const name = posix.basename(path);
      if (isSampleVariableFile(name) || project.offLimits(posix.dirname(path), name) === 'excluded') continue;
      let isShared = false;
      for (const dir of ancestorsOf(posix.dirname(path)).filter((each) => isWithin(top, each))) {
        const names = snapshot.list(dir).flatMap((entry) => (entry.kind === 'directory' ? [] : entry.name));
        if (
          names.some((each) => isConfiguration(each) || isTerragruntFile(each)) &&
          !this.#isSharedSettings(dir, names)
        ) {
          addTo(index.owned, dir, path);
          break;
        }
        if (isShared) continue;
        isShared = cached(this.#holdsRoot, dir, () => this.#deployableBelow(dir).some((each) => this.rootAt(each)));
        // A file that one root loads through a link or through Terragrunt is that root's, and not its neighbours'.
        if (isShared && !loadedBelow(dir).has(snapshot.resolve(path))) addTo(index.shared, dir, path);
        if (!isShared && (isSampleFolder(posix.basename(dir)) || isTestFolder(dir, names))) break;
      }
    }
    return index;
  }

  /** Whether a folder's `terragrunt.hcl` is only there for the units below it to include. */
  #isSharedSettings(dir: string, names: readonly string[]): boolean {
    return !names.some(isConfiguration) && this.#deployableBelow(dir).length > 0 && !this.rootAt(dir);
  }

  /** The folders of the modules and units below a folder. */
  #deployableBelow(dir: string): readonly string[] {
    if (!this.#foldersBelow) {
      this.#foldersBelow = new Map();
      for (const { modules, terragruntFiles } of [this.project.inside, this.project.surroundings])
        for (const each of [...modules, ...terragruntFiles.map((path) => posix.dirname(path))])
          for (const above of ancestorsOf(each).slice(1)) addTo(this.#foldersBelow, above, each);
    }
    return this.#foldersBelow.get(dir) ?? [];
  }
}

/** A folder named `test` may be an environment, so it takes a test to show that it is not. */
function isTestFolder(dir: string, names: readonly string[]): boolean {
  return posix.basename(dir) === 'tests' || names.some((name) => isTest(name) || name.endsWith('_test.go'));
}
