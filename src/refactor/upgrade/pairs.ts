// The old and the new keys of one recorded block in one caller, held against its state.
import { type Agreement, comparableArguments, compareWithState, noAgreement } from '../../analysis/agreement.js';
import { gateOf } from '../../analysis/secrets/gate.js';
import { itemsOf } from '../../flow/values.js';
import { notKnown, secretAddress, whereIs } from '../../migrate/evidence.js';
import type { Rekey } from '../../migrate/publishing/record.js';
import { addressesIn } from '../../model/references.js';
import type { Module } from '../../tree/module.js';
import { isRefusal, listed, type Refusal } from '../../tree/refusal.js';
import { textOf } from '../../values/convert.js';
import { deepMarks, joinMarks } from '../../values/marks.js';
import { timingOf } from '../../values/unknowns.js';
import type { Marks } from '../../values/value.js';
import type { KeyPairs } from '../rekey/moves.js';
import type { KeyPair } from '../rekey/rekeying.js';
import type { RecordedInstance } from './recorded-instance.js';

export interface DuePairs extends KeyPairs {
  /** Whether state shows that each instance was made from the item that gives its new key. */
  readonly isConfirmed: boolean;
}

/** The keys as the caller's inputs give them. `module` is the caller's own, whose secrets count. */
export function pairsOf(module: Module, instance: RecordedInstance, rekey: Rekey): KeyPairs | Refusal {
  const { address, form } = rekey;
  const scope = instance.deployed ?? instance;
  const value = scope.evaluate(rekey.keys);
  const lacking = (marks: Marks): Refusal => notKnown(module, instance, `the keys of ${address}`, 'plan', marks);
  if (gateOf(module).whySecret(value)) return secretAddress(instance, `the moves of ${address}`);
  if (form === 'old_keys') {
    // An old key that state does not give belongs to an object that is not deployed yet.
    if (!('entries' in value) || (timingOf(value) && !scope.readsState)) return lacking(deepMarks(value));
    const pairs = [...value.entries].flatMap(([to, old]) => {
      const from = textOf(old);
      return from === undefined ? [] : { from, to };
    });
    return { pairs, evidence: deepMarks(value) };
  }
  if (timingOf(value)) return lacking(deepMarks(value));
  const { timing, instances, marks } = scope.expand(address);
  if (timing) return lacking(marks);
  const keys = itemsOf(value).map((item) => textOf(item));
  const pairs = instances.map(({ key }) => ({ from: key, to: keys[Number(key)] }));
  const distinct = new Set(pairs.flatMap(({ to }) => to ?? []));
  if (distinct.size === pairs.length)
    return { pairs: pairs as KeyPair[], evidence: joinMarks(deepMarks(value), marks) };
  return {
    code: 'duplicate-keys',
    reason: `The inputs${whereIs(instance)} do not give each instance of ${address} a key of its own: an item is repeated, null or missing.`,
    hint: 'Go back to the earlier release, give each instance an item of its own, apply, and upgrade then.',
  };
}

/**
 * The pairs that still need a move; undefined if none does. State decides where it is at hand. `isDone` says whether
 * the root lists the entry as done.
 */
export function duePairsOf(
  module: Module,
  instance: RecordedInstance,
  rekey: Rekey,
  isDone: boolean,
): DuePairs | Refusal | undefined {
  const present = instance.keysInState(rekey.address);
  if (!present) {
    const keys = isDone ? undefined : pairsOf(module, instance, rekey);
    return keys && !isRefusal(keys) ? { ...keys, isConfirmed: false } : keys;
  }
  const wasCounted = rekey.form === 'keys' && instance.module.argument(rekey.address, 'count') !== undefined;
  const mayBeOld = (key: unknown): boolean =>
    wasCounted ? typeof key === 'number' : rekey.form === 'old_keys' || /^\d+$/.test(String(key));
  if (!present.some(mayBeOld)) return undefined;
  const due = againstState(module, instance, rekey, new Set(present));
  // An old key that is a text could also be the new key of an item that has since been removed.
  return isRefusal(due) && isDone && !wasCounted ? undefined : due;
}

function againstState(
  module: Module,
  instance: RecordedInstance,
  rekey: Rekey,
  present: ReadonlySet<unknown>,
): DuePairs | Refusal | undefined {
  const keys = pairsOf(module, instance, rekey);
  if (isRefusal(keys)) return keys;
  const newKeys = new Set<unknown>(keys.pairs.map(({ to }) => to));
  const pairs = keys.pairs.filter(({ from }) => present.has(from));
  const hasPositions = [...present].some((key) => typeof key === 'number');
  if (!hasPositions && pairs.every(({ from }) => newKeys.has(from))) return undefined;
  const accounted = keys.pairs.filter(({ from, to }) => present.has(from) || present.has(to)).length;
  if (accounted !== present.size || (rekey.form === 'keys' && accounted !== keys.pairs.length)) {
    const difference = `they give ${keys.pairs.length} instances of ${rekey.address}, and the state has ${present.size}, of which ${accounted} match`;
    return stateMismatch(instance, difference);
  }

  const agreements = agreementsOf(instance.deployed ?? instance, rekey.address);
  const isConfirmed = agreements.some(({ matches }) => matches === present.size);
  // Beside an argument that confirms the pairs, one that differs everywhere was changed by a release that is skipped.
  const mismatches = agreements.flatMap((each) =>
    isConfirmed && each.mismatches.length === present.size ? [] : each.mismatches,
  );
  if (mismatches.length > 0) return stateMismatch(instance, `the state has another value for ${listed(mismatches)}`);
  return { pairs, evidence: keys.evidence, isConfirmed };
}

/** For each recorded argument that differs from one instance to the next, how it compares with state. */
function agreementsOf(deployed: RecordedInstance, address: string): Agreement[] {
  const block = deployed.module.block(address);
  if (block?.syntax.type !== 'resource') return [];
  const inState = { ...block, address: deployed.currentName(address) ?? address };
  return comparableArguments(block.syntax)
    .filter(({ value }) => [...addressesIn(value)].some((each) => /^(count|each)\./.test(each)))
    .map((argument) => {
      const agreement = noAgreement();
      for (const repetition of deployed.expand(address).instances)
        compareWithState(deployed, inState, repetition, agreement, (each) => each === argument);
      return agreement;
    });
}

function stateMismatch(instance: RecordedInstance, difference: string): Refusal {
  return {
    code: 'state-mismatch',
    reason: `The inputs${whereIs(instance)} do not describe what is deployed: ${difference}. Moves made from them would pair the wrong instances.`,
    hint: 'Put the inputs back as they were at the last apply, run again, and change them afterwards. If a release that you skip changed those values, apply that release first.',
  };
}
