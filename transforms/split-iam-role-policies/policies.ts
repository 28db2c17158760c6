// The facts of the AWS provider that turn a role's `inline_policy` and `managed_policy_arns` into resources.
import { type Exclusive, type ExtractedBlock, type Extraction, type Fragment, hcl } from 'tf-codemod';
import { AWS } from '../aws/provider.js';
import { asName } from '../aws/words.js';

/** For each kind of policy, the resources by which others give one to a role, each with its argument for that. */
export const ATTACHERS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  inline_policy: { aws_iam_role_policy: 'role', aws_iam_role_policies_exclusive: 'role_name' },
  managed_policy_arns: {
    aws_iam_role_policy_attachment: 'role',
    aws_iam_policy_attachment: 'roles',
    aws_iam_role_policy_attachments_exclusive: 'role_name',
  },
};

/** These only name a role, or give it more. */
const NEED_ONLY_ROLE = [
  ...Object.values(ATTACHERS).flatMap(Object.keys),
  'aws_iam_policy',
  'aws_iam_group_policy',
  'aws_iam_user_policy',
  'data.aws_iam_policy_document',
];

// A role's id is its name. Unlike that, it is unknown while the role is replaced, so that the policies follow the new one.
const roleOf = (block: ExtractedBlock): Fragment => block.parent('id');

const EXCLUSIVE = { parent: { role_name: 'id' }, importId: roleOf } as const satisfies Partial<Exclusive>;

const WITHOUT = 'Or pass --no-exclusive, after which the role no longer removes the policies that others give it.';

const INLINE: Extraction = {
  type: 'aws_iam_role_policy',
  parent: { role: 'id' },
  key: 'name',
  // A block with a name and no policy does nothing.
  oneOf: { document: ['policy'] },
  mayBeEmpty: true,
  needOnlyParent: NEED_ONLY_ROLE,
  importId: (policy) => hcl.string`${roleOf(policy)}:${policy.value('name')}`,
  names: (words) => [asName(words.text('name')), words.isLoop ? words.ofCollection : words.ofValue('name')],
  exclusive: {
    ...EXCLUSIVE,
    type: 'aws_iam_role_policies_exclusive',
    needs: { provider: AWS, since: '5.68', otherwise: WITHOUT },
    list: 'policy_names',
    of: 'name',
  },
};

const MANAGED: Extraction = {
  type: 'aws_iam_role_policy_attachment',
  parent: { role: 'id' },
  key: [],
  spread: { managed_policy_arns: 'ids' },
  rename: { managed_policy_arns: 'policy_arn' },
  needOnlyParent: NEED_ONLY_ROLE,
  importId: (policy) => hcl.string`${roleOf(policy)}/${policy.value('managed_policy_arns')}`,
  names: (words) => [
    asName(words.text('managed_policy_arns')?.replace(/.*[/:]/, '')),
    words.ofValue('managed_policy_arns'),
  ],
  exclusive: {
    ...EXCLUSIVE,
    type: 'aws_iam_role_policy_attachments_exclusive',
    needs: { provider: AWS, since: '5.72', otherwise: WITHOUT },
    list: 'policy_arns',
    of: 'policy_arn',
    addsMissing: true,
  },
};

export function policyFacts(isExclusive: boolean): Record<string, Extraction> {
  const kept = ({ exclusive, ...facts }: Extraction): Extraction =>
    isExclusive && exclusive ? { ...facts, exclusive } : facts;
  return { managed_policy_arns: kept(MANAGED), inline_policy: kept(INLINE) };
}
