import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

export interface Sample {
  readonly ms: number;
  /** The time of all its threads, which other work on the machine alters less. 0 unless usage was asked for. */
  readonly cpuMs: number;
  /** Peak resident memory; 0 unless usage was asked for. */
  readonly megabytes: number;
}

export interface Job {
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd: string;
  /** The exit statuses of a run that did its work. Any other is a JobError. */
  readonly statuses: readonly number[];
  readonly mustPrint?: RegExp;
}

/** A process did not do its work. `outcome` says in a few words how it ended. */
export class JobError extends Error {
  constructor(
    message: string,
    readonly outcome: string,
  ) {
    super(message);
  }
}

const TIMEOUT_SECONDS = 200;

const PROJECT = join(import.meta.dirname, '..');

export function cliJob(args: readonly string[], cwd: string, withUsage: boolean, checkout: string = PROJECT): Job {
  const preload = withUsage ? ['--require', join(import.meta.dirname, 'usage.cjs')] : [];
  const job = { program: process.execPath, args: [...preload, join(checkout, 'bin/tf-codemod.js'), ...args], cwd };
  return args[0] === 'check' ? { ...job, statuses: [0, 1] } : { ...job, statuses: [0], mustPrint: /^diff --git/ };
}

/** The heap for which docs/limits.md makes its promises. */
export function inSmallHeap(job: Job): Job {
  return { ...job, args: ['--max-old-space-size=512', ...job.args] };
}

function sample({ program, args, cwd, statuses, mustPrint }: Job): Sample {
  // Extra certificates slow the start of every Node process, which would flatter a ratio to `node -e 0`.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, CHECKPOINT_DISABLE: '1' };
  const stdio = ['ignore', 'pipe', 'pipe', 'pipe'] as const;
  const start = performance.now();
  const limits = { maxBuffer: 2 ** 30, timeout: TIMEOUT_SECONDS * 1000, killSignal: 'SIGKILL' } as const;
  const { status, signal, output, error } = spawnSync(program, args, { cwd, env, stdio: [...stdio], ...limits });
  const ms = performance.now() - start;
  if (error && !signal) throw error;
  const [, stdout = '', stderr = '', usage = ''] = output.map(String);
  if (status === null || !statuses.includes(status) || mustPrint?.test(stdout) === false) {
    const outcome = error ? `no end in ${TIMEOUT_SECONDS} s` : (signal ?? `status ${status}`);
    throw new JobError(
      `${args.join(' ')} did not do its work in ${cwd} (${outcome}):\n${stderr.slice(0, 600)}`,
      outcome,
    );
  }
  const [kilobytes = 0, microseconds = 0] = usage.split(' ').map(Number);
  return { ms, cpuMs: microseconds / 1000, megabytes: kilobytes / 1024 };
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] as number;
}

/**
 * Runs the jobs in turn, so that a busy spell slows them alike, and gives the medians. Unless one run is asked for, an
 * extra turn comes first to warm caches.
 */
export function interleaved<const Jobs extends readonly Job[]>(
  jobs: Jobs,
  runs: number,
): { [Index in keyof Jobs]: Sample } {
  const turns = Array.from({ length: runs > 1 ? runs + 1 : 1 }, () => jobs.map(sample)).slice(-runs);
  return jobs.map((_, index) => {
    const medianOf = (kind: keyof Sample): number => median(turns.map((turn) => (turn[index] as Sample)[kind]));
    return { ms: medianOf('ms'), cpuMs: medianOf('cpuMs'), megabytes: medianOf('megabytes') };
  }) as { [Index in keyof Jobs]: Sample };
}
