import type * as ast from '../syntax/ast.js';
import { contains } from '../edit/spans.js';
import { type Agreement, compareWithState, noAgreement } from '../analysis/agreement.js';
import type { ModuleInstance } from '../analysis/module-instance.js';
import type { Block } from '../tree/block.js';
import { argumentAround } from '../tree/blocks.js';
import type { Node } from '../tree/node.js';
import { type InstanceKey, joinAddress, keySuffix } from '../values/address.js';

/** The keys that a block has in state, in one instance of its module. */
export function keysInState({ address }: Block, instance: ModuleInstance): (InstanceKey | undefined)[] {
  return instance.deployment?.state?.keys(joinAddress(instance.address ?? '', address)) ?? [];
}

/**
 * For each instance of a block, how the arguments that hold one of these nodes compare with state. A plan also tells
 * of those that we cannot compute, and of nested blocks.
 */
export function agreementWithState(block: Block, deployed: ModuleInstance, reads: readonly Node[]): Agreement[] {
  const declaration = block.module.model.block(block.address);
  const holdsRead = (argument: ast.Attribute): boolean => reads.some(({ syntax }) => contains(argument, syntax));
  const { state } = deployed;
  const address = joinAddress(deployed.address ?? '', block.address);
  const holders = new Set(reads.filter(({ top }) => top === block).map(argumentAround));
  return deployed.expand(block.address).instances.map((repetition) => {
    const agreement = noAgreement();
    if (declaration) compareWithState(deployed, declaration, repetition, agreement, holdsRead);
    const instance = state?.source.plan && state.resource(address).get(repetition.key);
    for (const name of instance ? holders : []) {
      if (instance && state.source.plan?.changes(instance, name))
        agreement.mismatches.push(`${address}${keySuffix(repetition.key)}.${name}`);
    }
    return agreement;
  });
}
