import { posix } from 'node:path';
import { literalKey } from '../values/address.js';
import { folderOfSource, type SourceUse, sourcesInText, subfolderOf } from './calls.js';
import { type Discovery, discover, withTestsFolder, workTreeOf } from './discovery.js';
import { isConfiguration, isMock, isTest } from './file-names.js';
import { type Gist, Gists } from './gists.js';
import { GitIgnore } from './git-ignore.js';
import { addTo, cached } from './groups.js';
import { Module, type ModuleFile } from './module.js';
import { type Exclusions, excluder, type OffLimits } from './off-limits.js';
import { isWithin, parentOf, pathIn } from './paths.js';
import type { RemoteCode } from './remote-code.js';
import type { Snapshot } from './snapshot.js';
import { type Surroundings, survey } from './surroundings.js';

export interface Call {
  readonly caller: Module;
  /** `module.name`; undefined when only the text of an unreadable file shows the call. */
  readonly address: string | undefined;
  readonly callee: Module;
}

/** What Terragrunt copies, which takes an evaluation of its files to tell. */
export interface TerragruntCopies {
  /** Whether a stack makes the module in a folder by copying another. */
  isCopiedModule(dir: string): boolean;
  /** The files that some unit adds or replaces in a module's folder or in one below that, as paths from there. */
  filesAddedTo(dir: string): readonly string[];
}

/** The modules of a snapshot and the local calls between them. */
export class Project {
  readonly workTree: string | undefined;
  readonly gitIgnore: GitIgnore;
  readonly #modules = new Map<string, Module | undefined>();
  readonly #calls = new Map<Module, readonly Call[]>();
  readonly #callers = new Map<Module, readonly Call[]>();
  readonly #callees = new Map<Module, ReadonlyMap<string | undefined, Module>>();
  readonly #isExcluded: (path: string) => boolean;
  #inside: Discovery | undefined;
  #all: readonly Module[] | undefined;
  #callsInside: Map<Module, Call[]> | undefined;
  #links: Map<string, string[]> | undefined;
  #gists: Gists | undefined;
  #withTests: readonly Module[] | undefined;
  #remoteSources: readonly string[] | undefined;
  readonly #sharers = new Map<string, Module[]>();
  #surroundings: Surroundings | undefined;

  constructor(
    readonly snapshot: Snapshot,
    exclusions: Exclusions,
    /** The text of a source that is an expression, where it can be told. */
    private readonly computedSource: (caller: Module, address: string) => string | undefined,
    readonly terragrunt: TerragruntCopies,
    readonly remote: RemoteCode,
    /** The project before the last rewrite, which cannot have changed anything outside. */
    earlier?: Project,
    /** If it is given, the search for callers skims the modules in the given folder, and does not parse them all. */
    readonly knownGists?: Map<string, Gist>,
  ) {
    this.workTree = workTreeOf(snapshot);
    this.gitIgnore = earlier?.gitIgnore ?? new GitIgnore(snapshot, this.workTree);
    this.#isExcluded = excluder(exclusions);
    if (earlier) this.#surroundings = earlier.#surroundings;
  }

