// Many sites of each of the other transforms in one module.
import { rootWith, type Tree, times } from '../trees.js';
import { type Dimension, type Dimensions, dryRunOf } from './dimension.js';

const NETWORK = 'resource "aws_vpc" "main" {}\n\nresource "aws_nat_gateway" "main" {}\n';

function table(index: number, target: string = 'nat_gateway_id'): string {
  return `resource "aws_route_table" "t${index}" {
  vpc_id = aws_vpc.main.id

  route {
    cidr_block = "0.0.0.0/0"
    ${target} = aws_nat_gateway.main.id
  }
}
`;
}

function tablesWith(size: number, reader: (tables: readonly string[]) => string): Tree {
  return rootWith([
    NETWORK,
    ...times(size, (index) => table(index)),
    reader(times(size, (index) => `aws_route_table.t${index}`)),
  ]);
}

const listLines = (elements: readonly string[]): string => `[\n${elements.map((each) => `    ${each},\n`).join('')}  ]`;

function keyedByIds(index: number): string {
  return `resource "aws_subnet" "s${index}" {
  count = length(var.zones)

  availability_zone = var.zones[count.index]
}

resource "aws_efs_mount_target" "m${index}" {
  for_each = toset(aws_subnet.s${index}[*].id)

  subnet_id = each.key
}
`;
}

function orderedByKey(index: number): string {
  return `variable "behaviors_${index}" {
  default = { images = "/img/*", api = "/api/*" }
}

resource "aws_cloudfront_distribution" "d${index}" {
  dynamic "ordered_cache_behavior" {
    for_each = var.behaviors_${index}
    content {
      target_origin_id = ordered_cache_behavior.key
      path_pattern     = ordered_cache_behavior.value
    }
  }
}
`;
}

function peering(index: number): string {
  return `resource "aws_ec2_transit_gateway" "g${index}" {}

resource "aws_ec2_transit_gateway_peering_attachment" "p${index}" {
  transit_gateway_id      = aws_ec2_transit_gateway.g${index}.id
  peer_transit_gateway_id = aws_ec2_transit_gateway.hub.id
  peer_region             = "us-east-1"
}

resource "aws_ec2_transit_gateway_peering_attachment_accepter" "p${index}" {
  transit_gateway_attachment_id = aws_ec2_transit_gateway_peering_attachment.p${index}.id
}
`;
}

function providerCopies(size: number): Tree {
  const aliases = ['shared', 'prod'];
  const copy = (index: number, alias: string): string => `resource "aws_sqs_queue" "q${index}_${alias}" {
  count    = var.home_provider == "${alias}" ? 1 : 0
  provider = aws.${alias}
  name     = "q${index}"
}
`;
  const header = `terraform {
  required_providers {
    aws = {
      source                = "hashicorp/aws"
      configuration_aliases = [aws.shared, aws.prod]
    }
  }
}

variable "home_provider" {}
`;
  const call = `module "queues" {
  source        = "./queues"
  home_provider = "prod"

  providers = {
    aws.shared = aws.shared
    aws.prod   = aws.prod
  }
}
`;
  const providers = aliases.map((alias) => `provider "aws" {\n  alias  = "${alias}"\n  region = "us-east-1"\n}\n`);
  const copies = times(size, (index) => aliases.map((alias) => copy(index, alias))).flat();
  return [...rootWith([...providers, call]), ['queues/main.tf', [header, ...copies].join('\n')]];
}

function sitesOf(transform: string, treeOf: Dimension['treeOf'], flags: readonly string[] = []): Dimensions {
  const command = [...dryRunOf(transform), ...flags];
  return { [transform]: { name: `sites of \`${transform}\``, size: 100, command, treeOf } };
}

export const TRANSFORMS: Dimensions = {
  'tables-in-depends-on': {
    name: 'route tables that one `depends_on` names',
    size: 300,
    command: dryRunOf('split-inline-routes'),
    treeOf: (size) =>
      tablesWith(size, (tables) => `resource "aws_instance" "web" {\n  depends_on = ${listLines(tables)}\n}\n`),
  },
  'tables-in-argument': {
    name: 'route tables that one argument reads',
    size: 300,
    command: dryRunOf('split-inline-routes'),
    treeOf: (size) =>
      tablesWith(
        size,
        (tables) =>
          `resource "terraform_data" "probe" {\n  input = ${listLines(tables.map((each) => `${each}.id`))}\n}\n`,
      ),
  },
  ...sitesOf(
    'stable-for-each-keys',
    (size) =>
      rootWith([
        'variable "zones" {\n  type    = list(string)\n  default = ["a", "b"]\n}\n',
        ...times(size, keyedByIds),
      ]),
    ['--undeployed'],
  ),
  ...sitesOf('stable-block-order', (size) => rootWith(times(size, orderedByKey))),
  ...sitesOf('merge-provider-copies', providerCopies),
  ...sitesOf('accepter-data-source', (size) =>
    rootWith(['resource "aws_ec2_transit_gateway" "hub" {}\n', ...times(size, peering)]),
  ),
  ...sitesOf('fix-perpetual-diffs', (size) =>
    rootWith([NETWORK, ...times(size, (index) => table(index, 'gateway_id'))]),
  ),
};
