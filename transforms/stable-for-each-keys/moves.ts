// Pairs the keys in state with the new ones.
import { type Block, type Change, type Fragment, hcl, type Refusal } from 'tf-codemod';
import {
  gateOf,
  isKnownAfterApply,
  isRefusal,
  Iteration,
  joinAddress,
  type KeyPair,
  type KeyPairs,
  type Marks,
  type ModuleInstance,
  notKnown,
  optionsOf,
  planKeyMoves,
  PULL_STATE,
  secretAddress,
  textOf,
  timingOf,
  unseenCallers,
  whereIs,
} from '#analysis';
import { type Entry, type Keyed, oldKeyIn } from './keyed.js';
import { sharedIds } from './refusals.js';
import { isKeyedByIds } from './sites.js';

const GIVE_STATE =
  'Pass --pull-state or --state, so that the moves can be written. If nothing is deployed yet, pass --undeployed.';

export function moveInstances(block: Block, keyed: Keyed, change: Change): void {
  const oldKeys = optionsOf(block.module).publish ? oldKeysCode(keyed) : undefined;
  const code = oldKeys && { oldKeys, readsNewCode: true };
  const plan = planKeyMoves(block, (instance) => keysIn(instance, block, keyed), { code });
  const library = isRefusal(plan) && plan.code === 'unseen-callers' ? unseenCallers(block.module, 'moves') : undefined;
  if (!library) return change.addMoves(plan, block);
  change.refuse({
    ...library,
    reason: `The old keys are ids that only state holds. ${library.reason}`,
    hint: `${library.hint} Where it is deployed, add --state.`,
  });
}

/** A map from the new keys to the old ones, if code can give that. */
function oldKeysCode({ kind, map, oldKey }: Keyed): Fragment | undefined {
  if (kind === 'set') return map();
  const old = oldKey?.fromValue?.(hcl`element`) ?? oldKey?.fromKey?.(hcl`key`);
  return old ? hcl`{ for key, element in ${map()} : key => ${old} }` : oldKey?.map?.();
}

function keysIn(instance: ModuleInstance, block: Block, keyed: Keyed): KeyPairs | Refusal {
  const { deployment, deployed } = instance;
  if (!deployment) return { code: 'unseen-callers', reason: 'The old keys are only in state.', hint: GIVE_STATE };
  if (deployed?.address !== undefined && deployment.state) {
    if (optionsOf(block.module).undeployed) return paired(deployed, block, keyed, []);
    return fromState(deployed, block, keyed, deployment.state.keys(joinAddress(deployed.address, block.address)));
  }
  const entries = keyed.entries(new Iteration(instance));
  if (!isKeyedByIds(block, instance) && !entries.some((entry) => isKnownAfterApply(oldKeyIn(keyed, entry))))
    return paired(instance, block, keyed, entries);
  return {
    code: 'no-value',
    reason: `${block.address}${whereIs(instance)} has keys that only state holds, and no state is at hand. If it is deployed, new keys without moves would destroy every instance.`,
    hint: GIVE_STATE,
    flag: PULL_STATE,
    needsPlanOf: deployment.name,
  };
}

function fromState(instance: ModuleInstance, block: Block, keyed: Keyed, keys: readonly unknown[]): KeyPairs | Refusal {
  const { module, address } = block;
  const entries = keyed.entries(new Iteration(instance));
  const byOldKey = new Map<unknown, Entry>();
  for (const entry of entries) {
    const old = textOf(oldKeyIn(keyed, entry));
    if (old !== undefined && byOldKey.has(old)) throw sharedIds(block, whereIs(instance));
    byOldKey.set(old, entry);
  }
  const newKeys = new Set<unknown>(entries.map(({ key }) => textOf(key)));
  const unexplained = keys.filter((key) => key === undefined || (!byOldKey.has(key) && !newKeys.has(key)));
  const deployed = keys.flatMap((key) => byOldKey.get(key) ?? []);
  if (unexplained.length === 0) return paired(instance, block, keyed, deployed);

  const { state } = instance;
  if (state && unexplained.some((key) => state.mayBeGarbled(String(key))))
    return notKnown(module, instance, `the set of instances of ${address}`, 'plan', state.garbled('a key in state'));
  const unknown = entries
    .map((entry) => oldKeyIn(keyed, entry))
    .find((key) => key.kind === 'unknown' && !isKnownAfterApply(key));
  if (unknown) return notKnown(module, instance, `a key of ${address}`, 'plan', unknown.marks);
  return {
    code: 'state-disagrees',
    reason: `State holds ${unexplained.length} of ${address}${whereIs(instance)} under a key that no producer in that state accounts for.`,
    hint: 'Apply the code as it stands, or give the deployed values with --var-file, and run again with the new state.',
  };
}

function paired(
  instance: ModuleInstance,
  { module, address }: Block,
  keyed: Keyed,
  entries: readonly Entry[],
): KeyPairs | Refusal {
  const pairs: KeyPair[] = [];
  // That there is nothing to move may rest on a default too.
  const parents: Marks[] = entries.length > 0 || instance.readsState ? [] : [instance.expand(address).marks];
  for (const entry of entries) {
    const oldKey = oldKeyIn(keyed, entry);
    const [from, to] = [textOf(oldKey), textOf(entry.key)];
    if (from === to && (from !== undefined || entry.keepsKey)) continue;
    const unknown = from === undefined ? oldKey : entry.key;
    if (from === undefined || to === undefined)
      return notKnown(module, instance, `a key of ${address}`, timingOf(unknown) ?? 'plan', unknown.marks);
    if ([oldKey, entry.key].some((key) => gateOf(module).whySecret(key)))
      return secretAddress(instance, `the moves of ${address}`);
    pairs.push({ from, to });
    parents.push(entry.key.marks, ...(instance.readsState ? [] : [oldKey.marks]));
  }
  return { pairs, evidence: { sensitive: false, parents } };
}
