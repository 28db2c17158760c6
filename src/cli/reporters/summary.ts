import { listed } from '../../tree/refusal.js';
import type { Migration } from '../../workspace/migration.js';
import type { PlanCommand } from '../../workspace/plan-commands.js';
import { shellWord } from '../../migrate/shell-word.js';
import { printable } from '../printable.js';
import type { Colors } from '../terminal.js';
import { commandFor, type Report, type Rule } from './findings.js';
import { counted, folderName, REWRITE, type Verb } from './words.js';

/** What became of a migration: it was `shown` by a dry run, or `stopped` by its plans. */
export type Ending = 'written' | 'shown' | 'stopped';

/** What the summary says that depends on the command. */
export interface Wording {
  /** The sentence for a run that finds no site. */
  readonly nothing: string;
  /** What it does to a site, if not to rewrite it. */
  readonly verb?: Verb;
}

interface Run {
  readonly wording: Wording;
  readonly ending: Ending;
  /** Where `git apply` takes the diff, if not in the working directory. */
  readonly applyIn?: string | undefined;
  /** Whether the diff leaves a secret out of its context. */
  readonly hidesContext?: boolean;
}

export function migrationSummary(
  migration: Migration,
  { wording, ending, applyIn, hidesContext }: Run,
  colors: Colors,
): string[] {
  const { sites, files } = migration;
  const { verb = REWRITE } = wording;
  const skipped = sites.filter(({ status }) => status === 'skipped').length;
  const rewritten = `${counted(sites.length - skipped, 'site')} in ${counted(files.length, 'file')}`;
  const outcome = {
    written: `${verb.headline} ${rewritten}.`,
    shown: `Would ${verb.infinitive} ${rewritten}.`,
    stopped: 'Nothing was written: the plan is not as promised.',
  }[ending];
  const nothing = sites.length > 0 ? `Nothing was ${verb.participle}.` : wording.nothing;
  const headline = [
    files.length > 0 ? outcome : nothing,
    ...(ending === 'stopped' ? [] : stability(migration)),
    ...(skipped > 0 ? [`Skipped ${counted(skipped, 'site')}.`] : []),
    ...unread(migration),
  ];
  return [
    colors.bold(printable(headline.join(' '))),
    ...(ending === 'written' ? files.map(({ path, status }) => `  ${status} ${printable(path)}`) : []),
    ...leftOutLines(migration),
    ...(applyIn !== undefined && files.length > 0
      ? [
          printable(
            `The folder is outside the working directory, so the diff is for: git -C ${shellWord(applyIn)} apply`,
          ),
        ]
      : []),
    ...(hidesContext
      ? ['The diff leaves out lines that may hold a secret, so it is for: git apply --unidiff-zero']
      : []),
  ];
}

/** One line on the unreadable files that no site needs, and one on those that a function of one file was not given. */
export function leftOutLines({ leftOut, unneeded }: Report): string[] {
  const passedOver = unneeded
    ? [
        `Passed over ${counted(unneeded.length, 'unreadable file')} that no site needs; --json has the names and causes.`,
      ]
    : [];
  if (!leftOut) return passedOver;
  const files = Object.entries(leftOut).map(([extension, count]) => counted(count, `.${extension} file`));
  return [...passedOver, `Left out ${listed(files)}. For every kind of file, pass --extensions tf,hcl,tfvars.`];
}

function stability({ sites }: Report): string[] {
  const verdicts = sites.flatMap((site) => (site.status === 'rewritten' ? (site.stable ?? []) : []));
  const stable = verdicts.filter(Boolean).length;
  if (verdicts.length === 0) return [];
  const rest = stable < verdicts.length ? '; the warnings above say what still shifts' : '';
  return [`${stable} of ${verdicts.length} ${verdicts.length === 1 || stable === 1 ? 'is' : 'are'} stable${rest}.`];
}

function unread({ problems }: Report): string[] {
  const count = problems.filter(({ kind }) => kind === undefined).length;
  return [
    ...(count > 0 ? [`${counted(count, 'file')} could not be read, and what may depend on that was left alone.`] : []),
    ...(count < problems.length ? ['An interrupted write has left the tree half written.'] : []),
  ];
}

export interface Rollout {
  readonly ending: Ending;
  /** What plans code that has no known deployment. */
  readonly program: string;
  /** Whether the settings file asks for a dry run. */
  readonly dryRunIsSet: boolean;
}

