// How to roll a migration out.
import { listed } from '../../tree/refusal.js';
import type { Migration } from '../../workspace/migration.js';
import { printable } from '../printable.js';
import type { Colors } from '../terminal.js';
import type { Ending } from './summary.js';

export interface Step {
  readonly text: string;
  /** The lines of each command. Its notes are comments, so that the lines can be pasted together. */
  readonly commands?: readonly (readonly string[])[];
  readonly paths?: readonly string[];
  /** A text to copy. */
  readonly quote?: string;
}

export interface NextSteps {
  readonly steps: readonly Step[];
  readonly notes: readonly string[];
  /** The gravest comes last. */
  readonly warnings: readonly string[];
}

interface Rollout {
  readonly ending: Ending;
  /** What plans code that has no known deployment. */
  readonly program: string;
  /** Whether the settings file asks for a dry run. */
  readonly dryRunIsSet: boolean;
}

/** Undefined if nothing follows. */
export function nextStepsOf(migration: Migration, { ending, program, dryRunIsSet }: Rollout): NextSteps | undefined {
  const { files, next, releaseNotes } = migration;
  if (files.length === 0 || ending === 'stopped' || next.command === 'clean') return undefined;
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
  const isPlanned = plans.length > 0 || releaseNotes === undefined;
  const anyPlan = `${program} plan -out=tfplan && ${program} show -json tfplan | tf-codemod verify -${forgets ? ' --allow-forget' : ''}`;
  const steps: (Step | false)[] = [
    ending === 'shown' && {
      text: `Run again ${dryRunIsSet ? 'with --no-dry-run' : 'without --dry-run'} to write this.`,
    },
    scripts.length > 0 && { text: 'Run each script once, against its own environment:', paths: scripts },
    plans.length > 0
      ? {
          text: `Plan each deployment, and check its plan.${expected}`,
          commands: plans.map(({ command, notes }) => [...notes.map((note) => `# ${note}`), command]),
        }
      : isPlanned && {
          text: `Plan wherever this code is deployed, and check each plan.${expected}`,
          commands: [[anyPlan]],
        },
    isPlanned && { text: 'Once a plan passes, apply it.' },
    changesState &&
      isPlanned && {
        text: 'Once every deployment has applied it, run `tf-codemod clean` with their state, to delete the one-time files.',
        paths: importFiles,
      },
    releaseNotes !== undefined && {
      text: 'Commit the new files with the code, and release it as a major version, with this in its notes:',
      quote: releaseNotes,
    },
  ];
  const revert = `After the ${scripts.length > 0 ? 'scripts have run' : 'apply'}, a plain revert is destructive: Terraform would destroy what was moved or imported. To go back, revert and run \`tf-codemod undo COMMIT\`${scripts.length > 0 ? ', which needs the scripts in that commit' : ''}.`;
  return {
    steps: steps.filter((step) => step !== false),
    notes: afterwards,
    warnings: [
      ...stoppedTests.map(
        ({ imports, tests }) =>
          `Until ${imports} is deleted, its imports make \`terraform test\` and \`tofu test\` fail in ${listed(tests)}.`,
      ),
      ...(changesState && next.command !== 'undo' ? [revert] : []),
    ],
  };
}

export function nextStepLines({ steps, notes, warnings }: NextSteps, colors: Colors): string[] {
  return [
    '',
    colors.bold('Next:'),
    ...steps.flatMap(({ text, commands = [], paths = [], quote = [] }, index) => [
      `  ${index + 1}. ${printable(text)}`,
      ...[...commands, paths, quote].flat().map((item) => `       ${colors.cyan(printable(item))}`),
    ]),
    ...notes.map((sentence) => `${colors.cyan('note:')} ${printable(sentence)}`),
    ...warnings.map((sentence) => `${colors.yellow('warning:')} ${printable(sentence)}`),
  ];
}
