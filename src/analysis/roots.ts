import { posix } from 'node:path';
import {
  automaticVariableFiles,
  isSampleVariableFile,
  isTerragruntFile,
  isVariableFile,
  STACK_FILE,
} from '../model/file-names.js';
import { cached } from '../model/groups.js';
import type { Module } from '../model/module.js';
import { ancestorsOf, isWithin, relativePath } from '../model/paths.js';
import type { Project } from '../model/project.js';
import { suggestion, UsageError } from '../model/usage-error.js';
import type { ComputedSources } from './computed-sources.js';
import { FlagScope } from './flag-scope.js';
import { type DeploymentOptions, listOf } from './options.js';
import { callsWithUnknownTarget, type PossibleCaller, stackComponents } from './possible-callers.js';
import { RemoteNames } from './remote-names.js';
import type { Unit } from './terragrunt/unit.js';
import type { TerragruntUnits } from './terragrunt/units.js';

/** Something that is deployed: a module by itself, or through a Terragrunt unit. */
export interface Root {
  /** Where the moves and imports go. Terraform or Terragrunt is run there, unless it is the template of a stack's units. */
  readonly dir: string;
  readonly module: Module;
  /** The first of `units`. */
  readonly unit?: Unit;
  /** The units that get the files of `dir`: several, if stacks make them from it as their template. */
  readonly units?: readonly Unit[];
}

/** The roots of the Terragrunt units with a remote source, as far as the code of that is at hand. */
export interface RemoteRoots {
  /** That of the units that are run in a folder, or have their files there. */
  rootAt(dir: string): Root | undefined;
  rootsOf(module: Module): Root[];
}

/** A root as each of its units has it. They share their moves and imports, but not their values or their state. */
export function unitByUnit(root: Root): Root[] {
  return root.units && root.units.length > 1 ? root.units.map((unit) => ({ ...root, unit, units: [unit] })) : [root];
}

/** Where Terraform or Terragrunt is run for a root that has at most one unit. */
export function runFolderOf(root: Root): string {
  return root.unit?.dir ?? root.dir;
}

export function runFoldersOf(root: Root): string[] {
  return root.units?.map(({ dir }) => dir) ?? [root.dir];
}

/** The files of a unit with a remote source may also pass for a root by themselves, so a folder does not name a root. */
export function keyOfRoot(root: Root, dir: string = root.dir): string {
  return `${dir}\0${root.module.dir}`;
}

const NEEDS_NO_CONFIGURING = /^(terraform|random|null|local|time|tls|external|http|archive|cloudinit|template)(_|$)/;

/** Which modules are roots and which are libraries. */
export class Roots {
  readonly #named: ReadonlySet<Module>;
  readonly #roots = new Map<Module, readonly Root[]>();
  readonly #remoteNames = new WeakMap<readonly string[], RemoteNames>();
  #inside: Map<string, Root> | undefined;
  #possibleCallers: PossibleCaller[] | undefined;
  readonly #possibleCallerOf = new Map<Module, PossibleCaller | undefined>();

  constructor(
    private readonly project: Project,
    private readonly options: DeploymentOptions,
    private readonly sources: ComputedSources,
    readonly terragrunt: TerragruntUnits,
    private readonly remote: RemoteRoots,
  ) {
    const scope = new FlagScope(project.snapshot, options, 'root');
    const named = (dir: string): Module[] =>
      scope.read(
        dir,
        () => this.#namedModule(dir, scope),
        () => scope.candidates(dir)[0],
      );
    this.#named = new Set(listOf(options.root).flatMap(named));
  }

  /** The roots that deploy a module as their top module. */
  of(module: Module): readonly Root[] {
    return cached(this.#roots, module, () => {
      if (this.project.remote.holds(module.dir)) return this.remote.rootsOf(module);
      const units = this.terragrunt.of(module).map((group) => {
        const unit = group[0] as Unit;
        return { dir: unit.filesDir, module, unit, units: group };
      });
      if (units.some(({ dir }) => dir === module.dir)) return units;
      const isRoot =
        this.#named.has(module) ||
        (units.length === 0 ? this.#showsDeployment(module) : this.#traces(module).some(isStateName));
      return isRoot ? [{ dir: module.dir, module }, ...units] : units;
    });
  }

