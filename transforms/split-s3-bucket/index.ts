import { type Block, type Change, defineTransform, extractSettings, type Module } from 'tf-codemod';
import { mfaDelete, UNSPLIT, unsplitSetting } from './checks.js';
import { beforeTheirTargets } from './logging.js';
import { mayBePrivate, SETTING_NAMES, settingsOf } from './settings.js';

export const splitS3Bucket = defineTransform({
  name: 'split-s3-bucket',
  summary: 'Give each inline setting of a bucket its own resource',
  keepsPlan: true,
  afterwards:
    'A split bucket loses a setting when its resource goes. Inline, a setting that was taken out stayed in force.',
  select,

  rewrite(bucket, change) {
    const refusal = unsplitSetting(bucket) ?? mfaDelete(bucket);
    if (refusal) return change.refuse(refusal);
    extractSettings(change, bucket, settingsOf(bucket));
    advise(bucket, change);
  },
});

function select(module: Module): Block[] {
  const buckets = module
    .find('resource', { type: 'aws_s3_bucket' })
    .filter((bucket) => [...SETTING_NAMES, ...UNSPLIT].some((name) => bucket.has(name)));
  return beforeTheirTargets([...buckets]);
}

function advise(bucket: Block, change: Change): void {
  if (mayBePrivate(bucket) && bucket.attribute('acl')?.value.literal === undefined) {
    change.warn(
      'A private bucket gets no aws_s3_bucket_acl, which would fail where ACLs are off. Destroying one resets nothing, so a bucket that is set back to "private" keeps its old ACL: reset that by hand.',
    );
  }
  if (bucket.has('lifecycle_rule') && bucket.module.isDeployed) {
    change.note(
      'If its lifecycle rules were last written before September 2024, the plan also updates transition_default_minimum_object_size. Set that to "varies_by_storage_class" to keep it.',
    );
  }
}
