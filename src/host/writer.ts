import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  existsSync,
  mkdirSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { carryOut, digestAt, digestOf, isJournal, Journal, type JournalEntry, type Phase } from './journal.js';
import { journalsAffecting, leftoversAround, leftoversIn } from './leftovers.js';
import { Lock } from './lock.js';
import { foldersAbove, isWithin, resolveLinks } from './paths.js';
import { holdingSignals } from './signals.js';
import type { FileWrite } from '../model/file-write.js';
import { causeOf, codeOf } from './system-errors.js';

export interface WriteHooks {
  /** Says why the write must stop, if it must. It is asked under the lock, just before the first file is replaced, and calls `keepLock` often. */
  readonly obstacle?: (keepLock: () => void) => string | undefined;
  /** Called once the tree is wholly new, before a signal that came meanwhile is delivered. */
  readonly onWritten?: (() => void) | undefined;
}

/** How often a long check renews the lock. */
const RENEWAL_MS = 1000;

const OUTCOMES: Record<Phase, string> = {
  old: 'No file was changed.',
  new: 'Every file was written.',
  mixed: 'Some files are new and some are old: do not apply them until another run has put that right.',
};

/** Its message ends with what the tree now holds, which `tree` gives to programs. */
export class WriteError extends Error {
  constructor(
    problem: string,
    readonly tree: Phase,
  ) {
    super(`${problem}. ${OUTCOMES[tree]}`);
  }
}

/** Writes all the files or none, and nothing outside `folder`. Throws WriteError. */
export async function writeFiles(folder: string, files: readonly FileWrite[], hooks: WriteHooks = {}): Promise<void> {
  if (files.length === 0) return;
  await holdingSignals(async (interruption) => {
    let lock: Lock | undefined;
    try {
      const top = resolveLinks(folder);
      const resolved = files.map((file) => ({ ...file, path: pathWithin(top, file.path) }));
      const folders = new Set(resolved.flatMap(({ path }) => foldersAbove(path)));
      lock = await Lock.acquire(top, folders, interruption);
      // The new texts were worked out from whatever a run that died since `recover` left half written.
      const pending = journalsAffecting(top, [...folders].flatMap(leftoversIn)).find(({ phase }) => phase === 'mixed');
      if (pending) throw new WriteError(`Another write in ${dirname(pending.path)} was interrupted`, 'mixed');
      commit(
        top,
        resolved,
        [...folders].filter((path) => !existsSync(path)),
        lock,
        hooks,
      );
      hooks.onWritten?.();
    } catch (error) {
      if (error instanceof WriteError && error.tree === 'new') hooks.onWritten?.();
      throw error instanceof WriteError ? error : new WriteError(`Cannot write in ${folder}: ${causeOf(error)}`, 'old');
    } finally {
      lock?.release();
    }
  });
}

/** Finishes or undoes any interrupted write of files in `folder`, and says which. Throws WriteError. */
export async function recover(folder: string, options: { dryRun?: boolean } = {}): Promise<string | undefined> {
  if (!existsSync(folder)) return undefined;
  const top = resolveLinks(folder);
  const leftovers = leftoversAround(top);
  if (leftovers.length === 0) return undefined;
  try {
    if (options.dryRun) {
      // One in the folder is pending even if it cannot be read.
      const pending =
        leftovers.find((path) => isJournal(path) && isWithin(top, path)) ?? journalsAffecting(top, leftovers)[0]?.path;
      return (
        pending &&
        `An interrupted write is pending in ${dirname(pending)}; the next run there that writes will finish or undo it.`
      );
    }
    return await holdingSignals((interruption) => settleAll(top, leftovers, interruption));
  } catch (error) {
    if (error instanceof WriteError) throw error;
    throw new WriteError(`Cannot finish or undo an interrupted write: ${causeOf(error)}`, 'mixed');
  }
}

async function settleAll(
  top: string,
  leftovers: readonly string[],
  interruption: AbortSignal,
): Promise<string | undefined> {
  const affecting = leftovers.filter((path) => isWithin(top, path) || isJournal(path));
  if (affecting.length === 0) return undefined;
  const folders = new Set([top, ...affecting.flatMap(foldersAbove)]);
  const lock = await Lock.acquire(top, folders, interruption);
  try {
    const sentences: string[] = [];
    // Look again: the journal may have belonged to a live run, which has now ended.
    for (const journal of journalsAffecting(top, [...folders].flatMap(leftoversIn))) {
      const home = dirname(journal.path);
      if (!isWithin(top, home)) {
        if (journal.phase !== 'mixed') continue;
        throw new WriteError(`A write in ${home} was interrupted; run on that folder to finish or undo it`, 'mixed');
      }
      journal.settle();
      journal.discard();
      sentences.push(`An interrupted write in ${home} was ${journal.phase === 'new' ? 'finished' : 'undone'}.`);
    }
    return sentences.join(' ') || undefined;
  } finally {
    lock.release();
  }
}

