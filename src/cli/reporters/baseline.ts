import { printable } from '../printable.js';
import type { Report } from './findings.js';
import { counted } from './words.js';

/** What the baseline in `file` did, if there is one. */
export function baselineLines({ baseline }: Report, file: string = ''): string[] {
  if (!baseline) return [];
  const { hidden, stale, added } = baseline;
  const hides = `The baseline ${printable(file)} ${added === undefined ? '' : 'now '}hides ${counted(hidden, 'finding')}.`;
  if (added !== undefined) return [`${hides} Entries added: ${added}. Stale entries removed: ${stale}.`];
  if (stale === 0) return [hides];
  const entries = stale === 1 ? '1 entry is stale' : `${stale} entries are stale`;
  return [`${hides} ${entries}: run with --update-baseline to remove what is no longer found.`];
}
