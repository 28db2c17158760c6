import type { Deployment } from '../../analysis/deployment.js';
import { movedBlocksOf, topModulesOf } from '../../analysis/moved-blocks.js';
import { isKnownAfterApply } from '../../flow/values.js';
import { doubtful, unaddressable, whereIs } from '../../migrate/evidence.js';
import { isDone } from '../../migrate/publishing/done-upgrades.js';
import { placeMoves } from '../../migrate/moves.js';
import { addTo } from '../../model/groups.js';
import type { Change } from '../../tree/change.js';
import { isRefusal, type Refusal } from '../../tree/refusal.js';
import type { Move } from '../../tree/state-changes.js';
import { formatAddress, joinAddress, keySuffix } from '../../values/address.js';
import { type DuePairs, duePairsOf } from './pairs.js';
import type { RecordedInstance } from './recorded-instance.js';

/** Adds the moves that an entry asks of these instances, and gives those instances that get any. */
export function addDueMoves(change: Change, instances: readonly RecordedInstance[]): RecordedInstance[] | Refusal {
  const { module } = change.site;
  const byDeployment = new Map<Deployment, Move[]>();
  const moved: RecordedInstance[] = [];
  for (const instance of instances) {
    const moves = movesOf(change, instance);
    if (isRefusal(moves)) return moves;
    if (moves.length > 0) moved.push(instance);
    for (const move of moves) addTo(byDeployment, instance.deployment, move);
  }
  if (moved.length === 0) return moved;
  const asCommands = module.analysis.options.stateCommands === true;
  const plan =
    (asCommands ? undefined : contradiction(change, byDeployment)) ?? placeMoves(module, byDeployment, asCommands);
  if (isRefusal(plan)) return plan;
  change.addMoves(plan);
  return moved;
}

function movesOf(change: Change, instance: RecordedInstance): Move[] | Refusal {
  const { module } = change.site;
  const { entry, state } = instance;
  const hasNoMoves = isDone(module.analysis, entry.id, instance) || module.analysis.options.undeployed === true;
  const due = new Map<string, DuePairs>();
  for (const rekey of entry.rekeys) {
    const keys = duePairsOf(module, instance, rekey, hasNoMoves);
    if (isRefusal(keys)) return keys;
    if (keys) due.set(rekey.address, keys);
    if (keys && rekey.form === 'keys' && isKnownAfterApply(instance.evaluate(rekey.keys)))
      change.warn(
        `A new deployment cannot plan until the keys of ${rekey.address}${whereIs(instance)} are known at plan time.`,
      );
  }

  // A block that does not hold its item has only those over the same items to show that they are the deployed ones.
  const confirmed = new Set([...due.values()].flatMap((keys) => (keys.isConfirmed ? keys.pairs.map(identityOf) : [])));
  const moves: Move[] = [];
  for (const [address, { pairs, evidence }] of due) {
    const isConfirmed = pairs.length > 0 && pairs.every((pair) => confirmed.has(identityOf(pair)));
    const doubt = isConfirmed ? undefined : doubtful(instance, 'the moves', evidence);
    const refusal = doubt ?? (pairs.length > 0 ? unaddressable(module, instance) : undefined);
    if (refusal) return refusal;
    if (!isConfirmed && pairs.length > 0) change.warn(unconfirmed(instance, state !== undefined));
    const block = joinAddress(instance.address ?? '', address);
    for (const { from, to } of pairs)
      if (from !== to) moves.push({ from: block + keySuffix(from), to: block + keySuffix(to) });
  }
  return moves;
}

function identityOf({ from, to }: DuePairs['pairs'][number]): string {
  return JSON.stringify([String(from), to]);
}

function unconfirmed(instance: RecordedInstance, hasState: boolean): string {
  const why = hasState ? 'State does not show the item of every instance' : 'No state is at hand';
  const check = hasState ? '' : ' With --pull-state or --state, that is checked.';
  return `${why}, so the moves${whereIs(instance)} are right only if the inputs are those of the last apply.${check}`;
}

/** Terraform rejects two moves from one address, and two to one. */
function contradiction({ site }: Change, byDeployment: ReadonlyMap<Deployment, readonly Move[]>): Refusal | undefined {
  for (const [{ root, name }, moves] of byDeployment) {
    const byFrom = new Map(moves.map((move) => [move.from, move]));
    const byTo = new Map(moves.map((move) => [move.to, move]));
    for (const [from, block] of topModulesOf(site.module.analysis.project, root).flatMap((each) => [
      ...movedBlocksOf(each),
    ])) {
      const to = formatAddress(block.to);
      const rival = byFrom.get(from) ?? byTo.get(to);
      if (!rival || (rival.from === from && rival.to === to)) continue;
      return {
        code: 'existing-move',
        reason: `The move from ${rival.from} to ${rival.to} in ${name} contradicts the existing one from ${from} to ${to}.`,
        hint: 'Delete that moved block once every environment has applied it, and run again. If this deployment needs no moves, pass its state, or --undeployed.',
      };
    }
  }
  return undefined;
}
