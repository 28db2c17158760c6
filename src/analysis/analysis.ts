import { cached } from '../model/groups.js';
import type { Module, Unreadable } from '../model/module.js';
import { Project, type TerragruntCopies } from '../model/project.js';
import type { Snapshot } from '../model/snapshot.js';
import { admittedReleases } from './admitted-releases.js';
import { ComputedSources } from './computed-sources.js';
import { Deployment } from './deployment.js';
import { Environments } from './environments.js';
import { FlagScope } from './flag-scope.js';
import { MAX_INSTANCES, MAX_MODULE_DEPTH } from './limits.js';
import { ModuleInstance } from './module-instance.js';
import { type DeploymentOptions, listOf } from './options.js';
import { otherEnvironmentsOf } from './other-environments.js';
import { RemoteModules } from './remote/remote-modules.js';
import { keyOfRoot, type Root, Roots, unitByUnit } from './roots.js';
import { deploymentsWithStates } from './state-pairing.js';
import { StateCache, StateSources, type UnreadableState } from './state-sources.js';
import { TerragruntUnits } from './terragrunt/units.js';
import type { Constraint } from './versions.js';

/** Who deploys a module. */
export interface Reach {
  readonly roots: readonly Root[];
  /** A module on the way that has callers out of sight, with the end of a sentence that says why. */
  readonly library: { readonly module: Module; readonly why: string } | undefined;
  /** Uncalled modules under modules/ that call it, which --all-callers-here lets us take for dead code. */
  readonly dead: readonly Module[];
}

/** The calls that lead to a module are too many, too deep or a cycle. The message says which. */
export class CallGraphError extends Error {}

/** The instances that `find` gives, or none if it throws CallGraphError. */
export function instancesOrNone(find: () => readonly ModuleInstance[]): readonly ModuleInstance[] {
  try {
    return find();
  } catch (error) {
    if (error instanceof CallGraphError) return [];
    throw error;
  }
}

/** A snapshot with all that can be worked out about it. Everything is computed on first use. */
export class Analysis {
  readonly project: Project;
  readonly roots: Roots;
  readonly remote: RemoteModules;
  readonly #environments: Environments;
  readonly #states: StateSources;
  readonly #stateCache: StateCache;
  readonly #deployments = new Map<string, readonly Deployment[]>();
  readonly #deploymentsByName = new Map<string, ReadonlyMap<string, Deployment>>();
  readonly #constraints = new Map<string, readonly (readonly Constraint[])[]>();
  readonly #reach = new Map<Module, Reach>();
  readonly #alone = new Map<Module, ModuleInstance>();
  readonly #instances = new Map<Module, { all: readonly ModuleInstance[]; depth: number } | CallGraphError>();
  #preliminary: Analysis | undefined;

