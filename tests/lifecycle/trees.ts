import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import * as assert from 'uvu/assert';
import { cli } from '../cli/running.js';

export const BACKEND = 'terraform {\n  backend "local" {}\n}\n\n';

export const counted = (...names: string[]) => `locals {
  names = ${JSON.stringify(names).replaceAll(',', ', ')}
}

resource "terraform_data" "x" {
  count = length(local.names)
  input = local.names[count.index]
}
`;

export const call = (source: string, body = '') => `module "m" {\n  source = "${source}"\n${body}}\n`;
export const moved = (from: string, to: string) => `moved {\n  from = ${from}\n  to   = ${to}\n}\n`;

/** A state with instances at these addresses, whose keys hold no dot. */
export function stateOf(...addresses: string[]) {
  const resources = addresses.map((address) => {
    const [, module, type, name, key] = /^(?:(.*)\.)?(\w+)\.(\w+)(?:\[(.*)\])?$/.exec(address);
    return { module, mode: 'managed', type, name, instances: [{ index_key: key && JSON.parse(key), attributes: {} }] };
  });
  return JSON.stringify({ version: 4, lineage: 'l', serial: 1, resources });
}

export function put(files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
}

export function git(...args: string[]) {
  const settings = ['user.name=test', 'user.email=test@example.invalid', 'commit.gpgsign=false'];
  return execFileSync('git', [...settings.flatMap((each) => ['-c', each]), ...args], {
    encoding: 'utf8',
    stdio: 'pipe',
  });
}

/** Commits all but states, and gives the commit's name. */
export function commit(files: Record<string, string> = {}) {
  put(files);
  git('init', '-q');
  git('add', '-A', '.', ':!*.tfstate');
  git('commit', '-q', '--allow-empty', '-m', 'step');
  return git('rev-parse', 'HEAD').trim();
}

/** Runs the CLI, requires an exit status, and gives the JSON report. */
export async function report(line: string, status: number) {
  const result = await cli(`${line} --json`);
  assert.is(result.status, status, result.stdout + result.stderr);
  return JSON.parse(result.stdout);
}

export const codes = ({ sites }) => sites.map(({ code, status }) => code ?? status);
export const written = ({ files }) => files.map(({ path, status }) => `${status} ${path}`);

export const group = (name: string) => `resource "aws_security_group" "${name}" {
  ingress {
    protocol    = "tcp"
    from_port   = 22
    to_port     = 22
    cidr_blocks = ["10.0.0.0/8"]
  }
}
`;
