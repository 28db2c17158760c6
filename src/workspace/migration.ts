import { posix } from 'node:path';
import type { Analysis } from '../analysis/analysis.js';
import type { Change } from '../engine/change.js';
import { diffOf } from '../engine/diff.js';
import { type Problem, problemsOf, type Site } from '../engine/report.js';
import type { Outcome } from '../engine/runner.js';
import { type Step, TransformError } from '../engine/transform.js';
import { diskReader } from '../host/disk.js';
import { crossCheck } from '../host/second-parser.js';
import { type FileWrite, writeFiles } from '../host/writer.js';
import { isImportsFile } from '../model/file-names.js';
import { relativePath } from '../model/paths.js';
import { UsageError } from '../model/usage-error.js';
import { Source } from '../syntax/source.js';
import { effectsOf, reachOf } from './effects.js';
import { type PlanCommand, planCommands } from './plan-commands.js';
import { sitesWithStateHints } from './state-hints.js';
import { type StateScripts, stateScripts } from './state-scripts.js';
import { testsRunning } from './stopped-tests.js';
import { type Verification, verifyChanges } from './verification.js';

/** A file that a migration writes. */
export interface ChangedFile {
  /** From the working directory. */
  readonly path: string;
  /** Whether the file was there before. */
  readonly status: 'changed' | 'created';
  /** All of its new text. */
  readonly text: string;
}

/** @internal What is left to do once the files are written. Paths are from the working directory. */
export interface NextSteps {
  /** Whether there are new `moved` blocks. */
  readonly hasMoves: boolean;
  readonly importFiles: string[];
  readonly scripts: string[];
  /** One for each deployment that the rewrites reach. */
  readonly plans: PlanCommand[];
  /** The test files that fail for as long as an imports file is there. */
  readonly stoppedTests: { readonly imports: string; readonly tests: string[] }[];
  readonly afterwards: string[];
}

/** The result of some transforms. It exists only in memory until `write()`. */
export class Migration {
  /** Each block that has a transform's fault, and what became of it, step by step. */
  readonly sites: readonly Site[];
  /** The files that could not be read. Their modules are left as they are. */
  readonly problems: readonly Problem[];
  readonly #start: Analysis;
  readonly #steps: readonly Step[];
  readonly #outcomes: readonly Outcome[];
  readonly #changes: readonly Change[];
  /** As --terraform names it. */
  readonly #program: string | undefined;
  readonly #rewrites: readonly FileWrite[];
  readonly #scripts: StateScripts;

  /** @internal */
  constructor(start: Analysis, steps: readonly Step[], outcomes: readonly Outcome[], program: string | undefined) {
    this.#start = start;
    this.#steps = steps;
    this.#outcomes = outcomes;
    this.#changes = outcomes.flatMap(({ changes }) => changes);
    this.#program = program;
    this.sites = sitesWithStateHints(start, outcomes);
    this.problems = problemsOf(start);

    const { snapshot } = outcomes.at(-1)?.analysis ?? start;
    const edited = [...snapshot.rewritten.values()].map(({ path, text }) => {
      const original = snapshot.original(path);
      return { path, before: original instanceof Source ? original.text : undefined, after: text };
    });
    this.#scripts = stateScripts(start, start.options.stateCommands ? effectsOf(this.#changes) : [], program);
    this.#rewrites = [...edited.filter(({ before, after }) => before !== after), ...this.#scripts.files].sort((a, b) =>
      a.path < b.path ? -1 : 1,
    );
  }

  /** The files that `write()` would change or create, sorted by path. */
  get files(): ChangedFile[] {
    return this.#rewrites.map(({ path, before, after }) => ({
      path: this.#start.snapshot.display(path),
      status: before === undefined ? 'created' : 'changed',
      text: after,
    }));
  }

  /** A unified diff that `git apply` takes, with paths from the folder `from`, by default the working directory. */
  diff(from: string = '.'): string {
    const base = this.#start.snapshot.resolve(from);
    return this.#rewrites
      .map(({ path, before, after, executable }) => diffOf(relativePath(base, path), before, after, executable))
      .join('');
  }

  /**
   * Plans each affected deployment on a scratch copy, before and after, and compares the difference with what the
   * transforms declared. Call it before `write()`. It rejects if Terraform cannot be run.
   */
  async verify(): Promise<Verification> {
    this.#requireDisk('planned');
    const changed = this.#rewrites.filter(({ executable }) => !executable);
    const stale = changed.find(({ path, before }) => diskReader.read(path) !== before);
    if (stale) {
      const path = this.#start.snapshot.display(stale.path);
      throw new UsageError(
        `${path} has changed since it was read, so the old code cannot be planned. Verify before you write.`,
      );
    }
    return verifyChanges(this.#start, this.#program, this.#changes, changed);
  }

  /** Writes all the files or none. It rejects if one has changed on disk since it was read. */
  async write(): Promise<void> {
    this.#requireDisk('written');
    const [fault] = await crossCheck(this.#rewrites);
    if (fault) {
      const transforms = new Set(this.sites.flatMap((site) => (site.status === 'rewritten' ? site.transform : [])));
      const path = this.#start.snapshot.display(fault.path);
      throw new TransformError([...transforms].join(' or '), path, `${fault.message}.`);
    }
    await writeFiles(this.#start.snapshot.folder, this.#rewrites);
  }

  /** @internal */
  get next(): NextSteps {
    const { snapshot } = this.#start;
    const additions = this.#changes.flatMap((change) => change.additions);
    const advice = this.#steps.flatMap(({ run }, index) =>
      typeof run !== 'function' && this.#outcomes[index]?.changes.length ? (run.afterwards ?? []) : [],
    );
    const importFiles = this.files.map(({ path }) => path).filter(isImportsFile);
    const importers = new Set(
      additions.flatMap(({ file, holder }) => (file === 'imports' && 'module' in holder ? holder.dir : [])),
    );
    const stoppedTests = importFiles.flatMap((imports) => {
      const dir = snapshot.resolve(posix.dirname(imports));
      const tests = importers.has(dir) ? testsRunning(this.#start, dir) : [];
      return tests.length > 0 ? { imports, tests } : [];
    });
    return {
      hasMoves: additions.some(({ file }) => file === 'moves'),
      importFiles,
      scripts: this.#scripts.files.map(({ path }) => snapshot.display(path)),
      plans: planCommands(this.#start, reachOf(this.#changes).deployments, this.#program),
      stoppedTests,
      afterwards: [...new Set([...this.#scripts.cautions, ...advice])],
    };
  }

  #requireDisk(done: string): void {
    if (this.#start.snapshot.reader === diskReader) return;
    throw new UsageError(`A workspace made from strings cannot be ${done}. Its results are in files and diff().`);
  }
}
