import type { Site } from '../../engine/report.js';
import { addTo } from '../../model/groups.js';
import { listed } from '../../tree/refusal.js';
import type { Migration } from '../../workspace/migration.js';
import { shellWord } from '../../migrate/shell-word.js';
import { printable } from '../printable.js';
import type { Colors } from '../terminal.js';
import type { Report } from './findings.js';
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

/** The sentences that sum a migration up. */
export function migrationHeadline(migration: Migration, { wording, ending }: Run): string[] {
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
  return [
    files.length > 0 ? outcome : nothing,
    ...(ending === 'stopped' ? [] : stability(migration)),
    ...(skipped > 0 ? [`Skipped ${counted(skipped, 'site')}.`] : []),
    ...unread(migration),
  ];
}

export function migrationSummary(migration: Migration, run: Run, colors: Colors): string[] {
  const { files } = migration;
  const { ending, applyIn, hidesContext } = run;
  return [
    colors.bold(printable(migrationHeadline(migration, run).join(' '))),
    ...tallyLines(migration),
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
  const rest = stable < verdicts.length ? '; the warnings say what still shifts' : '';
  return [`${stable} of ${verdicts.length} ${verdicts.length === 1 || stable === 1 ? 'is' : 'are'} stable${rest}.`];
}

function unread({ problems }: Report): string[] {
  const count = problems.filter(({ kind }) => kind === undefined).length;
  return [
    ...(count > 0 ? [`${counted(count, 'file')} could not be read, and what may depend on that was left alone.`] : []),
    ...(count < problems.length ? ['An interrupted write has left the tree half written.'] : []),
  ];
}

/** The sentences that sum a check up. */
export function checkHeadline(report: Report, dir: string): string[] {
  const { sites } = report;
  const rewritable = sites.filter(({ status }) => status === 'rewritten');
  const found =
    sites.length > 0
      ? `Found ${counted(sites.length, 'site')}, of which ${rewritable.length} can be rewritten.`
      : `No transform finds anything${report.baseline?.hidden ? ' else' : ''} in ${folderName(dir)}${report.since === undefined ? '' : ` that the changes since ${report.since} can reach`}.`;
  return [found, ...unread(report)];
}

/** `dryRuns` are the commands that show each transform's diff. */
export function checkSummary(
  report: Report,
  remarks: readonly string[],
  dryRuns: readonly string[],
  dir: string,
  colors: Colors,
): string[] {
  return [
    colors.bold(printable(checkHeadline(report, dir).join(' '))),
    ...tallyLines(report),
    ...remarks,
    ...(dryRuns.length > 0 ? ['To see each diff, with the same flags:'] : []),
    ...dryRuns.map((command) => `  ${colors.cyan(printable(command))}`),
  ];
}

const MOST_SITES_AT_A_GLANCE = 20;

/** For a long report: how many sites each transform has, and with which refusals. */
function tallyLines({ sites }: Report): string[] {
  if (sites.length <= MOST_SITES_AT_A_GLANCE) return [];
  const byTransform = new Map<string, Site[]>();
  for (const site of sites) addTo(byTransform, site.transform, site);
  return Array.from(byTransform, ([transform, own]) => {
    const byCode = new Map<string, Site[]>();
    for (const site of own) if (site.status === 'skipped') addTo(byCode, site.code, site);
    const refusals = Array.from(byCode, ([code, { length }]) => `${length} for ${code}`);
    const skipped = refusals.length > 0 ? `; refused: ${listed(refusals, Infinity)}` : '';
    return printable(`  ${transform}: ${counted(own.length, 'site')}${skipped}`);
  });
}
