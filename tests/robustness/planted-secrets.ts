// Trees that have a site of every built-in transform, each of which reads one value, and the places that it can come from.
import { PROVIDER } from '../cli/running.js';

export interface Tree {
  files: Record<string, string>;
  flags?: string[];
  env?: Record<string, string>;
}

const copy = (alias: string, value: string) => `resource "aws_sqs_queue" "jobs_${alias}" {
  count    = var.home == "${alias}" ? 1 : 0
  provider = aws.${alias}
  name     = ${value}
}
`;

/** The sites in `dir`. Each has the value of `local.planted` where it would become a key, an id or a part of an address. */
function sites(dir: string, planted: string) {
  return {
    [`${dir}/planted.tf`]: `locals {\n  planted = ${planted}\n}\n`,
    [`${dir}/sites.tf`]: `locals {
  names = ["first", local.planted]
  paths = { for name in local.names : name => "/path" }
}

resource "terraform_data" "counted" {
  count = length(local.names)
  input = local.names[count.index]
}

resource "aws_subnet" "pinned" {
  count      = length(local.names)
  cidr_block = cidrsubnet("10.0.0.0/16", 8, count.index)
}

resource "terraform_data" "by_id" {
  for_each = toset(terraform_data.counted[*].id)
  input    = each.key
}

resource "aws_route_table" "split" {
  vpc_id = "vpc-1"

  dynamic "route" {
    for_each = local.names
    content {
      destination_prefix_list_id = route.value
      gateway_id                 = "igw-1"
    }
  }
}

resource "aws_cloudfront_distribution" "ordered" {
  dynamic "ordered_cache_behavior" {
    for_each = local.paths
    content {
      target_origin_id = ordered_cache_behavior.key
    }
  }
}

resource "aws_ebs_volume" "misfiled" {
  kms_key_id = "alias/\${local.planted}"
}

resource "aws_ec2_transit_gateway_peering_attachment" "edge" {
  for_each                = local.paths
  transit_gateway_id      = "tgw-1"
  peer_transit_gateway_id = each.key
  peer_region             = "us-east-1"
}

resource "aws_ec2_transit_gateway_peering_attachment_accepter" "edge" {
  for_each                      = local.paths
  transit_gateway_attachment_id = aws_ec2_transit_gateway_peering_attachment.edge[each.key].id
}

module "copies" {
  source    = "./copies"
  for_each  = local.paths
  home      = "east"
  name      = each.key
  providers = { aws.east = aws, aws.west = aws }
}
`,
    [`${dir}/copies/main.tf`]: `terraform {
  required_providers {
    aws = {
      source                = "hashicorp/aws"
      configuration_aliases = [aws.east, aws.west]
    }
  }
}

variable "home" {}
variable "name" {}

${copy('east', 'var.name')}
${copy('west', 'var.name')}`,
  };
}

function resourceInState(type: string, name: string, instances: object[], more = {}) {
  return { mode: 'managed', type, name, instances, ...more };
}

/** The instances that the moves of `counted` and `by_id` start from. */
function deployed(value: string, more = {}) {
  const counted = ['first', value].map((input, i) => ({
    index_key: i,
    attributes: { id: `id-${i}`, input: { value: input, type: 'string' } },
  }));
  const byId = ['id-0', 'id-1'].map((id) => ({ index_key: id, attributes: { id: `of-${id}` } }));
  return [
    resourceInState('terraform_data', 'counted', counted, more),
    resourceInState('terraform_data', 'by_id', byId, more),
  ];
}

const stateText = (resources: object[], outputs = {}) => JSON.stringify({ version: 4, outputs, resources });

const shownText = (resources: object[], outputs = {}) =>
  JSON.stringify({ format_version: '1.0', values: { outputs, root_module: { resources } } });

const planText = (resources: object[], value: string, sensitive: boolean) =>
  JSON.stringify({
    format_version: '1.2',
    variables: { v: { value } },
    planned_values: {},
    prior_state: JSON.parse(shownText(resources)),
    configuration: { root_module: { variables: { v: { sensitive } } } },
  });

