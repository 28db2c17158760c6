// Reads commits. Git changes nothing but its own cache of file times, and no text of the user's is ever an argument.
import { execFile, spawnSync } from 'node:child_process';
import { UsageError } from '../model/usage-error.js';
import { causeOf, codeOf } from './system-errors.js';

export interface Commit {
  readonly id: string;
  /** The first, which for a merge is the branch that was merged into. */
  readonly parent: string | undefined;
}

/** A path that is not in the work tree as it is in a commit. */
export interface Difference {
  readonly path: string;
  /** What the commit has there. */
  readonly was: 'file' | 'link' | 'submodule' | undefined;
  /** The id of the content of that file or link. */
  readonly blob: string | undefined;
}

const KINDS = new Map<string, Difference['was']>([
  ['10', 'file'],
  ['12', 'link'],
  ['16', 'submodule'],
]);

const DEEPEN = 'Run `git fetch --unshallow` first, or check out with `fetch-depth: 0`.';

/** The work tree in a folder. Its methods take and give paths from there, and throw UsageError. */
export class Repository {
  constructor(private readonly top: string) {}

  /** `name` is any revision that git knows. */
  commit(name: string): Commit {
    const id = this.#commitNamed(name);
    if (!id) throw new UsageError(`There is no commit ${name} in this repository, or that name fits several.`);
    const [header = ''] = (this.contents([id]).get(id) as string).split('\n\n');
    const parent = /^parent (\w+)$/m.exec(header)?.[1];
    if (parent !== undefined && !this.#idOf(parent))
      throw new UsageError(`This shallow clone lacks the parent of ${name}. Run \`git fetch --unshallow\` first.`);
    return { id, parent };
  }

  /** The last commit that `name` and HEAD have in common. Before the first commit, HEAD is the empty tree. */
  mergeBase(name: string): string {
    if (name.startsWith('-')) throw new UsageError(`${name} is no name of a commit, since it starts with a dash.`);
    const id = this.#commitNamed(name);
    if (name === 'HEAD') return id ?? this.#run(['hash-object', '-t', 'tree', '--stdin']).toString().trim();
    const base = id && this.#run(['merge-base', id, 'HEAD'], [], [0, 1]).toString().trim();
    if (base) return base;
    const problem = id
      ? `${name} and HEAD have no commit in common`
      : `There is no commit ${name} in this repository, or that name fits several`;
    const isShallow = this.#run(['rev-parse', '--is-shallow-repository']).toString().startsWith('true');
    throw new UsageError(isShallow ? `${problem}. This is a shallow clone. ${DEEPEN}` : `${problem}.`);
  }

  /** What differs, staged or not. Unlike `diff-index`, `diff` passes over a file that was only touched. */
  async differencesFrom(commit: string): Promise<Difference[]> {
    const flags = ['--raw', '-z', '--no-abbrev', '--no-renames', '--no-color', '--ignore-submodules=none'];
    const output = await this.#start(['-c', 'diff.autoRefreshIndex=true', 'diff', ...flags, commit, '--']);
    return Array.from(output.matchAll(/:(\d\d)\d+ \d+ (\w+) \w+ \w+\0([^\0]+)\0/g), ([, mode = '', id, path = '']) => {
      const was = KINDS.get(mode);
      return { path, was, blob: was === 'file' || was === 'link' ? id : undefined };
    });
  }

  hasStagedChanges(commit: string): boolean {
    return this.#run(['diff-index', '--cached', '--name-only', commit, '--']).length > 0;
  }

  /** The files that git neither tracks nor ignores. Another repository stands for all that it holds. */
  async untracked(): Promise<string[]> {
    return (await this.#start(['ls-files', '--others', '--exclude-standard', '-z'])).split('\0').filter(Boolean);
  }

  /** The id of each regular file's content, by its path. */
  files(commit: string): Map<string, string> {
    const entries = this.#run(['ls-tree', '-r', '-z', '--full-tree', commit]).toString().split('\0');
    return new Map(
      entries.flatMap((entry) => {
        const [, id, path] = /^100\d+ blob (\w+)\t(.*)$/s.exec(entry) ?? [];
        return id && path ? [[path, id]] : [];
      }),
    );
  }

  /** The tracked files that may differ between a commit and the work tree. */
  changedSince(commit: string): string[] {
    const args = ['diff-index', '--name-only', '-z', '--no-renames', '--ignore-submodules', commit, '--'];
    return this.#run(args).toString().split('\0').filter(Boolean);
  }

  contents(ids: readonly string[]): Map<string, string> {
    if (ids.length === 0) return new Map();
    const output = this.#run(['cat-file', '--batch'], ids);
    const contents = new Map<string, string>();
    let at = 0;
    for (const id of ids) {
      const start = output.indexOf('\n', at) + 1;
      const size = Number(output.toString('utf8', at, start).split(' ')[2]);
      if (Number.isNaN(size)) throw new UsageError(`The repository lacks the object ${id}. Run \`git fsck\`.`);
      contents.set(id, output.toString('utf8', start, start + size));
      at = start + size + 1;
    }
    return contents;
  }

  #commitNamed(name: string): string | undefined {
    // In a name with a colon, as in `:/fix`, a suffix would be part of the text to search for.
    const named = /\p{Cc}/u.test(name) ? undefined : name.includes(':') ? this.#idOf(name) : name;
    return named && this.#idOf(`${named}^{commit}`);
  }

  #idOf(name: string): string | undefined {
    return /^([\da-f]{40,})\n$/.exec(this.#run(['cat-file', '--batch-check=%(objectname)'], [name]).toString())?.[1];
  }

  #run(args: readonly string[], lines: readonly string[] = [], statuses: readonly number[] = [0]): Buffer {
    const input = lines.map((line) => `${line}\n`).join('');
    const { error, status, stdout, stderr } = spawnSync('git', args, { cwd: this.top, input, maxBuffer: Infinity });
    if (status !== null && statuses.includes(status)) return stdout;
    throw failure(error, stderr?.toString());
  }

  /** For a command that looks at every file, so that the caller can work meanwhile. */
  #start(args: readonly string[]): Promise<string> {
    return new Promise((resolve, reject) => {
      execFile('git', args, { cwd: this.top, maxBuffer: Infinity }, (error, stdout, stderr) =>
        error ? reject(failure(error, stderr)) : resolve(stdout),
      );
    });
  }
}

function failure(error: unknown, stderr: string = ''): UsageError {
  if (codeOf(error) === 'ENOENT') return new UsageError('Cannot run git, which reads the commit: it was not found.');
  return new UsageError(`git cannot read the commit: ${stderr.trim().split('\n')[0] || causeOf(error)}`);
}
