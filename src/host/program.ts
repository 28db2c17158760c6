import { spawn } from 'node:child_process';
import { basename, resolve } from 'node:path';
import { statsOf } from './paths.js';
import { causeOf, codeOf } from './system-errors.js';

/** Terraform could not be run, or could not give what was asked. The message holds no sensitive value. */
export class TerraformError extends Error {}

export interface Outcome {
  /** A state or a plan may be too large for the heap. */
  readonly stdout: Buffer;
  readonly stderr: string;
  readonly status: number | null;
}

interface RunOptions {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly interruption: AbortSignal;
}

/** How long an interrupted program gets to stop its providers. */
const GRACE_MS = 3000;

/** A command's words. Quotes group them, and nothing is expanded. Relative paths hold from any folder afterwards. */
export function wordsOf(command: string): string[] {
  if (namesFile(command)) return [resolve(command)];
  const words = (command.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'),
  );
  if (words.length === 0) throw new TerraformError('--terraform needs the name of a program, such as tofu.');
  return words.map((word) => (namesFile(word) ? resolve(word) : word));
}

/** The words that start a deployment's commands, and the program that Terragrunt is then told to run. */
export function launcherOf(
  command: string,
  isUnit: boolean,
  own: NodeJS.ProcessEnv,
): { words: string[]; tfPath?: string } {
  const words = wordsOf(command);
  const [program = ''] = words;
  const name = words.length === 1 ? basename(program, '.exe') : undefined;
  // A unit needs Terragrunt and a plain root cannot use it, whichever the command names.
  if (!isUnit) return { words: name === 'terragrunt' ? [own.TG_TF_PATH || 'terraform'] : words };
  return name === 'terraform' || name === 'tofu' ? { words: ['terragrunt'], tfPath: program } : { words };
}

/** A bare name is left to the search of PATH. */
function namesFile(word: string): boolean {
  return /[\\/]/.test(word) && statsOf(word)?.isFile() === true;
}

export function runProgram(
  [program = '', ...args]: readonly string[],
  { cwd, env, interruption }: RunOptions,
): Promise<Outcome> {
  return new Promise((fulfil, reject) => {
    const interrupted = new TerraformError(`${program} was interrupted.`);
    if (interruption.aborted) return reject(interrupted);
    const child = spawn(program, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));

    const kill = (): void => {
      child.kill('SIGKILL');
      // A wrapper's own children may still hold the pipes open.
      child.stdout.destroy();
      child.stderr.destroy();
    };
    const stop = (): void => {
      child.kill('SIGINT');
      setTimeout(kill, GRACE_MS).unref();
    };
    interruption.addEventListener('abort', stop);

    child.on('error', (error) => {
      const cause = codeOf(error) === 'ENOENT' ? 'it was not found' : causeOf(error);
      reject(
        new TerraformError(`Cannot run ${program}: ${cause}. Install it, or name another program with --terraform.`),
      );
    });
    child.on('close', (status) => {
      interruption.removeEventListener('abort', stop);
      if (interruption.aborted) reject(interrupted);
      else fulfil({ stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString(), status });
    });
  });
}
