// What a `lifecycle_rule` sent to AWS, in the form that `aws_s3_bucket_lifecycle_configuration` reads back.
import type { NewBlock } from 'tf-codemod';
import { kept } from './formulas.js';

const HAS_TAGS = 'length(coalesce(tags, {})) > 0';
const ABORT_DAYS = 'coalesce(abort_incomplete_multipart_upload_days, 0)';
const MARKER = 'expired_object_delete_marker';
const DATE = `date != null ? "\${date}T00:00:00Z" : null`;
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
      when: `${ABORT_DAYS} > 0`,
      body: { days_after_initiation: 'abort_incomplete_multipart_upload_days' },
    },
    expiration: [
      // Only the first of the three that was set was sent. Both resources take 0 days for unset.
      {
        from: 'expiration',
        body: {
          date: DATE,
          days: `date != null || days == 0 && ${MARKER} != null ? null : days`,
          [MARKER]: `date != null || coalesce(days, 0) > 0 ? null : ${MARKER}`,
        },
      },
      // A rule needs some action, so the provider added one that does nothing.
      {
        when: [...ACTIONS.map((action) => `${action} == null`), `${ABORT_DAYS} < 1`].join(' && '),
        body: { [MARKER]: 'false' },
      },
    ],
    transition: {
      from: 'transition',
      body: { date: DATE, days: 'date != null ? null : days', ...kept('storage_class') },
    },
    noncurrent_version_expiration: { from: 'noncurrent_version_expiration', body: { noncurrent_days: 'days' } },
    noncurrent_version_transition: {
      from: 'noncurrent_version_transition',
      body: { noncurrent_days: 'coalesce(days, 0)', ...kept('storage_class') },
    },
  },
};
