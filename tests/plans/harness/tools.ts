import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';

export const PROJECT = resolve(import.meta.dirname, '../../..');
const TOOLS = process.env.TF_CODEMOD_TOOLS;

export type Binary = 'terraform' | 'tofu';

export interface Exit {
  status: number | null;
  stdout: string;
  stderr: string;
}

export function toolPath(...parts: string[]): string {
  if (!TOOLS) throw new Error('Start the plan tests with `npm run test:plans`, which installs their tools.');
  return join(TOOLS, ...parts);
}

/** The folder that holds the AWS provider's program. */
export function awsProviderFolder(): string {
  const paths = readdirSync(toolPath('plugins'), { recursive: true, encoding: 'utf8' });
  return dirname(toolPath('plugins', paths.find((path) => path.includes('terraform-provider-aws')) as string));
}

/** A `tf-codemod` that runs the build, which `tests/plans/run` has just made. Returns its folder. */
function installCli(home: string): string {
  const folder = join(home, '.bin');
  const quoted = (word: string): string => `'${word.replaceAll("'", String.raw`'\''`)}'`;
  const words = [process.execPath, join(PROJECT, 'bin/tf-codemod.js')].map(quoted);
  mkdirSync(folder);
  writeFileSync(join(folder, 'tf-codemod'), `#!/bin/sh\nexec ${words.join(' ')} "$@"\n`, { mode: 0o755 });
  return folder;
}

/**
 * Nothing of the developer's own gets in, least of all credentials. With `dev_overrides` as the only way to install
 * a provider, no registry is asked, and no `init` is needed.
 */
export function toolEnvironment(home: string, awsEndpoint: string): Record<string, string> {
  const config = join(home, 'terraformrc');
  const override = `"hashicorp/aws" = ${JSON.stringify(awsProviderFolder())}`;
  writeFileSync(config, `provider_installation {\n  dev_overrides {\n    ${override}\n  }\n}\n`);
  return {
    // The tools bring a Python of their own, and may one day bring a Node.
    PATH: [dirname(process.execPath), installCli(home), toolPath('bin'), process.env.PATH].join(':'),
    HOME: home,
    TF_CLI_CONFIG_FILE: config,
    TF_IN_AUTOMATION: '1',
    TF_INPUT: '0',
    CHECKPOINT_DISABLE: '1',
    AWS_ENDPOINT_URL: awsEndpoint,
    // S3 Control puts the account in front of the host name, which then reaches the stand-in only as a proxy request.
    HTTP_PROXY: awsEndpoint,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ACCESS_KEY_ID: 'test',
    AWS_SECRET_ACCESS_KEY: 'test',
    AWS_REGION: 'us-east-1',
  };
}

/** Never synchronous: the AWS stand-in answers from this same process. */
export async function execute(
  program: string,
  args: readonly string[],
  cwd: string,
  env: Record<string, string>,
): Promise<Exit> {
  const child = spawn(program, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'], timeout: 600_000 });
  const [[status], stdout, stderr] = await Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
  return { status, stdout, stderr };
}
