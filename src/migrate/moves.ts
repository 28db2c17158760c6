import type { Deployment } from '../analysis/deployment.js';
import type { ModuleInstance } from '../analysis/module-instance.js';
import { movedBlocksOf, topModulesOf } from '../analysis/moved-blocks.js';
import type { Root } from '../analysis/roots.js';
import { gateOf } from '../analysis/secrets/gate.js';
import { addTo, cached } from '../model/groups.js';
import type { Module as ModelModule } from '../model/module.js';
import { formatAddress, joinAddress } from '../values/address.js';
import type { Marks } from '../values/value.js';
import {
  checkVersions,
  describeOrigins,
  doubtful,
  secretAddress,
  unaddressable,
  unreadableInputs,
  unseenCallers,
} from './evidence.js';
import { offLimitsRefusal } from '../tree/guards.js';
import { clashWithHistory } from './move-clashes.js';
import type { Module } from '../tree/module.js';
import { isPublished, unservedCallers } from './publishing/publish.js';
import { knownAtPlan } from './publishing/release-notes.js';
import type { Move, MovePlan, Publication } from '../tree/state-changes.js';
import { isRefusal, type Refusal, STATE_COMMANDS } from '../tree/refusal.js';

/** The moves that one module instance needs, with addresses as its own code has them. */
export interface InstanceMoves {
  readonly moves: readonly Move[];
  /** What they rest on. Moves that state has confirmed rest on that alone. */
  readonly evidence: Marks;
}

/** With nothing deployed, only the refusals that are about the code itself still hold. */
const ABOUT_DEPLOYMENTS = new Set(['no-value', 'unseen-callers', 'not-evaluated']);

export const MOVED = {
  name: 'moved blocks',
  since: '1.1',
  otherwise: 'pass --state-commands to get `state mv` commands instead',
  worksAsCommands: true,
};

/**
 * Works out where the moves of a rewrite go, or why they cannot be written; it changes nothing. `movesOf` is asked
 * about the module with its inputs unknown, and then about each of its instances. With `publish`, moves that depend on
 * the inputs can be recorded for callers out of sight.
 */
