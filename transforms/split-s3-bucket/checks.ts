// The buckets that cannot be split as they are.
import { type Block, inlineBlocks, type Refusal } from 'tf-codemod';

/** Their resources need what the code does not have: the bucket's owner, and the form in which AWS holds each rule. */
export const UNSPLIT = ['grant', 'replication_configuration'];

export function unsplitSetting(bucket: Block): Refusal | undefined {
  const at = UNSPLIT.flatMap((name) => bucket.blocks(name).first() ?? [])[0];
  return (
    at && {
      code: 'unsplit-setting',
      reason: `The bucket has ${at.type}, whose import cannot be shown to be clean from the code alone.`,
      hint: `Move that to ${at.type === 'grant' ? 'aws_s3_bucket_acl' : 'aws_s3_bucket_replication_configuration'} by hand, import it, and run again.`,
      at,
    }
  );
}

/** Each change to such a versioning needs a code from the root user's device. */
export function mfaDelete(bucket: Block): Refusal | undefined {
  const mayBeOn = (value: unknown): boolean => value !== null && value !== false && value !== 'false';
  const at = inlineBlocks(bucket, 'versioning')
    .find((block) => block.values('mfa_delete').some(({ mfa_delete: value }) => mayBeOn(value)))
    ?.argument('mfa_delete');
  return (
    at && {
      code: 'mfa-delete',
      reason: 'mfa_delete may be on, and aws_s3_bucket_versioning then needs a code from a device for each change.',
      hint: 'If it is off everywhere, take the argument out and run again. Otherwise split the versioning by hand.',
      at,
    }
  );
}
