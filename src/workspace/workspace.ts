import { Analysis } from '../analysis/analysis.js';
import type { Deployment } from '../analysis/deployment.js';
import { listOf } from '../analysis/options.js';
import { leftOutBy, type Outcome, type RunOptions, runStep } from '../engine/runner.js';
import type { Step } from '../engine/transform.js';
import { unreadableFilesOf } from '../engine/unreadable-files.js';
import { runUpgrade, UPGRADE } from '../engine/upgrade.js';
import { cleanUp } from '../migrate/clean/clean.js';
import { deploymentsOfHolder } from '../migrate/holders.js';
import type { OneTimeResult } from '../migrate/one-time-files.js';
import { undoCommit } from '../migrate/undo/undo.js';
import { cached } from '../model/groups.js';
import type { Snapshot } from '../model/snapshot.js';
import { UsageError } from '../model/usage-error.js';
import { movesFromPlan } from '../pairing/moves.js';
import { readPlan } from '../verify/plan.js';
import { openBaseline } from './baseline-file.js';
import { foldersReachedSince, skimming } from './changes.js';
import { type CheckOptions, type CheckResult, validateCheckOptions, withBaseline } from './check.js';
import { interruptedWrites } from './interrupted-writes.js';
import { Migration } from './migration.js';
import { checkOptions, type WorkspaceOptions } from './options.js';
import { mayPrintEverywhere } from './plan-commands.js';
import { deploymentsWithSites, withPulledStates } from './pulled-states.js';
import { revisionsAround } from './revisions.js';
import { baselineOf, optionsWithSettings, stepWithSettings } from './settings.js';
import { type Settings, settingsOf } from './settings-file.js';
import { openFolder, snapshotOfTexts } from './snapshots.js';
import { sitesWithStateHints } from './state-hints.js';
import { type Runnable, stepOf } from './steps.js';

/** How a run tells of its progress. */
export interface Progress {
  /** Called before each module is searched, with the number of searches done and to do in all steps. */
  readonly onProgress?: (done: number, total: number) => void;
}

/** A tree of Terraform code, as it was when each file was first read. */
export class Workspace {
  /** A sentence on what became of an earlier write that was interrupted, if there was one. */
  readonly recovered: string | undefined;
  readonly #analysis: Analysis;
  readonly #options: WorkspaceOptions;
  readonly #settings: Settings | undefined;
  readonly #printable = new Map<string, boolean>();

  /** @internal */
  constructor(analysis: Analysis, recovered?: string, settings?: Settings) {
    this.#analysis = analysis;
    this.#options = analysis.options;
    this.#settings = settings;
    this.recovered = recovered;
  }