export function planMoves(
  module: Module,
  movesOf: (instance: ModuleInstance) => InstanceMoves | Refusal,
  publish?: () => Publication | Refusal,
): MovePlan | Refusal {
  const { analysis } = module;
  const { undeployed, stateCommands } = analysis.options;
  const { library, dead } = analysis.reachOf(module.model);
  const isFault = (result: InstanceMoves | Refusal): result is Refusal =>
    isRefusal(result) && !ABOUT_DEPLOYMENTS.has(result.code);
  const alone = movesOf(analysis.alone(module.model));
  const common = isRefusal(alone) || describeOrigins(alone.evidence, 'caller') ? undefined : alone.moves;
  const unserved = (): Refusal | undefined => (publish ? unservedCallers : unseenCallers)(module, 'moves');
  // No caller in sight can make up for those that are not.
  const unseen = common || undeployed || isFault(alone) ? undefined : unserved();
  if (unseen) return unseen;
  const isRecorded = !common && isPublished(module);
  if (isRecorded && isRefusal(alone) && alone.code !== 'no-value' && alone.code !== 'unseen-callers') return alone;

  const results = module.instances.map((instance) => ({ instance, result: movesOf(instance) }));
  const fault = results.map(({ result }) => result).find(isFault);
  if (fault) return fault;
  const gate = gateOf(module);
  const isSecret = ({ from, to }: Move): boolean => gate.hasSecretKey(from) || gate.hasSecretKey(to);
  const exposed = results.find(({ result }) => !undeployed && !isRefusal(result) && result.moves.some(isSecret));
  if (exposed) return secretAddress(exposed.instance, 'the moves');
  const asCommands = stateCommands === true && (!library || isRecorded);
  const scopes = common
    ? [{ instance: undefined, moves: common }]
    : results.map(({ instance, result }) => ({ instance, moves: isRefusal(result) ? [] : result.moves }));
  const clash = clashWithHistory(module, scopes, !undeployed && !asCommands);
  if (clash) return clash;
  if (undeployed) return { blocks: new Map(), byDeployment: new Map(), asCommands: false, warnings: [] };

  const isInside = common !== undefined && !asCommands;
  const blocked = isInside ? undefined : (unserved() ?? unreadableInputs(module));
  if (blocked) return blocked;
  const publication = isRecorded ? publish?.() : undefined;
  if (isRefusal(publication)) return publication;

  const byDeployment = new Map<Deployment, Move[]>();
  for (const { instance, result } of results) {
    const { deployment, address } = instance;
    if (!deployment) continue;
    if (!isInside) {
      if (isRefusal(result)) return result;
      const unsure =
        doubtful(instance, 'the moves', result.evidence) ??
        (result.moves.length > 0 ? unaddressable(module, instance) : undefined);
      if (unsure) return unsure;
    }
    if (address === undefined || isRefusal(result)) continue;
    for (const move of result.moves.filter(({ from, to }) => from !== to)) {
      addTo(byDeployment, deployment, {
        ...move,
        from: joinAddress(address, move.from),
        to: joinAddress(address, move.to),
      });
    }
  }

  const warnings = dead.map(
    ({ dir }) =>
      `${analysis.snapshot.display(dir)} calls this module and gets no moves, since nothing calls or deploys it.`,
  );
  if (publication?.itemInputs.length) warnings.push(`${knownAtPlan(publication.itemInputs)}, for every caller.`);
  const plan = placeMoves(module, byDeployment, asCommands, isInside ? common : undefined);
  return isRefusal(plan) ? plan : { ...plan, publication, warnings: [...warnings, ...plan.warnings] };
}

/**
 * The commands or the `moved` blocks for the moves of each deployment, or why there can be none. The blocks go in the
 * roots, unless there are `common` moves that the module can hold for every caller.
 */
export function placeMoves(
  module: Module,
  byDeployment: ReadonlyMap<Deployment, readonly Move[]>,
  asCommands: boolean,
  common?: readonly Move[],
): MovePlan | Refusal {
  const { analysis } = module;
  const { roots } = analysis.reachOf(module.model);
  const warnings: string[] = [];
  if (asCommands) {
    const [refusal] = [...byDeployment].flatMap(
      ([{ root }, moves]) => offLimitsRefusal(analysis, root.dir) ?? reusedAddress(moves) ?? [],
    );
    return refusal ?? { blocks: new Map(), byDeployment, asCommands, warnings };
  }
  const blocks = common
    ? new Map([[module.model, common.filter(({ from, to }) => from !== to)]])
    : (clashWithCallers(module, byDeployment) ?? sharedByRoot(byDeployment));
  if (isRefusal(blocks)) return blocks;
  const needed = new Map<Root | ModelModule, readonly Move[]>();
  for (const [holder, moves] of blocks) {
    const reused = reusedAddress(moves);
    if (reused) return reused;
    const fresh = notYetWritten(module, holder, moves);
    if (fresh.length === 0) continue;
    const versions =
      offLimitsRefusal(analysis, holder.dir) ?? checkVersions(module, 'module' in holder ? [holder] : roots, MOVED);
    if (isRefusal(versions)) return versions;
    warnings.push(...versions);
    needed.set(holder, fresh);
  }
  return { blocks: needed, byDeployment, asCommands, warnings };
}

