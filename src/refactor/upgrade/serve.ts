import { unreadableInputs } from '../../migrate/evidence.js';
import { isDone, markDone } from '../../migrate/publishing/done-upgrades.js';
import type { Change } from '../../tree/change.js';
import { offLimitsRefusal } from '../../tree/guards.js';
import { isRefusal, listed } from '../../tree/refusal.js';
import { addDueImports } from './imports.js';
import { addDueMoves } from './moves.js';
import { addPins } from './pins.js';
import type { RecordedInstance } from './recorded-instance.js';

/** Writes what one entry of a record asks of the instances below the change's site. If nothing is due, the change stays empty. */
export function serveEntry(change: Change, instances: readonly RecordedInstance[]): void {
  const { module } = change.site;
  const { analysis } = module;
  const roots = [...new Set(instances.map(({ deployment }) => deployment.root))];
  const unreadable = unreadableInputs(module, roots);
  if (unreadable) return change.refuse(unreadable);
  const moved = addDueMoves(change, instances);
  if (isRefusal(moved)) return change.refuse(moved);
  const imported = addDueImports(change, instances);
  if (isRefusal(imported)) return change.refuse(imported);
  addPins(change, moved);

  const served = [...moved, ...imported];
  const servedRoots = new Set(served.map(({ deployment }) => deployment.root.dir));
  // The other deployments of a root that is served need nothing, and a later run without their state must know that.
  const done = instances.filter(
    (each) =>
      (analysis.options.undeployed || servedRoots.has(each.deployment.root.dir)) &&
      !isDone(analysis, each.entry.id, each),
  );
  for (const instance of done) {
    const obstacle = offLimitsRefusal(analysis, instance.deployment.root.dir);
    if (obstacle) return change.refuse(obstacle);
    change.additions.push(markDone(instance.entry.id, instance));
  }

  const id = instances[0]?.entry.id;
  const names = (some: readonly RecordedInstance[]): string => listed(some.map(({ deployment }) => deployment.name));
  if (moved.length > 0) change.note(`The upgrade ${id} needs moves in ${names(moved)}.`);
  if (imported.length > 0) change.note(`The upgrade ${id} needs imports in ${names(imported)}.`);
  if (served.length === 0 && done.length > 0) change.note(`The upgrade ${id} counts as done in ${names(done)}.`);
}
