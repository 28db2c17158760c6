import { type Block, defineTransform, extractBlocks } from 'tf-codemod';
import { declaredStandalone, halfPolicy, otherOwner } from './checks.js';
import { policyFacts } from './policies.js';

export const splitIamRolePolicies = defineTransform<Block, { exclusive?: boolean }>({
  name: 'split-iam-role-policies',
  summary: "Give each of a role's inline and managed policies its own resource",
  keepsPlan: true,
  options: {
    exclusive: {
      type: 'boolean',
      description: 'Go on removing the policies that others attach to a role',
      default: true,
    },
  },
  select: (module, { options }) =>
    module
      .find('resource', { type: 'aws_iam_role' })
      .filter((role) => ownedKinds(role, options.exclusive !== false).length > 0),

  rewrite(role, change, { options }) {
    const isExclusive = options.exclusive !== false;
    const kinds = ownedKinds(role, isExclusive);
    const facts = Object.entries(policyFacts(isExclusive)).filter(([kind]) => kinds.includes(kind));
    extractBlocks(change, role, Object.fromEntries(facts));
    const refusal = halfPolicy(role) ?? declaredStandalone(role) ?? (isExclusive ? otherOwner(role, kinds) : undefined);
    if (refusal) change.refuse(refusal);
  },
});

/** An empty list or block says that the role is to have no such policies. Only an exclusive resource can say that too. */
function ownedKinds(role: Block, isExclusive: boolean): string[] {
  const arns = role.attribute('managed_policy_arns')?.value.unwrapped;
  const isEmptyList = arns?.kind === 'tuple' && arns.elements().length === 0;
  const hasArns = arns !== undefined && arns.literal !== null && (isExclusive || !isEmptyList);
  const hasInline = role
    .blocks('inline_policy')
    .some(
      (block) => isExclusive || block.find('attribute', { name: 'name' }).some(({ value }) => value.literal !== ''),
    );
  return [...(hasArns ? ['managed_policy_arns'] : []), ...(hasInline ? ['inline_policy'] : [])];
}
