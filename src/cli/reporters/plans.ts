import { listed } from '../../tree/refusal.js';
import { describeOmissions, type Omissions } from '../../verify/omissions.js';
import type { Surprise } from '../../verify/surprises.js';
import type { Verification } from '../../workspace/verification.js';
import { printable, printableLines } from '../printable.js';
import type { Colors } from '../terminal.js';
import { counted } from './words.js';

interface PlanReport {
  readonly moves: number;
  readonly imports: number;
  /** Absent unless the plan may forget objects. */
  readonly forgets?: number | undefined;
  /** Absent unless the plan may update attributes. */
  readonly updates?: number | undefined;
  readonly surprises: readonly Surprise[];
  readonly partial: Omissions | undefined;
}

/** What `verify` says of one plan. */
export function planLines(report: PlanReport, colors: Colors): string[] {
  if (!report.partial) return changeLines(report, colors);
  return [
    ...(report.surprises.length > 0 ? changeLines(report, colors) : []),
    colors.bold(printable(describeOmissions(report.partial))),
    'Plan again without -target, -exclude and -refresh-only. They may also come from TF_CLI_ARGS or extra_arguments.',
  ];
}

function changeLines({ moves, imports, forgets, updates, surprises }: PlanReport, colors: Colors): string[] {
  const harmless = listed([
    counted(moves, 'move'),
    counted(imports, 'import'),
    ...(forgets === undefined ? [] : [`${counted(forgets, 'object')} to forget`]),
    ...(updates === undefined ? [] : [counted(updates, 'allowed update')]),
  ]);
  if (surprises.length === 0) return [colors.green(`The plan has ${harmless}, and changes nothing else.`)];
  const width = Math.max(...new Set(surprises.map(({ action }) => action.length)));
  return [
    ...surprises.map(({ address, action, attributes }) => {
      const paths = attributes.length > 0 ? `: ${attributes.join(', ')}` : '';
      return `${colors.red(printable(action).padEnd(width))}  ${printable(address + paths)}`;
    }),
    '',
    colors.bold(
      `The plan does more than move and import: ${counted(surprises.length, 'surprise')}, besides ${harmless}.`,
    ),
  ];
}

/** What `apply --verify` found in each deployment's plans. */
export function verificationLines({ deployments }: Verification, colors: Colors): string[] {
  const indented = (label: string, text: string): string[] =>
    printableLines(text).map((line, index) => (index === 0 ? `  ${label} ${line}` : `    ${line}`));
  const lines = deployments.flatMap(({ name, failures, drift, updates = [] }) => [
    `${printable(name)}: ${failures.length > 0 ? colors.red('the plan is not as promised') : colors.green('the plan is as promised')}`,
    ...failures.flatMap((failure) => indented(colors.red('failure:'), failure)),
    ...updates.flatMap((sentence) => indented(colors.cyan('allowed:'), sentence)),
    ...drift.flatMap((sentence) => indented(colors.yellow('earlier drift:'), sentence)),
  ]);
  return [...(lines.length > 0 ? lines : ['No deployment was planned.']), ''];
}
