// Reads commits. Only git's plumbing is run, which changes nothing, and no text of the user's is ever an argument.
import { spawnSync } from 'node:child_process';
import { UsageError } from '../model/usage-error.js';
import { causeOf, codeOf } from './system-errors.js';

export interface Commit {
  readonly id: string;
  /** The first, which for a merge is the branch that was merged into. */
  readonly parent: string | undefined;
}

/** The work tree in a folder. Its methods take and give paths from there, and throw UsageError. */
export class Repository {
  constructor(private readonly top: string) {}

  /** `name` is any revision that git knows. */
  commit(name: string): Commit {
    const named = /\p{Cc}/u.test(name) ? undefined : this.#idOf(name);
    const id = named && this.#idOf(`${named}^{commit}`);
    if (!id) throw new UsageError(`There is no commit ${name} in this repository, or that name fits several.`);
    const [header = ''] = (this.contents([id]).get(id) as string).split('\n\n');
    const parent = /^parent (\w+)$/m.exec(header)?.[1];
    if (parent !== undefined && !this.#idOf(parent))
      throw new UsageError(`This shallow clone lacks the parent of ${name}. Run \`git fetch --unshallow\` first.`);
    return { id, parent };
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

  #idOf(name: string): string | undefined {
    return /^([\da-f]{40,})\n$/.exec(this.#run(['cat-file', '--batch-check=%(objectname)'], [name]).toString())?.[1];
  }

  #run(args: readonly string[], lines: readonly string[] = []): Buffer {
    const input = lines.map((line) => `${line}\n`).join('');
    const { error, status, stdout, stderr } = spawnSync('git', args, { cwd: this.top, input, maxBuffer: Infinity });
    if (status === 0) return stdout;
    if (codeOf(error) === 'ENOENT') throw new UsageError('Cannot run git, which reads the commit: it was not found.');
    throw new UsageError(`git cannot read the commit: ${stderr?.toString().trim().split('\n')[0] || causeOf(error)}`);
  }
}
