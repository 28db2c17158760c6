import { type Block, type Change, defineTransform, extractSettings, hcl, type Module } from 'tf-codemod';
import { declaredStandalone, mfaDelete, UNSPLIT, unsplitSetting } from './checks.js';
import { mayBePrivate, SETTING_NAMES, settingsOf } from './settings.js';

export const splitS3Bucket = defineTransform({
  name: 'split-s3-bucket',
  summary: 'Give each inline setting of a bucket its own resource',
  keepsPlan: true,
  afterwards:
    'A split bucket loses a setting when its resource goes. Inline, a setting that was taken out stayed in force.',
  select,

  rewrite(bucket, change) {
    const settings = settingsOf(bucket);
    extractSettings(change, bucket, settings);
    keepObjectLock(bucket);
    advise(bucket, change);
    const refusal = unsplitSetting(bucket) ?? mfaDelete(bucket) ?? declaredStandalone(bucket, settings);
    if (refusal) change.refuse(refusal);
  },
});

/** The buckets that log come first, so that it is their logging, and not all of them, that waits for the target's settings. */
function select(module: Module): Block[] {
  const buckets = module
    .find('resource', { type: 'aws_s3_bucket' })
    .filter((bucket) => [...SETTING_NAMES, ...UNSPLIT].some((name) => bucket.has(name)));
  return [...buckets].toSorted((a, b) => Number(b.has('logging')) - Number(a.has('logging')));
}

/** The lock is switched on when the bucket is made, so the switch stays there. */
function keepObjectLock(bucket: Block): void {
  const block = bucket.blocks('object_lock_configuration').first();
  const given = (block?.blocks('content').first() ?? block)?.attribute('object_lock_enabled');
  if (!given || bucket.has('object_lock_enabled')) return;
  const collection = block?.attribute('for_each')?.value;
  block?.insertBefore(hcl`object_lock_enabled = ${collection ? hcl`length(${collection}) > 0` : true}`);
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
