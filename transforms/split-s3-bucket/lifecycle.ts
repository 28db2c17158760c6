// What a `lifecycle_rule` sent to AWS, in the form that `aws_s3_bucket_lifecycle_configuration` reads back.
import type { NewBlock } from 'tf-codemod';
import { isSet, kept } from './formulas.js';

const HAS_TAGS = 'length(coalesce(tags, {})) > 0';
const ABORTS = 'coalesce(abort_incomplete_multipart_upload_days, 0) > 0';
const HAS_DAYS = 'coalesce(days, 0) > 0';
const DATE = `${isSet('date')} ? "\${date}T00:00:00Z" : null`;
const ACTIONS = ['expiration', 'transition', 'noncurrent_version_expiration', 'noncurrent_version_transition'];

export const LIFECYCLE_RULE: NewBlock = {
  from: 'lifecycle_rule',
  generated: 'id',
  body: {
    id: 'id',
    status: 'enabled ? "Enabled" : "Disabled"',
    // Every rule was sent with a filter, and with `and` for any tags, even one.
    filter: {
      body: {
        prefix: `${HAS_TAGS} ? null : prefix`,
        and: { when: HAS_TAGS, body: kept('prefix', 'tags') },
      },
    },
    abort_incomplete_multipart_upload: {
      when: ABORTS,
      body: { days_after_initiation: 'abort_incomplete_multipart_upload_days' },
    },
    expiration: [
      // Only the first of the three that was set was sent.
      {
        from: 'expiration',
        body: {
          date: DATE,
          days: `!(${isSet('date')}) && ${HAS_DAYS} ? days : null`,
          expired_object_delete_marker: `${isSet('date')} || ${HAS_DAYS} ? null : coalesce(expired_object_delete_marker, false)`,
        },
      },
      // A rule needs some action, so the provider added one that does nothing.
      {
        when: [...ACTIONS.map((action) => `${action} == null`), `!(${ABORTS})`].join(' && '),
        body: { expired_object_delete_marker: 'false' },
      },
    ],
    transition: {
      from: 'transition',
      body: { date: DATE, days: `${isSet('date')} ? null : coalesce(days, 0)`, ...kept('storage_class') },
    },
    noncurrent_version_expiration: { from: 'noncurrent_version_expiration', body: { noncurrent_days: 'days' } },
    noncurrent_version_transition: {
      from: 'noncurrent_version_transition',
      body: { noncurrent_days: 'coalesce(days, 0)', ...kept('storage_class') },
    },
  },
};
