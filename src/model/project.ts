import { posix } from 'node:path';
import { isLocalSource, localFolder, sourcesOf } from './calls.js';
import { type Discovery, discover, workTreeOf } from './discovery.js';
import { isConfiguration } from './file-names.js';
import { addTo, cached } from './groups.js';
import { Module, type ModuleFile } from './module.js';
import { excluder, gitIgnores, type OffLimits } from './off-limits.js';
import { isWithin, pathIn, type Snapshot } from './snapshot.js';
import { type Surroundings, survey } from './surroundings.js';

export interface Call {
  readonly caller: Module;
  /** `module.name`; undefined when only the text of an unreadable file shows the call. */
  readonly address: string | undefined;
  readonly callee: Module;
}

/** The modules of a snapshot and the local calls between them. */
export class Project {
  readonly inside: Discovery;
  readonly workTree: string | undefined;
  readonly #modules = new Map<string, Module | undefined>();
  readonly #calls = new Map<Module, readonly Call[]>();
  readonly #callers = new Map<Module, readonly Call[]>();
  readonly #callees = new Map<Module, ReadonlyMap<string | undefined, Module>>();
  readonly #isIgnored: (dir: string) => boolean;
  readonly #isExcluded: (path: string) => boolean;
  #all: readonly Module[] | undefined;
  #callsInside: Map<Module, Call[]> | undefined;
  #sharers: Map<string, Module[]> | undefined;
  #surroundings: Surroundings | undefined;

  constructor(
    readonly snapshot: Snapshot,
    exclude: readonly string[] = [],
    /** The project before the last rewrite, which cannot have changed anything outside. */
    earlier?: Project,
  ) {
    this.inside = discover(snapshot, snapshot.folder);
    this.workTree = workTreeOf(snapshot);
    this.#isIgnored = earlier ? earlier.#isIgnored : gitIgnores(snapshot, this.workTree);
    this.#isExcluded = excluder(snapshot, exclude);
    if (earlier) this.#surroundings = earlier.#surroundings;
  }

  /** Every module in the given folder, off limits or not. */
  get modules(): readonly Module[] {
    return (this.#all ??= this.inside.modules.flatMap((dir) => this.moduleAt(dir) ?? []));
  }

  moduleAt(dir: string): Module | undefined {
    return cached(this.#modules, dir, () => {
      const isModule = this.snapshot.list(dir).some(({ name, kind }) => kind !== 'directory' && isConfiguration(name));
      return isModule ? new Module(this.snapshot, dir) : undefined;
    });
  }

  /** Only folders count as ignored: Terraform reads a git-ignored file in a module like any other. */
  offLimits(dir: string, name?: string): OffLimits | undefined {
    if (!isWithin(this.snapshot.folder, dir)) return 'outside';
    if (this.#isExcluded(name === undefined ? dir : pathIn(dir, name))) return 'excluded';
    return this.#isIgnored(dir) ? 'ignored' : undefined;
  }

  callsOf(caller: Module): readonly Call[] {
    return cached(this.#calls, caller, () =>
      sourcesOf(this.snapshot, caller).flatMap(({ address, source }) => {
        const callee = isLocalSource(source)
          ? this.moduleAt(localFolder(this.snapshot, caller.dir, source))
          : undefined;
        return callee ? [{ caller, address, callee }] : [];
      }),
    );
  }

  /** The local module that `module.name` calls. */
  calleeOf(caller: Module, address: string): Module | undefined {
    const byAddress = (): Map<string | undefined, Module> =>
      new Map(this.callsOf(caller).map((call) => [call.address, call.callee]));
    return cached(this.#callees, caller, byAddress).get(address);
  }

  /** The calls of a module from anywhere in the git work tree. */
  callersOf(callee: Module): readonly Call[] {
    if (!this.#callsInside) {
      this.#callsInside = new Map();
      for (const module of this.modules)
        for (const call of this.callsOf(module)) addTo(this.#callsInside, call.callee, call);
    }
    return cached(this.#callers, callee, () => {
      const outside = [...new Set(this.surroundings.mentions.get(callee.dir))].flatMap(
        (dir) => this.moduleAt(dir) ?? [],
      );
      const calls = outside.flatMap((caller) => this.callsOf(caller).filter((call) => call.callee === callee));
      return [...(this.#callsInside?.get(callee) ?? []), ...calls];
    });
  }

  /** A module and all that call it, directly or not. */
  withCallers(module: Module): Set<Module> {
    const found = new Set([module]);
    for (const callee of found) for (const { caller } of this.callersOf(callee)) found.add(caller);
    return found;
  }

  /** A module and all that it calls, directly or not. */
  withCallees(module: Module): Set<Module> {
    const found = new Set([module]);
    for (const caller of found) for (const { callee } of this.callsOf(caller)) found.add(callee);
    return found;
  }

  /** The modules that have a file, through symlinks or as their own. */
  sharersOf(path: string): Module[] {
    if (!this.#sharers) {
      this.#sharers = new Map();
      const holdsLinks = (dir: string): boolean =>
        this.snapshot.list(dir).some(({ isLink, kind }) => isLink && kind === 'file');
      for (const dir of [...this.inside.modules, ...this.surroundings.modules].filter(holdsLinks)) {
        const module = this.moduleAt(dir) as Module;
        for (const file of module.files)
          if (file.path !== file.source.path) addTo(this.#sharers, file.source.path, module);
      }
      // The tests of several modules may load one mock file.
      for (const module of this.modules)
        for (const file of module.files) if (file.loadedBy) addTo(this.#sharers, file.source.path, module);
    }
    const linked = this.#sharers.get(path);
    if (!linked) return [];
    const owner = this.moduleAt(posix.dirname(path));
    const owns = owner?.files.some((file: ModuleFile) => file.path === path);
    return [...new Set(owner && owns ? [owner, ...linked] : linked)];
  }

  /** The sources, anywhere in the work tree, that are not local paths. */
  remoteSources(): string[] {
    const inside = this.modules.flatMap((module) => sourcesOf(this.snapshot, module).map(({ source }) => source));
    return [...inside.filter((source) => !isLocalSource(source)), ...this.surroundings.remoteSources];
  }

  get surroundings(): Surroundings {
    return (this.#surroundings ??= survey(this.snapshot, this.workTree ?? this.snapshot.folder));
  }
}