  /**
   * Runs transforms in memory, each on the result of the one before. The workspace itself stays as it is, so each
   * call starts from the same code. It rejects if a transform throws or makes invalid code.
   */
  async migrate(transforms: readonly Runnable[], progress: Progress = {}): Promise<Migration> {
    if (!Array.isArray(transforms)) throw new UsageError('migrate() takes an array of transforms.');
    const steps = this.#stepsOf(transforms);
    const { start, outcomes } = await this.#run(steps, progress);
    const allowUpdate = this.#settings?.values.get('allowUpdate') as string[] | undefined;
    return new Migration(start, steps, outcomes, { ...this.#options, allowUpdate });
  }

  /**
   * Writes each deployment's own moves and imports for what the records of its installed modules ask. It rejects if a
   * record is damaged, or has a newer format.
   */
  upgrade(): Promise<Migration> {
    return this.migrate([UPGRADE]);
  }

  /**
   * Writes the `moved` blocks that pair what a plan destroys with what it creates. `plan` is the output of
   * `terraform show -json`. It rejects if the plan is partial, damaged or made for other code.
   */
  async moves(plan: string | Uint8Array): Promise<Migration> {
    if (typeof plan !== 'string' && !(plan instanceof Uint8Array))
      throw new UsageError('moves() takes the output of `terraform show -json`, as a text or as bytes.');
    // A plan shows what is deployed, so that setting is passed over.
    if (this.#options.undeployed && this.#options.fromFile?.places.has('undeployed'))
      return new Workspace(new Analysis(this.#analysis.snapshot, { ...this.#options, undeployed: false })).moves(plan);
    const parsed = readPlan(plan);
    return this.#withoutEdits((start) => movesFromPlan(start, parsed, this.#options.terraform));
  }

  /**
   * Deletes the one-time files and blocks that state shows every deployment has applied. A skipped site names the
   * deployments that it waits for.
   */
  clean(): Promise<Migration> {
    return this.#withoutEdits(cleanUp);
  }

  /**
   * The way back for state from a migration whose commit has been reverted. `commit` is any name that git has for it.
   * It rejects if the folder's repository has no such commit.
   */
  undo(commit: string): Promise<Migration> {
    return this.#withoutEdits((start) => undoCommit(start, revisionsAround(start, commit), this.#options.terraform));
  }

  /** What each transform finds in the code as it is, and whether it could rewrite that. Nothing is rehearsed. */
  async check(transforms: readonly Runnable[], options: CheckOptions = {}): Promise<CheckResult> {
    if (!Array.isArray(transforms)) throw new UsageError('check() takes an array of transforms.');
    validateCheckOptions(options);
    const { onProgress } = options;
    const steps = this.#stepsOf(transforms);
    const baseline = openBaseline(
      (options.baseline ?? baselineOf(this.#settings, this.#analysis.snapshot)) || undefined,
      options.updateBaseline,
    );
    const ref = (options.since ?? (this.#settings?.values.get('since') as string | undefined)) || undefined;
    const schemas = steps.flatMap((step) => listOf((step.options as { schema?: string }).schema));
    const rules = [...(options.ruleFiles ?? []), ...schemas];
    const analysis = ref === undefined ? this.#analysis : skimming(this.#analysis);
    const folders =
      ref === undefined ? undefined : await foldersReachedSince(analysis, { ref, hook: options.hook, rules });
    const { start, outcomes } = await this.#run(steps, { onProgress, checkOnly: true, folders }, analysis);
    const { problems, unneeded } = unreadableFilesOf(start, outcomes, folders);
    const found = {
      sites: sitesWithStateHints(start, outcomes, this.#options.terraform),
      problems: [...problems, ...interruptedWrites(start.snapshot)],
      unneeded,
      leftOut: leftOutBy(outcomes),
      ...(folders && { since: ref }),
    };
    return withBaseline(found, outcomes, { analysis: start, steps, folders }, baseline, options.annotate);
  }

  /** @internal Whether the tree holds any Terraform code, or another file that a transform may rewrite. */
  get hasModules(): boolean {
    const { modules, hclFiles, variableFiles } = this.#analysis.project.inside;
    return modules.length + hclFiles.length + variableFiles.length > 0;
  }

  /** @internal Whether a report may repeat the value that `var` gives a variable. */
  mayPrint(variable: string): boolean {
    return cached(this.#printable, variable, () => mayPrintEverywhere(this.#analysis, variable));
  }

  #stepsOf(transforms: readonly Runnable[]): Step[] {
    return transforms
      .map((transform) => stepOf(transform))
      .flatMap((step) => (step === UPGRADE ? step : stepWithSettings(step, this.#settings, this.#analysis)));
  }

  async #withoutEdits(work: (start: Analysis) => OneTimeResult): Promise<Migration> {
    const { pullState, terraform } = this.#options;
    const run = (start: Analysis): OneTimeResult[] => [work(start)];
    const deploymentsOf = (results: readonly OneTimeResult[]): Deployment[] =>
      results
        .flatMap(({ holders }) => holders.flatMap((dir) => deploymentsOfHolder(this.#analysis, dir)))
        .filter(({ root }) => this.#analysis.project.offLimits(root.dir) !== 'excluded');
    const { start, outcomes } = pullState
      ? await withPulledStates(this.#analysis, terraform, run, deploymentsOf)
      : { start: this.#analysis, outcomes: run(this.#analysis) };
    return new Migration(start, [], [], { terraform }, outcomes[0]);
  }

  async #run(
    steps: readonly Step[],
    { checkOnly, folders, onProgress }: RunOptions,
    first: Analysis = this.#analysis,
  ): Promise<{ start: Analysis; outcomes: Outcome[] }> {
    const run = (start: Analysis): Outcome[] => {
      const outcomes: Outcome[] = [];
      for (const [index, step] of steps.entries()) {
        const input = checkOnly ? start : (outcomes.at(-1)?.analysis ?? start);
        const report = (done: number, total: number): void => onProgress?.(index * total + done, steps.length * total);
        const options = { checkOnly, folders, onProgress: report };
        outcomes.push(step === UPGRADE ? runUpgrade(input, options) : runStep(input, step, options));
      }
      return outcomes;
    };
    if (this.#options.pullState)
      return withPulledStates(first, this.#options.terraform, run, (outcomes) => deploymentsWithSites(first, outcomes));
    return { start: first, outcomes: run(first) };
  }
}

/**
 * Opens a folder, or makes a workspace in memory from texts by their paths. In a folder, a write that was interrupted
 * is first finished or undone. An option that is not given comes from the nearest `.tf-codemod.hcl`. It rejects if the
 * options do not fit the tree.
 *
 * @example await openWorkspace('infra', { varFile: 'infra/prod.tfvars' })
 * @example await openWorkspace({ 'main.tf': 'resource "terraform_data" "a" {}\n' })
 */
export async function openWorkspace(
  source: string | Readonly<Record<string, string>>,
  options: WorkspaceOptions = {},
): Promise<Workspace> {
  checkOptions(options);
  if (typeof source !== 'string') {
    if (options.pullState) throw new UsageError('A workspace made from strings has no backend to pull state from.');
    return workspaceOf(snapshotOfTexts(source), options);
  }
  const { snapshot, recovered } = await openFolder(source, options);
  try {
    return workspaceOf(snapshot, { environment: process.env, ...options }, recovered);
  } catch (error) {
    // Recovering has changed files, which must not go untold.
    throw error instanceof UsageError && recovered ? new UsageError(`${error.message} ${recovered}`) : error;
  }
}

function workspaceOf(snapshot: Snapshot, options: WorkspaceOptions, recovered?: string): Workspace {
  const settings = settingsOf(snapshot);
  return new Workspace(new Analysis(snapshot, optionsWithSettings(options, settings)), recovered, settings);
}
