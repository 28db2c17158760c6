import { createHash, randomBytes } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fsyncSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { isWithin, resolveLinks } from './paths.js';

/** What the tree holds. It ends the journal's file name, so that it changes in one step. */
export type Phase = 'old' | 'mixed' | 'new';

const JOURNAL_NAME = /^\.tf-codemod-([0-9a-f]{12})\.journal-(old|mixed|new)$/;

/** The journals of release 0.1.0 have no version, and are version 1. They delete nothing. */
const VERSION = 2;

/** A file to write, with the digests of its two texts. One that is to be created has no `before`, and one to delete no `after`. */
interface Intent {
  readonly path: string;
  readonly before: string | undefined;
  readonly after: string | undefined;
}

/** Both texts wait beside the file, so that going either way takes one rename and no free space. A deleted file becomes its old copy. */
export interface JournalEntry extends Intent {
  readonly oldCopy: string;
  readonly newCopy: string;
}

export function isJournal(path: string): boolean {
  return JOURNAL_NAME.test(basename(path));
}

/** Whether a path is that of a journal which is still there, and whose write has begun to replace files. */
export function isHalfWritten(path: string): boolean {
  return JOURNAL_NAME.exec(basename(path))?.[2] === 'mixed' && existsSync(path);
}

export function digestOf(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}

/** Undefined if nothing is there. Whatever is not a regular file matches no text. */
export function digestAt(path: string): string | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats && (stats.isFile() ? digestOf(readFileSync(path)) : 'irregular');
}

/** The record of one write, from which any later run can undo or finish it. */
export class Journal {
  readonly entries: readonly JournalEntry[];

  private constructor(
    private readonly folder: string,
    private readonly id: string,
    public phase: Phase,
    intents: readonly Intent[],
    private readonly newFolders: readonly string[],
  ) {
    this.entries = intents.map((intent, index) => {
      const stem = join(dirname(intent.path), `.tf-codemod-${id}-${index}`);
      return { ...intent, oldCopy: `${stem}.old`, newCopy: `${stem}.new` };
    });
  }

  static plan(folder: string, intents: readonly Intent[], newFolders: readonly string[]): Journal {
    return new Journal(folder, randomBytes(6).toString('hex'), 'old', intents, newFolders);
  }

  /** A journal may have come with a cloned repository, so nothing in it is trusted. */
  static read(path: string): Journal {
    const [, id, phase] = JOURNAL_NAME.exec(basename(path)) as unknown as [string, string, Phase];
    const folder = dirname(path);
    const text = lstatSync(path).isFile() ? readFileSync(path, 'utf8') : '';
    // It was cut short while being saved, which comes before anything else is written.
    if (phase === 'old' && !text.endsWith('\n')) return new Journal(folder, id, phase, [], []);

    const inside = (name: string): string => {
      const target = resolve(folder, name);
      const staysInside =
        target !== folder && isWithin(folder, target) && resolveLinks(dirname(target)) === dirname(target);
      if (!staysInside || relative(folder, target).split(sep).includes('.git')) throw new RangeError(name);
      return target;
    };
    try {
      const {
        version = 1,
        files,
        folders,
      } = JSON.parse(text) as { version?: number; files: Intent[]; folders: string[] };
      if (version > VERSION || (version === 1 && files.some(({ after }) => after === undefined)))
        throw new RangeError(path);
      const intents = files.map((file) => ({ path: inside(file.path), before: file.before, after: file.after }));
      return new Journal(folder, id, phase, intents, folders.map(inside));
    } catch {
      throw new Error(
        `${path} is damaged or names a file outside its folder, or a newer release wrote it; check your files, then delete it`,
      );
    }
  }

  get path(): string {
    return this.pathIn(this.phase);
  }

  save(): void {
    const files = this.entries.map(({ path, before, after }) => ({ path: relative(this.folder, path), before, after }));
    const folders = this.newFolders.map((path) => relative(this.folder, path));
    writeFileSync(this.path, `${JSON.stringify({ version: VERSION, files, folders })}\n`, { flag: 'wx', flush: true });
  }

  enter(phase: Phase): void {
    renameSync(this.path, this.pathIn(phase));
    this.phase = phase;
  }

  /** Makes a mixed tree wholly old or, if that would lose a later edit, wholly new. */
  settle(): void {
    if (this.phase !== 'mixed') return;
    const replaced = this.entries.filter(isReplaced);
    const edited = replaced.find((entry) => !isUndoable(entry));
    if (!edited) {
      for (const entry of replaced) undo(entry);
      this.enter('old');
      return;
    }
    const waiting = this.entries.filter((entry) => !isReplaced(entry));
    const stuck = waiting.find(
      ({ path, before, after, newCopy }) => digestAt(path) !== before || digestAt(newCopy) !== after,
    );
    if (stuck) {
      throw new Error(
        `${edited.path} was edited after it was rewritten, and ${stuck.path} before it could be. ` +
          `Take what you need from the .tf-codemod-${this.id}-* files beside them, then delete those and ${this.path}`,
      );
    }
    for (const entry of waiting) carryOut(entry);
    this.enter('new');
  }

  /** Removes every trace of a write that is no longer mixed; the journal goes last. */
  discard(): void {
    for (const { oldCopy, newCopy } of this.entries) {
      rmSync(oldCopy, { force: true });
      rmSync(newCopy, { force: true });
    }
    for (const folder of this.newFolders.toSorted((a, b) => b.length - a.length)) {
      if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() && readdirSync(folder).length === 0)
        rmdirSync(folder);
    }
    rmSync(this.path, { force: true });
  }

  private pathIn(phase: Phase): string {
    return join(this.folder, `.tf-codemod-${this.id}.journal-${phase}`);
  }
}

/** The one step that makes a file new. */
export function carryOut({ path, after, oldCopy, newCopy }: JournalEntry): void {
  if (after === undefined) renameSync(path, oldCopy);
  else renameSync(newCopy, path);
}

function isReplaced({ before, oldCopy, newCopy }: JournalEntry): boolean {
  return !existsSync(newCopy) && (before === undefined || existsSync(oldCopy));
}

function isUndoable({ path, before, after, oldCopy }: JournalEntry): boolean {
  const current = digestAt(path);
  return (current === after || current === before) && digestAt(oldCopy) === before;
}

function undo({ path, before, oldCopy, newCopy }: JournalEntry): void {
  if (before !== undefined) {
    flush(oldCopy);
    renameSync(oldCopy, path);
  } else if (existsSync(path)) renameSync(path, newCopy);
}

function flush(path: string): void {
  const descriptor = openSync(path, 'r+');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