  /** The root in a folder anywhere in the work tree, even a presumed one. The folder of a stack's unit has the root of that unit alone. */
  at(dir: string): Root | undefined {
    const unit = this.terragrunt.at(dir);
    const remote = unit ? undefined : this.remote.rootAt(dir);
    if (remote) return remote.dir === dir ? remote : unitByUnit(remote).find((root) => root.unit?.dir === dir);
    if (unit && unit.filesDir !== dir)
      return unitByUnit(this.at(unit.filesDir) as Root).find((root) => root.unit === unit);
    const module = unit?.module ?? this.project.moduleAt(dir);
    return (
      module &&
      (this.of(module).find((root) => root.dir === dir) ?? (module.dir === dir ? this.presumed(module) : undefined))
    );
  }

  /** The roots in the given folder, by their folder. */
  get inside(): ReadonlyMap<string, Root> {
    if (!this.#inside) {
      const modules = new Set([...this.project.modules, ...this.terragrunt.modules]);
      const roots = [...modules].flatMap((module) => this.of(module));
      this.#inside = new Map(
        roots.filter(({ dir }) => isWithin(this.project.snapshot.folder, dir)).map((root) => [root.dir, root]),
      );
    }
    return this.#inside;
  }

  /**
   * Under --all-callers-here, a module that nothing calls is either deployed or dead, and serving it as a root is
   * right in both cases. One under modules/ that is no example is taken to be dead, since blocks meant for a root would break it.
   */
  presumed(module: Module): Root | undefined {
    if (!this.options.allCallersHere || this.project.remote.holds(module.dir) || this.possibleCallerOf(module))
      return undefined;
    const isUncalled = this.of(module).length === 0 && this.project.callersOf(module).length === 0;
    const isSample = /(^|\/)(examples?|tests?)(\/|$)/.test(module.dir.replace(/^.*\/modules\//, ''));
    return isUncalled && (isSample || !this.#isUnderModules(module)) ? { dir: module.dir, module } : undefined;
  }

  get possibleCallers(): readonly PossibleCaller[] {
    return (this.#possibleCallers ??= [
      ...callsWithUnknownTarget(this.project, this.sources),
      ...this.terragrunt.possibleCallers,
      ...stackComponents(this.project),
    ]);
  }

  /** Something in the work tree that may deploy a module, and cannot be served. No flag vouches for it. */
  possibleCallerOf(module: Module): PossibleCaller | undefined {
    const callers = this.possibleCallers;
    return cached(this.#possibleCallerOf, module, () => callers.find(({ mayCall }) => mayCall(module)));
  }

  /** Why a module may have callers that we cannot see, as the end of a sentence about it. */
  whyLibrary(module: Module): string | undefined {
    // A remote module is read only for the calls that lead to it.
    if (this.project.remote.holds(module.dir)) return undefined;
    const possible = this.possibleCallerOf(module);
    if (possible || this.#named.has(module)) return possible?.why;
    const calls = this.project.callersOf(module);
    // That a module is also tried out in its own folder does not show that its real callers are here.
    const roots = this.of(module).filter(({ unit }) => unit || calls.length === 0 || module.backend !== undefined);
    const callers = [...calls.map(({ caller }) => caller.dir), ...roots.flatMap(unitByUnit).map(runFolderOf)];
    if (callers.length === 0) return 'has no caller here, and nothing shows that it is deployed';
    if (this.options.allCallersHere) return undefined;
    if (this.#isNamedRemotely(module) || this.terragrunt.isUsedRemotely(module))
      return 'is named by a remote source, so it has callers elsewhere';
    if (callers.every((dir) => this.#isSampleOf(module, dir)))
      return 'is called only by examples or tests, so its real callers are elsewhere';
    const isDeployedHere = this.of(module).some(({ dir }) => dir === module.dir);
    return this.options.publish && !isDeployedHere ? 'is published, so it has callers elsewhere' : undefined;
  }

  /** Whether a module is an example or a test of one that it calls. */
  isSample(module: Module): boolean {
    return this.project.callsOf(module).some(({ callee }) => this.#isSampleOf(callee, module.dir));
  }

  /** A sample's own modules are no library: only a call that leaves the samples' folder counts. */
  #isSampleOf(module: Module, dir: string): boolean {
    const { folder } = this.project.snapshot;
    const below = isWithin(folder, dir)
      ? ancestorsOf(dir).filter((each) => each !== folder && isWithin(folder, each))
      : [];
    return below.some((each) => /^(examples?|tests?)$/.test(posix.basename(each)) && !isWithin(each, module.dir));
  }

  #showsDeployment(module: Module): boolean {
    if (this.terragrunt.holdsUnit(module.dir)) return false;
    if (module.backend !== undefined) return true;
    const traces = this.#traces(module);
    if (this.project.callersOf(module).length > 0) {
      // Terraform reads no variable file of a module that it reaches through a call.
      const files = traces.filter(isVariableFile);
      const isLoaded = automaticVariableFiles(files).length > 0 && !this.#isUnderModules(module);
      return traces.some(isStateName) || isLoaded || (files.length > 0 && configuresProvider(module));
    }
    // Running `init` or the tests in what is published, or in one of its examples, deploys nothing.
    if (this.options.publish && (module.dir === this.project.snapshot.folder || this.isSample(module)))
      return traces.some((name) => isStateName(name) || isVariableFile(name));
    if (traces.length > 0) return true;
    if (this.#isUnderModules(module)) return false;
    return (
      configuresProvider(module) || (module.dir === this.project.snapshot.folder && this.#needsNoProviderBlock(module))
    );
  }

  /** The names of the files that running Terraform in a module's folder takes or leaves. */
  #traces({ dir }: Module): string[] {
    const isTrace = (name: string): boolean =>
      isVariableFile(name)
        ? !isSampleVariableFile(name) && this.project.offLimits(dir, name) !== 'excluded'
        : name === '.terraform.lock.hcl' || isStateName(name);
    return this.project.snapshot.list(dir).flatMap(({ name }) => (isTrace(name) ? name : []));
  }

  #needsNoProviderBlock(top: Module): boolean {
    return [...this.project.withCallees(top)].every(
      (module) =>
        [...module.blocks('resource'), ...module.blocks('data')].every(({ syntax }) =>
          NEEDS_NO_CONFIGURING.test(syntax.labels[0]?.value ?? ''),
        ) && module.blocks('module').every(({ address }) => this.project.calleeOf(module, address)),
    );
  }

  #isUnderModules(module: Module): boolean {
    const { folder, cwd } = this.project.snapshot;
    const top = this.project.workTree ?? (isWithin(cwd, folder) ? cwd : folder);
    const path = isWithin(top, module.dir) ? module.dir.slice(top.length) : relativePath(top, module.dir);
    return /(^|\/)modules(\/|$)/.test(path);
  }

  #isNamedRemotely(module: Module): boolean {
    const sources = this.project.remoteSources(module);
    const find = (): RemoteNames => new RemoteNames(this.project, [...sources, ...this.terragrunt.remoteSources]);
    return cached(this.#remoteNames, sources, find).has(module.dir);
  }

  #namedModule(typed: string, scope: FlagScope): Module[] {
    const { snapshot } = this.project;
    const dirs = scope.candidates(typed);
    const module = dirs.flatMap((dir) => this.project.moduleAt(dir) ?? [])[0];
    if (module) return [module];
    if (dirs.some((dir) => snapshot.list(dir).some(({ name }) => isTerragruntFile(name) || name === STACK_FILE)))
      return [];
    const near = suggestion(
      typed,
      this.project.inside.modules.map((dir) => scope.display(dir)),
    );
    throw new UsageError(`--root ${typed}: there are no Terraform files in that folder.${near}`);
  }
}

function isStateName(name: string): boolean {
  return /\.tfstate(\.d)?$/.test(name);
}

function configuresProvider(module: Module): boolean {
  return module
    .blocks('provider')
    .some(({ syntax }) => syntax.items.some((item) => item.kind === 'block' || item.name !== 'alias'));
}
