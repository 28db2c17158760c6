import { compareWithState, noAgreement } from '../analysis/agreement.js';
import type { ModuleInstance } from '../analysis/module-instance.js';
import { addressesIn } from '../model/references.js';
import type { Block } from '../tree/block.js';
import type { Marks } from '../values/value.js';

/** The marks of state, if it holds at one position of a counted block what the code makes of `count.index` there. */
export function confirmationOfIndex(instance: ModuleInstance, { address }: Block, index: number): Marks | undefined {
  const state = instance.readsState ? instance.deployment?.state : undefined;
  const repetition = state && instance.expand(address).instances[index];
  const declaration = instance.module.block(address);
  if (!state || !repetition || !declaration) return undefined;
  const agreement = noAgreement();
  compareWithState(instance, declaration, repetition, agreement, (each) => addressesIn(each).has('count.index'));
  return agreement.matches > 0 && agreement.mismatches.length === 0 ? state.marks : undefined;
}
