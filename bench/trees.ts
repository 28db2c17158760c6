import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

type Tree = readonly (readonly [path: string, text: string])[];

const PROVIDER = 'provider "aws" {\n  region = "us-east-1"\n}\n';

function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

function names(count: number): string {
  return `locals {\n  names = [\n${times(count, (index) => `    "name-${index}",\n`).join('')}  ]\n}\n`;
}

function countedQueue(name: string, list: string = 'local.names'): string {
  return `resource "aws_sqs_queue" "${name}" {
  count = length(${list})

  name = "${name}-\${${list}[count.index]}"
}

output "${name}" {
  value = aws_sqs_queue.${name}[*].arn
}
`;
}

export const SMALL_MODULE: Tree = [['main.tf', [PROVIDER, names(3), countedQueue('jobs')].join('\n')]];

function chainOfCalls(depth: number): Tree {
  const call = (source: string, list: string): string =>
    `module "next" {\n  source = "${source}"\n  names  = ${list}\n}\n`;
  const input = 'variable "names" {\n  type = list(string)\n}\n';
  return [
    ['main.tf', [PROVIDER, names(3), call('./modules/m0', 'local.names')].join('\n')],
    ...times(depth, (index): Tree[number] => {
      const body = index + 1 < depth ? call(`../m${index + 1}`, 'var.names') : countedQueue('jobs', 'var.names');
      return [`modules/m${index}/main.tf`, `${input}\n${body}`];
    }),
  ];
}

interface Dimension {
  readonly name: string;
  /** The smaller size; the larger is ten times that. */
  readonly size: number;
  treeOf(size: number): Tree;
}

/** count-to-for-each rewrites every site of these. */
export const DIMENSIONS: readonly Dimension[] = [
  {
    name: 'files',
    size: 300,
    treeOf: (size) =>
      times(size, (index) => SMALL_MODULE.map(([path, text]) => [`root-${index}/${path}`, text] as const)).flat(),
  },
  {
    name: 'blocks in a module',
    size: 300,
    treeOf: (size) => [
      ['main.tf', [PROVIDER, names(3), ...times(size, (index) => countedQueue(`q${index}`))].join('\n')],
    ],
  },
  {
    name: 'items in a list',
    size: 300,
    treeOf: (size) => [['main.tf', [PROVIDER, names(size), countedQueue('jobs')].join('\n')]],
  },
  {
    name: 'sites with inputs of their own',
    size: 300,
    treeOf: (size) => {
      const site = (index: number): string =>
        `variable "names_${index}" {\n  default = ["a", "b", "c"]\n}\n\n${countedQueue(`q${index}`, `var.names_${index}`)}`;
      return [['main.tf', [PROVIDER, ...times(size, site)].join('\n')]];
    },
  },
  { name: 'depth of module calls', size: 30, treeOf: chainOfCalls },
];

export function writeTree(dir: string, tree: Tree): string {
  for (const [path, text] of tree) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  return dir;
}

function role(index: number): string {
  return `# Assumed by the workers of stage ${index}.
resource "aws_iam_role" "stage_${index}" {
  name = "\${var.service}-stage-${index}"

  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { Service = "ecs-tasks.amazonaws.com" }
    }]
  })

  tags = merge({ for key, value in var.tags : lower(key) => value }, { Stage = ${index} })
}
`;
}

/** Fifty teams, each with a copy of examples/infra, which has sites, and twenty services, which have none. */
export function writeMonorepo(dir: string): string {
  const variables = 'variable "service" {\n  type = string\n}\n\nvariable "tags" {\n  default = {}\n}\n';
  const service: Tree = [
    ['providers.tf', PROVIDER],
    ['variables.tf', variables],
    ['roles.tf', times(12, role).join('\n')],
  ];
  for (const team of times(50, (index) => join(dir, `team-${index}`))) {
    cpSync(join(import.meta.dirname, '../examples/infra'), team, { recursive: true });
    for (const name of times(20, (index) => `service-${index}`)) {
      writeTree(join(team, 'services', name), [...service, ['terraform.tfvars', `service = "${name}"\n`]]);
    }
  }
  return dir;
}
