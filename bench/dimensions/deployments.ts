// More roots, environments and callers for the same code.
import { countedQueue, NAMES_INPUT, PROVIDER, rootWith, type Tree, times } from '../trees.js';
import { type Dimensions, DRY_RUN } from './dimension.js';

const QUEUES = [NAMES_INPUT, countedQueue('jobs', 'var.names')];
const MODULE: Tree = [['modules/queues/main.tf', QUEUES.join('\n')]];
const SHARED_LIST = 'names = ["a", "b", "c"]\n';
const STAGE_INPUT = 'variable "stage" {\n  type = string\n}\n';
const TOPIC = 'resource "aws_sns_topic" "alerts" {\n  name = "alerts-${var.stage}"\n}\n';

const listOf = (index: number): string => `["a-${index}", "b-${index}", "c-${index}"]`;

/** Each file is an environment of every root, unless it is named after one. */
function besideVariableFiles(roots: number, files: number, fileName: string): Tree {
  return [
    ...times(roots, (index) => rootWith([STAGE_INPUT, ...QUEUES, TOPIC], `live/root-${index}`)).flat(),
    ...times(files, (index): Tree[number] => [
      `vars/${fileName}-${index}.tfvars`,
      `stage = "stage-${index}"\n${SHARED_LIST}`,
    ]),
  ];
}

/** The environments have the list in different orders, so each needs a script of its own. */
export function environments(size: number): Tree {
  const file = (index: number): Tree[number] => [
    `stage-${index}.tfvars`,
    `stage = "stage-${index}"\nnames = ${index % 2 === 0 ? '["a", "b", "c"]' : '["c", "a", "b"]'}\n`,
  ];
  return [...rootWith([STAGE_INPUT, ...QUEUES, TOPIC]), ...times(size, file)];
}

function call(index: number, source: string): string {
  return `module "queues_${index}" {\n  source = "${source}"\n  names  = ${listOf(index)}\n}\n`;
}

function unit(index: number): Tree[number] {
  const text = `include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../modules/queues"
}

inputs = {
  names = ${listOf(index)}
}
`;
  return [`live/unit-${index}/terragrunt.hcl`, text];
}

const ROOT_HCL = `generate "provider" {\n  path      = "provider.tf"\n  if_exists = "overwrite"\n  contents  = <<EOF\n${PROVIDER}EOF\n}\n`;

export const DEPLOYMENTS: Dimensions = {
  'named-files': {
    name: 'roots beside a variable file named after each',
    size: 40,
    command: DRY_RUN,
    treeOf: (size) => besideVariableFiles(size, size, 'root'),
  },
  'shared-files': {
    name: 'roots beside as many variable files that all of them may use',
    size: 40,
    command: DRY_RUN,
    treeOf: (size) => besideVariableFiles(size, size, 'stage'),
  },
  'roots-of-25-stages': {
    name: 'roots beside 25 variable files that all of them may use',
    size: 40,
    command: DRY_RUN,
    treeOf: (size) => besideVariableFiles(size, 25, 'stage'),
  },
  'own-files': {
    name: 'variable files of one root',
    size: 300,
    command: DRY_RUN,
    treeOf: (size) => besideVariableFiles(1, size, 'stage'),
  },
  environments: {
    name: 'environments that share a list, with `--state-commands`',
    size: 30,
    command: [...DRY_RUN, '--state-commands'],
    treeOf: environments,
  },
  calls: {
    name: 'calls of a module in one root',
    size: 100,
    command: DRY_RUN,
    treeOf: (size) => [...MODULE, ...rootWith(times(size, (index) => call(index, './modules/queues')))],
  },
  callers: {
    name: 'roots that call one module',
    size: 100,
    command: DRY_RUN,
    treeOf: (size) => [
      ...MODULE,
      ...times(size, (index) => rootWith([call(index, '../../modules/queues')], `live/root-${index}`)).flat(),
    ],
  },
  units: {
    name: 'Terragrunt units of one module',
    size: 100,
    command: DRY_RUN,
    treeOf: (size) => [...MODULE, ['live/root.hcl', ROOT_HCL], ...times(size, unit)],
  },
};
