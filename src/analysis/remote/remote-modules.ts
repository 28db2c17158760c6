import { commonCopy } from '../../model/call-path.js';
import { addTo, cached } from '../../model/groups.js';
import type { Module } from '../../model/module.js';
import { ancestorsOf } from '../../model/paths.js';
import type { Project } from '../../model/project.js';
import {
  type Installation,
  type ModuleCopy,
  type ModuleRequest,
  type RemoteCode,
  unusableCopy,
} from '../../model/remote-code.js';
import type { Snapshot } from '../../model/snapshot.js';
import { isExactOutline } from '../../values/outlines.js';
import { dataFolderOf } from '../backend.js';
import type { DeploymentOptions } from '../options.js';
import { type RemoteRoots, type Root, type Roots, runFoldersOf } from '../roots.js';
import type { Unit } from '../terragrunt/unit.js';
import type { EnvironmentVariables } from '../value-sources.js';
import { GivenModules } from './given-modules.js';
import { holdsModule, InstalledModules, missingCopy, staleCopy } from './installed-modules.js';
import { addedFiles, type CachedSource, cachedSource, workingFolderOf } from './terragrunt-cache.js';

/** The units that have their files in one folder, and fetch their module from elsewhere. */
export interface RemoteUnits {
  /** The folder of their files, where their moves and imports go. */
  readonly dir: string;
  /** Several, if stacks make them from one template. */
  readonly units: readonly Unit[];
  readonly copy: ModuleCopy;
}

/** Finds the code of remote modules. Nothing is looked for until a call is asked about. */
export class RemoteModules implements RemoteCode, RemoteRoots {
  readonly #given: GivenModules;
  readonly #environment: EnvironmentVariables;
  /** The folders in which remote code has been found. */
  readonly #folders: Set<string>;
  readonly #added: Set<string>;
  readonly #installations = new Map<string, Installation>();
  readonly #remoteUnits = new Map<string, RemoteUnits>();
  readonly #roots = new Map<string, Root | undefined>();
  #units: { byDir: Map<string, Unit>; remoteByFolder: Map<string, Unit[]> } | undefined;

  /** Throws UsageError if a `--module` does not fit. */
  constructor(
    private readonly snapshot: Snapshot,
    options: DeploymentOptions,
    /** It is made after this, since its project needs this. */
    private readonly tree: { readonly project: Project; readonly roots: Roots },
    earlier?: RemoteModules,
  ) {
    this.#given = earlier ? earlier.#given : new GivenModules(snapshot, options);
    this.#environment = options.environment ?? {};
    this.#folders = earlier ? earlier.#folders : new Set(this.#given.folders);
    this.#added = earlier ? earlier.#added : new Set();
  }

  holds(dir: string): boolean {
    return this.#folders.size > 0 && ancestorsOf(dir).some((each) => this.#folders.has(each));
  }

  isAdded(path: string): boolean {
    return this.#added.has(path);
  }

  runFoldersOf(module: Module): string[] {
    const { roots } = this.tree;
    const deployed = roots.of(module).flatMap(runFoldersOf);
    const isTop = this.holds(module.dir) ? deployed.length === 0 : roots.whyLibrary(module) !== undefined;
    return isTop ? [...deployed, module.dir] : deployed;
  }

  installationIn(runFolder: string): Installation {
    return cached(this.#installations, runFolder, () => {
      const unit = this.#indexed().byDir.get(runFolder);
      const working = unit ? (this.#cached(unit)?.dir ?? workingFolderOf(unit, this.#environment)) : runFolder;
      const installed = new InstalledModules(this.snapshot, working, dataFolderOf(working, this.#environment), {
        dir: runFolder,
        program: unit ? 'terragrunt' : 'terraform',
      });
      const found = <Copy extends ModuleCopy>(copy: Copy): Copy => {
        if (copy.status === 'installed') this.#folders.add(installed.folder);
        return copy;
      };
      return {
        copyFor: (key, request) => this.#orGiven(found(installed.copyFor(key, request)), request),
        copiesBelow: (key) => installed.copiesBelow(key).map(found),
      };
    });
  }

