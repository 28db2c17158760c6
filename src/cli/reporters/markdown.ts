// The reports for a pull request: the description of a migration, and the findings of a check.
import type { Site } from '../../engine/report.js';
import { listed } from '../../tree/refusal.js';
import type { Count, Forecast } from '../../workspace/forecast.js';
import type { Migration, MigrationForecast } from '../../workspace/migration.js';
import type { Verification } from '../../workspace/verification.js';
import type { CommandLine } from '../command-line.js';
import { causesOf, type Remark, remarksOf, wayOn } from './causes.js';
import type { Report } from './findings.js';
import { code, fitted, folded, type Lists, paragraphs, prose, shellBlock } from './markdown-text.js';
import type { NextSteps, Step } from './next-steps.js';
import { counted } from './words.js';

interface Description {
  /** The sentences that sum the run up. */
  readonly summary: readonly string[];
  /** Whether a failed verification kept the files from being written. */
  readonly isStopped: boolean;
  readonly verification: Verification | undefined;
  readonly next: NextSteps | undefined;
  readonly commandLine: CommandLine;
}

export function pullRequestDescription(migration: Migration, description: Description): string {
  const { summary, isStopped, verification, next, commandLine } = description;
  const { sites, files } = migration;
  const rewritten = isStopped ? [] : sites.filter(({ status }) => status === 'rewritten');
  const forecast = isStopped || files.length === 0 ? undefined : migration.forecast;
  const remarks = remarksOf(sites);
  return fitted((lists) =>
    paragraphs([
      [summary.map(prose).join(' ')],
      section(
        'What changed',
        rewritten.length === 0
          ? []
          : [
              folded(
                counted(rewritten.length, 'site'),
                lists.table(['Place', 'Block', 'Transform'], rewritten, cellsOf),
              ),
              folded(
                counted(files.length, 'file'),
                lists.bullets(files, ({ path, status }) => `${code(path)} (${status})`),
              ),
            ],
      ),
      section('What each plan will show', forecast ? planParagraphs(forecast, lists) : []),
      section('Verification', verification ? verificationParagraphs(verification, lists) : []),
      section('Warnings', [remarkLines(remarks, 'warning', lists)]),
      section('Notes', [remarkLines(remarks, 'note', lists)]),
      section('What was skipped', [causeLines(sites, commandLine, lists)]),
      section('What could not be read', [problemLines(migration, lists)]),
      section('Next steps', next ? stepParagraphs(next, lists) : []),
    ]),
  );
}

/** `dryRuns` are the commands that show each transform's diff. */
export function findingsTable(
  report: Report,
  summary: readonly string[],
  dryRuns: readonly string[],
  commandLine: CommandLine,
): string {
  const { sites } = report;
  const cells = (site: Site): string[] => [
    ...cellsOf(site),
    site.status === 'rewritten' ? 'Yes' : `Not yet: ${code(site.code)}`,
  ];
  const remarks = remarksOf(sites);
  return fitted((lists) =>
    paragraphs([
      [summary.map(prose).join(' ')],
      sites.length === 0
        ? []
        : folded(
            counted(sites.length, 'site'),
            lists.table(['Place', 'Block', 'Transform', 'Can be rewritten'], sites, cells),
          ),
      dryRuns.length === 0
        ? []
        : ['To see each diff:', '', ...shellBlock(lists.of(dryRuns, (command) => [command], comment))],
      section('Warnings', [remarkLines(remarks, 'warning', lists)]),
      section('What cannot be rewritten yet', [causeLines(sites, commandLine, lists)]),
      section('What could not be read', [problemLines(report, lists)]),
    ]),
  );
}

/** A section without a line is left out. */
function section(title: string, content: readonly (readonly string[])[]): string[] {
  const lines = paragraphs(content);
  return lines.length > 0 ? [`## ${title}`, '', ...lines] : [];
}

function comment(sentence: string): string[] {
  return [`# ${sentence}`];
}

function placeOf({ file, line }: Pick<Site, 'file' | 'line'>): string {
  return code(`${file}:${line}`);
}

function cellsOf(site: Site): string[] {
  return [placeOf(site), code(site.address), code(site.transform)];
}

const COLUMNS = { moves: 'Moves', imports: 'Imports', creates: 'Creations', forgets: 'No longer managed' } as const;

