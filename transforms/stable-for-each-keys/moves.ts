import type { Block, Change, Refusal } from 'tf-codemod';
import {
  type InstanceMoves,
  joinAddress,
  keySuffix,
  type Marks,
  type ModuleInstance,
  type Move,
  notKnown,
  planMoves,
  textOf,
  timingOf,
  UNMARKED,
  unseenCallers,
  type Value,
  whereIs,
} from '#analysis';
import { sharedIds } from './distinct.js';
import type { Entry, Keyed } from './keyed.js';
import { isLate } from './values.js';

const NO_MOVES: InstanceMoves = { moves: [], evidence: UNMARKED };

const GIVE_STATE =
  'Pass --pull-state or --state, so that the moves can be written. If nothing is deployed yet, pass --undeployed.';

const UNSEEN_STATE =
  'No state was found, so no moves are written. If this is deployed, the next plan destroys and recreates every instance: undo the rewrite, and run again with --state.';

function oldKeyOf(entry: Entry, { kind }: Keyed): Value {
  return kind === 'set' ? entry.value : entry.oldKey;
}

/** Moves the instances of a block from the keys in state to the new ones. */
export function moveInstances(block: Block, keyed: Keyed, change: Change): void {
  const { module, address } = block;
  let lacksState = false;

  const movesFor = (instance: ModuleInstance, entries: readonly Entry[]): InstanceMoves | Refusal => {
    const moves: Move[] = [];
    const parents: Marks[] = [];
    for (const entry of entries) {
      const [from, to] = [textOf(oldKeyOf(entry, keyed)), textOf(entry.key)];
      if (entry.keepsKey || (from !== undefined && from === to)) continue;
      const unknown = from === undefined ? oldKeyOf(entry, keyed) : entry.key;
      if (from === undefined || to === undefined)
        return notKnown(module, instance, `a key of ${address}`, timingOf(unknown) ?? 'plan', unknown.marks);
      moves.push({ from: address + keySuffix(from), to: address + keySuffix(to) });
      parents.push(entry.key.marks, ...(instance.readsState ? [] : [oldKeyOf(entry, keyed).marks]));
    }
    return { moves, evidence: { sensitive: false, parents } };
  };

  const fromState = (instance: ModuleInstance, keys: readonly unknown[]): InstanceMoves | Refusal => {
    const entries = keyed.entries({ instance, bindings: new Map() });
    const byOldKey = new Map<unknown, Entry>();
    for (const entry of entries) {
      const old = textOf(oldKeyOf(entry, keyed));
      if (old !== undefined && byOldKey.has(old)) throw sharedIds(block, whereIs(instance));
      byOldKey.set(old, entry);
    }
    const newKeys = new Set<unknown>(entries.map(({ key }) => textOf(key)));
    const strays = keys.filter((key) => key === undefined || (!byOldKey.has(key) && !newKeys.has(key)));
    if (strays.length === 0)
      return movesFor(
        instance,
        keys.flatMap((key) => byOldKey.get(key) ?? []),
      );
    const unknown = entries
      .map((entry) => oldKeyOf(entry, keyed))
      .find((key) => key.kind === 'unknown' && !isLate(key));
    if (unknown) return notKnown(module, instance, `a key of ${address}`, 'plan', unknown.marks);
    return {
      code: 'state-disagrees',
      reason: `State holds ${strays.length} of ${address}${whereIs(instance)} under a key that no producer in that state accounts for.`,
      hint: 'Apply the code as it stands, or give the deployed values with --var-file, and run again with the new state.',
    };
  };

  const plan = planMoves(module, (instance) => {
    const { deployment, deployed } = instance;
    if (!deployment) return { code: 'unseen-callers', reason: 'The old keys are only in state.', hint: GIVE_STATE };
    if (deployed?.address !== undefined && deployment.state) {
      const keys = deployment.state.keys(joinAddress(deployed.address, address));
      return module.analysis.options.undeployed ? NO_MOVES : fromState(deployed, keys);
    }
    const entries = keyed.entries({ instance, bindings: new Map() });
    const isIdKeyed =
      instance.expand(address).timing === 'apply' || entries.some((entry) => isLate(oldKeyOf(entry, keyed)));
    if (!isIdKeyed) return movesFor(instance, entries);
    const { unit, module: top } = deployment.root;
    if (!unit && top.backend === undefined) {
      lacksState = true;
      return NO_MOVES;
    }
    return {
      code: 'no-value',
      reason: `${address}${whereIs(instance)} may be deployed, since its root has ${unit ? 'a Terragrunt unit' : 'a backend'}. Its keys are then only in state, and new keys without moves would destroy every instance.`,
      hint: GIVE_STATE,
    };
  });
  const library = 'code' in plan && plan.code === 'unseen-callers' ? unseenCallers(module, 'moves') : undefined;
  change.addMoves(
    library
      ? {
          ...library,
          reason: `The old keys are ids that only state holds. ${library.reason}`,
          hint: `${library.hint} Where it is deployed, add --state.`,
        }
      : plan,
    block,
  );
  if (lacksState && !module.analysis.options.undeployed) change.warn(UNSEEN_STATE, block);
}
