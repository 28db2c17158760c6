// What several sites have in common, so that a report can say it once.
import type { Site, SkippedSite } from '../../engine/report.js';
import { addTo } from '../../model/groups.js';
import type { CommandLine } from '../command-line.js';

/** The sites that are skipped for the same reason, and have the same way forward. */
export type Cause = readonly [SkippedSite, ...SkippedSite[]];

/** In the order of their first sites. */
export function causesOf(sites: readonly Site[]): Cause[] {
  const causes = new Map<string, SkippedSite[]>();
  for (const site of sites)
    if (site.status === 'skipped') addTo(causes, JSON.stringify([site.code, site.reason, site.hint, site.flag]), site);
  return [...causes.values()] as [SkippedSite, ...SkippedSite[]][];
}

/** Most flags vouch for something, so a command with one is never offered without its condition. */
const CONDITIONS = new Map([
  ['all-callers-here', 'If no code outside this tree calls its modules'],
  ['root', 'If that folder is deployed as it is'],
  ['publish', 'If it is released for others to call'],
  ['undeployed', 'If nothing is deployed yet'],
  ['only', "If the hint's condition for --only holds, this goes on with that block alone"],
  ['trust-defaults', 'If nothing overrides the defaults'],
  ['pull-state', 'To read the deployed state'],
  ['state-commands', 'For scripts in place of blocks'],
]);

/** The command that would go on, after the start of a sentence that says when to run it. */
export function wayOn([{ flag }]: Cause, commandLine: CommandLine): { when: string; command: string } | undefined {
  const when = flag && CONDITIONS.get(flag.name);
  const command = when && commandLine.with(flag);
  return command ? { when, command } : undefined;
}

export interface Remark {
  readonly kind: 'note' | 'warning';
  readonly text: string;
  readonly sites: readonly Site[];
}

/** Each note and warning once, with the sites that have it. */
export function remarksOf(sites: readonly Site[]): Remark[] {
  const [notes, warnings] = [new Map<string, Site[]>(), new Map<string, Site[]>()];
  for (const site of sites) {
    for (const note of site.status === 'rewritten' ? site.notes : []) addTo(notes, note, site);
    for (const warning of site.warnings) addTo(warnings, warning, site);
  }
  return [
    ...Array.from(notes, ([text, sites]): Remark => ({ kind: 'note', text, sites })),
    ...Array.from(warnings, ([text, sites]): Remark => ({ kind: 'warning', text, sites })),
  ];
}
