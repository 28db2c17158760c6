import { defineTransform, extractBlocks, hasNestedBlocks } from 'tf-codemod';
import { groupByName, ruleDeclaredTwice } from './checks.js';
import { whyClassic } from './choice.js';
import { addRuleLookup } from './lookup.js';
import { classicRule, DIRECTIONS, vpcRule } from './rules.js';

export const splitSecurityGroupRules = defineTransform({
  name: 'split-security-group-rules',
  summary: 'Give each inline rule of a security group its own resource',
  keepsPlan: true,
  afterwards: 'A split group no longer revokes the rules that others add to it.',
  select: (module) =>
    module
      .find('resource', { type: 'aws_security_group' })
      .filter((group) => DIRECTIONS.some((direction) => hasNestedBlocks(group, direction))),

  rewrite(group, change) {
    const why = whyClassic(group);
    if (why) change.note(`Its rules become aws_security_group_rule, since ${why}.`);
    const ruleIds = why ? undefined : addRuleLookup(group, change);
    const facts = DIRECTIONS.map((direction) => [
      direction,
      ruleIds ? vpcRule(group, direction, ruleIds) : classicRule(group, direction),
    ]);
    extractBlocks(change, group, Object.fromEntries(facts));
    const refusal = groupByName(group) ?? ruleDeclaredTwice(group);
    if (refusal) change.refuse(refusal);
  },
});