/** By place, the tree in which `value` comes from there. Without `isMarked`, nothing says that it is a secret. */
export function treesOf(value: string, isMarked: boolean): Record<string, Tree> {
  const mark = `  sensitive = ${isMarked}\n`;
  const variable = (more = '') => `variable "v" {\n  type      = string\n${mark}${more}}\n`;
  const PLAIN = 'variable "v" {\n  type = string\n}\n';
  const assignment = `v = "${value}"\n`;
  const state = { 'app/terraform.tfstate': stateText(deployed(value)) };
  const root = (code: string, files = {}, planted = 'var.v') => ({
    files: { ...sites('app', planted), ...state, 'app/main.tf': `${PROVIDER}\n${code}`, ...files },
  });
  const given = (code: string, files = {}, planted = 'var.v') =>
    root(PLAIN + code, { 'app/terraform.tfvars': assignment, ...files }, planted);
  const unit = (code: string) => ({
    files: {
      ...sites('app', 'var.v'),
      'app/main.tf': `${PROVIDER}\n${variable()}`,
      'live/terragrunt.hcl': `terraform {\n  source = "../app"\n}\n\n${code}`,
      'live.json': stateText(deployed(value)),
    },
    flags: ['--state', 'live=live.json'],
  });
  const calling = (argument: string) => `module "child" {\n  source = "./child"\n  v      = ${argument}\n}\n`;
  const HOLDER = 'resource "terraform_data" "holder" {\n  triggers_replace = var.v\n}\n';
  const holder = resourceInState('terraform_data', 'holder', [
    {
      attributes: { id: 'held', triggers_replace: { value, type: 'string' } },
      sensitive_attributes: isMarked ? [[{ type: 'get_attr', value: 'triggers_replace' }]] : [],
    },
  ]);
  const shown = (name: string, index: string | number | undefined, values: object, marks = {}) => ({
    address: `terraform_data.${name}${index === undefined ? '' : `[${JSON.stringify(index)}]`}`,
    mode: 'managed',
    type: 'terraform_data',
    name,
    index,
    values,
    sensitive_values: marks,
  });
  const resources = [
    ...['first', value].map((input, i) => shown('counted', i, { id: `id-${i}`, input })),
    ...['id-0', 'id-1'].map((id) => shown('by_id', id, { id: `of-${id}` })),
    shown('holder', undefined, { id: 'held', triggers_replace: value }, { triggers_replace: isMarked }),
  ];
  const { 'app/terraform.tfstate': _, ...stateless } = given(HOLDER).files;

  const planned = (code: string, isMarkedInPlan: boolean) => ({
    files: {
      ...sites('app', 'var.v'),
      'app/main.tf': `${PROVIDER}\n${code}`,
      'plan.json': planText(resources.slice(0, -1), value, isMarkedInPlan),
    },
    flags: ['--state', 'app=plan.json'],
  });

  return {
    'a default': root(variable(`  default   = "${value}"\n`)),
    'terraform.tfvars': root(variable(), { 'app/terraform.tfvars': assignment }),
    'an automatic variable file': root(variable(), { 'app/a.auto.tfvars': assignment }),
    'a variable file in JSON': root(variable(), { 'app/terraform.tfvars.json': JSON.stringify({ v: value }) }),
    '--var-file': { ...root(variable(), { 'v.txt': assignment }), flags: ['--var-file', 'v.txt'] },
    '--var': { ...root(variable()), flags: ['--var', `v=${value}`] },
    TF_VAR_: { ...root(variable()), env: { TF_VAR_v: value } },
    TF_CLI_ARGS: { ...root(variable()), env: { TF_CLI_ARGS: `-var v=${value}` } },
    "a unit's inputs": unit(`inputs = {\n  ${assignment}}\n`),
    'a file that a unit generates': unit(
      `generate "v" {\n  path      = "v.auto.tfvars"\n  if_exists = "overwrite"\n  contents  = ${JSON.stringify(assignment)}\n}\n`,
    ),
    'file()': root(
      calling('local.planted'),
      { 'app/v.json': JSON.stringify({ name: value }), 'app/child/main.tf': variable() },
      'jsondecode(file("${path.module}/v.json")).name',
    ),
    "a caller's argument": {
      files: {
        ...sites('app/child', 'var.v'),
        'app/child/main.tf': variable(),
        'app/main.tf': `${PROVIDER}\n${calling(`"${value}"`)}`,
        'app/terraform.tfstate': stateText(deployed(value, { module: 'module.child' })),
      },
    },
    "a called module's variable": given(calling('var.v'), { 'app/child/main.tf': variable() }),
    "a called module's output": given(
      calling('var.v'),
      { 'app/child/main.tf': `${PLAIN}output "v" {\n  value     = var.v\n${mark}}\n` },
      'module.child.v',
    ),
    'sensitive()': given('', {}, isMarked ? 'sensitive(var.v)' : 'var.v'),
    'sensitive() elsewhere': given(`locals {\n  other = ${isMarked ? 'sensitive(var.v)' : 'var.v'}\n}\n`),
    'sensitive_attributes in state': given(HOLDER, {
      'app/terraform.tfstate': stateText([...deployed(value), holder]),
    }),
    'sensitive_values in state': {
      files: {
        ...stateless,
        'shown.json': shownText(resources),
      },
      flags: ['--state', 'app=shown.json'],
    },
    'an output in state': given('', {
      'app/terraform.tfstate': stateText(deployed(value), { v: { value, type: 'string', sensitive: isMarked } }),
    }),
    'an output in shown state': {
      files: { ...stateless, 'shown.json': shownText(resources.slice(0, -1), { v: { value, sensitive: isMarked } }) },
      flags: ['--state', 'app=shown.json'],
    },
    "a plan's variable": planned(variable(), false),
    'a variable that only a plan marks': planned(PLAIN, isMarked),
    'state alone': root(variable()),
    "another environment's file": root(variable(), {
      'app/dev.tfvars': 'v = "other"\n',
      'app/prod.tfvars': assignment,
    }),
  };
}
