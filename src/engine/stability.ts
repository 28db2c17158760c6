import type { Analysis } from '../analysis/analysis.js';
import { keyOfSubject, type Subject } from '../rehearsal/effects.js';
import { type Stability, stabilityOf } from '../rehearsal/stability/verdicts.js';
import { listed } from '../tree/refusal.js';
import type { RewrittenSite } from './report.js';
import { isStore } from './shared-files.js';

/** A rewritten site, with its place in the new code. */
export interface Rewritten {
  readonly report: RewrittenSite;
  readonly subject: Subject;
}

const NOT_DEPLOYED: Stability = { fault: 'could not be rehearsed, since nothing uses this module', partners: [] };

/** The same reports with `stable`, and with a warning for each site that is not. `analysis` is the tree after the step. */
export function withStability(analysis: Analysis, sites: readonly Rewritten[]): RewrittenSite[] {
  const subjects = sites.map(({ subject }) => subject);
  const verdicts = stabilityOf(analysis, subjects, (module) => !isStore(analysis, module));
  return sites.map(({ report, subject }) => {
    const {
      fault,
      partners,
      listings = [],
      readersOfFirst = [],
      deployment,
    } = verdicts.get(keyOfSubject(subject)) ?? NOT_DEPLOYED;
    if (fault === undefined) {
      const notes = [...report.notes];
      if (partners.length > 0)
        notes.push(`It is stable if each item is removed together with its partner in ${listed(partners, 6)}.`);
      if (listings.length > 0) notes.push(`An item that is removed is also taken out of ${listed(listings, 6)}.`);
      if (readersOfFirst.length > 0)
        notes.push(
          `The first item is also read by ${listed(readersOfFirst, 6)}, which changes if another becomes the first.`,
        );
      return { ...report, stable: true, notes };
    }
    const where = deployment === undefined || deployment === './' ? '' : ` in ${deployment}`;
    const warning = `It is not stable: removing an item${where} ${fault}.`;
    return { ...report, stable: false, warnings: [...report.warnings, warning] };
  });
}
