import type { Module, Refusal } from 'tf-codemod';
import { awsConstraintBelow } from '../aws/aws-release.js';
import { withCallers, fileAndLine } from '#analysis';
import { LOOKUP } from './names.js';

const SINCE = '4.28';

/** Why the AWS provider of a module, or of one that calls it, cannot have the lookup; undefined if it can. */
export function providerTooOld(own: Module): Refusal | undefined {
  const cap = awsConstraintBelow(SINCE, withCallers(own));
  return (
    cap && {
      code: 'provider-too-old',
      reason: `The ${LOOKUP} data source came with AWS provider ${SINCE}, and ${fileAndLine(cap)} admits no such release.`,
      hint: 'Upgrade the provider and raise that constraint.',
      at: cap,
    }
  );
}