function commit(
  top: string,
  files: readonly FileWrite[],
  newFolders: readonly string[],
  lock: Lock,
  { obstacle }: WriteHooks,
): void {
  const intents = files.map(({ path, before, after }) => ({
    path,
    before: before === undefined ? undefined : digestOf(before),
    after: after === undefined ? undefined : digestOf(after),
  }));
  const journal = Journal.plan(top, intents, newFolders);
  let current = top;
  let renewedAt = 0;
  const renew = (): void => {
    if (!lock.renew()) throw new WriteError('This run stood still for so long that another took over', journal.phase);
    renewedAt = Date.now();
  };
  const keepLock = (): void => {
    if (Date.now() - renewedAt > RENEWAL_MS) renew();
  };
  const forEachFile = (step: (entry: JournalEntry, file: FileWrite) => void): void => {
    for (const [index, entry] of journal.entries.entries()) {
      renew();
      current = entry.path;
      step(entry, files[index] as FileWrite);
    }
    current = top;
  };

  try {
    forEachFile((entry) => {
      requireUnchanged(entry);
      requireWritable(entry.path);
    });
    journal.save();
    // A folder that this write makes would look like one that has appeared, so it is made after the check.
    const isInNewFolder = ({ path }: JournalEntry): boolean => newFolders.includes(dirname(path));
    forEachFile((entry, file) => isInNewFolder(entry) || stage(entry, file));
    const why = obstacle?.(keepLock);
    if (why !== undefined) throw new Error(why);
    forEachFile((entry, file) => isInNewFolder(entry) && stage(entry, file));
    journal.enter('mixed');
    forEachFile((entry) => {
      requireUnchanged(entry);
      carryOut(entry);
    });
    journal.enter('new');
  } catch (error) {
    if (error instanceof WriteError) throw error;
    const problem = `Cannot write ${current}: ${causeOf(error)}`;
    const aftermath = close(journal);
    throw new WriteError(aftermath ? `${problem}. ${aftermath}` : problem, journal.phase);
  }
  const aftermath = close(journal);
  if (aftermath) throw new WriteError(aftermath, journal.phase);
}

/** Returns what went wrong, if anything did. */
function close(journal: Journal): string | undefined {
  try {
    journal.settle();
    journal.discard();
    return undefined;
  } catch (error) {
    return `Cannot clean up, which the next run tries again: ${causeOf(error)}`;
  }
}

function pathWithin(top: string, path: string): string {
  const real = resolveLinks(path);
  if (real !== top && isWithin(top, real)) return real;
  const common = foldersAbove(real).find((folder) => isWithin(folder, top));
  throw new WriteError(
    `Cannot write ${real}: it lies outside ${top}; run on ${common ?? dirname(real)} instead`,
    'old',
  );
}

function requireUnchanged({ path, before }: JournalEntry): void {
  if (digestAt(path) === before) return;
  throw new Error(`it ${before === undefined ? 'has appeared' : 'has changed'} since the folder was read; run again`);
}

/** A rename would replace a file that the user may not write, so the system is asked first. */
function requireWritable(path: string): void {
  for (const target of [path, dirname(path)]) if (existsSync(target)) accessSync(target, constants.W_OK);
}

function stage(entry: JournalEntry, { path, before, after, executable }: FileWrite): void {
  if (after === undefined) return;
  if (before === undefined) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(entry.newCopy, after, { flag: 'wx', flush: true, mode: executable ? 0o777 : 0o666 });
    return;
  }
  const original = statSync(path);
  // If a power cut spoils the old copy, the write is finished instead of undone, so only an undo waits for the disk.
  writeLike(original, entry.oldCopy, before, { flush: false });
  writeLike(original, entry.newCopy, after, { flush: true });
}

function writeLike({ mode, uid, gid }: Stats, path: string, text: string, { flush }: { flush: boolean }): void {
  writeFileSync(path, text, { flag: 'wx', flush, mode });
  try {
    chownSync(path, uid, gid);
  } catch (error) {
    // Only root may give a file away, and in a container not to every owner.
    if (codeOf(error) !== 'EPERM' && codeOf(error) !== 'EINVAL') throw error;
  }
  chmodSync(path, mode);
}