  /** All the Terragrunt units with a remote source, in the work tree. */
  get units(): RemoteUnits[] {
    return [...this.#indexed().remoteByFolder.keys()].flatMap((dir) => this.#unitsIn(dir) ?? []);
  }

  /** Those that `--module` names. */
  get givenFolders(): string[] {
    return this.#given.folders;
  }

  rootsOf(module: Module): Root[] {
    return this.units.flatMap(({ dir, copy }) => (copy.dir === module.dir ? (this.rootAt(dir) ?? []) : []));
  }

  rootAt(dir: string): Root | undefined {
    const found = this.#unitsIn(this.#indexed().byDir.get(dir)?.filesDir ?? dir);
    const moduleDir = found?.copy.dir;
    if (!found || moduleDir === undefined) return undefined;
    return cached(this.#roots, found.dir, () => {
      const top = ancestorsOf(moduleDir).find((each) => this.#folders.has(each)) ?? moduleDir;
      const units = found.units.map((unit) => unit.withSourceAt({ dir: moduleDir, top }));
      const [unit] = units;
      return unit?.module && { dir: found.dir, module: unit.module, unit, units };
    });
  }

  #unitsIn(dir: string): RemoteUnits | undefined {
    const units = this.#indexed().remoteByFolder.get(dir);
    const copies = (): ModuleCopy[] => (units ?? []).map((unit) => this.#sourceOf(unit));
    return (
      units && cached(this.#remoteUnits, dir, () => ({ dir, units, copy: commonCopy(this.tree.project, copies()) }))
    );
  }

  #sourceOf(unit: Unit): ModuleCopy {
    const source = unit.remoteSource as string;
    if (!isExactOutline(source))
      return unusableCopy('has a source that is not known', 'Write that source out, if only for this run.');
    return this.#orGiven(this.#installedSourceOf(unit), { source, version: undefined });
  }

  #installedSourceOf(unit: Unit): ModuleCopy {
    const { snapshot } = this;
    const place = { dir: unit.dir, program: 'terragrunt' } as const;
    const copy = this.#cached(unit);
    if (copy && !copy.isCurrent) {
      const installed = [copy, ...this.installationIn(unit.dir).copiesBelow('')];
      return staleCopy(snapshot, place, 'from another ref or version than it asks for', installed);
    }
    if (!copy || !holdsModule(snapshot, copy.dir)) return missingCopy(snapshot, place);
    this.#folders.add(copy.top);
    for (const path of addedFiles(unit, copy)) this.#added.add(path);
    return { status: 'installed', dir: copy.dir, version: undefined };
  }

  #cached(unit: Unit): CachedSource | undefined {
    const source = unit.remoteSource;
    return source !== undefined && isExactOutline(source) ? cachedSource(unit, source, this.#environment) : undefined;
  }

  /** What is installed is what the next plan uses, so it comes first. */
  #orGiven(installed: ModuleCopy, request: ModuleRequest): ModuleCopy {
    const given = installed.dir === undefined ? this.#given.copyFor(request) : undefined;
    if (!given) return installed;
    if (holdsModule(this.snapshot, given.dir)) return given;
    return unusableCopy(
      `is given by --module, but ${this.snapshot.display(given.dir)} holds no Terraform files`,
      'Give the folder that the source names. For a source without `//`, that is the top of its repository.',
    );
  }

  #indexed(): { byDir: Map<string, Unit>; remoteByFolder: Map<string, Unit[]> } {
    if (!this.#units) {
      const { all } = this.tree.roots.terragrunt;
      const remoteByFolder = new Map<string, Unit[]>();
      for (const unit of all) if (unit.remoteSource !== undefined) addTo(remoteByFolder, unit.filesDir, unit);
      this.#units = { byDir: new Map(all.map((unit) => [unit.dir, unit])), remoteByFolder };
    }
    return this.#units;
  }
}
