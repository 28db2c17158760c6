// The facts of the AWS provider that turn a group's `ingress` and `egress` into either kind of rule.
import { type Block, type ExtractedBlock, type Extraction, type Fragment, hcl, inlineBlocks } from 'tf-codemod';
import { withRegion } from '../aws/provider.js';
import { namesForRule } from './names.js';
import { ICMP, REPORTED_PROTOCOL, reportedProtocol } from './protocols.js';

export const DIRECTIONS = ['ingress', 'egress'] as const;
export type Direction = (typeof DIRECTIONS)[number];

export const PORTS = ['from_port', 'to_port'] as const;

/** The argument of `aws_vpc_security_group_*_rule` for each inline list of sources. */
export const SOURCES = {
  cidr_blocks: 'cidr_ipv4',
  ipv6_cidr_blocks: 'cidr_ipv6',
  prefix_list_ids: 'prefix_list_id',
  security_groups: 'referenced_security_group_id',
} as const;

const COMMON = {
  parent: { security_group_id: 'id' },
  key: ['protocol', ...PORTS],
  arguments: ['description'],
  spread: {
    cidr_blocks: 'values',
    ipv6_cidr_blocks: 'values',
    prefix_list_ids: 'ids',
    security_groups: 'ids',
    self: 'switch',
  },
  inherit: ['region'],
  // These put something of their own on a group, and have no use for its other rules.
  needOnlyParent: [
    'aws_ec2_tag',
    'aws_security_group_rule',
    'aws_vpc_security_group_egress_rule',
    'aws_vpc_security_group_ingress_rule',
  ],
  names: namesForRule,
} as const satisfies Partial<Extraction>;

/** `ruleIds` is the lookup from what a rule allows to its id. */
export function vpcRule(group: Block, direction: Direction, ruleIds: Fragment): Extraction {
  // A protocol that is spelt otherwise than AWS reports it would be updated after its import.
  const protocol = hasOtherSpelling(group, direction) ? REPORTED_PROTOCOL : 'protocol';
  const port = (name: string): string => `contains(["-1", "all"], lower(protocol)) ? null : ${name}`;
  return {
    ...COMMON,
    type: `aws_vpc_security_group_${direction}_rule`,
    rename: { ...SOURCES, self: SOURCES.security_groups, protocol: 'ip_protocol' },
    values: {
      protocol,
      from_port: port('from_port'),
      to_port: port('to_port'),
      description: 'description != "" ? description : null',
      self: 'parent.id',
    },
    importId(rule) {
      const [from, to] = PORTS.map((name) => rule.value(name));
      const source = rule.value(rule.list === 'self' ? 'parent.id' : (rule.list as string));
      const key = hcl.string`${rule.parent('id')} ${direction} ${rule.value(protocol)} ${from} ${to} ${source}`;
      return withRegion(group, rule, hcl`${ruleIds}[${key}]`);
    },
    lifecycle: (rule) => (group.module.isDeployed ? ignoreAnyCode(rule) : undefined),
  };
}

function hasOtherSpelling(group: Block, direction: Direction): boolean {
  return inlineBlocks(group, direction).some((block) =>
    [block.argument('protocol')?.literal, ...block.values('protocol').map(({ protocol }) => protocol)].some(
      (protocol) => protocol !== undefined && reportedProtocol(protocol) !== `${protocol as string}`,
    ),
  );
}

function ignoreAnyCode(rule: ExtractedBlock): Fragment | undefined {
  const isIcmp = ICMP.includes(reportedProtocol(rule.literal('protocol')) ?? '');
  const ports = PORTS.filter((name) => isIcmp && String(rule.literal(name)) === '-1');
  if (ports.length === 0) return undefined;
  return hcl.body`${hcl.raw('# An import reads -1 as null, and a new rule needs -1.')}
    ignore_changes = [${ports.map(hcl.raw)}]`;
}

export function classicRule(group: Block, direction: Direction): Extraction {
  return {
    ...COMMON,
    type: 'aws_security_group_rule',
    constants: { type: direction },
    rename: { security_groups: 'source_security_group_id' },
    // Any change to a list replaces the rule, which would revoke its other sources for a moment. So each has just one.
    values: {
      cidr_blocks: '[cidr_blocks]',
      ipv6_cidr_blocks: '[ipv6_cidr_blocks]',
      prefix_list_ids: '[prefix_list_ids]',
    },
    importId(rule) {
      const [from, to] = PORTS.map((name) => rule.value(name));
      const source = rule.list === 'self' ? 'self' : rule.value(rule.list as string);
      const id = hcl.string`${rule.parent('id')}_${direction}_${rule.value('lower(protocol)')}_${from}_${to}_${source}`;
      return withRegion(group, rule, id);
    },
  };
}
