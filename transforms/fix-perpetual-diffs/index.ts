import { type Block, defineTransform } from 'tf-codemod';
import { isRefusal } from '#analysis';
import type { Cure } from './finding.js';
import { findingsOf, RESOURCE_TYPES } from './rules.js';

export const fixPerpetualDiffs = defineTransform<Block>({
  name: 'fix-perpetual-diffs',
  summary: 'Put each id under the argument that AWS reports it under',
  afterwards: 'The next plan no longer shows these resources as changed or replaced.',

  select: (module) =>
    module.find('resource', { type: RESOURCE_TYPES }).filter((resource: Block) => findingsOf(resource).length > 0),

  rewrite(resource, change, context) {
    const findings = findingsOf(resource);
    const refusal = findings.find(isRefusal);
    if (refusal) return change.refuse(refusal);
    for (const cure of findings as Cure[]) cure(change, context);
    if (change.expected.length === 0) change.expect('settles', resource);
  },
});
