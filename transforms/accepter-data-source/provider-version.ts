import type { Module, Refusal } from 'tf-codemod';
import { parseConstraint, supportFor } from '#analysis';
import { topLevelBlocks, withCallers } from '../shared/modules.js';
import { fileAndLine } from '../shared/wording.js';
import { LOOKUP } from './names.js';

const SINCE = '4.28';

/** Why the AWS provider of a module, or of one that calls it, cannot have the lookup; undefined if it can. */
export function providerTooOld(own: Module): Refusal | undefined {
  for (const module of withCallers(own)) {
    const required = topLevelBlocks(module, 'terraform').flatMap((block) => [
      ...block.find('attribute', { name: 'aws' }),
    ]);
    const versions = [
      ...required,
      ...required.flatMap((entry) => [...entry.find('property', { name: 'version' })]),
      ...topLevelBlocks(module, 'provider').flatMap(
        (block) => (block.name === 'aws' && block.attribute('version')) || [],
      ),
    ];
    const cap = versions.find(
      ({ value: { literal } }) =>
        typeof literal === 'string' && supportFor(SINCE, [parseConstraint(literal, '')]).verdict === 'none',
    );
    if (!cap) continue;
    return {
      code: 'provider-too-old',
      reason: `The ${LOOKUP} data source came with AWS provider ${SINCE}, and ${fileAndLine(cap)} admits no such release.`,
      hint: 'Upgrade the provider and raise that constraint.',
      at: cap,
    };
  }
  return undefined;
}
