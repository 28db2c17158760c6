import type { Deployment } from '../../analysis/deployment.js';
import type { Feature } from '../../analysis/language-features.js';
import type { ModuleInstance } from '../../analysis/module-instance.js';
import type { Root } from '../../analysis/roots.js';
import type { Fragment } from '../../edit/fragment.js';
import type { ImportRequest } from '../../tree/state-changes.js';
import { addTo, cached } from '../../model/groups.js';
import type { Change } from '../../tree/change.js';
import { checkVersions, unaddressable, unreadableInputs, whereIs } from '../evidence.js';
import { isPublished, unservedCallers } from '../publishing/publish.js';
import { offLimitsRefusal } from '../../tree/guards.js';
import { deploymentsOf, generalBlock, keyedBlocks, literalBlocks, type Placement } from './blocks.js';
import { literalImports, literalInstances } from './literal.js';
import { placeLookups } from './lookups.js';
import { IdOutputs } from './outputs.js';
import { publishImport } from './published.js';
import { shownInPlan } from './sensitive-id.js';
import { restsOnTainted } from './tainted.js';
import { ImportTarget } from './target.js';
import type { Module } from '../../tree/module.js';
import { isRefusal, PULL_STATE, type Refusal, STATE_COMMANDS } from '../../tree/refusal.js';

const AS_COMMANDS = 'pass --state-commands to get `import` commands instead';
const BLOCKS: Feature = { name: 'import blocks', since: '1.5', otherwise: AS_COMMANDS, worksAsCommands: true };
const EXPRESSIONS: Feature = {
  name: 'expressions in import ids',
  since: '1.6',
  otherwise: `pass --pull-state or --state so that a root with one environment gets literal ids, or ${AS_COMMANDS}`,
  worksAsCommands: true,
};
const FOR_EACH: Feature = {
  name: 'for_each in import blocks',
  since: '1.7',
  otherwise: AS_COMMANDS,
  worksAsCommands: true,
};

/** Turns a change's imports into additions to the imports files, or refuses the change. */
export function placeImports(change: Change): void {
  if (change.imports.length === 0 || change.site.module.analysis.options.undeployed) return;
  const needed = new Map<Root, Feature>();
  for (const request of change.imports) {
    const refusal = place(change, request, needed);
    if (refusal) change.refuse(refusal);
    if (change.refusal) return;
    change.expect('imports', request.target);
  }
  placeLookups(change);
  warnOfVersions(change, needed);
  for (const { analysis, model } of new Set(change.imports.map(({ target }) => target.module))) {
    for (const { dir } of analysis.reachOf(model).dead) {
      const name = analysis.snapshot.display(dir);
      change.warn(`${name} calls this module and gets no imports, since nothing calls or deploys it.`);
    }
  }
}

/** Why nothing in a module can be imported, whatever it is. */
export function whyNoImports(module: Module): Refusal | undefined {
  if (!module.isDeployed) return undefined;
  const roots = [...new Set(module.instances.flatMap(({ deployment }) => deployment?.root ?? []))];
  const needsBlocks = roots.length > 0 && !module.analysis.options.stateCommands;
  const versions = needsBlocks ? checkVersions(module, roots, BLOCKS) : [];
  return unservedCallers(module, 'imports') ?? (isRefusal(versions) ? versions : undefined);
}

/** Warns of each root that still admits releases without the feature that its blocks need. */
export function warnOfVersions(change: Change, needed: ReadonlyMap<Root, Feature>): void {
  for (const [root, feature] of needed) {
    const versions = checkVersions(change.site.module, [root], feature);
    for (const warning of isRefusal(versions) ? [] : versions) change.warn(warning);
  }
}

/** `needed` collects the newest feature that the blocks of each root use. */
function place(change: Change, request: ImportRequest, needed: Map<Root, Feature>): Refusal | undefined {
  const { module } = request.target;
  const blocked = unservedCallers(module, 'imports') ?? unreadableInputs(module);
  if (blocked) return blocked;
  const target = new ImportTarget(change, request);
  const outputs = new IdOutputs(change, target, isPublished(module) ? publishImport(change, target) : undefined);
  const instances = module.instances.filter(({ deployment }) => deployment);
  return placeIn(change, target, instances, outputs, needed);
}

/** Adds the imports of one target for some instances of its module. */
export function placeIn(
  change: Change,
  target: ImportTarget,
  instances: readonly ModuleInstance[],
  outputs: IdOutputs,
  needed: Map<Root, Feature>,
): Refusal | undefined {
  const { module } = target.block;
  const { analysis } = module;
  const byRoot = placementsOf(module, instances);
  for (const root of byRoot.keys()) {
    const versions = analysis.options.stateCommands ? [] : checkVersions(module, [root], BLOCKS);
    const obstacle = isRefusal(versions) ? versions : offLimitsRefusal(analysis, root.dir);
    if (obstacle) return obstacle;
  }
  for (const instance of instances) {
    const unknown = unaddressable(module, instance);
    if (unknown) return unknown;
  }

  for (const instance of instances) {
    const tainted = restsOnTainted(target, instance);
    if (tainted) return tainted;
  }
  if (analysis.options.stateCommands) return addCommands(change, target, instances);
  const shown = target.isSensitive ? shownInPlan(target, instances) : undefined;
  if (shown) return shown;
  for (const [root, placements] of byRoot) {
    for (const placement of placements) {
      const written = blocksFor(target, root, placement, outputs);
      if (isRefusal(written)) return written;
      const { blocks, feature } = written;
      if (blocks.length === 0) continue;
      const obstacle = calledRoot(module, root);
      if (obstacle) return obstacle;
      if (feature.since > (needed.get(root)?.since ?? '')) needed.set(root, feature);
      for (const code of blocks)
        change.additions.push({ file: 'imports', holder: root, code, deployments: deploymentsOf(placement) });
    }
  }
  return undefined;
}

