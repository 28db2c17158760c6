import { relative, resolve, sep } from 'node:path';
import { UNREADABLE_FILE } from '../../engine/gate/fingerprints.js';
import type { Problem, Site } from '../../engine/report.js';
import type { LeftOut } from '../../engine/given-files.js';
import { UPGRADE_RULE } from '../../engine/upgrade.js';
import { shellWord } from '../../migrate/shell-word.js';
import { characterCount } from '../../syntax/characters.js';
import type { Node } from '../../tree/node.js';
import type { BaselineCounts } from '../../workspace/baseline-file.js';
import type { Annotations } from '../../workspace/check.js';

export interface Report {
  readonly sites: readonly Site[];
  readonly problems: readonly Problem[];
  readonly unneeded?: readonly Problem[] | undefined;
  readonly leftOut?: LeftOut | undefined;
  /** The commit, if only what the changes since then can reach was searched. */
  readonly since?: string | undefined;
  readonly baseline?: BaselineCounts | undefined;
}

/** A transform, as the reports of `check` describe it. */
export interface Rule {
  readonly name: string;
  readonly summary: string;
  /** For a user's own: its file, as it was typed. */
  readonly file?: string;
  /** For one that is no transform: what to do about a finding. */
  readonly help?: string;
}

/** A site or a problem, as the reports that annotate code in a pull request take it. */
export interface Finding {
  readonly rule: string;
  readonly level: 'warning' | 'error';
  readonly message: string;
  readonly place: Place;
  /** Where the cause of a refusal is. */
  readonly cause?: Place;
  readonly site?: Site;
  /** As in a baseline. */
  readonly fingerprint: string | undefined;
}

export interface Place {
  /** From the top of the repository, where code hosts look for it. */
  readonly file: string;
  readonly line: number;
  readonly column?: number;
  /** How many characters of that line are meant. */
  readonly length?: number;
}

const UNREADABLE = {
  name: UNREADABLE_FILE,
  summary: 'A file that cannot be read is not checked',
  help: 'Repair the file, or leave it out with --exclude.',
};

const INTERRUPTED = {
  name: 'interrupted-write',
  summary: 'A write that was interrupted has left some files new and some old',
  help: 'Run the same `tf-codemod apply` again, which first finishes or undoes that write.',
};

/** The rules that belong to no transform. */
export const PROBLEM_RULES: readonly Rule[] = [
  UNREADABLE,
  INTERRUPTED,
  { ...UPGRADE_RULE, help: 'Run `tf-codemod upgrade`, which writes them.' },
];

/** The command that rewrites the sites of a transform, or serves an upgrade. */
function commandFor(transform: string, rules: readonly Rule[]): string {
  if (transform === UPGRADE_RULE.name) return 'tf-codemod upgrade';
  return `tf-codemod apply ${shellWord(rules.find(({ name }) => name === transform)?.file ?? transform)}`;
}

export function findingsOf(
  { sites, problems }: Report,
  rules: readonly Rule[],
  { top, identities, nodes }: Annotations,
): Finding[] {
  const summaries = new Map([...rules, UPGRADE_RULE].map(({ name, summary }) => [name, summary]));
  const placeOf = ({ file, line, column, length }: Place): Place => ({
    file: relative(top, resolve(file)).replaceAll(sep, '/'),
    line,
    column,
    length,
  });
  return [
    ...problems.map(
      (problem): Finding => ({
        rule: problem.kind ?? UNREADABLE.name,
        level: 'error',
        message: problem.message,
        place: placeOf(problem),
        fingerprint: identities.get(problem)?.fingerprint,
      }),
    ),
    ...sites.map(
      (site): Finding => ({
        rule: site.transform,
        level: 'warning',
        message: [
          `${site.address && `${site.address}: `}${summaries.get(site.transform)}.`,
          ...verdictOn(site, rules),
          ...site.warnings,
        ].join('\n'),
        place: placeOf({ ...site, ...firstLineOf(nodes.get(site)) }),
        fingerprint: identities.get(site)?.fingerprint,
        cause: site.status === 'skipped' ? placeOf(site.at) : undefined,
        site,
      }),
    ),
  ];
}

function firstLineOf(node: Node | undefined): Pick<Place, 'column' | 'length'> {
  if (!node) return {};
  const { source, start } = node.place;
  const [text = ''] = node.source.split(/\r?\n/, 1);
  return { column: source.positionOf(start).column, length: characterCount(text) };
}

function verdictOn(site: Site, rules: readonly Rule[]): string[] {
  if (site.status === 'rewritten') return [`\`${commandFor(site.transform, rules)}\` can rewrite it.`];
  return [`It cannot be rewritten yet (${site.code}). ${site.reason}`, site.hint];
}