/** A move whose source is absent does nothing, so the environments of a root can share all of theirs if they agree. */
function sharedByRoot(
  byDeployment: ReadonlyMap<Deployment, readonly Move[]>,
): Map<Root | ModelModule, Move[]> | Refusal {
  const blocks = new Map<Root | ModelModule, Move[]>();
  const claims = new Map<Root, Map<string, { move: Move; deployment: Deployment }>>();
  for (const [deployment, moves] of byDeployment) {
    const { root } = deployment;
    const claimed = cached(claims, root, () => new Map());
    for (const move of moves) {
      const earlier = claimed.get(`from ${move.from}`) ?? claimed.get(`to ${move.to}`);
      if (earlier?.move.from === move.from && earlier.move.to === move.to) continue;
      if (earlier) {
        return {
          code: 'environments-disagree',
          reason:
            `The environments of one root disagree, and a moved block holds for all of them: ${earlier.deployment.name} needs ` +
            `${earlier.move.from} to become ${earlier.move.to}, and ${deployment.name} needs ${move.from} to become ${move.to}.`,
          hint: 'Pass --state-commands for a script of `state mv` commands for each environment. If one of them is not deployed, name those that are with --env.',
          flag: STATE_COMMANDS,
        };
      }
      claimed.set(`from ${move.from}`, { move, deployment }).set(`to ${move.to}`, { move, deployment });
      addTo(blocks, root, move);
    }
  }
  return blocks;
}

/** The blocks in a root's own folder also hold wherever that folder is called as a module, or deployed by a unit. */
function clashWithCallers(module: Module, byDeployment: ReadonlyMap<Deployment, readonly Move[]>): Refusal | undefined {
  const { analysis } = module;
  for (const [deployment, moves] of byDeployment) {
    const { root } = deployment;
    const isShared = analysis.project.callersOf(root.module).length > 0 || analysis.roots.of(root.module).length > 1;
    if (root.dir !== root.module.dir || !isShared) continue;
    for (const { deployment: other, address } of analysis.instancesOf(root.module)) {
      if (!other || other.root.dir === root.dir || address === undefined) continue;
      const needed = byDeployment.get(other) ?? [];
      const byFrom = new Map(needed.map((move) => [move.from, move]));
      const byTo = new Map(needed.map((move) => [move.to, move]));
      for (const move of moves) {
        const [from, to] = [joinAddress(address, move.from), joinAddress(address, move.to)];
        const rival = byFrom.get(from) ?? byTo.get(to);
        if (!rival || (rival.from === from && rival.to === to)) continue;
        return {
          code: 'environments-disagree',
          reason:
            `${deployment.name} needs ${move.from} to become ${move.to}, and a moved block in that folder also holds for ` +
            `${other.name}, which uses it as a module and needs ${rival.from} to become ${rival.to}.`,
          hint: `Pass --state-commands for a script of \`state mv\` commands for each environment.${ifOnlyCalled(module, deployment)}`,
          flag: STATE_COMMANDS,
        };
      }
    }
  }
  return undefined;
}

/** A called module may count as deployed for its variable files alone. */
function ifOnlyCalled({ analysis: { snapshot } }: Module, { root, state, variableFiles }: Deployment): string {
  if (state || root.unit || root.module.backend !== undefined || variableFiles.length === 0) return '';
  const flags = variableFiles.map((path) => `--exclude ${snapshot.display(path)}`).join(' ');
  return ` If ${snapshot.display(root.dir)} is not deployed by itself, pass ${flags}.`;
}

function reusedAddress(moves: readonly Move[]): Refusal | undefined {
  const targets = new Set(moves.map(({ to }) => to));
  const reused = moves.find(({ from }) => targets.has(from));
  return (
    reused && {
      code: 'key-reused',
      reason: `${reused.from} is both an old address and a new one, and Terraform rejects a move from an address that is still declared.`,
      hint: 'Change the keys in two steps, through keys that are not in use yet.',
    }
  );
}

function notYetWritten(module: Module, holder: Root | ModelModule, moves: readonly Move[]): Move[] {
  const existing = ('module' in holder ? topModulesOf(module.analysis.project, holder) : [holder]).map(movedBlocksOf);
  return moves.filter(({ from, to }) => !existing.some((byFrom) => formatAddress(byFrom.get(from)?.to ?? []) === to));
}
