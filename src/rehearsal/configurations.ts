import type { Analysis } from '../analysis/analysis.js';
import type { Deployment } from '../analysis/deployment.js';
import { topModulesOf } from '../analysis/moved-blocks.js';
import { type Root, runFoldersOf } from '../analysis/roots.js';
import { CallPath } from '../model/call-path.js';
import type { Module } from '../model/module.js';
import { parentOf } from '../model/paths.js';
import type { EffectKind, Effects } from './effects.js';
import { ModulePath } from './graph.js';

/** A tree of modules that a change reaches, from a root or from a library. */
export interface Configuration {
  /** For a library, the library as if it were a root. */
  readonly root: Root;
  /** Empty for a library, whose callers are out of sight. */
  readonly deployments: readonly Deployment[];
  /** Equal for the same configuration in another attempt. */
  readonly key: string;
  /** The folders of the changed modules in it, and of the modules that call those. */
  readonly changedBelow: Set<string>;
}

/** The folders of the modules, and of the Terragrunt units, whose files differ between two analyses. */
export function changedFolders(before: Analysis, after: Analysis): Set<string> {
  const paths = [...after.snapshot.rewritten].flatMap(([path, source]) =>
    before.snapshot.source(path) === source ? [] : path,
  );
  return new Set(paths.flatMap((path) => [parentOf(path), ...before.project.sharersOf(path).map(({ dir }) => dir)]));
}

/** The configurations that hold one of these folders. `isUsed` is false for a folder that only lends its files to others. */
export function configurationsWith(
  analysis: Analysis,
  dirs: Iterable<string>,
  isUsed: (module: Module) => boolean,
): Configuration[] {
  const { project, roots } = analysis;
  const found = new Map<string, Configuration>();
  const add = (root: Root, isLibrary: boolean, changed: Iterable<Module>): void => {
    const key = `${isLibrary ? 'library' : 'root'} ${root.dir}`;
    const deployments = isLibrary ? [] : analysis.deploymentsOf(root);
    if (!found.has(key)) found.set(key, { root, deployments, key, changedBelow: new Set() });
    for (const { dir } of changed) found.get(key)?.changedBelow.add(dir);
  };
  for (const dir of dirs) {
    const module = project.moduleAt(dir);
    const unit = module && roots.of(module).length > 0 ? undefined : roots.inside.get(dir);
    if (unit) add(unit, false, []);
    const above = module && !unit && isUsed(module) ? project.withCallers(module) : [];
    for (const each of above) {
      const presumed = roots.presumed(each);
      for (const root of presumed ? [presumed] : roots.of(each)) add(root, false, above);
      if (!presumed && roots.whyLibrary(each) !== undefined) add({ dir: each.dir, module: each }, true, above);
    }
  }
  return [...found.values()];
}

/** The same root in another analysis. */
export function rootIn({ project }: Analysis, root: Root): Root {
  return { ...root, module: project.moduleAt(root.module.dir) ?? root.module };
}

export function topOf(analysis: Analysis, root: Root, readsRemote: boolean = true): ModulePath {
  const { project } = analysis;
  const own = rootIn(analysis, root);
  const callPath = readsRemote ? CallPath.top(project, own.module, runFoldersOf(own)) : undefined;
  return new ModulePath(project, topModulesOf(project, own), callPath);
}

/** These are declared of a call as a whole, or of its arguments, and say nothing of the blocks in its module. */
const EFFECTS_ON_CALLS: readonly EffectKind[] = ['updates', 'settles', 'creates', 'imports', 'forgets'];

/**
 * Whether the old and the new code can both be read into their remote modules. A call that is new, or has another name
 * or source, is not installed yet. Remote calls are then compared by their arguments, on both sides.
 */
export function keepsItsCalls(before: Analysis, after: Analysis, dirs: Iterable<string>, effects: Effects): boolean {
  const callsIn = ({ project }: Analysis, dir: string): string[] => {
    const module = project.moduleAt(dir);
    if (!module) return [];
    const path = CallPath.anywhere(project, module);
    return module.blocks('module').map(({ address }) => JSON.stringify([address, path.requestOf(address)]));
  };
  const differsOnPurpose = (module: Module): boolean =>
    module
      .blocks('module')
      .filter(({ address }) => !after.project.calleeOf(module, address))
      .some(({ address }) => EFFECTS_ON_CALLS.some((kind) => effects.has({ dir: module.dir, address }, kind)));
  return [...dirs].every((dir) => {
    const module = after.project.moduleAt(dir);
    const isSame = callsIn(before, dir).sort().join() === callsIn(after, dir).sort().join();
    return isSame && !(module && differsOnPurpose(module));
  });
}
