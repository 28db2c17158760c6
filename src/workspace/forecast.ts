// How many objects each deployment's next plan moves, imports and creates, as far as the new code shows.
import type { Analysis } from '../analysis/analysis.js';
import type { Deployment } from '../analysis/deployment.js';
import { ModuleInstance } from '../analysis/module-instance.js';
import { effectsOf } from '../migrate/effects.js';
import { describeOrigins } from '../migrate/evidence.js';
import type { HeldAddress, OneTimeResult } from '../migrate/one-time-files.js';
import { instancesOfHolder, lookUp } from '../migrate/undo/presence.js';
import type { Change } from '../tree/change.js';
import { formatAddress, joinAddress, keySuffix } from '../values/address.js';
import { ADDRESS_STEP, canonical, withoutKeys } from '../values/address-text.js';

export interface Count {
  readonly known: number;
  /** Whether there may be more, among instances that cannot be listed. */
  readonly isOpen: boolean;
}

export interface Forecast {
  readonly deployment: string;
  readonly moves: Count;
  readonly imports: Count;
  readonly creates: Count;
  /** The objects that it stops managing. */
  readonly forgets: Count;
}

const NONE: Count = { known: 0, isOpen: false };
const UNKNOWN: Count = { known: 0, isOpen: true };

/** `end` has the rewritten code. What a state script does is left out, since no plan shows it. */
export function forecastsOf(changes: readonly Change[], end: Analysis): Forecast[] {
  const unaddressed = unaddressedIn(changes);
  const recordedImports = changes.flatMap((change) => change.recordedImports);
  return effectsOf(changes).map(({ deployment, moves, commands, expected }) => {
    const top = topOf(deployment, end);
    const count = (kind: string, addresses: Iterable<string>): Count => {
      const { known, isOpen } = countObjects(top, [...addresses]);
      return { known, isOpen: isOpen || unaddressed.has(`${kind} ${deployment.name}`) };
    };
    const scripted = new Set(commands.moves);
    const destinations = moves.filter((move) => !scripted.has(move)).map(({ to }) => to);
    const recorded = recordedImports.flatMap((each) => (each.deployment.name === deployment.name ? each.address : []));
    const forgets = unaddressed.has(`forgets ${deployment.name}`) ? UNKNOWN : NONE;
    return {
      deployment: deployment.name,
      moves: count('moves', destinations),
      imports: end.options.stateCommands ? NONE : count('imports', [...expected.imports, ...recorded]),
      creates: count('creates', expected.creates),
      forgets,
    };
  });
}

/** For a command that edits no code, and writes only `moved` and `removed` blocks. */
export function forecastsOfOneTime(result: OneTimeResult, now: Analysis): Forecast[] {
  const { deployments = [], destinations = [], planned, forgotten } = result;
  return deployments.map((deployment) => ({
    deployment: deployment.name,
    moves:
      deployment === planned?.deployment
        ? { known: planned.moves, isOpen: false }
        : countHeld(destinations, deployment, now),
    imports: NONE,
    creates: NONE,
    forgets: forgotten ? countHeld(forgotten.resources, deployment, forgotten.code) : NONE,
  }));
}

/** The objects of a deployment at some addresses, in each instance of the modules that hold those. */
function countHeld(held: readonly HeldAddress[], deployment: Deployment, code: Analysis): Count {
  const top = topOf(deployment, code);
  if (!top && held.length > 0) return UNKNOWN;
  const addresses: string[] = [];
  let isOpen = false;
  for (const { dir, address } of held) {
    const isDeclared = lookUp(code, dir, address, 0).presence === 'declared';
    for (const instance of instancesOfHolder(code, dir)) {
      if (instance.deployment?.name !== deployment.name) continue;
      if (instance.address === undefined || !isDeclared) isOpen = true;
      else addresses.push(joinAddress(instance.address, formatAddress(address)));
    }
  }
  const count = countObjects(top, addresses);
  return { known: count.known, isOpen: isOpen || count.isOpen };
}

/** `KIND DEPLOYMENT` for each effect on objects whose addresses are not recorded. */
function unaddressedIn(changes: readonly Change[]): Set<string> {
  const found = new Set<string>();
  const add = (kind: string, instances: readonly ModuleInstance[]): void => {
    for (const { deployment, address } of instances)
      if (deployment && (address === undefined || kind === 'forgets')) found.add(`${kind} ${deployment.name}`);
  };
  for (const { site, movePlans, expected } of changes) {
    if (movePlans.some(({ blocks }) => blocks.size > 0)) add('moves', site.module.instances);
    for (const { effect, target } of expected) add(effect.kind, target.module.instances);
  }
  return found;
}

/** A deployment's top module in the rewritten code. */
function topOf({ root, name }: Deployment, end: Analysis): ModuleInstance | undefined {
  const now = end.roots.at(root.dir);
  const deployment = now && end.deploymentNamed(now, name);
  return deployment && new ModuleInstance(end.project, deployment.root.module, deployment);
}

/** The managed objects at or below some addresses, each of which is that of a resource, a call or an instance of one. */
function countObjects(top: ModuleInstance | undefined, addresses: readonly string[]): Count {
  if (addresses.length === 0) return NONE;
  if (!top) return UNKNOWN;
  const wanted = new Set(addresses.map(canonical));
  const blocks = new Set(addresses.map(withoutKeys));
  const onTheWay = new Set([...blocks].flatMap(prefixesOf));
  const isWanted = (address: string): boolean =>
    wanted.has(withoutKeys(address)) || prefixesOf(address).some((prefix) => wanted.has(prefix));
  const count = { known: 0, isOpen: false };
  const visit = (instance: ModuleInstance): void => {
    const { module } = instance;
    const declared = new Set([...module.blocks('resource'), ...module.blocks('module')].map(({ address }) => address));
    for (const local of declared) {
      const address = joinAddress(instance.address ?? '', local);
      const block = withoutKeys(address);
      if (!onTheWay.has(block) && !prefixesOf(block).some((prefix) => blocks.has(prefix))) continue;
      const { timing, marks, instances } = instance.expand(local);
      const isCall = local.startsWith('module.');
      if (timing || describeOrigins(marks, 'doubtful-default') || (isCall && !instance.calleeOf(local)))
        count.isOpen = true;
      else if (isCall) instance.children(local).forEach(visit);
      else count.known += instances.filter(({ key }) => isWanted(canonical(address + keySuffix(key)))).length;
    }
  };
  visit(top);
  return count;
}

/** An address as far as each of its steps. */
function prefixesOf(address: string): string[] {
  return Array.from(address.matchAll(ADDRESS_STEP), ({ 0: step, index }) => address.slice(0, index + step.length));
}
