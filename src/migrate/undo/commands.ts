// The way back as scripts.
import type { Analysis } from '../../analysis/analysis.js';
import type { Deployment } from '../../analysis/deployment.js';
import type { ModuleInstance } from '../../analysis/module-instance.js';
import { cached } from '../../model/groups.js';
import { formatAddress, type Segment } from '../../values/address.js';
import { afterMoves, liesAt, parseAddress, reversed } from '../address-moves.js';
import { deploymentsOfHolder, moduleOfHolder, overlaidRoot } from '../holders.js';
import { type Ends, isWhole } from '../move-clashes.js';
import type { ScriptRequest } from '../scripts/state-scripts.js';
import { hasInstance, instancesOfHolder } from './presence.js';
import type { WayBack } from './way-back.js';

/** Turns blocks into a script for each deployment. Those that also hold for callers out of sight stay blocks. */
export function asScripts(now: Analysis, ways: readonly WayBack[]): WayBack[] {
  const hasOwnScript = (deployment: Deployment | undefined): boolean =>
    ways.some(({ script }) => script?.deployment === deployment);
  const kept: WayBack[] = [];
  const steps = new Map<Deployment, { top: ModuleInstance; moves: Ends[]; forgets: Segment[][] }>();
  for (const way of ways) {
    const module = moduleOfHolder(now, way.dir);
    const instances = instancesOfHolder(now, way.dir);
    const isLibrary = !overlaidRoot(now, way.dir) && (!module || now.reachOf(module).library);
    const isOpen = instances.some(
      ({ address, deployment }) => address === undefined || !deployment || hasOwnScript(deployment),
    );
    if (way.script || isLibrary || isOpen) {
      kept.push(way);
      continue;
    }
    for (const instance of instances) {
      const calls = (instance.address && parseAddress(instance.address)) || [];
      const own = cached(steps, instance.deployment as Deployment, () => ({
        top: topOf(instance),
        moves: [],
        forgets: [],
      }));
      for (const { from, to } of way.moves) own.moves.push({ from: [...calls, ...from], to: [...calls, ...to] });
      for (const resource of way.forgets) own.forgets.push([...calls, ...resource]);
    }
  }
  const scripts = Array.from(steps, ([deployment, { top, moves: all, forgets }]): WayBack => {
    const ordered = inRunningOrder(all);
    const follow: WayBack['follow'] = (address) => afterMoves(address, ordered);
    // The blocks of a root are those of all its environments, and a script expects every instance that it names.
    const moves = ordered.filter((move) => isWhole(move) || hasInstance(top, follow(move.to)) !== false);
    return { dir: deployment.root.dir, script: { deployment }, moves, forgets, follow };
  });
  return [...kept, ...scripts];
}

function topOf(instance: ModuleInstance): ModuleInstance {
  return instance.link ? topOf(instance.link.parent) : instance;
}

/** As Terraform orders blocks: a move waits for those that lead to its addresses, and for those within its source. */
function inRunningOrder(moves: readonly Ends[]): Ends[] {
  const waitsFor = (move: Ends, other: Ends): boolean =>
    liesAt(move.from, other, 'to') ||
    liesAt(move.to, other, 'to') ||
    liesAt(other.to, move, 'from') ||
    liesAt(other.from, move, 'from');
  const seen = new Set<Ends>();
  const ordered: Ends[] = [];
  const visit = (move: Ends): void => {
    if (seen.has(move)) return;
    seen.add(move);
    for (const other of moves) if (waitsFor(move, other)) visit(other);
    ordered.push(move);
  };
  moves.forEach(visit);
  return ordered;
}

/** One for each deployment of the roots that get scripts, since a script must tell its state from its neighbours'. */
export function scriptRequests(now: Analysis, ways: readonly WayBack[]): ScriptRequest[] {
  const byDeployment = new Map(ways.map((way) => [way.script?.deployment, way]));
  const dirs = new Set(ways.flatMap(({ dir, script }) => (script ? dir : [])));
  const deployments = [...dirs].flatMap((dir) => deploymentsOfHolder(now, dir).filter(({ root }) => root.dir === dir));
  return deployments.map((deployment) => {
    const { moves = [], forgets = [], script } = byDeployment.get(deployment) ?? {};
    const forward = reversed(moves);
    return {
      deployment,
      workspace: script?.workspace,
      commands: {
        moves: moves.map(({ from, to }) => ({ from: formatAddress(from), to: formatAddress(to) })),
        imports: [],
        forgets: [...new Set(forgets.map(formatAddress))],
      },
      addressInState: (address) => formatAddress(afterMoves(parseAddress(address) ?? [], forward)),
    };
  });
}
