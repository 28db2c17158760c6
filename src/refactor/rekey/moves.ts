import type { ModuleInstance } from '../../analysis/module-instance.js';
import { damagedState } from '../../migrate/evidence.js';
import { type InstanceMoves, planMoves } from '../../migrate/moves.js';
import { type KeysCode, rekeyPublication } from '../../migrate/publishing/publish.js';
import type { Block } from '../../tree/block.js';
import { optionsOf } from '../../tree/modules.js';
import { isRefusal, type Refusal } from '../../tree/refusal.js';
import type { MovePlan } from '../../tree/state-changes.js';
import { keySuffix } from '../../values/address.js';
import type { Marks } from '../../values/value.js';
import type { KeyLocation } from './key-locations.js';
import type { KeyPair } from './rekeying.js';
import { witnessesOf } from './witnesses.js';

/** A block's instances in one instance of its module. */
export interface KeyPairs {
  readonly pairs: readonly KeyPair[];
  /** The marks of the values that they rest on. */
  readonly evidence: Marks;
}

export interface KeyMoveOptions {
  /** Where state holds the new keys, for a state script to check where the code gives no value. */
  readonly locations?: () => readonly KeyLocation[];
  /** The keys for any caller, which --publish records. Without it, a library whose inputs decide them is refused. */
  readonly code?: KeysCode | undefined;
}

/** The moves from a block's old keys to its new ones, for `change.addMoves`, or why they cannot be written. */
export function planKeyMoves(
  block: Block,
  keysIn: (instance: ModuleInstance) => KeyPairs | Refusal,
  { locations = () => [], code }: KeyMoveOptions = {},
): MovePlan | Refusal {
  const { module, address } = block;
  const movesOf = (instance: ModuleInstance): InstanceMoves | Refusal => {
    const keys = keysIn(instance);
    if (isRefusal(keys)) return keys;
    const witnesses = optionsOf(module).stateCommands ? witnessesOf(block, instance, keys.pairs, locations()) : [];
    const moves = keys.pairs.map(({ from, to }, i) => ({
      from: address + keySuffix(from),
      to: address + keySuffix(to),
      witness: witnesses[i],
    }));
    return { moves, evidence: keys.evidence };
  };
  const plan = planMoves(module, movesOf, code && (() => rekeyPublication(block, code)));
  return isRefusal(plan) || !module.isDeployed ? plan : (damagedState(module) ?? plan);
}