/** How to roll the rewrite out. */
export function nextSteps(migration: Migration, { ending, program, dryRunIsSet }: Rollout, colors: Colors): string[] {
  const { files, next, releaseNotes } = migration;
  if (files.length === 0 || ending === 'stopped') return [];
  if (next.command === 'clean') return [];
  const { hasMoves, forgets, importFiles, scripts, plans, stoppedTests, afterwards } = next;
  const changesState = hasMoves || forgets || importFiles.length + scripts.length > 0;
  const kinds = [
    hasMoves && 'moves',
    importFiles.length > 0 && 'imports',
    forgets && 'objects that are no longer managed',
  ]
    .filter(Boolean)
    .join(' and ');
  const expected = scripts.length === 0 && kinds ? ` Expect ${kinds}.` : '';
  const steps: (string[] | false)[] = [
    ending === 'shown' && [`Run again ${dryRunIsSet ? 'with --no-dry-run' : 'without --dry-run'} to write this.`],
    scripts.length > 0 && ['Run each script once, against its own environment:', ...scripts],
    plans.length > 0
      ? [`Plan each deployment, and check its plan.${expected}`, ...plans.flatMap(planLines)]
      : releaseNotes === undefined && [
          `Plan wherever this code is deployed, and check each plan.${expected}`,
          `${program} plan -out=tfplan && ${program} show -json tfplan | tf-codemod verify -${forgets ? ' --allow-forget' : ''}`,
        ],
    (plans.length > 0 || releaseNotes === undefined) && ['Once a plan passes, apply it.'],
    changesState &&
      (plans.length > 0 || releaseNotes === undefined) && [
        'Once every deployment has applied it, run `tf-codemod clean` with their state, to delete the one-time files.',
        ...importFiles,
      ],
    releaseNotes !== undefined && [
      'Commit the new files with the code, and release it as a major version, with this in its notes:',
      releaseNotes,
    ],
  ];
  const warning = `After the ${scripts.length > 0 ? 'scripts have run' : 'apply'}, a plain revert is destructive: Terraform would destroy what was moved or imported. To go back, revert and run \`tf-codemod undo COMMIT\`${scripts.length > 0 ? ', which needs the scripts in that commit' : ''}.`;
  return [
    '',
    colors.bold('Next:'),
    ...steps
      .filter((step) => step !== false)
      .flatMap(([text = '', ...items], index) => [
        `  ${index + 1}. ${printable(text)}`,
        ...items.map((item) => `       ${colors.cyan(printable(item))}`),
      ]),
    ...afterwards.map((sentence) => `${colors.cyan('note:')} ${printable(sentence)}`),
    ...stoppedTests.map(
      ({ imports, tests }) =>
        `${colors.yellow('warning:')} ${printable(`Until ${imports} is deleted, its imports make \`terraform test\` and \`tofu test\` fail in ${listed(tests)}.`)}`,
    ),
    ...(changesState && next.command !== 'undo' ? [`${colors.yellow('warning:')} ${warning}`] : []),
  ];
}

/** The notes are comments, so that the lines can be pasted together. */
function planLines({ command, notes }: PlanCommand): string[] {
  return [...notes.map((note) => `# ${note}`), command];
}

export function checkSummary(report: Report, rules: readonly Rule[], dir: string, colors: Colors): string[] {
  const { sites } = report;
  const rewritable = sites.filter(({ status }) => status === 'rewritten');
  const found =
    sites.length > 0
      ? `Found ${counted(sites.length, 'site')}, of which ${rewritable.length} can be rewritten.`
      : `No transform finds anything${report.baseline?.hidden ? ' else' : ''} in ${folderName(dir)}${report.since === undefined ? '' : ` that the changes since ${report.since} can reach`}.`;
  const folder = dir === '.' ? '' : ` ${printable(shellWord(dir))}`;
  const transforms = [...new Set(rewritable.map(({ transform }) => transform))];
  return [
    colors.bold(printable([found, ...unread(report)].join(' '))),
    ...leftOutLines(report),
    ...(transforms.length > 0 ? ['To see each diff, with the same flags:'] : []),
    ...transforms.map(
      (transform) => `  ${colors.cyan(`${printable(commandFor(transform, rules))}${folder} --dry-run`)}`,
    ),
  ];
}
