import { posix } from 'node:path';
import type { Analysis } from '../analysis/analysis.js';
import { listOf, type Repeatable } from '../analysis/options.js';
import type { Change } from '../tree/change.js';
import { isSecretLine } from '../analysis/secrets/secret-lines.js';
import { diffOf } from '../engine/diff.js';
import { type Problem, type Site, siteOfVerdict } from '../engine/report.js';
import type { LeftOut } from '../engine/given-files.js';
import { unreadableFilesOf } from '../engine/unreadable-files.js';
import { leftOutBy, type Outcome } from '../engine/runner.js';
import { type Step, TransformError } from '../engine/transform.js';
import { UPGRADE } from '../engine/upgrade.js';
import { requireValidResult } from '../engine/validation.js';
import { crossCheck } from '../host/second-parser.js';
import { type FileWrite, hasNewText } from '../model/file-write.js';
import { writeFiles } from '../host/writer.js';
import { isImportsFile } from '../model/file-names.js';
import { relativePath } from '../model/paths.js';
import { UsageError } from '../model/usage-error.js';
import type { WatchingReader } from '../model/watching-reader.js';
import { Source } from '../syntax/source.js';
import { effectsOf, reachOf } from '../migrate/effects.js';
import type { OneTimeResult } from '../migrate/one-time-files.js';
import { releaseNotesOf } from '../migrate/publishing/release-notes.js';
import { type Forecast, forecastsOf, forecastsOfOneTime } from './forecast.js';
import { interruptedWrites } from './interrupted-writes.js';
import { type PlanCommand, planCommands } from './plan-commands.js';
import { sitesWithStateHints } from './state-hints.js';
import { type StateScripts, stateScripts } from '../migrate/scripts/state-scripts.js';
import { testsRunning } from './stopped-tests.js';
import { type Verification, verifyChanges } from './verification.js';

/** A file that a migration writes or deletes. */
export interface ChangedFile {
  /** From the working directory. */
  readonly path: string;
  /** What becomes of it. */
  readonly status: 'changed' | 'created' | 'deleted';
  /** All of its new text; empty if it is deleted. */
  readonly text: string;
}

/** @internal What is left to do once the files are written. Paths are from the working directory. */
export interface NextSteps {
  /** Absent for a rewrite of the code. */
  readonly command: OneTimeResult['command'] | undefined;
  /** Whether there are new `moved` blocks. */
  readonly hasMoves: boolean;
  /** Whether there are new `removed` blocks that take imports back. */
  readonly forgets: boolean;
  readonly importFiles: string[];
  readonly scripts: string[];
  /** One for each deployment that the rewrites reach. */
  readonly plans: PlanCommand[];
  /** The test files that fail for as long as an imports file is there. */
  readonly stoppedTests: { readonly imports: string; readonly tests: string[] }[];
  readonly afterwards: string[];
}

/** @internal What the next plans will show. */
export interface MigrationForecast {
  readonly plans: readonly Forecast[];
  /** The transforms that changed something, and do not promise to keep the plan. */
  readonly unpromised: readonly string[];
  readonly isUndeployed: boolean;
  readonly hasScripts: boolean;
}

/** @internal How a migration is planned. */
export interface PlanOptions {
  readonly terraform?: string | undefined;
  /** From the settings file. */
  readonly allowUpdate?: readonly string[] | undefined;
}

/** The result of some transforms, or of a command such as `clean`. It exists only in memory until `write()`. */
export class Migration {
  /** Each block that has a transform's fault, and what became of it, step by step. */
  readonly sites: readonly Site[];
  /** The files that could not be read, and are Terraform code or may matter to a site. A write that was interrupted is listed too. */
  readonly problems: readonly Problem[];
  /** The other files that could not be read. Undefined if there are none. */
  readonly unneeded: readonly Problem[] | undefined;
  /** How many `hcl` and `tfvars` files a function of one file was not given. Undefined if there are none. */
  readonly leftOut: LeftOut | undefined;
  readonly #start: Analysis;
  readonly #steps: readonly Step[];
  readonly #outcomes: readonly Outcome[];
  readonly #changes: readonly Change[];
  /** As --terraform names it. */
  readonly #program: string | undefined;
  readonly #rewrites: readonly FileWrite[];
  readonly #scripts: StateScripts;
  readonly #oneTime: OneTimeResult | undefined;
  readonly #allowedBySettings: readonly string[];
  /** What the verification allowed, which the commands of the next steps must allow too. */
  #allowUpdate: readonly string[];