function placementsOf({ analysis }: Module, instances: readonly ModuleInstance[]): Map<Root, Placement[]> {
  const byRoot = new Map<Root, Map<string | undefined, ModuleInstance[]>>();
  for (const instance of instances) {
    const { root } = instance.deployment as Deployment;
    addTo(
      cached(byRoot, root, () => new Map()),
      instance.address,
      instance,
    );
  }
  const mayNotExist = ({ link }: ModuleInstance): boolean =>
    link !== undefined && (link.mayNotExist || mayNotExist(link.parent));
  return new Map(
    Array.from(byRoot, ([root, byAddress]) => [
      root,
      Array.from(byAddress.values(), (alike) => ({
        instances: alike as [ModuleInstance, ...ModuleInstance[]],
        mayLack: alike.length < analysis.deploymentsOf(root).length || alike.some(mayNotExist),
      })),
    ]),
  );
}

/** The most general form of import that a release which the root admits has. */
function blocksFor(
  target: ImportTarget,
  root: Root,
  placement: Placement,
  outputs: IdOutputs,
): { blocks: Fragment[]; feature: Feature } | Refusal {
  const { module } = target.block;
  // With nothing to adopt, a block would only fail the plan that enables the target, whose id is not known then.
  if (target.followsSwitch && placement.instances.every((each) => hasNoInstances(target, each)))
    return { blocks: [], feature: BLOCKS };
  if (target.recorded && target.recorded.form !== 'any') return writtenOut(target, root, placement, outputs);
  const feature = target.repeat !== undefined || placement.mayLack ? FOR_EACH : EXPRESSIONS;
  const tooOld = checkVersions(module, [root], feature);
  if (!isRefusal(tooOld)) return { blocks: [generalBlock(target, placement, outputs)], feature };
  const noExpressions = checkVersions(module, [root], EXPRESSIONS);
  if (isRefusal(noExpressions)) {
    const blocks = literalBlocks(target, placement);
    return blocks ? { blocks, feature: BLOCKS } : noExpressions;
  }
  const blocks = keyedBlocks(target, placement, outputs);
  return blocks ? { blocks, feature: EXPRESSIONS } : tooOld;
}

/** A block for each instance of a recorded target that a general block cannot serve. */
function writtenOut(
  target: ImportTarget,
  root: Root,
  placement: Placement,
  outputs: IdOutputs,
): { blocks: Fragment[]; feature: Feature } | Refusal {
  const { module, address } = target.block;
  const mayReadIds =
    target.recorded?.form === 'keyed' &&
    placement.instances.length === 1 &&
    !isRefusal(checkVersions(module, [root], EXPRESSIONS));
  const keyed = mayReadIds ? keyedBlocks(target, placement, outputs) : undefined;
  if (keyed) return { blocks: keyed, feature: EXPRESSIONS };
  const blocks = literalBlocks(target, placement);
  if (blocks) return { blocks, feature: BLOCKS };
  const stateless = placement.instances.find(({ state }) => !state);
  if (stateless) {
    return {
      code: 'no-value',
      reason: `The imports of ${address}${whereIs(stateless)} must be written out, and no state is at hand to give their ids.`,
      hint: 'Pass --pull-state or --state, or --state-commands for a script that reads them when it runs.',
      flag: PULL_STATE,
    };
  }
  return (
    placement.instances.map((instance) => literalImports(target, instance)).find(isRefusal) ?? {
      code: 'environments-disagree',
      reason: `The imports of ${address} must be written out, and the environments of ${module.analysis.snapshot.display(root.dir)} need different ones.`,
      hint: 'Pass --state-commands for a script of `import` commands for each environment.',
      flag: STATE_COMMANDS,
    }
  );
}

function hasNoInstances(target: ImportTarget, instance: ModuleInstance): boolean {
  const instances = literalInstances(target, instance);
  return !isRefusal(instances) && instances.length === 0;
}

/** Import blocks are an error in a module that is called. A Terragrunt unit in another folder keeps its own. */
function calledRoot({ analysis, session }: Module, root: Root): Refusal | undefined {
  const call = root.dir === root.module.dir ? session.moduleOf(root.module).callers().first() : undefined;
  return (
    call && {
      code: 'root-is-called',
      reason: `${analysis.snapshot.display(root.dir)} is deployed by itself, so it needs import blocks, and ${call.file.path} also calls it, where import blocks are an error.`,
      hint: 'Pass --state-commands to get `import` commands instead. If it is not deployed by itself, remove its backend block.',
      flag: STATE_COMMANDS,
      at: call,
    }
  );
}

function addCommands(change: Change, target: ImportTarget, instances: readonly ModuleInstance[]): Refusal | undefined {
  for (const instance of instances) {
    const commands = literalImports(target, instance);
    if (isRefusal(commands)) return commands;
    for (const command of commands) addTo(change.importCommands, instance.deployment as Deployment, command);
  }
  return undefined;
}
