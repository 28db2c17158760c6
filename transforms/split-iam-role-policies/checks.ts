// The roles whose policies cannot be split as they are.
import { type Block, type Expression, inlineBlocks, type Refusal, resourcesAttachedTo } from 'tf-codemod';
import { ATTACHERS } from './policies.js';

const isBlank = (value: unknown): boolean => value === null || value === '';

/** The provider passes such a block over, so there is nothing to import. */
export function halfPolicy(role: Block): Refusal | undefined {
  const block = inlineBlocks(role, 'inline_policy').find((each) => {
    if (!each.argument('name') || !each.argument('policy')) return false;
    // A static block that has neither is an empty one, and its resource gets a condition.
    const isDynamic = each.node.kind === 'block' && each.node.keyword === 'dynamic';
    return each
      .values('name', 'policy')
      .some(({ name, policy }) => isBlank(name) !== isBlank(policy) || (isDynamic && isBlank(name)));
  });
  return (
    block && {
      code: 'malformed-policy',
      reason: 'With the deployed inputs, an inline_policy lacks its name or its policy, so there is nothing to import.',
      hint: 'Make it a dynamic block that exists only where it has both, beside an empty inline_policy {}, and run again.',
      at: block.node,
    }
  );
}

/** Two resources would own the one policy, and the removal of either would take it from the role. */
export function declaredStandalone(role: Block): Refusal | undefined {
  const arns = role.attribute('managed_policy_arns')?.value;
  const own = {
    name: inlineBlocks(role, 'inline_policy').flatMap((block) => block.values('name').map(({ name }) => name)),
    policy_arn: arns?.evaluate().flatMap(({ value }) => value) ?? [],
  };
  const isListed = (arn: Expression | undefined): boolean =>
    arn?.module === role.module && (arns?.elements().some(({ source }) => source === arn.source) ?? false);
  const twinAmong = (kind: string, key: keyof typeof own): Block | undefined =>
    resourcesAttachedTo(role, ATTACHERS[kind] ?? {}, 'name', kind).find(
      (other) =>
        isListed(other.argument(key)) ||
        other.values(key).some((values) => typeof values[key] === 'string' && own[key].includes(values[key])),
    )?.node.top;
  const twin = twinAmong('managed_policy_arns', 'policy_arn') ?? twinAmong('inline_policy', 'name');
  return (
    twin && {
      code: 'declared-standalone',
      reason: `${twin.address} gives the role a policy that the role lists too, and only one resource can own it.`,
      hint: `Forget ${twin.address} with a removed block, apply, and run again.`,
      at: twin,
    }
  );
}

/** The role and that owner undo each other's work today. An exclusive resource would go on removing the policy. */
export function otherOwner(role: Block, kinds: readonly string[]): Refusal | undefined {
  for (const kind of kinds) {
    const other = resourcesAttachedTo(role, ATTACHERS[kind] ?? {}, 'name', kind)[0]?.node.top;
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
