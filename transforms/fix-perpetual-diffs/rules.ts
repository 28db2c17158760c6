import type { Attribute, Block } from 'tf-codemod';
import { contentOf } from '#analysis';
import { ID_KINDS } from '../aws/id-kinds.js';
import { TARGET_ARGUMENTS } from '../aws/route-targets.js';
import type { Check, Finding } from './finding.js';
import { needsKeyArn } from './kms-keys.js';
import { ROUTE_TABLES, routeObjects, routeTarget } from './routes.js';
import { groupIdsBelongUnder } from './security-groups.js';

/** Arguments that accept a kind of id which AWS reports back in another form or place. */
interface Rule {
  readonly resources: readonly string[];
  /** The nested blocks that hold the arguments, if the resource itself does not. */
  readonly blocks?: readonly string[];
  readonly names: readonly string[];
  /** An argument beside those that the ids may go to. */
  readonly movesTo?: string;
  readonly check: Check;
}

const { defaultEbsKey, kmsAlias, kmsKeyId } = ID_KINDS;
const NO_ALIAS = needsKeyArn(kmsAlias, defaultEbsKey);
const ONLY_ARN = needsKeyArn(kmsKeyId, kmsAlias, defaultEbsKey);
const INSTANCES = ['aws_instance', 'aws_spot_instance_request'];
const GROUP_IDS = 'vpc_security_group_ids';
const TARGETS = [...TARGET_ARGUMENTS];

// This is an allow-list. Elsewhere the same names rightly take ids, and aws_kms_key_policy drifts when given an ARN.
const RULES: readonly Rule[] = [
  { resources: ['aws_route'], names: TARGETS, check: routeTarget },
  { resources: ROUTE_TABLES, blocks: ['route'], names: TARGETS, check: routeTarget },
  { resources: ROUTE_TABLES, names: ['route'], check: routeObjects },
  { resources: INSTANCES, names: ['security_groups'], movesTo: GROUP_IDS, check: groupIdsBelongUnder(GROUP_IDS) },
  {
    resources: INSTANCES,
    blocks: ['root_block_device', 'ebs_block_device'],
    names: ['kms_key_id'],
    check: ONLY_ARN,
  },
  {
    resources: [
      'aws_db_instance',
      'aws_docdb_cluster',
      'aws_ebs_snapshot_copy',
      'aws_ebs_volume',
      'aws_efs_file_system',
      'aws_elasticache_replication_group',
      'aws_rds_cluster',
      'aws_redshift_cluster',
    ],
    names: ['kms_key_id'],
    check: NO_ALIAS,
  },
  {
    resources: ['aws_db_instance', 'aws_rds_cluster', 'aws_rds_cluster_instance'],
    names: ['performance_insights_kms_key_id'],
    check: NO_ALIAS,
  },
  { resources: ['aws_neptune_cluster'], names: ['kms_key_arn'], check: NO_ALIAS },
  { resources: ['aws_dynamodb_table'], blocks: ['server_side_encryption'], names: ['kms_key_arn'], check: NO_ALIAS },
  {
    resources: ['aws_ecr_repository'],
    blocks: ['encryption_configuration'],
    names: ['kms_key'],
    check: ONLY_ARN,
  },
];

export const RESOURCE_TYPES: readonly string[] = [...new Set(RULES.flatMap(({ resources }) => resources))];

export function findingsOf(resource: Block): Finding[] {
  return rulesFor(resource).flatMap((rule) =>
    argumentsUnder(resource, rule).flatMap((argument) => rule.check(argument, hasRule) ?? []),
  );
}

/** The resource's own arguments and nested blocks that the cure of its faults changes. */
export function faultyArguments(resource: Block): string[] {
  return rulesFor(resource)
    .filter((rule) => argumentsUnder(resource, rule).some((argument) => rule.check(argument, hasRule)))
    .flatMap(({ blocks, names, movesTo }) => blocks ?? [...names, ...(movesTo === undefined ? [] : [movesTo])]);
}

function hasRule(argument: Attribute): boolean {
  const { top } = argument;
  return top?.keyword === 'resource' && rulesFor(top).some((rule) => argumentsUnder(top, rule).includes(argument));
}

function rulesFor({ type }: Block): Rule[] {
  return RULES.filter(({ resources }) => resources.includes(type));
}

function argumentsUnder(resource: Block, { blocks, names }: Rule): Attribute[] {
  const bodies = blocks?.flatMap((type) => [...resource.blocks(type)]).flatMap((block) => contentOf(block) ?? []);
  const holders = (bodies ?? [resource]).filter((body) => names.some((name) => body.attribute(name)));
  return holders.flatMap((body) => [...body.attributes().filter({ name: names })]);
}