function planParagraphs({ plans, unpromised, isUndeployed, hasScripts }: MigrationForecast, lists: Lists): string[][] {
  const isShown = (kind: keyof typeof COLUMNS): boolean =>
    kind !== 'forgets' || plans.some(({ forgets }) => forgets.isOpen || forgets.known > 0);
  const kinds = (Object.keys(COLUMNS) as (keyof typeof COLUMNS)[]).filter(isShown);
  const headings = ['Deployment', ...kinds.map((kind) => COLUMNS[kind])];
  const cells = (plan: Forecast): string[] => [code(plan.deployment), ...kinds.map((kind) => amount(plan[kind]))];
  const others =
    unpromised.length > 0
      ? [`A plan may show other changes too, since ${listed(unpromised.map(code))} makes no promise about it.`]
      : [];
  if (isUndeployed) return [['Nothing is deployed yet, so no plan has a move or an import.', ...others]];
  if (plans.length === 0) return [['No deployment that is known here has anything to apply.', ...others]];
  return [
    folded(counted(plans.length, 'deployment'), lists.table(headings, plans, cells)),
    [
      'The counts are of the objects in the code, for a deployment that has applied the old code.',
      ...(hasScripts ? ['What the scripts move or import is not counted, since they run before the plan.'] : []),
      ...others,
    ],
  ];
}

function amount({ known, isOpen }: Count): string {
  if (!isOpen) return String(known);
  return known > 0 ? `at least ${known}` : 'not counted';
}

/** A failure may quote Terraform's output and the values in it, so only its first line is given. */
function verificationParagraphs({ deployments }: Verification, lists: Lists): string[][] {
  const lines = lists.of(
    deployments,
    ({ name, failures, drift, updates = [] }) => [
      `- ${code(name)}: the plan is ${failures.length > 0 ? '**not** ' : ''}as promised.`,
      ...indented(2, [
        ...lists.bullets(failures, (text) => `Failure: ${prose(text.split('\n')[0] ?? '')}`),
        ...lists.bullets(updates, (text) => `Allowed: ${prose(text)}`),
        ...lists.bullets(drift, (text) => `Earlier drift: ${prose(text)}`),
      ]),
    ],
    (sentence) => [`- ${sentence}`],
  );
  return [
    deployments.length > 0 ? folded(counted(deployments.length, 'deployment'), lines) : ['No deployment was planned.'],
  ];
}

function remarkLines(all: readonly Remark[], kind: Remark['kind'], lists: Lists): string[] {
  const remarks = all.filter((remark) => remark.kind === kind);
  const textOf = ({ text, sites }: Remark): string => `${prose(text)} (${listed(sites.map(placeOf))})`;
  return folded(counted(remarks.length, kind), lists.bullets(remarks, textOf));
}

/** No line of code is quoted: more people read a pull request than a terminal, and it has the code beside it. */
function causeLines(sites: readonly Site[], commandLine: CommandLine, lists: Lists): string[] {
  const lines = lists.of(
    causesOf(sites).toSorted((a, b) => b.length - a.length),
    (cause) => {
      const [{ code: name, reason, hint }] = cause;
      const way = wayOn(cause, commandLine);
      const places = lists.bullets(cause, (site) => {
        const at = placeOf(site.at) === placeOf(site) ? '' : `(cause at ${placeOf(site.at)})`;
        return [placeOf(site), code(site.address), at].filter(Boolean).join(' ');
      });
      return [
        ...paragraphs([
          [`**${counted(cause.length, 'site')}** (${code(name)}): ${prose(reason)}`],
          folded(counted(cause.length, 'site'), places),
          [`Hint: ${prose(hint)}`],
          way ? [`${way.when}:`, '', ...shellBlock([way.command])] : [],
        ]),
        '',
      ];
    },
    (sentence) => [sentence, ''],
  );
  return lines.slice(0, -1);
}

function problemLines({ problems }: Report, lists: Lists): string[] {
  const lines = lists.bullets(problems, (problem) => `${placeOf(problem)}: ${prose(problem.message)}`);
  return folded(counted(problems.length, 'file'), lines);
}

function stepParagraphs({ steps, notes, warnings }: NextSteps, lists: Lists): string[][] {
  const details = ({ commands = [], paths = [], quote }: Step): string[][] => [
    commands.length === 0
      ? []
      : folded(counted(commands.length, 'command'), shellBlock(lists.of(commands, (lines) => [...lines], comment))),
    folded(counted(paths.length, 'file'), lists.bullets(paths, code)),
    quote === undefined ? [] : [`> ${prose(quote)}`],
  ];
  const labelled = (label: string, texts: readonly string[]): string[] =>
    lists.bullets(texts, (text) => `**${label}:** ${prose(text)}`);
  return [
    ...steps.map((step, index) =>
      paragraphs([[`${index + 1}. ${prose(step.text)}`], indented(3, paragraphs(details(step)))]),
    ),
    [...labelled('Warning', warnings.toReversed()), ...labelled('Note', notes)],
  ];
}

function indented(width: number, lines: readonly string[]): string[] {
  return lines.map((line) => line && ' '.repeat(width) + line);
}
