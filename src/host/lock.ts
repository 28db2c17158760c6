import { createHash, randomBytes } from 'node:crypto';
import { lstatSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isWithin } from './paths.js';
import { codeOf, isAbsence, isDenial } from './system-errors.js';

const LOCK_NAME = /^\.tf-codemod-([0-9a-f]{8})-(\d+)-[0-9a-f]{8}\.lock$/;

/** A process id says nothing on another machine, and is reused on this one, so a holder also renews its lock. */
const ABANDONED_AFTER_MS = 10_000;
const PATIENCE_MS = 60_000;

export function isLock(path: string): boolean {
  return LOCK_NAME.test(basename(path));
}

/**
 * Each run makes a lock file of its own and then looks for others, stepping back if it sees one. No file is ever
 * taken over, so two runs that find the same dead lock cannot both win.
 */
export class Lock {
  private constructor(private readonly path: string) {}

  /** `rivalFolders` are all the folders that a run which writes the same files could have been given. */
  static async acquire(folder: string, rivalFolders: ReadonlySet<string>, interruption: AbortSignal): Promise<Lock> {
    const path = join(folder, `.tf-codemod-${machine()}-${process.pid}-${randomBytes(4).toString('hex')}.lock`);
    const lock = new Lock(path);
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      let rival: string | undefined;
      try {
        writeFileSync(path, '', { flag: 'wx' });
        const others = [...rivalFolders].flatMap(locksIn).filter((other) => other !== path);
        rival = others.find(isHeld);
        if (!rival) {
          for (const dead of others) if (isWithin(folder, dead)) rmSync(dead, { force: true });
          return lock;
        }
      } catch (error) {
        lock.release();
        throw error;
      }
      lock.release();
      if (Date.now() > deadline) throw new Error(`another run holds ${rival}; run again when it has ended`);
      await sleep(10 + Math.random() * 50, undefined, { signal: interruption });
    }
  }

  /** False if this process stood still for so long that another run cleared the lock and took over. */
  renew(): boolean {
    try {
      utimesSync(this.path, new Date(), new Date());
      return true;
    } catch (error) {
      return !isAbsence(error);
    }
  }

  release(): void {
    try {
      rmSync(this.path, { force: true });
    } catch {
      // The outcome of the write stands, and the next run clears a lock whose holder is gone.
    }
  }
}

function machine(): string {
  return createHash('sha256').update(hostname()).digest('hex').slice(0, 8);
}

function locksIn(folder: string): string[] {
  try {
    return readdirSync(folder)
      .filter(isLock)
      .map((name) => join(folder, name));
  } catch (error) {
    if (isAbsence(error) || isDenial(error)) return [];
    throw error;
  }
}

function isHeld(path: string): boolean {
  const [, holderMachine, pid] = LOCK_NAME.exec(basename(path)) ?? [];
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats || Math.abs(Date.now() - stats.mtimeMs) > ABANDONED_AFTER_MS) return false;
  return holderMachine !== machine() || isRunning(Number(pid));
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
