import type { Block, Change, Refusal } from 'tf-codemod';
import {
  gateOf,
  type InstanceMoves,
  isLate,
  Iteration,
  joinAddress,
  keySuffix,
  type Marks,
  type ModuleInstance,
  type Move,
  notKnown,
  planMoves,
  secretAddress,
  textOf,
  timingOf,
  UNMARKED,
  unseenCallers,
  whereIs,
} from '#analysis';
import { type Entry, type Keyed, oldKeyIn } from './keyed.js';
import { sharedIds } from './refusals.js';
import { isKeyedByIds } from './sites.js';

const NO_MOVES: InstanceMoves = { moves: [], evidence: UNMARKED };

const GIVE_STATE =
  'Pass --pull-state or --state, so that the moves can be written. If nothing is deployed yet, pass --undeployed.';

/** Moves the instances of a block from the keys in state to the new ones. */
export function moveInstances(block: Block, keyed: Keyed, change: Change): void {
  const { module, address } = block;

  const movesFor = (instance: ModuleInstance, entries: readonly Entry[]): InstanceMoves | Refusal => {
    const moves: Move[] = [];
    // That there is nothing to move may rest on a default too.
    const parents: Marks[] = entries.length > 0 || instance.readsState ? [] : [instance.expand(address).marks];
    for (const entry of entries) {
      const [from, to] = [textOf(oldKeyIn(keyed, entry)), textOf(entry.key)];
      if (from === to && (from !== undefined || entry.keepsKey)) continue;
      const unknown = from === undefined ? oldKeyIn(keyed, entry) : entry.key;
      if (from === undefined || to === undefined)
        return notKnown(module, instance, `a key of ${address}`, timingOf(unknown) ?? 'plan', unknown.marks);
      if ([oldKeyIn(keyed, entry), entry.key].some((key) => gateOf(module).whySecret(key)))
        return secretAddress(instance, `the moves of ${address}`);
      moves.push({ from: address + keySuffix(from), to: address + keySuffix(to) });
      parents.push(entry.key.marks, ...(instance.readsState ? [] : [oldKeyIn(keyed, entry).marks]));
    }
    return { moves, evidence: { sensitive: false, parents } };
  };

  const fromState = (instance: ModuleInstance, keys: readonly unknown[]): InstanceMoves | Refusal => {
    const entries = keyed.entries(new Iteration(instance));
    const byOldKey = new Map<unknown, Entry>();
    for (const entry of entries) {
      const old = textOf(oldKeyIn(keyed, entry));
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
    const { state } = instance;
    if (state && strays.some((key) => state.mayBeGarbled(String(key))))
      return notKnown(module, instance, `the set of instances of ${address}`, 'plan', state.garbled('a key in state'));
    const unknown = entries
      .map((entry) => oldKeyIn(keyed, entry))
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
    const entries = keyed.entries(new Iteration(instance));
    const isIdKeyed = isKeyedByIds(block, instance) || entries.some((entry) => isLate(oldKeyIn(keyed, entry)));
    if (!isIdKeyed) return movesFor(instance, entries);
    return {
      code: 'no-value',
      reason: `${address}${whereIs(instance)} has keys that only state holds, and no state is at hand. If it is deployed, new keys without moves would destroy every instance.`,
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
}
