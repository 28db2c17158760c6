import { DEFAULT_PROGRAM } from '../analysis/programs.js';
import type { Migration } from '../workspace/migration.js';
import { DONE, type ExitStatus, NEEDS_A_PERSON } from './command.js';
import type { CommandLine } from './command-line.js';
import { patchBaseOf } from './patch-base.js';
import { diffLines } from './reporters/diff.js';
import { jsonReport } from './reporters/json.js';
import { pullRequestDescription } from './reporters/markdown.js';
import { nextStepLines, nextStepsOf } from './reporters/next-steps.js';
import { verificationLines } from './reporters/plans.js';
import { reportLines } from './reporters/sites.js';
import { type Ending, leftOutLines, migrationHeadline, migrationSummary, type Wording } from './reporters/summary.js';
import type { Invocation } from './settings.js';
import type { Output, Terminal } from './terminal.js';
import type { WrittenFiles } from './written-files.js';

interface Request {
  readonly dir: string;
  readonly given: Invocation;
  readonly wording: Wording;
  readonly commandLine: CommandLine;
}

/** Verifies, shows or writes a migration as --verify, --dry-run and --format ask, reports it, and gives the exit status. */
export async function deliver(
  migration: Migration,
  { dir, given, wording, commandLine }: Request,
  { stdout, stderr, progress }: Terminal,
  written: WrittenFiles,
): Promise<ExitStatus> {
  const isSet = (flag: string): boolean => given.values.get(flag) === true;
  const dryRun = isSet('dry-run');
  const isPlanned = isSet('verify') && migration.files.length > 0;
  if (isPlanned) progress.show('Planning each affected deployment, before and after');
  const allowUpdate = given.values.get('allow-update') as string[] | undefined;
  const verification = isPlanned ? await migration.verify({ allowUpdate }) : undefined;
  progress.clear();
  const ending: Ending = verification?.ok === false ? 'stopped' : dryRun ? 'shown' : 'written';
  if (ending === 'written') await migration.writeAndTell(() => written.record(migration.files.length));

  const { sites, problems, unneeded, leftOut } = migration;
  const rollout = {
    ending,
    program: (given.values.get('terraform') as string | undefined) ?? DEFAULT_PROGRAM,
    dryRunIsSet: given.settings?.values.get('dryRun') === true,
  };
  if (given.format === 'markdown') {
    const summary = [...migrationHeadline(migration, { wording, ending }), ...leftOutLines(migration)];
    const [next, isStopped] = [nextStepsOf(migration, rollout), ending === 'stopped'];
    stdout.write(pullRequestDescription(migration, { summary, isStopped, verification, next, commandLine }));
  } else if (given.format === 'json') {
    const files = ending === 'stopped' && !dryRun ? [] : migration.files;
    const { next, releaseNotes } = files.length > 0 ? migration : {};
    stdout.write(jsonReport({ sites, files, problems, unneeded, leftOut, verification, next, releaseNotes }));
  } else {
    const applying = dryRun ? printDiff(migration, dir, stdout) : {};
    const output = dryRun ? stderr : stdout;
    const { colors } = output;
    const next = nextStepsOf(migration, rollout);
    output.print([
      ...(dryRun && stdout.isTerminal && migration.files.length > 0 ? [''] : []),
      ...reportLines(migration, { occasion: ending, verb: wording.verb, commandLine }, colors),
      ...(verification ? verificationLines(verification, colors) : []),
      ...migrationSummary(migration, { wording, ending, ...applying }, colors),
      ...(next ? nextStepLines(next, colors) : []),
    ]);
  }
  const isUnfinished = problems.length > 0 || sites.some(({ status }) => status === 'skipped');
  return isUnfinished || ending === 'stopped' ? NEEDS_A_PERSON : DONE;
}

/** Gives what the summary must say about applying the diff. */
function printDiff(
  migration: Migration,
  dir: string,
  stdout: Output,
): { applyIn: string | undefined; hidesContext: boolean } {
  const { from, applyIn } = patchBaseOf(dir);
  const { text: diff, hidesContext } = migration.patch(from);
  // A program reads what is piped, so that is exact even where colour is forced.
  if (stdout.isTerminal) stdout.print(diffLines(diff, stdout.colors));
  else stdout.write(diff);
  return { applyIn, hidesContext };
}
