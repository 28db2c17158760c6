import type { Analysis } from '../analysis/analysis.js';
import type { Deployment } from '../analysis/deployment.js';
import { parseAddress } from '../migrate/address-moves.js';
import { deploymentsOfHolder } from '../migrate/holders.js';
import { type StateScripts, stateScripts } from '../migrate/scripts/state-scripts.js';
import { UsageError } from '../model/usage-error.js';
import { listed } from '../tree/refusal.js';
import { formatAddress } from '../values/address.js';
import type { Pair } from './pairs.js';

/** The pairs as `state mv` commands, for the deployment that the plan was made for. Throws UsageError if that is unclear. */
export function scriptFor(
  analysis: Analysis,
  planned: readonly Deployment[],
  pairs: readonly Pair[],
  program: string | undefined,
): StateScripts {
  const [own] = planned;
  if (!own || planned.length > 1) {
    const names = listed(planned.map(({ name }) => name));
    throw new UsageError(`A script is for one environment, and the plan fits ${names}. Name its own with --env.`);
  }
  // State does not have the moves that the plan would make.
  const moves = pairs.map(({ old: { change }, fresh }) => ({
    from: formatAddress(parseAddress(change.previousAddress ?? change.address) ?? []),
    to: formatAddress(fresh.address),
  }));
  // The script has to tell its state from those of the others.
  const requests = [...new Set([...deploymentsOfHolder(analysis, own.root.dir), own])]
    .filter(({ root }) => root.dir === own.root.dir)
    .map((deployment) => ({ deployment, commands: { moves: deployment === own ? moves : [], imports: [] } }));
  return stateScripts(analysis, requests, program);
}
