import { UsageError } from '../../model/usage-error.js';
import type { Migration } from '../../workspace/migration.js';
import { DEFAULT_PROGRAM } from '../../analysis/programs.js';
import { parse, rejectExtraWords, rejectUndeclared, scan } from '../arguments.js';
import { builtIn } from '../built-ins.js';
import { type Chosen, chosenOf, stepFrom } from '../chosen-transform.js';
import { type Command, DONE, NEEDS_A_PERSON } from '../command.js';
import { type Flags, flagsOf, JSON_FLAG, ONLY_FLAG, WORKSPACE_FLAGS } from '../flags.js';
import { open } from '../open.js';
import { patchBaseOf } from '../patch-base.js';
import { diffLines } from '../reporters/diff.js';
import { jsonReport } from '../reporters/json.js';
import { verificationLines } from '../reporters/plans.js';
import { searchProgress } from '../reporters/progress.js';
import { reportLines } from '../reporters/sites.js';
import { applySummary, type Ending, nextSteps } from '../reporters/summary.js';
import type { Output } from '../terminal.js';

const FLAGS: Flags = new Map([
  ...flagsOf({
    dryRun: { type: 'boolean', description: 'Write nothing; print a diff that `git apply` takes' },
    json: JSON_FLAG,
    verify: { type: 'boolean', description: 'Plan first, and write only if the plan is as promised' },
    only: ONLY_FLAG,
  }),
  ...WORKSPACE_FLAGS,
]);

export const apply: Command = {
  usage: 'apply <transform> [dir]',
  summary: 'Rewrite a folder with a built-in transform, or with a .ts or .js file',

  async flags(args) {
    const [word] = scan(args, FLAGS).words;
    return word === undefined ? FLAGS : flagsWith(await choose(word));
  },

  async run(args, terminal, written) {
    written.expect();
    const { stdout, stderr, progress } = terminal;
    const chosen = await chooseFrom(args);
    const flags = flagsWith(chosen);
    const given = parse(args, flags);
    if (chosen.options) rejectUndeclared(given, flags, `apply ${chosen.name}`);
    rejectExtraWords(given, apply.usage);
    const isSet = (flag: string): boolean => given.values.get(flag) === true;
    const step = stepFrom(chosen, given);
    const [, dir = '.'] = given.words;
    const dryRun = isSet('dry-run');

    const workspace = await open({ dir, args, given, dryRun }, terminal);
    const migration = await workspace.migrate([step], searchProgress(progress));
    const isPlanned = isSet('verify') && migration.files.length > 0;
    if (isPlanned) progress.show('Planning each affected deployment, before and after');
    const verification = isPlanned ? await migration.verify() : undefined;
    progress.clear();
    const ending: Ending = verification?.ok === false ? 'stopped' : dryRun ? 'shown' : 'written';
    if (ending === 'written') await migration.writeAndTell(() => written.record(migration.files.length));

    const { sites, problems } = migration;
    if (isSet('json')) {
      const files = ending === 'stopped' && !dryRun ? [] : migration.files;
      stdout.write(
        jsonReport({ sites, files, problems, verification, next: files.length > 0 ? migration.next : undefined }),
      );
    } else {
      const applying = dryRun ? printDiff(migration, dir, stdout) : {};
      const output = dryRun ? stderr : stdout;
      const { colors } = output;
      const program = (given.values.get('terraform') as string | undefined) ?? DEFAULT_PROGRAM;
      output.print([
        ...(dryRun && stdout.isTerminal && migration.files.length > 0 ? [''] : []),
        ...reportLines(migration, ending, colors),
        ...(verification ? verificationLines(verification, colors) : []),
        ...applySummary(migration, { transform: chosen.name, dir, ending, ...applying }, colors),
        ...nextSteps(migration, ending, program, colors),
      ]);
    }
    const isUnfinished = problems.length > 0 || sites.some(({ status }) => status === 'skipped');
    return isUnfinished || ending === 'stopped' ? NEEDS_A_PERSON : DONE;
  },
};

/** A transform's flags must follow its name: before that, nothing says whether the word after one is its value. */
async function chooseFrom(args: readonly string[]): Promise<Chosen> {
  const glance = scan(args, FLAGS);
  const [word] = glance.words;
  try {
    if (word !== undefined) return await choose(word);
    throw new UsageError(`apply needs a transform; \`tf-codemod list\` shows them. Usage: tf-codemod ${apply.usage}`);
  } catch (error) {
    const before = word === undefined ? args : args.slice(0, args.indexOf(word));
    if (error instanceof UsageError) rejectUndeclared(scan(before, FLAGS), FLAGS, "Before the transform's name, apply");
    throw error;
  }
}

async function choose(word: string): Promise<Chosen> {
  if (!/\.[cm]?[jt]s$/.test(word)) return chosenOf(builtIn(word));
  const { loadTransform } = await import('../user-transform.js');
  return loadTransform(word);
}

function flagsWith({ name, options }: Chosen): Flags {
  const own = flagsOf(options);
  const taken = [...own.keys()].find((flag) => FLAGS.has(flag) || flag === 'help');
  if (taken) throw new UsageError(`${name} declares --${taken}, which is a flag of tf-codemod. Rename that option.`);
  return new Map([...own, ...FLAGS]);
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
