import type { Analysis } from '../analysis/analysis.js';
import { diffOf } from '../engine/diff.js';
import { type Problem, problemsOf, type Site } from '../engine/report.js';
import type { Outcome } from '../engine/runner.js';
import { crossCheck } from '../host/second-parser.js';
import { writeFiles } from '../host/writer.js';
import { Source } from '../syntax/source.js';

interface Rewrite {
  readonly path: string;
  readonly before: string | undefined;
  readonly after: string;
}

export interface ChangedFile {
  readonly path: string;
  readonly status: 'changed' | 'created';
  readonly text: string;
}

export class Migration {
  readonly sites: readonly Site[];
  readonly problems: readonly Problem[];
  readonly #rewrites: readonly Rewrite[];
  readonly #start: Analysis;

  /** @internal */
  constructor(start: Analysis, outcomes: readonly Outcome[]) {
    const { snapshot } = outcomes.at(-1)?.analysis ?? start;
    this.#start = start;
    this.sites = outcomes.flatMap(({ sites }) => sites);
    this.problems = problemsOf(start);
    this.#rewrites = [...snapshot.rewritten.values()]
      .map(({ path, text }) => {
        const original = snapshot.original(path);
        return { path, before: original instanceof Source ? original.text : undefined, after: text };
      })
      .filter(({ before, after }) => before !== after)
      .sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  get files(): ChangedFile[] {
    return this.#rewrites.map(({ path, before, after }) => ({
      path: this.#start.snapshot.display(path),
      status: before === undefined ? 'created' : 'changed',
      text: after,
    }));
  }

  diff(): string {
    return this.#rewrites
      .map(({ path, before, after }) => diffOf(this.#start.snapshot.display(path), before, after))
      .join('');
  }

  async write(): Promise<void> {
    if (this.#rewrites.length === 0) return;
    const [fault] = await crossCheck(this.#rewrites);
    if (fault) throw new Error(`${fault.path}: ${fault.message}`);
    await writeFiles(this.#start.snapshot.folder, this.#rewrites);
  }
}
