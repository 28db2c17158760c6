// The instances of modules that have a record, in the deployments of the given folder.
import type { Analysis } from '../../analysis/analysis.js';
import type { ModuleInstance } from '../../analysis/module-instance.js';
import { type RemoteUse, remoteUsesOf, searchedModules } from '../../analysis/remote/remote-uses.js';
import { callOf } from '../../flow/call-paths.js';
import { whyOtherFormat } from '../../migrate/format-line.js';
import { doneUpgradesOf } from '../../migrate/publishing/done-upgrades.js';
import { RECORD, recordOf } from '../../migrate/publishing/record.js';
import { IMPORT_IDS_FILE } from '../../model/file-names.js';
import { addTo, cached } from '../../model/groups.js';
import type { Module, Unreadable } from '../../model/module.js';
import { parentOf, pathIn } from '../../model/paths.js';
import type { Node } from '../../tree/node.js';
import type { Refusal } from '../../tree/refusal.js';
import type { Session } from '../../tree/session.js';
import { RecordedInstance } from './recorded-instance.js';

export interface Upgrades {
  /** By the tree's own `module` block or Terragrunt file, and then by entry, in the order in which they are to be served. */
  readonly bySite: ReadonlyMap<Node, ReadonlyMap<string, readonly RecordedInstance[]>>;
  /** The uses of remote modules of which we cannot tell what is due. */
  readonly unserved: readonly { readonly use: RemoteUse; readonly refusal: Refusal }[];
  /** The records, their files of import ids, and the roots' lists of what is done, that cannot be read. */
  readonly unreadable: readonly Unreadable[];
}

/** Without `wantsUnserved`, only the modules that are known to have a record are looked at. With `folders`, the roots that have nothing in those are left out. Throws CallGraphError. */
export function findUpgrades(session: Session, wantsUnserved: boolean, folders?: ReadonlySet<string>): Upgrades {
  const { analysis } = session;
  const { project, snapshot } = analysis;
  const searched = searchedModules(analysis, folders);
  const uses = remoteUsesOf(analysis, searched, ({ dir, status }) =>
    dir === undefined ? wantsUnserved || status === 'stale' : snapshot.has(dir, RECORD.name),
  ).filter((use) => wantsUnserved || use.copy.dir !== undefined || hadRecord(analysis, use));
  const stale = new Set(uses.flatMap(({ copy, dir }) => (copy.status === 'stale' ? dir : [])));
  const instances = [...uses.flatMap((use) => use.instances), ...localInstances(analysis, searched.deployed)];
  const bySite = new Map<Node, Map<string, RecordedInstance[]>>();
  const unreadable = new Map<string, Unreadable>();
  // The moves inside a module are written under the new keys of its call.
  for (const instance of instances.toSorted((a, b) => depthOf(a) - depthOf(b))) {
    const root = instance.deployment?.root;
    if (!root || stale.has(root.dir)) continue;
    const [record, done] = [recordOf(snapshot, instance.module), doneUpgradesOf(analysis, root.dir)];
    const ids = whyOtherFormat(snapshot, pathIn(instance.module.dir, IMPORT_IDS_FILE));
    for (const file of [record, done, ids]) if (file && 'message' in file) unreadable.set(file.path, file);
    const site = siteOf(session, instance);
    if ('message' in record || 'message' in done || ids || !site) continue;
    for (const [i, entry] of record.entries()) {
      const recorded = new RecordedInstance(project, instance, entry, record.slice(i + 1));
      addTo(
        cached(bySite, site, () => new Map()),
        entry.id,
        recorded,
      );
    }
  }
  const unserved = uses
    .filter(({ copy }) => wantsUnserved || copy.status === 'stale')
    .flatMap((use) => {
      const refusal = whyUnserved(analysis, use);
      return refusal ? { use, refusal } : [];
    });
  return { bySite, unserved, unreadable: [...unreadable.values()] };
}

/** Whether a deployed call's stale copy, or its root's list of what is done, shows that an earlier release had a record. */
function hadRecord(analysis: Analysis, { copy, call, dir, deployment }: RemoteUse): boolean {
  if (copy.status !== 'stale' || (!deployment && call !== '')) return false;
  if (copy.outdated?.some((each) => analysis.snapshot.has(each, RECORD.name))) return true;
  const done = doneUpgradesOf(analysis, dir);
  return 'message' in done || done.some(({ module }) => call === '' || `${module}.`.startsWith(`${call}.`));
}

/** A published module may also be called by a path, as a vendored copy is. Neither it nor its examples count as callers. */
function localInstances(analysis: Analysis, modules: ReadonlySet<Module>): ModuleInstance[] {
  const { roots, snapshot } = analysis;
  return [...modules]
    .filter(({ dir }) => snapshot.has(dir, RECORD.name) && !analysis.remote.holds(dir))
    .flatMap((module) => analysis.instancesOf(module))
    .filter(({ deployment, module }) => {
      if (!deployment || deployment.root.dir === module.dir) return false;
      const top = deployment.root.module;
      return deployment.state !== undefined || top.backend !== undefined || !roots.isSample(top);
    });
}

function depthOf({ link }: ModuleInstance): number {
  return link ? depthOf(link.parent) + 1 : 0;
}

/** The nearest call that is in the tree's own code, or else the file of the Terragrunt unit. */
function siteOf(session: Session, instance: ModuleInstance): Node | undefined {
  const { link, deployment } = instance;
  const module = session.moduleOf(instance.module);
  if (link) {
    const { analysis } = session;
    const isTop = !link.parent.link && !deployment?.unit;
    const { dir } = link.parent.module;
    return isTop || !analysis.project.offLimits(dir) ? callOf(instance, module) : siteOf(session, link.parent);
  }
  const configs = deployment?.unit?.configs ?? [];
  const own = configs.find(({ source }) => parentOf(source.path) === deployment?.root.dir) ?? configs[0];
  return own && module.otherFile(own.source, 'terragrunt');
}

function whyUnserved({ snapshot }: Analysis, { copy, call, dir, deployment }: RemoteUse): Refusal | undefined {
  const name = snapshot.display(dir);
  if (copy.dir === undefined) {
    // A library that was never initialised is not deployed here.
    if (!deployment && call !== '' && copy.status === 'missing' && dir !== snapshot.folder) return undefined;
    return {
      code: 'not-installed',
      reason: `${call || "The unit's module"} ${copy.why}, so what it asks of its callers cannot be read.`,
      hint: copy.hint,
    };
  }
  if (deployment) return undefined;
  return {
    code: 'unseen-callers',
    reason: `${call} asks its callers for moves or imports, and nothing shows that ${name} is deployed.`,
    hint: `If it is, pass --root ${name}. If it is a module for others to call, tell them to run \`tf-codemod upgrade\`, which serves nested calls too.`,
    flag: { name: 'root', value: name },
  };
}
