import { type Block, defineTransform } from 'tf-codemod';
import { isRefusal } from '#analysis';
import { combined } from './finding.js';
import { faultyArguments, findingsOf, RESOURCE_TYPES } from './rules.js';

export const fixPerpetualDiffs = defineTransform<Block>({
  name: 'fix-perpetual-diffs',
  summary: 'Put each id under the argument that AWS reports it under',
  keepsPlan: true,
  keepsToVersions: {},
  afterwards: 'The next plan no longer shows these resources as changed or replaced.',

  select: (module, context) =>
    module
      .find('resource', { type: RESOURCE_TYPES })
      .filter((resource: Block) => context.isAllowed(resource) && findingsOf(resource).length > 0),

  rewrite(resource, change, context) {
    const finding = combined(findingsOf(resource));
    if (isRefusal(finding)) return change.refuse(finding);
    finding(change, context);
    if (change.expected.some(({ effect }) => effect.kind === 'creates')) return;
    change.expect('settles', resource, { arguments: [...faultyArguments(resource), 'lifecycle.ignore_changes'] });
  },
});
