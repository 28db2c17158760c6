import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export type Tree = readonly (readonly [path: string, text: string])[];

export const PROVIDER = 'provider "aws" {\n  region = "us-east-1"\n}\n';

export const NAMES_INPUT = 'variable "names" {\n  type = list(string)\n}\n';

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

export function names(count: number): string {
  return `locals {\n  names = [\n${times(count, (index) => `    "name-${index}",\n`).join('')}  ]\n}\n`;
}

export function countedQueue(name: string, list: string = 'local.names'): string {
  return `resource "aws_sqs_queue" "${name}" {
  count = length(${list})

  name = "${name}-\${${list}[count.index]}"
}

output "${name}" {
  value = aws_sqs_queue.${name}[*].arn
}
`;
}

/** A root of one file. */
export function rootWith(blocks: readonly string[], dir: string = '.'): Tree {
  return [[`${dir}/main.tf`, [PROVIDER, ...blocks].join('\n')]];
}

export const SMALL_MODULE: Tree = rootWith([names(3), countedQueue('jobs')]);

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
