import { posix } from 'node:path';
import type { Location, Problem, Site } from '../../engine/report.js';
import { addTo } from '../../model/groups.js';
import type { CommandLine } from '../command-line.js';
import { printable } from '../printable.js';
import type { Colors } from '../terminal.js';
import { type Cause, causesOf, type Remark, remarksOf, wayOn } from './causes.js';
import { codeFrame } from './code-frame.js';
import type { Report } from './findings.js';
import type { Ending } from './summary.js';
import { counted, REWRITE, type Verb } from './words.js';

type Occasion = Ending | 'check';

interface Setting {
  readonly occasion: Occasion;
  readonly commandLine: CommandLine;
  readonly verb?: Verb | undefined;
}

/** Notes are for the review of a rewrite. Past this many sites, they would bury what `check` has found. */
const MOST_SITES_WITH_NOTES = 50;
/** Past this many, `check` prints an overview. A rewrite is always listed whole, since it must be reviewed. */
const MOST_SITES_IN_FULL = 200;
/** How much an overview shows. `sites` is for each cause. */
const OVERVIEW = { folders: 20, causes: 5, sites: 3 };

/** Each site and problem. What needs a person comes last, nearest to the summary. */
export function reportLines({ sites, problems }: Report, setting: Setting, colors: Colors): string[] {
  const isOverview = setting.occasion === 'check' && sites.length > MOST_SITES_IN_FULL;
  return [
    ...(isOverview ? overviewOf(sites, setting, colors) : everySite(sites, setting, colors)),
    problems.map((problem) => problemLine(problem, colors)),
  ].flatMap((paragraph) => (paragraph.length > 0 ? [...paragraph, ''] : []));
}

function everySite(sites: readonly Site[], setting: Setting, colors: Colors): string[][] {
  const all = remarksOf(sites);
  const hasNotes = setting.occasion !== 'check' || sites.length <= MOST_SITES_WITH_NOTES;
  const remarks = all.filter(({ kind }) => hasNotes || kind !== 'note');
  const list = new SiteList(remarks, setting, colors);
  const causes = causesOf(sites);
  const leftOut = all.length - remarks.length;
  return [
    sites.filter(({ status }) => status === 'rewritten').flatMap((site) => list.siteLines(site, list.verdictOn(site))),
    ...causes.map((cause) => list.causeLines(cause, causes.length === 1)),
    [
      ...list.sharedRemarkLines(),
      ...(leftOut > 0
        ? [colors.dim(`Left out ${counted(leftOut, 'note')}, which --json and apply --dry-run show.`)]
        : []),
    ],
  ];
}

/** The folders with the most sites, and the commonest causes with their first sites. */
function overviewOf(sites: readonly Site[], setting: Setting, colors: Colors): string[][] {
  const byFolder = new Map<string, Site[]>();
  for (const site of sites) addTo(byFolder, posix.dirname(site.file), site);
  const folders = [...byFolder].sort(([, a], [, b]) => b.length - a.length);
  const causes = causesOf(sites).sort((a, b) => b.length - a.length);
  const folderLine = ([folder, own]: [string, Site[]]): string => {
    const rewritable = own.filter(({ status }) => status === 'rewritten').length;
    return `${printable(folder)}: ${counted(own.length, 'site')}, of which ${rewritable} can be rewritten`;
  };
  const list = new SiteList([], setting, colors);
  return [
    [...folders.slice(0, OVERVIEW.folders).map(folderLine), ...rest(folders, OVERVIEW.folders, 'folder', colors)],
    ...causes.slice(0, OVERVIEW.causes).map((cause) => list.causeLines(cause, causes.length === 1, OVERVIEW.sites)),
    rest(causes, OVERVIEW.causes, 'cause', colors),
    ['This is an overview. For each site with its warnings, check a part of the tree, or pass --json.'],
  ];
}

/** The line that ends a list of which only so many items are shown. */
function rest({ length }: readonly unknown[], shown: number, noun: string, colors: Colors): string[] {
  return length > shown ? [colors.dim(`And ${counted(length - shown, `more ${noun}`)}.`)] : [];
}

