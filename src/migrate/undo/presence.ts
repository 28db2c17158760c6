// Whether the code declares an address that the blocks of a folder name.
import type { Analysis } from '../../analysis/analysis.js';
import type { ModuleInstance } from '../../analysis/module-instance.js';
import { topModulesOf } from '../../analysis/moved-blocks.js';
import { type Root, runFoldersOf } from '../../analysis/roots.js';
import { CallPath } from '../../model/call-path.js';
import type { Declaration, Module } from '../../model/module.js';
import type { Segment } from '../../values/address.js';
import { moduleOfHolder, overlaidRoot, unreadUnits } from '../holders.js';

/** A call whose module cannot be read or, without `call`, a Terragrunt unit whose module cannot. */
export interface UnreadSource {
  readonly dir: string;
  readonly call?: string;
}

export interface Lookup {
  readonly presence: 'declared' | 'absent' | 'possible';
  /** The module of each segment, as far as they can be read. */
  readonly modules: readonly Module[];
  readonly declaration?: Declaration | undefined;
  readonly unread?: UnreadSource;
}

/** Only the keys of the first `keyed` segments count. The others stand for whole blocks. */
export function lookUp(analysis: Analysis, dir: string, address: readonly Segment[], keyed: number): Lookup {
  const { project } = analysis;
  if (unreadUnits(analysis, dir)) return { presence: 'possible', modules: [], unread: { dir } };
  const root = overlaidRoot(analysis, dir);
  const top = moduleOfHolder(analysis, dir);
  let path = root ? CallPath.top(project, root.module, runFoldersOf(root)) : top && CallPath.anywhere(project, top);
  let candidates = root ? topModulesOf(project, root) : [top ?? []].flat();
  /** The last call in the tree's own code, whose source decides all that lies below. */
  let lastCall: UnreadSource = { dir };
  const modules: Module[] = [];
  let declaration: Declaration | undefined;
  for (const [depth, { name, key }] of address.entries()) {
    const module = candidates.find((each) => each.block(name)) ?? candidates[0];
    if (module) modules.push(module);
    declaration = module?.block(name);
    const repetition = key === undefined ? undefined : typeof key === 'number' ? 'count' : 'for_each';
    if (!module || !declaration || (depth < keyed && module.repetition(name)?.syntax.name !== repetition))
      return { presence: 'absent', modules, declaration };
    if (depth === address.length - 1) break;
    if (!project.remote.holds(module.dir)) lastCall = { dir: module.dir, call: name };
    path = (path?.module === module ? path : CallPath.anywhere(project, module)).child(name);
    if (!path) return { presence: 'possible', modules, declaration, unread: lastCall };
    candidates = [path.module];
  }
  const withKeys = address.slice(0, address.slice(0, keyed).findLastIndex(({ key }) => key !== undefined) + 1);
  const isDeclared =
    withKeys.length === 0 || instancesOfHolder(analysis, dir).some((each) => hasInstance(each, withKeys));
  return { presence: isDeclared ? 'declared' : 'possible', modules, declaration };
}

/** The module instances in which the blocks of a folder count. Throws CallGraphError. */
export function instancesOfHolder(analysis: Analysis, dir: string): readonly ModuleInstance[] {
  const root = overlaidRoot(analysis, dir);
  const module = moduleOfHolder(analysis, dir);
  if (root) return topInstancesOf(analysis, root);
  return module ? analysis.instancesOf(module) : [];
}

/** One for each deployment of the root. */
export function topInstancesOf(analysis: Analysis, root: Root): ModuleInstance[] {
  return analysis.topInstancesOf(root.module).filter(({ deployment }) => deployment?.root.dir === root.dir);
}

export function instanceAt(top: ModuleInstance, calls: readonly Segment[]): ModuleInstance | undefined {
  return calls.reduce<ModuleInstance | undefined>((parent, { name, key }) => parent?.child(name, key), top);
}

/** Undefined where the keys are not known. */
export function hasInstance(top: ModuleInstance, address: readonly Segment[]): boolean | undefined {
  let instance: ModuleInstance | undefined = top;
  for (const { name, key } of address) {
    const expansion = instance?.expand(name);
    if (!instance || !expansion || expansion.timing) return undefined;
    if (!expansion.instances.some((each) => each.key === key)) return false;
    instance = instance.child(name, key);
  }
  return true;
}
