import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

export interface Sample {
  readonly ms: number;
  /** Peak resident memory; 0 unless it was asked for. */
  readonly megabytes: number;
}

export interface Job {
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd: string;
  /** The exit statuses of a run that did its work. Any other stops the benchmark. */
  readonly statuses: readonly number[];
  readonly mustPrint?: RegExp;
}

const PROJECT = join(import.meta.dirname, '..');

export function cliJob(args: readonly string[], cwd: string, withMemory: boolean, checkout: string = PROJECT): Job {
  const preload = withMemory ? ['--require', join(import.meta.dirname, 'peak-memory.cjs')] : [];
  const job = { program: process.execPath, args: [...preload, join(checkout, 'bin/tf-codemod.js'), ...args], cwd };
  return args[0] === 'check' ? { ...job, statuses: [0, 1] } : { ...job, statuses: [0], mustPrint: /^diff --git/ };
}

function sample({ program, args, cwd, statuses, mustPrint }: Job): Sample {
  // Extra certificates slow the start of every Node process, which would flatter a ratio to `node -e 0`.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, CHECKPOINT_DISABLE: '1' };
  const stdio = ['ignore', 'pipe', 'pipe', 'pipe'] as const;
  const start = performance.now();
  const { status, output, error } = spawnSync(program, args, { cwd, env, stdio: [...stdio], maxBuffer: 2 ** 30 });
  const ms = performance.now() - start;
  if (error) throw error;
  const [, stdout = '', stderr = '', memory = ''] = output.map(String);
  if (status === null || !statuses.includes(status) || mustPrint?.test(stdout) === false) {
    throw new Error(`${program} ${args.join(' ')} did not do its work (status ${status}):\n${stderr.slice(0, 2000)}`);
  }
  return { ms, megabytes: Number(memory) / 1024 };
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] as number;
}

/** Runs the jobs in turn, so that a busy spell slows them alike, and gives the medians. The first turn warms caches. */
export function interleaved<const Jobs extends readonly Job[]>(
  jobs: Jobs,
  runs: number,
): { [Index in keyof Jobs]: Sample } {
  const turns = Array.from({ length: runs + 1 }, () => jobs.map(sample)).slice(1);
  return jobs.map((_, index) => {
    const samples = turns.map((turn) => turn[index] as Sample);
    return { ms: median(samples.map(({ ms }) => ms)), megabytes: median(samples.map(({ megabytes }) => megabytes)) };
  }) as { [Index in keyof Jobs]: Sample };
}