  /** Throws UsageError if the options do not fit the tree. */
  constructor(
    readonly snapshot: Snapshot,
    readonly options: DeploymentOptions,
    earlier?: Analysis,
    /** Whether it only serves another analysis, to find the values that the sources of calls depend on. */
    private readonly isPreliminary: boolean = false,
  ) {
    const sources = new ComputedSources((caller) => this.#usesOf(caller));
    const settled = (caller: Module, address: string): string | undefined => sources.settled(caller, address);
    const copies: TerragruntCopies = {
      isCopiedModule: (dir) => terragrunt.isCopiedModule(dir),
      filesAddedTo: (dir) => terragrunt.filesAddedTo(dir),
    };
    this.remote = new RemoteModules(snapshot, options, this, earlier?.remote);
    const { base, top } = new FlagScope(snapshot, options, 'exclude');
    const exclusions = { globs: listOf(options.exclude), base, top };
    this.project = new Project(snapshot, exclusions, settled, copies, this.remote, earlier?.project, options.gists);
    const terragrunt: TerragruntUnits = new TerragruntUnits(this.project, options);
    this.roots = new Roots(this.project, options, sources, terragrunt, this.remote);
    this.#environments = new Environments(this.project, this.roots, options);
    this.#stateCache = earlier ? earlier.#stateCache : new StateCache();
    this.#states = new StateSources(this.project, this.roots, this.#environments, options, this.#stateCache);
  }

  reachOf(module: Module): Reach {
    return cached(this.#reach, module, () => {
      const roots: Root[] = [];
      const dead: Module[] = [];
      let library: Reach['library'];
      for (const each of this.project.withCallers(module)) {
        roots.push(...this.#rootsOf(each, module));
        const why = this.roots.whyLibrary(each);
        if (why === undefined || (each !== module && this.roots.presumed(each))) continue;
        if (this.roots.possibleCallerOf(each)) library = { module: each, why };
        else if (each !== module && this.options.allCallersHere) dead.push(each);
        else library ??= { module: each, why };
      }
      if (roots.length === 0 && dead[0]) library ??= { module: dead[0], why: this.roots.whyLibrary(dead[0]) as string };
      return { roots, library, dead };
    });
  }

  deploymentsOf(root: Root): readonly Deployment[] {
    return cached(this.#deployments, keyOfRoot(root), () =>
      unitByUnit(root).flatMap((alone) => {
        const { plain, others } = this.#environments.of(alone);
        const values = this.#environments.valuesWithoutFlags(alone);
        const hasVariableFile = values.files.length > 0 || others.length > 0;
        const { states } = this.#states.of(alone);
        const setting = {
          project: this.project,
          options: this.options,
          root,
          unit: alone.unit,
          values,
          hasVariableFile,
          hasState: states.length > 0,
        };
        const plainCounts = plain && (others.length === 0 || new Deployment(setting, plain).unset.length === 0);
        const known = deploymentsWithStates(setting, plainCounts ? [plain, ...others] : others, states);
        return plain ? [...known, ...otherEnvironmentsOf(setting, known)] : known;
      }),
    );
  }

  /** The first of a root's deployments that has this name. */
  deploymentNamed(root: Root, name: string): Deployment | undefined {
    const byName = (): Map<string, Deployment> =>
      new Map(
        this.deploymentsOf(root)
          .toReversed()
          .map((each) => [each.name, each]),
      );
    return cached(this.#deploymentsByName, keyOfRoot(root), byName).get(name);
  }

  /** Whether `--env` says which environments of a root are deployed, so that there are no others. It has at most one unit. */
  hasNamedEnvironments(root: Root): boolean {
    return this.#environments.of(root).plain === undefined;
  }

  /** Whether a root has a state that cannot be read as it lies, such as an encrypted one. */
  hasUnreadableState(root: Root): boolean {
    return this.#states.of(root).unreadable.length > 0;
  }

  unreadableStatesOf(root: Root): UnreadableState[] {
    return unitByUnit(root).flatMap((alone) => this.#states.of(alone).unreadable);
  }

  /** The files that say what a root deploys, and cannot be read. A variable file is left to the values that it may give. */
  unreadableOf(root: Root): (Unreadable | UnreadableState)[] {
    return [
      ...(root.units ?? []).flatMap((unit) => unit.unreadable),
      ...(this.project.moduleAt(root.dir)?.unreadable ?? []),
      ...this.unreadableStatesOf(root),
      ...(this.options.stateCommands ? this.#withoutScripts(root) : []),
    ];
  }

  /** The version constraints of a root, or of a module with those that it calls, for each program that may run it. */
  constraintsOf(subject: Root | Module): readonly (readonly Constraint[])[] {
    const root = 'module' in subject ? subject : { dir: subject.dir, module: subject };
    return cached(this.#constraints, `${keyOfRoot(root)} ${'module' in subject}`, () =>
      admittedReleases(this.project, root),
    );
  }

  /** A module with its inputs unknown: what holds for it holds for every caller. */
  alone(module: Module): ModuleInstance {
    return cached(this.#alone, module, () => new ModuleInstance(this.project, module, undefined));
  }

  /**
   * The instances of a module in every deployment, and below every library on the way, where they have no deployment.
   * Throws CallGraphError.
   */
  instancesOf(module: Module): readonly ModuleInstance[] {
    const below = this.#instancesBelowTops(module, []);
    if (below instanceof CallGraphError) throw below;
    // Only its callees are served by taking an uncalled module for a root.
    return this.roots.presumed(module) ? [this.alone(module)] : below.all;
  }

  /** Those of a module's instances that nothing calls: it is their root, or their callers are out of sight. Throws CallGraphError. */
  topInstancesOf(module: Module): readonly ModuleInstance[] {
    const below = this.#instancesBelowTops(module, []);
    if (below instanceof CallGraphError) throw below;
    return below.all.filter(({ link }) => !link);
  }

  /** Who deploys a module depends on the calls, so the values in a call's source come from an analysis that leaves them open. */
  #usesOf(caller: Module): readonly ModuleInstance[] {
    if (this.isPreliminary) return [this.alone(caller)];
    const analysis = (this.#preliminary ??= new Analysis(this.snapshot, this.options, this, true));
    const module = analysis.project.moduleAt(caller.dir) as Module;
    const uses = analysis.#instancesBelowTops(module, []);
    return uses instanceof CallGraphError || uses.all.length === 0 ? [analysis.alone(module)] : uses.all;
  }

  #instancesBelowTops(
    module: Module,
    trail: readonly Module[],
  ): { all: readonly ModuleInstance[]; depth: number } | CallGraphError {
    const name = this.snapshot.display(module.dir);
    const tooDeep = (): CallGraphError =>
      new CallGraphError(`modules are nested past the limit of ${MAX_MODULE_DEPTH} calls`);
    if (trail.includes(module)) return new CallGraphError(`the module calls form a cycle through ${name}`);
    if (trail.length > MAX_MODULE_DEPTH) return tooDeep();
    return cached(this.#instances, module, () => {
      const deployments = this.#rootsOf(module).flatMap((root) => this.deploymentsOf(root));
      const all = deployments.map((deployment) => new ModuleInstance(this.project, module, deployment));
      if (this.roots.whyLibrary(module) !== undefined && !this.roots.presumed(module)) all.push(this.alone(module));
      let depth = 0;
      for (const { caller, address } of this.project.callersOf(module)) {
        // The text of an unreadable file shows no instance. A test's may name the module's own example, which is no cycle.
        if (address === undefined) continue;
        const parents = this.#instancesBelowTops(caller, [...trail, module]);
        if (parents instanceof CallGraphError) return parents;
        depth = Math.max(depth, parents.depth + 1);
        if (depth > MAX_MODULE_DEPTH) return tooDeep();
        for (const parent of parents.all) {
          for (const child of parent.children(address)) all.push(child);
          if (all.length > MAX_INSTANCES)
            return new CallGraphError(`${name} is past the limit of ${MAX_INSTANCES} instances`);
        }
      }
      return { all, depth };
    });
  }

  /** Each environment needs a script of its own, which those in a pool cannot have. */
  #withoutScripts(root: Root): UnreadableState[] {
    return this.deploymentsOf(root).flatMap(({ environment: { pool } }) =>
      pool
        ? { path: pool.files[0], message: `It is ${pool.name}, each of which needs a script.`, hint: pool.hint }
        : [],
    );
  }

  #rootsOf(module: Module, served?: Module): readonly Root[] {
    const presumed = module === served ? undefined : this.roots.presumed(module);
    return presumed ? [presumed] : this.roots.of(module);
  }
}
