// Where the tree's deployments use remote modules.
import { CallPath, whyUnreadable } from '../../model/call-path.js';
import { type Module, placeOf } from '../../model/module.js';
import { isWithin } from '../../model/paths.js';
import type { FoundCopy, ModuleCopy } from '../../model/remote-code.js';
import type { Place } from '../../syntax/source.js';
import { joinAddress } from '../../values/address.js';
import { type Analysis, CallGraphError } from '../analysis.js';
import type { Deployment } from '../deployment.js';
import { MAX_INSTANCES, MAX_MODULE_DEPTH } from '../limits.js';
import { ModuleInstance } from '../module-instance.js';
import type { RemoteUnits } from './remote-modules.js';

/** One remote module in one instance of its caller, or as a unit's source. A local call inside a remote module is one too. */
export interface RemoteUse {
  /** The folder of the root, of the unit's files or of the library at the top. */
  readonly dir: string;
  /** Undefined below a library, whose callers are out of sight, and for a unit whose source is not at hand. */
  readonly deployment: Deployment | undefined;
  /** The calls that lead to it, without keys, such as `module.app.module.db`. It is empty for a unit's source. */
  readonly call: string;
  /** The tree's own `module` block on the way to it, or the unit's `source`. */
  readonly place: Place | undefined;
  readonly copy: ModuleCopy;
  /** Each has its address and its inputs. There are none if the copy is absent, or the call is switched off. */
  readonly instances: readonly ModuleInstance[];
}

export interface SearchedModules {
  readonly written: readonly Module[];
  /** The modules of the roots in the given folder, and all that those call. */
  readonly deployed: ReadonlySet<Module>;
}

/** The modules of the given folder. With `folders`, only those there, their callers, and all that these call. */
export function searchedModules(
  { project, roots, snapshot }: Analysis,
  folders?: ReadonlySet<string>,
): SearchedModules {
  const withCallees = (modules: readonly Module[]): Set<Module> =>
    new Set(modules.flatMap((module) => [...project.withCallees(module)]));
  if (!folders)
    return { written: project.modules, deployed: withCallees([...roots.inside.values()].map(({ module }) => module)) };
  const named = [...folders].flatMap((dir) => project.moduleAt(dir) ?? []);
  const above = [...new Set(named.flatMap((module) => [...project.withCallers(module)]))];
  const isInside = ({ dir }: { dir: string }): boolean => isWithin(snapshot.folder, dir);
  return {
    written: [...withCallees(above)].filter(isInside),
    deployed: withCallees(above.filter((module) => roots.of(module).some(isInside))),
  };
}

/**
 * The uses whose copies are wanted, in the modules and deployments of the given folder. A remote module is parsed only
 * if it is wanted, or has a wanted one below it. Throws CallGraphError.
 */
export function remoteUsesOf(
  analysis: Analysis,
  { written, deployed }: SearchedModules,
  isWanted: (copy: ModuleCopy) => boolean,
): RemoteUse[] {
  const search = new Search(analysis, isWanted);
  const { project, roots, snapshot, remote } = analysis;
  const isInScope = (dir: string): boolean => project.offLimits(dir) === undefined;
  for (const module of new Set([...written, ...deployed])) {
    const calls = remote.holds(module.dir) ? [] : callsOf(module).filter((call) => search.mayMatter(module, call));
    if (calls.length === 0) continue;
    for (const instance of roots.presumed(module) ? analysis.topInstancesOf(module) : analysis.instancesOf(module)) {
      const dir = topFolderOf(instance);
      if (!isInScope(dir) && (isWithin(snapshot.folder, dir) || !isInScope(module.dir))) continue;
      for (const call of calls) search.addCall(instance, call, dir, placeOfCall(module, call));
    }
  }
  for (const units of remote.units) if (isInScope(units.dir)) search.addUnits(units);
  return search.uses;
}

class Search {
  readonly uses: RemoteUse[] = [];
  #instances = 0;

  constructor(
    private readonly analysis: Analysis,
    private readonly isWanted: (copy: ModuleCopy) => boolean,
  ) {}

  /** Whether a call is remote and may lead to a wanted copy in some root. It takes no evaluation. */
  mayMatter(module: Module, address: string): boolean {
    const { project } = this.analysis;
    if (project.calleeOf(module, address)) return false;
    const path = CallPath.anywhere(project, module);
    const request = path.requestOf(address);
    const copies = request && path.copiesAt(address, request);
    return !copies?.length || this.#mayHoldWanted(copies);
  }

  /** `around` is the copy that the caller is part of. */
  addCall(caller: ModuleInstance, address: string, dir: string, place: Place | undefined, around?: FoundCopy): void {
    const local = this.analysis.project.calleeOf(caller.module, address);
    const request = local ? undefined : caller.requestOf(address);
    const copy = local ? around && { ...around, dir: local.dir } : request && caller.callPath.copyOf(address, request);
    if (!copy || (request && !this.#mayHoldWanted(caller.callPath.copiesAt(address, request)))) return;
    const call = joinAddress(callsTo(caller).join('.'), address);
    this.#add({ dir, deployment: caller.deployment, call, place, copy }, () => caller.children(address));
  }

  addUnits({ dir, units, copy }: RemoteUnits): void {
    const { analysis } = this;
    const below = units.flatMap((unit) => analysis.remote.installationIn(unit.dir).copiesBelow(''));
    if (!this.#mayHoldWanted([copy, ...below])) return;
    const place = units[0]?.variants[0]?.settings.source.setting?.place;
    const root = analysis.remote.rootAt(dir);
    if (!root) return this.#add({ dir, deployment: undefined, call: '', place, copy }, () => []);
    for (const deployment of analysis.deploymentsOf(root))
      this.#add({ dir, deployment, call: '', place, copy }, () => [
        new ModuleInstance(analysis.project, root.module, deployment),
      ]);
  }

  #add(use: Omit<RemoteUse, 'instances'>, instancesOf: () => readonly ModuleInstance[]): void {
    const copy = (use.copy.dir !== undefined && whyUnreadable(this.analysis.project, use.copy)) || use.copy;
    const instances = copy.dir === undefined ? [] : instancesOf();
    if (this.isWanted(copy) || this.isWanted(use.copy)) this.uses.push({ ...use, copy, instances });
    if (copy.dir === undefined) return;
    this.#instances += instances.length;
    if (this.#instances > MAX_INSTANCES)
      throw new CallGraphError(`the remote modules are past the limit of ${MAX_INSTANCES} instances`);
    for (const instance of instances) {
      if (callsTo(instance).length > MAX_MODULE_DEPTH)
        throw new CallGraphError(`modules are nested past the limit of ${MAX_MODULE_DEPTH} calls`);
      for (const address of callsOf(instance.module)) this.addCall(instance, address, use.dir, use.place, copy);
    }
  }

  /** Nothing records what a given module calls. */
  #mayHoldWanted(copies: readonly ModuleCopy[]): boolean {
    return copies.some((copy) => copy.status === 'given' || this.isWanted(copy));
  }
}

function callsOf(module: Module): string[] {
  return [...new Set(module.blocks('module').map(({ address }) => address))];
}

function placeOfCall(module: Module, address: string): Place | undefined {
  const call = module.block(address);
  return call && placeOf(call);
}

function callsTo({ link }: ModuleInstance): string[] {
  return link ? [...callsTo(link.parent), link.call.address] : [];
}

function topFolderOf({ link, deployment, module }: ModuleInstance): string {
  return deployment?.root.dir ?? (link ? topFolderOf(link.parent) : module.dir);
}
