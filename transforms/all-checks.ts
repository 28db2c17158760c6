import type { Transform } from 'tf-codemod';
import { accepterDataSource } from './accepter-data-source/index.js';
import { countToForEach } from './count-to-for-each/index.js';
import { fixPerpetualDiffs } from './fix-perpetual-diffs/index.js';
import { mergeProviderCopies } from './merge-provider-copies/index.js';
import { splitIamRolePolicies } from './split-iam-role-policies/index.js';
import { splitInlineRoutes } from './split-inline-routes/index.js';
import { splitS3Bucket } from './split-s3-bucket/index.js';
import { splitSecurityGroupRules } from './split-security-group-rules/index.js';
import { stableBlockOrder } from './stable-block-order/index.js';
import { stableForEachKeys } from './stable-for-each-keys/index.js';

/** Every built-in transform that needs no options, as `check --transform all` runs them. A release may add to these. */
export const allChecks: readonly Transform[] = [
  accepterDataSource,
  countToForEach,
  fixPerpetualDiffs,
  mergeProviderCopies,
  splitIamRolePolicies,
  splitInlineRoutes,
  splitS3Bucket,
  splitSecurityGroupRules,
  stableBlockOrder,
  stableForEachKeys,
];