  /** @internal `oneTime` takes the place of steps, for a command that edits no code. */
  constructor(
    start: Analysis,
    steps: readonly Step[],
    outcomes: readonly Outcome[],
    { terraform: program, allowUpdate = [] }: PlanOptions,
    oneTime?: OneTimeResult,
  ) {
    this.#oneTime = oneTime;
    this.#start = start;
    this.#steps = steps;
    this.#outcomes = outcomes;
    this.#changes = outcomes.flatMap(({ changes }) => changes);
    this.#program = program;
    this.#allowedBySettings = allowUpdate;
    this.#allowUpdate = allowUpdate;
    this.sites =
      oneTime?.verdicts.map((verdict) => siteOfVerdict(start, oneTime.command, verdict)) ??
      sitesWithStateHints(start, outcomes, program);
    this.leftOut = leftOutBy(outcomes);
    const runs = oneTime ? [{ sites: this.sites, modules: oneTime.holders }] : outcomes;
    const { problems, unneeded } = unreadableFilesOf(start, runs);
    this.unneeded = unneeded;
    this.problems = [...problems, ...(start.snapshot.watcher ? interruptedWrites(start.snapshot) : [])];

    const end = outcomes.at(-1)?.analysis ?? start;
    const editors = steps.filter((_, index) => outcomes[index]?.changes.length);
    requireValidResult(
      start,
      end,
      editors.map(({ name }) => name),
    );

    const { snapshot } = end;
    const edited = [...snapshot.rewritten.values()].map(({ path, text }) => {
      const original = snapshot.original(path);
      return { path, before: original instanceof Source ? original.text : undefined, after: text };
    });
    this.#scripts =
      oneTime?.scripts ?? stateScripts(start, start.options.stateCommands ? effectsOf(this.#changes) : [], program);
    this.#rewrites = [
      ...(oneTime?.files ?? edited).filter(({ before, after }) => before !== after),
      ...this.#scripts.files,
    ].sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  /** The files that `write()` would change, create or delete, sorted by path. */
  get files(): ChangedFile[] {
    return this.#rewrites.map(({ path, before, after }) => ({
      path: this.#start.snapshot.display(path),
      status: before === undefined ? 'created' : after === undefined ? 'deleted' : 'changed',
      text: after ?? '',
    }));
  }

  /** Under `publish`: a paragraph for the module's release notes, if its callers must do anything. */
  get releaseNotes(): string | undefined {
    return releaseNotesOf(this.#changes);
  }

  /** A unified diff that `git apply` takes, with paths from the folder `from`, by default the working directory. */
  diff(from: string = '.'): string {
    return this.patch(from).text;
  }

  /** @internal The diff, and whether it leaves a secret out of its context. */
  patch(from: string): { text: string; hidesContext: boolean } {
    const base = this.#start.snapshot.resolve(from);
    let hidesContext = false;
    const parts = this.#rewrites.map(({ path, before, after, executable }) => {
      const source = before === undefined ? undefined : this.#start.snapshot.original(path);
      return diffOf(relativePath(base, path), before, after, executable, (line) => {
        const isSecret = source instanceof Source && !source.error && isSecretLine(this.#start, source, line);
        hidesContext ||= isSecret;
        return isSecret;
      });
    });
    return { text: parts.join(''), hidesContext };
  }

  /**
   * Plans each affected deployment on a scratch copy, before and after, and compares the difference with what the
   * transforms declared. Call it before `write()`. It rejects if Terraform cannot be run, or if a file that the result rests on has
   * changed since it was read. `allowUpdate` names the attributes that a plan may also update in place.
   */
  async verify({ allowUpdate }: { readonly allowUpdate?: Repeatable } = {}): Promise<Verification> {
    if (this.#oneTime)
      throw new UsageError(
        `The result of ${this.#oneTime.command}() cannot be verified. Write it, and check each plan with \`tf-codemod verify\`.`,
      );
    const watcher = this.#requireDisk('planned');
    const requireFresh = (): void => {
      const stale = this.#staleness(watcher);
      if (stale)
        throw new UsageError(`${stale}, so the old code cannot be planned. Run again, and verify before you write.`);
    };
    requireFresh();
    this.#allowUpdate = listOf(allowUpdate ?? this.#allowedBySettings);
    const changed = this.#rewrites.filter(hasNewText).filter(({ executable }) => !executable);
    const verification = await verifyChanges(this.#start, this.#program, this.#changes, changed, this.#allowUpdate);
    // Each plan copied the files as they were at its own start.
    requireFresh();
    return verification;
  }

  /** Writes all the files or none. It rejects if any file that they rest on has changed, gone or appeared since it was read. */
  write(): Promise<void> {
    return this.writeAndTell(undefined);
  }

  /** @internal `onWritten` is called once all the files are in place, even if the promise then rejects. */
  async writeAndTell(onWritten: (() => void) | undefined): Promise<void> {
    const watcher = this.#requireDisk('written');
    const [fault] = await crossCheck(this.#rewrites);
    if (fault) {
      const transforms = new Set(this.sites.flatMap((site) => (site.status === 'rewritten' ? site.transform : [])));
      const path = this.#start.snapshot.display(fault.path);
      throw new TransformError([...transforms].join(' or '), path, `${fault.message}.`);
    }
    const obstacle = (keepLock: () => void): string | undefined => {
      const journal = this.problems.find(({ kind }) => kind === 'interrupted-write');
      if (journal)
        return `${journal.file} shows that code which the rewrite rests on is half written; run on that folder first`;
      const stale = this.#staleness(watcher, keepLock);
      return stale && `${stale}, and the rewrite rests on it; run again`;
    };
    await writeFiles(this.#start.snapshot.folder, this.#rewrites, { obstacle, onWritten });
  }

  /** @internal */
  get next(): NextSteps {
    const { snapshot } = this.#start;
    const additions = this.#changes.flatMap((change) => change.additions);
    const advice = this.#steps.flatMap(({ run }, index) =>
      typeof run !== 'function' && this.#outcomes[index]?.changes.length ? (run.afterwards ?? []) : [],
    );
    const oneTime = this.#oneTime;
    const importFiles = oneTime ? [] : this.files.map(({ path }) => path).filter(isImportsFile);
    const forgets = Boolean(oneTime?.forgotten?.resources.length);
    const importers = new Set(
      additions.flatMap(({ file, holder }) => (file === 'imports' && 'module' in holder ? holder.dir : [])),
    );
    const stoppedTests = importFiles.flatMap((imports) => {
      const dir = snapshot.resolve(posix.dirname(imports));
      const tests = importers.has(dir) ? testsRunning(this.#start, dir) : [];
      return tests.length > 0 ? { imports, tests } : [];
    });
    const { project } = this.#outcomes.at(-1)?.analysis ?? this.#start;
    const deployments = oneTime?.deployments ?? reachOf(this.#changes).deployments;
    return {
      command: oneTime?.command,
      hasMoves: Boolean(oneTime?.destinations?.length) || additions.some(({ file }) => file === 'moves'),
      forgets,
      importFiles,
      scripts: this.#scripts.files.map(({ path }) => snapshot.display(path)),
      plans: planCommands(this.#start, project, deployments, this.#program, [
        ...(forgets ? ['--allow-forget'] : []),
        ...this.#allowUpdate.flatMap((glob) => ['--allow-update', glob]),
      ]),
      stoppedTests,
      afterwards: [
        ...new Set([...this.#scripts.cautions, ...advice, ...this.#changes.flatMap((change) => change.afterwards)]),
      ],
    };
  }

  /** @internal */
  get forecast(): MigrationForecast {
    const end = this.#outcomes.at(-1)?.analysis ?? this.#start;
    const mayChangePlan = (step: Step, index: number): boolean =>
      Boolean(this.#outcomes[index]?.changes.length) &&
      step !== UPGRADE &&
      (typeof step.run === 'function' || !step.run.keepsPlan);
    return {
      plans: this.#oneTime ? forecastsOfOneTime(this.#oneTime, end) : forecastsOf(this.#changes, end),
      unpromised: this.#steps.filter(mayChangePlan).map(({ name }) => name),
      isUndeployed: end.options.undeployed === true,
      hasScripts: this.#scripts.files.length > 0,
    };
  }

  /** A clause that names a file which is no longer as it was read; undefined if there is none. */
  #staleness(watcher: WatchingReader, onProgress?: () => void): string | undefined {
    const change = watcher.firstChange(onProgress);
    if (!change) return undefined;
    const since = change.how === 'appeared' ? 'the folder' : 'it';
    return `${this.#start.snapshot.display(change.path)} has ${change.how} since ${since} was read`;
  }

  #requireDisk(done: string): WatchingReader {
    const { watcher } = this.#start.snapshot;
    if (watcher) return watcher;
    throw new UsageError(`A workspace made from strings cannot be ${done}. Its results are in files and diff().`);
  }
}