/** A note or a warning stands under its site. If several sites have it, it is printed once, and they have its number. */
class SiteList {
  readonly #remarks = new Map<Site, Remark[]>();
  readonly #numbers: ReadonlyMap<Remark, number>;

  constructor(
    remarks: readonly Remark[],
    private readonly setting: Setting,
    private readonly colors: Colors,
  ) {
    for (const remark of remarks) for (const site of remark.sites) addTo(this.#remarks, site, remark);
    const shared = remarks.filter(({ sites }) => sites.length > 1);
    this.#numbers = new Map(shared.map((remark, index) => [remark, index + 1]));
  }

  verdictOn(site: Site): string {
    const { occasion, verb: { participle } = REWRITE } = this.setting;
    if (site.status === 'skipped')
      return this.colors.yellow(
        `${occasion === 'check' ? 'cannot be rewritten yet' : 'skipped'} (${printable(site.code)})`,
      );
    const outcomes = {
      written: participle,
      shown: `would be ${participle}`,
      stopped: 'not written',
      check: `can be ${participle}`,
    };
    return this.colors.green(outcomes[occasion]);
  }

  siteLines(site: Site, verdict: string, details: readonly string[] = []): string[] {
    const { colors } = this;
    const remarks = this.#remarks.get(site) ?? [];
    const heading = [
      `${printable(site.file)}:${site.line}:`,
      site.address && colors.bold(printable(site.address)),
      this.setting.occasion === 'check' && colors.cyan(`[${printable(site.transform)}]`),
      verdict,
      ...remarks.map((remark) => this.#numbers.has(remark) && this.#marker(remark)),
    ];
    const own = remarks.filter((remark) => !this.#numbers.has(remark)).map((remark) => this.#remarkLine(remark));
    return [heading.filter(Boolean).join(' '), ...indented([...details, ...own])];
  }

  causeLines(cause: Cause, isOnlyCause: boolean, mostSites: number = Infinity): string[] {
    const { colors } = this;
    const [first] = cause;
    const details = [
      printable(first.reason),
      ...codeFrame(first.at, colors),
      `${colors.cyan('hint:')} ${printable(first.hint)}`,
    ];
    const way = cause.length > 1 || !isOnlyCause ? wayOn(cause, this.setting.commandLine) : undefined;
    const wayLines = way ? [`${way.when}:`, `  ${colors.cyan(printable(way.command))}`] : [];
    if (cause.length === 1) return [...this.siteLines(first, this.verdictOn(first), details), ...indented(wayLines)];
    const placeOf = ({ file, line }: Pick<Location, 'file' | 'line'>): string => `${printable(file)}:${line}`;
    const sites = cause.slice(0, mostSites).flatMap((site) => {
      const isShown = [site, first.at].some((each) => placeOf(each) === placeOf(site.at));
      return this.siteLines(site, isShown ? '' : colors.dim(`(cause at ${placeOf(site.at)})`));
    });
    return [
      `${colors.bold(`${cause.length} sites`)} ${this.verdictOn(first)}`,
      ...indented([...details, ...sites, ...rest(cause, mostSites, 'site', colors), ...wayLines]),
    ];
  }

  sharedRemarkLines(): string[] {
    return Array.from(
      this.#numbers.keys(),
      (remark) =>
        `${this.#marker(remark)} ${this.#remarkLine(remark)} ${this.colors.dim(`(${remark.sites.length} sites)`)}`,
    );
  }

  #marker(remark: Remark): string {
    return this.colors[remark.kind === 'note' ? 'dim' : 'yellow'](`[${this.#numbers.get(remark)}]`);
  }

  #remarkLine({ kind, text }: Remark): string {
    const { colors } = this;
    return kind === 'note' ? colors.dim(`note: ${printable(text)}`) : `${colors.yellow('warning:')} ${printable(text)}`;
  }
}

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

function problemLine({ file, line, column, message, kind }: Problem, colors: Colors): string {
  return `${printable(file)}:${line}:${column}: ${colors.red(kind ? 'half written:' : 'unreadable:')} ${printable(message)}`;
}
