// A holder is a folder that has blocks or scripts for state: a module's, or a Terragrunt unit's.
import type { Analysis } from '../analysis/analysis.js';
import type { Deployment } from '../analysis/deployment.js';
import { OtherEnvironments } from '../analysis/other-environments.js';
import type { RemoteUnits } from '../analysis/remote/remote-modules.js';
import type { Root } from '../analysis/roots.js';
import type { Module } from '../model/module.js';
import type { Refusal } from '../tree/refusal.js';

/** The root of a unit that lays the files of this folder over a module elsewhere. */
export function overlaidRoot({ roots }: Analysis, dir: string): Root | undefined {
  const root = roots.terragrunt.holdsUnit(dir) ? roots.at(dir) : undefined;
  return root?.module.dir === dir ? undefined : root;
}

/** The units in a folder, if their module is remote and its code is not at hand. */
export function unreadUnits({ roots, remote }: Analysis, dir: string): RemoteUnits | undefined {
  const isUnread = roots.terragrunt.holdsUnit(dir) && !remote.rootAt(dir);
  return isUnread ? remote.units.find((each) => each.dir === dir) : undefined;
}

/** The module whose addresses the blocks in a folder name. */
export function moduleOfHolder(analysis: Analysis, dir: string): Module | undefined {
  return overlaidRoot(analysis, dir)?.module ?? analysis.project.moduleAt(dir);
}

/** The roots in which the blocks of a folder count. */
export function rootsOfHolder(analysis: Analysis, dir: string): readonly Root[] {
  const root = overlaidRoot(analysis, dir);
  const module = analysis.project.moduleAt(dir);
  if (root || !module) return root ? [root] : [];
  const presumed = analysis.roots.presumed(module);
  return presumed ? [presumed] : analysis.reachOf(module).roots;
}

/** The deployments of those roots for which a command can be run. */
export function deploymentsOfHolder(analysis: Analysis, dir: string): Deployment[] {
  return rootsOfHolder(analysis, dir)
    .flatMap((root) => analysis.deploymentsOf(root))
    .filter((each) => !(each instanceof OtherEnvironments));
}

/** Why a file that cannot be read keeps us from knowing what the blocks of a folder do. */
export function unreadableAround(analysis: Analysis, dir: string): Refusal | undefined {
  const { project, snapshot } = analysis;
  const roots = rootsOfHolder(analysis, dir);
  const [file] = [
    ...(project.moduleAt(dir)?.unreadable ?? []),
    ...roots.flatMap((root) => analysis.unreadableOf(root)),
    ...roots.flatMap(({ module }) => [...project.withCallees(module)]).flatMap(({ unreadable }) => unreadable),
  ];
  return (
    file && {
      code: 'unreadable-file',
      reason: `${snapshot.display(file.path)} says what is deployed, and cannot be read. ${file.message}`,
      hint: 'hint' in file ? file.hint : 'Repair or remove that file, and run again.',
      place: file.place,
    }
  );
}
