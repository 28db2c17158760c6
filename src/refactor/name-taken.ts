import type { Change } from '../tree/change.js';
import type { Node } from '../tree/node.js';
import type { Refusal } from '../tree/refusal.js';

/** Why a declaration cannot have an address in its module. If it can, the address is reserved for it. */
export function nameTaken(change: Change, { module }: Node, address: string): Refusal | undefined {
  const rival = module.declaration(address);
  // Declaring a name that is only referred to would give those references a meaning.
  const reference = module.ownReferences(address)[0];
  if (!rival && !reference && change.reserve(module, address)) return undefined;
  return {
    code: 'name-taken',
    reason:
      reference && !rival
        ? `The module already refers to ${address}, which it does not declare.`
        : `The module already has ${address}.`,
    hint: 'Pick another name, or rename that one first.',
    at: rival ?? reference,
  };
}
