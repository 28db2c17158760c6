// The roles whose policies cannot be split as they are.
import { type Block, inlineBlocks, type Refusal, resourcesAttachedTo } from 'tf-codemod';
import { ATTACHERS } from './policies.js';

/** The provider passes such a block over, so there is nothing to import. */
export function policyWithoutName(role: Block): Refusal | undefined {
  const isBlank = (value: unknown): boolean => value === null || value === '';
  const block = inlineBlocks(role, 'inline_policy').find((each) => {
    const isComputed = ['name', 'policy'].some(
      (name) => each.argument(name) && each.argument(name)?.literal === undefined,
    );
    return isComputed && each.values('name', 'policy').some(({ name, policy }) => isBlank(name) || isBlank(policy));
  });
  return (
    block && {
      code: 'malformed-policy',
      reason: 'With the deployed inputs, an inline_policy has no name or no policy, so there is nothing to import.',
      hint: 'Make it a dynamic block that exists only where it has both, beside an empty inline_policy {}, and run again.',
      at: block.node,
    }
  );
}

/** The role and that owner undo each other's work today. An exclusive resource would go on removing the policy. */
export function otherOwner(role: Block, kinds: readonly string[]): Refusal | undefined {
  for (const kind of kinds) {
    const other = resourcesAttachedTo(role, ATTACHERS[kind] ?? {}, 'name')[0]?.node.top;
    if (!other) continue;
    return {
      code: 'other-owner',
      reason: `${other.address} also manages this role's policies, and with ${kind} the role removes all that it does not list. So would the exclusive resource.`,
      hint: `If the role may have other owners, pass --no-exclusive. Otherwise move that policy into ${kind}, apply, and run again.`,
      at: other,
    };
  }
  return undefined;
}
