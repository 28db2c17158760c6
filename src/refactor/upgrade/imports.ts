import type { Feature } from '../../analysis/language-features.js';
import type { ModuleInstance } from '../../analysis/module-instance.js';
import type { Root } from '../../analysis/roots.js';
import { excerpt, type Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { whereIs } from '../../migrate/evidence.js';
import { literalInstances } from '../../migrate/imports/literal.js';
import { IdOutputs } from '../../migrate/imports/outputs.js';
import { placeIn, warnOfVersions } from '../../migrate/imports/place.js';
import { ImportTarget, type RecordedTarget } from '../../migrate/imports/target.js';
import { isDone } from '../../migrate/publishing/done-upgrades.js';
import type { Adoption } from '../../migrate/publishing/record.js';
import { addTo } from '../../model/groups.js';
import { addressesIn } from '../../model/references.js';
import type { Expression } from '../../syntax/ast.js';
import type { Change } from '../../tree/change.js';
import type { Module } from '../../tree/module.js';
import { isRefusal, type Refusal } from '../../tree/refusal.js';
import { type InstanceKey, joinAddress } from '../../values/address.js';
import { pairsOf } from './pairs.js';
import type { RecordedInstance } from './recorded-instance.js';

/** Adds the imports that an entry asks of these instances, and gives those instances that get any. */
export function addDueImports(change: Change, instances: readonly RecordedInstance[]): RecordedInstance[] | Refusal {
  const { analysis } = change.site.module;
  if (analysis.options.undeployed) return [];
  // An object that state lacks may also be one that the inputs have asked for since, and that does not exist.
  const open = instances.filter(
    (each) =>
      !isDone(analysis, each.entry.id, each) &&
      !each.entry.adoptions.some(({ address }) => each.keysInState(address)?.length),
  );
  const byTarget = new Map<string, { instance: RecordedInstance; adoption: Adoption }[]>();
  for (const instance of open) {
    for (const adoption of instance.entry.adoptions) {
      if (!isDue(change, instance, adoption)) continue;
      // Roots that share a call may have installed different releases.
      addTo(byTarget, `${adoption.address} ${instance.currentName(adoption.address)}`, { instance, adoption });
    }
  }
  const needed = new Map<Root, Feature>();
  for (const due of byTarget.values()) {
    const { adoption } = due[0] as (typeof due)[number];
    const refusal = addImports(
      change,
      due.map(({ instance }) => instance),
      adoption,
      needed,
    );
    if (refusal) return refusal;
    for (const { instance } of due)
      change.recordedImports.push({
        deployment: instance.deployment,
        address: instance.currentAddress(adoption.address),
      });
  }
  warnOfVersions(change, needed);
  const imported = [...new Set([...byTarget.values()].flat().map(({ instance }) => instance))];
  for (const instance of imported.filter(({ state }) => !state)) {
    change.warn(
      `No state is at hand, so the imports${whereIs(instance)} are right only if it is deployed, with these inputs. If it starts on this release, pass --undeployed.`,
    );
  }
  return imported;
}

function isDue(change: Change, instance: RecordedInstance, adoption: Adoption): boolean {
  const name = instance.currentName(adoption.address);
  if (name !== undefined && !instance.installed.module.block(name)) return false;
  const { state, link, address } = instance;
  if (state && address !== undefined) {
    const parents = [...addressesIn(adoption.id)].filter(
      (each) => instance.module.block(each)?.syntax.type === 'resource',
    );
    const isInState = !link || state.keys(joinAddress(link.parent.address ?? '', link.call.address)).includes(link.key);
    if (!isInState || parents.some((each) => instance.keysInState(each)?.length === 0)) return false;
  }
  const repetitions = literalInstances(targetOf(change, adoption, { instances: [instance], form: 'any' }), instance);
  return isRefusal(repetitions) || repetitions.length > 0;
}

function addImports(
  change: Change,
  instances: readonly RecordedInstance[],
  adoption: Adoption,
  needed: Map<Root, Feature>,
): Refusal | undefined {
  const { module } = change.site;
  const newKeys = new Map<ModuleInstance, LaterKeys>();
  for (const instance of instances) {
    const keys = laterKeysOf(module, instance, adoption);
    if (isRefusal(keys)) return keys;
    newKeys.set(instance, keys);
  }
  const keepsKeys = instances.every((each) => newKeys.get(each)?.length === 0 && isRepeatedAlike(each, adoption));
  const target = targetOf(change, adoption, {
    instances,
    form: !instances.every((each) => givesIds(module, each, adoption)) ? 'literal' : keepsKeys ? 'any' : 'keyed',
    addressOf: (instance, key) =>
      (instance as RecordedInstance).currentAddress(
        adoption.address,
        newKeys.get(instance)?.reduce((each, byOldKey) => byOldKey.get(each) ?? each, key),
      ),
  });
  return placeIn(change, target, instances, new IdOutputs(change, target, adoption.output), needed);
}

/** For each later entry that gives the resource other keys, the new key by the old one. */
type LaterKeys = readonly ReadonlyMap<InstanceKey | undefined, InstanceKey>[];

function laterKeysOf(module: Module, instance: RecordedInstance, adoption: Adoption): LaterKeys | Refusal {
  const all = instance.laterInstances.flatMap((later) =>
    later.entry.rekeys
      .filter(({ address }) => later.currentAddress(address) === instance.currentAddress(adoption.address))
      .map((rekey) => pairsOf(module, later, rekey)),
  );
  return (
    all.find(isRefusal) ??
    all.flatMap((keys) => (isRefusal(keys) ? [] : new Map(keys.pairs.map(({ from, to }) => [from, to]))))
  );
}

/** Whether the installed resource is in the same module, and has the same kind of keys as then. */
function isRepeatedAlike(instance: RecordedInstance, adoption: Adoption): boolean {
  const name = instance.currentName(adoption.address);
  const recorded = adoption.count ? 'count' : adoption.forEach && 'for_each';
  return name !== undefined && instance.installed.module.repetition(name)?.syntax.name === recorded;
}

/** Whether the root can read the ids: the module still gives them, and each module above it can get an output. */
function givesIds({ analysis }: Module, { installed }: RecordedInstance, { output }: Adoption): boolean {
  for (let { link } = installed; link?.parent.link; link = link.parent.link)
    if (analysis.project.offLimits(link.parent.module.dir)) return false;
  return installed.module.declarations(`${installed.link ? 'output' : 'local'}.${output}`).length > 0;
}

function targetOf(change: Change, adoption: Adoption, recorded: RecordedTarget): ImportTarget {
  const instance = recorded.instances[0] as RecordedInstance;
  const address = instance.currentName(adoption.address) ?? adoption.address;
  const name = address.slice(address.indexOf('.') + 1);
  const codeOf = (expression: Expression): Fragment => excerpt(instance.entry.source, expression);
  const [forEach, count, enabled] = [adoption.forEach, adoption.count, adoption.enabled].map(
    (each) => each && codeOf(each),
  );
  const target = { module: change.site.module, address, name, ref: () => hcl.raw(address) };
  return new ImportTarget(change, { target, id: codeOf(adoption.id), forEach, count, enabled }, recorded);
}
