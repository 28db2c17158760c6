import { join } from 'node:path';
import { Readable } from 'node:stream';
import { main } from '../../src/cli/main.js';
import { inFolder } from '../host/folders.js';

export const PROJECT = join(import.meta.dirname, '../..');

/** Runs the CLI in this process, in its working directory. */
export async function cli(line: string | string[], { isTTY = false, env = {}, input = Buffer.alloc(0) } = {}) {
  const result = { status: -1, stdout: '', stderr: '' };
  const stream = (name) => ({ isTTY, write: (text) => (result[name] += text) });
  const stdin = Object.assign(Readable.from([input]), { isTTY });
  const args = typeof line === 'string' ? line.split(' ').filter(Boolean) : line;
  result.status = await main(args, { stdin, stdout: stream('stdout'), stderr: stream('stderr'), env });
  return result;
}

/** Runs `work` with a new folder of these files as the working directory. */
export function within(files: Record<string, string | Buffer>, work: (folder: string) => unknown) {
  return inFolder(files, async (folder) => {
    const cwd = process.cwd();
    process.chdir(folder);
    try {
      await work(folder);
    } finally {
      process.chdir(cwd);
    }
  });
}

export const PROVIDER = 'provider "aws" {\n  region = "us-east-1"\n}\n';

export const TABLE = `resource "aws_route_table" "public" {
  vpc_id = "vpc-1"

  route {
    cidr_block = "0.0.0.0/0"
    gateway_id = "igw-1"
  }
}
`;

/** A root that split-inline-routes rewrites, and a library in which it must refuse. */
export const TREE = { 'infra/main.tf': `${PROVIDER}\n${TABLE}`, 'infra/modules/shared/main.tf': TABLE };

export const COUNTED = `variable "names" {
  type = list(string)
}

resource "terraform_data" "each" {
  count = length(var.names)
  input = var.names[count.index]
}
`;