  get inside(): Discovery {
    return (this.#inside ??= discover(this.snapshot, this.snapshot.folder));
  }

  /** Every module in the given folder, off limits or not. A stack's copy of one is not another, nor is a remote one. */
  get modules(): readonly Module[] {
    return (this.#all ??= this.#modulesIn(this.inside.modules));
  }

  /** Those of `modules` whose text passes a test, and maybe the others too. */
  modulesWhere(test: (gist: Gist) => boolean): readonly Module[] {
    const gists = this.#skimmed();
    return gists ? this.#modulesIn(gists.where(test)) : this.modules;
  }

  /** Reads now what `modulesWhere` will need, for a caller that has time to spare. */
  skim(): void {
    this.#skimmed();
  }

  /** Those of `modules` that may have test files. */
  get modulesWithTests(): readonly Module[] {
    const hasTests = (dir: string): boolean =>
      this.snapshot.list(dir).some(({ name }) => name === 'tests' || isTest(name));
    return (this.#withTests ??= this.#modulesIn(this.inside.modules.filter(hasTests)));
  }

  #modulesIn(dirs: readonly string[]): Module[] {
    return dirs.flatMap((dir) =>
      this.terragrunt.isCopiedModule(dir) || this.remote.holds(dir) ? [] : (this.moduleAt(dir) ?? []),
    );
  }

  /** A gist shows the disk, and none of a rewrite. */
  #skimmed(): Gists | undefined {
    if (!this.knownGists || this.snapshot.rewritten.size > 0) return undefined;
    return (this.#gists ??= new Gists(this.snapshot, this.inside.modules, this.knownGists));
  }

  /** It parses nothing. */
  hasModuleAt(dir: string): boolean {
    return this.snapshot.list(dir).some(({ name, kind }) => kind !== 'directory' && isConfiguration(name));
  }

  moduleAt(dir: string): Module | undefined {
    return cached(this.#modules, dir, () => {
      if (!this.hasModuleAt(dir)) return undefined;
      // No caller runs the tests of a remote module.
      const isCode = (name: string): boolean => isConfiguration(name) && !this.remote.isAdded(pathIn(dir, name));
      return new Module(this.snapshot, dir, this.remote.holds(dir) ? isCode : undefined);
    });
  }

  /** Only folders count as ignored: Terraform reads a git-ignored file in a module like any other. */
  offLimits(dir: string, name?: string): OffLimits | undefined {
    if (this.remote.holds(dir)) return 'remote';
    if (this.#isExcluded(name === undefined ? dir : pathIn(dir, name))) return 'excluded';
    if (!isWithin(this.snapshot.folder, dir)) return 'outside';
    if (this.terragrunt.isCopiedModule(dir)) return 'generated';
    return this.gitIgnore.ignoresFolder(dir) ? 'ignored' : undefined;
  }

  /** The source of `module.name`; undefined if it is not known. */
  sourceOf(caller: Module, address: string): string | undefined {
    const code = caller.argument(address, 'source')?.syntax.value;
    const literal = code && literalKey(code);
    return typeof literal === 'string' ? literal : code && this.computedSource(caller, address);
  }

  /** The sources of a module's calls, as far as they are known. */
  sourcesOf(caller: Module): SourceUse[] {
    const addresses = new Set(caller.blocks('module').map(({ address }) => address));
    return [
      ...[...addresses].flatMap((address) => {
        const source = this.sourceOf(caller, address);
        return source === undefined ? [] : { address, source };
      }),
      ...caller.unreadable.flatMap(({ path }) =>
        sourcesInText(this.snapshot.skim(path)).map((source) => ({ address: undefined, source })),
      ),
    ];
  }

  hasUnknownSource(caller: Module): boolean {
    return caller.blocks('module').some(({ address }) => this.sourceOf(caller, address) === undefined);
  }

  callsOf(caller: Module): readonly Call[] {
    return cached(this.#calls, caller, () =>
      this.sourcesOf(caller).flatMap(({ address, source }) => {
        const dir = folderOfSource(this.snapshot, caller.dir, source);
        const callee = dir === undefined ? undefined : this.moduleAt(dir);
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
    return cached(this.#callers, callee, () => {
      const { mentions, computingSources } = this.surroundings;
      const outside = [...new Set([...(mentions.get(callee.dir) ?? []), ...computingSources])].flatMap((dir) =>
        this.terragrunt.isCopiedModule(dir) ? [] : (this.moduleAt(dir) ?? []),
      );
      return [...this.#callersInside(callee), ...this.#callsFrom(outside, callee)];
    });
  }

  #callersInside(callee: Module): readonly Call[] {
    const gists = this.#skimmed();
    if (gists) return this.#callsFrom(this.#modulesIn(gists.mayCall(callee.dir)), callee);
    if (!this.#callsInside) {
      this.#callsInside = new Map();
      for (const module of this.modules)
        for (const call of this.callsOf(module)) addTo(this.#callsInside, call.callee, call);
    }
    return this.#callsInside.get(callee) ?? [];
  }

  #callsFrom(callers: readonly Module[], callee: Module): Call[] {
    return callers.flatMap((caller) => this.callsOf(caller).filter((call) => call.callee === callee));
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
    const linking = (this.#links ??= this.#indexLinks()).get(path);
    // The tests of several modules may load one mock file.
    const loading = isMock(posix.basename(path)) ? this.modulesWithTests.map(({ dir }) => dir) : undefined;
    if (!linking && !loading) return [];
    const dirs = [...(linking ?? []), ...(loading ?? [])];
    return cached(this.#sharers, path, () => {
      const isShared = (file: ModuleFile): boolean =>
        file.source.path === path && (file.path !== path || file.loadedBy !== undefined);
      const linked = dirs.flatMap((dir) => this.moduleAt(dir) ?? []).filter(({ files }) => files.some(isShared));
      const owner = linked.length > 0 ? this.moduleAt(parentOf(path)) : undefined;
      const owns = owner?.files.some((file) => file.path === path);
      return [...new Set(owner && owns ? [owner, ...linked] : linked)];
    });
  }

  /** The folders of the modules that may have a file through a link, by its real path. */
  #indexLinks(): Map<string, string[]> {
    const { snapshot } = this;
    const links = new Map<string, string[]>();
    for (const dir of [...this.inside.modules, ...this.surroundings.modules])
      for (const holder of withTestsFolder(snapshot, dir))
        for (const { name, isLink, kind } of snapshot.list(holder))
          if (isLink && kind === 'file') addTo(links, snapshot.resolve(name, holder), dir);
    return links;
  }

  /** The sources, anywhere in the work tree, that are not local paths. Those that cannot name `module` may be left out. */
  remoteSources(module: Module): readonly string[] {
    const isTop = module.dir === (this.workTree ?? this.snapshot.folder);
    const fits = (source: string): boolean =>
      source.includes(posix.basename(module.dir)) && (isTop || module.dir.endsWith(`/${subfolderOf(source)}`));
    const mayName = ({ sources, computesSource }: Gist): boolean => computesSource || sources.some(fits);
    const find = (): string[] => [
      ...this.modulesWhere(mayName).flatMap((each) => this.remoteSourcesOf(each)),
      ...this.surroundings.remoteSources,
    ];
    return this.#skimmed() ? find() : (this.#remoteSources ??= find());
  }

  remoteSourcesOf(caller: Module): string[] {
    const sources = this.sourcesOf(caller).map(({ source }) => source);
    return sources.filter((source) => folderOfSource(this.snapshot, caller.dir, source) === undefined);
  }

  get surroundings(): Surroundings {
    return (this.#surroundings ??= survey(this.snapshot, this.workTree ?? this.snapshot.folder));
  }
}
