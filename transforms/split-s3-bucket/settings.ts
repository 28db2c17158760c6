// The facts of the AWS provider that turn each inline setting of a bucket into its resource.
import { type Block, type Body, type ExtractedBlock, type Fragment, hcl, type Setting } from 'tf-codemod';
import { AWS, withRegion } from '../aws/provider.js';
import { isSet, kept } from './formulas.js';
import { LIFECYCLE_RULE } from './lifecycle.js';
import { logsToItself } from './logging.js';

type Facts = Omit<Setting, 'parent' | 'importId'>;

const WEBSITE: Body = {
  ...kept('routing_rules'),
  // A website has exactly one of index_document and redirect_all_requests_to.
  index_document: { when: 'redirect_all_requests_to == null', body: { suffix: 'index_document' } },
  error_document: { when: isSet('error_document'), body: { key: 'error_document' } },
  redirect_all_requests_to: {
    when: 'index_document == null',
    body: {
      host_name: 'replace(redirect_all_requests_to, "/^https?:[/]{2}/", "")',
      protocol: 'try(regex("^(https?)://", redirect_all_requests_to)[0], null)',
    },
  },
};

const SETTINGS: Readonly<Record<string, Facts>> = {
  acl: { type: 'aws_s3_bucket_acl', when: 'acl != null', body: kept('acl') },
  policy: { type: 'aws_s3_bucket_policy', when: isSet('policy'), body: kept('policy') },
  // Off is "Disabled" on a bucket that never had versions and "Suspended" on any other, and no resource suits both.
  versioning: {
    type: 'aws_s3_bucket_versioning',
    isOneBlock: true,
    when: 'coalesce(enabled, false)',
    body: { versioning_configuration: { body: { status: '"Enabled"' } } },
    unused: ['mfa_delete'],
  },
  logging: {
    type: 'aws_s3_bucket_logging',
    isOneBlock: true,
    body: { target_bucket: 'target_bucket', target_prefix: 'target_prefix == null ? "" : target_prefix' },
  },
  server_side_encryption_configuration: {
    type: 'aws_s3_bucket_server_side_encryption_configuration',
    isOneBlock: true,
    body: {
      rule: {
        from: 'rule',
        body: {
          ...kept('bucket_key_enabled'),
          apply_server_side_encryption_by_default: {
            from: 'apply_server_side_encryption_by_default',
            body: kept('sse_algorithm', 'kms_master_key_id'),
          },
        },
      },
    },
  },
  website: {
    type: 'aws_s3_bucket_website_configuration',
    isOneBlock: true,
    body: WEBSITE,
    attributes: ['website_endpoint', 'website_domain'],
  },
  cors_rule: {
    type: 'aws_s3_bucket_cors_configuration',
    body: {
      cors_rule: {
        from: 'cors_rule',
        body: kept('allowed_headers', 'allowed_methods', 'allowed_origins', 'expose_headers', 'max_age_seconds'),
      },
    },
  },
  lifecycle_rule: { type: 'aws_s3_bucket_lifecycle_configuration', body: { rule: LIFECYCLE_RULE } },
  acceleration_status: {
    type: 'aws_s3_bucket_accelerate_configuration',
    when: 'acceleration_status != null',
    body: { status: 'acceleration_status' },
  },
  request_payer: {
    type: 'aws_s3_bucket_request_payment_configuration',
    when: 'request_payer != null',
    body: { payer: 'request_payer' },
  },
  object_lock_configuration: {
    type: 'aws_s3_bucket_object_lock_configuration',
    isOneBlock: true,
    when: 'rule != null',
    body: {
      rule: {
        from: 'rule',
        body: { default_retention: { from: 'default_retention', body: kept('mode', 'days', 'years') } },
      },
    },
    // The lock is switched on when the bucket is made, so the switch stays there. `false` would replace a locked bucket.
    leaves: { object_lock_enabled: 'object_lock_enabled == "Enabled" ? true : null' },
    unused: ['object_lock_enabled'],
    after: ['versioning'],
  },
};

export const SETTING_NAMES = Object.keys(SETTINGS);

/** These only name a bucket, or are another setting of it. */
const NEED_ONLY_BUCKET = [
  ...Object.values(SETTINGS).map(({ type }) => type),
  'aws_iam_group_policy',
  'aws_iam_policy',
  'aws_iam_role_policy',
  'aws_iam_user_policy',
  'aws_s3_bucket_ownership_controls',
  'aws_s3_bucket_public_access_block',
  'aws_s3_bucket_replication_configuration',
  'data.aws_iam_policy_document',
];

/** Those of them that AWS accepts, or that are accepted by AWS, only after a setting. */
const WAITING_FOR: Readonly<Record<string, readonly string[]>> = {
  acl: ['aws_s3_bucket_logging', 'aws_s3_bucket_ownership_controls', 'aws_s3_bucket_public_access_block'],
  policy: ['aws_s3_bucket_logging', 'aws_s3_bucket_public_access_block'],
  versioning: ['aws_s3_bucket_object_lock_configuration', 'aws_s3_bucket_replication_configuration'],
};

export function settingsOf(bucket: Block): Record<string, Setting> {
  const entries = Object.entries(SETTINGS).map(([name, facts]): [string, Setting] => {
    const idOf = (block: ExtractedBlock): Fragment =>
      name === 'acl' ? hcl.string`${block.parent('id')},${block.value('acl')}` : block.parent('id');
    const setting: Setting = {
      ...facts,
      ...(name === 'acl' && mayBePrivate(bucket) && { when: 'acl != null && acl != "private"' }),
      ...(name === 'logging' && logsToItself(bucket) && { after: ['acl', 'policy'] }),
      parent: { bucket: 'id' },
      inherit: ['region'],
      // From 4.0 to 4.8 a bucket took no inline settings, and before that it removed those that its code lacked.
      needs: { provider: AWS, since: '4.9' },
      needOnlyParent: NEED_ONLY_BUCKET.filter((type) => !WAITING_FOR[name]?.includes(type)),
      importId: (block) => withRegion(bucket, block, idOf(block)),
    };
    return [name, setting];
  });
  return Object.fromEntries(entries);
}

/**
 * "private" is what a new bucket has, and the resource fails on one whose ACLs are off. A bucket that has another ACL
 * everywhere has them on, and there the resource must stay to make it private again.
 */
export function mayBePrivate(bucket: Block): boolean {
  const acl = bucket.attribute('acl')?.value;
  if (!acl || acl.literal !== undefined) return acl?.literal === 'private';
  const values = acl.evaluate().map(({ value }) => value);
  return values.length === 0 || values.some((value) => typeof value !== 'string' || value === 'private');
}
