import type { Analysis } from '../analysis/analysis.js';
import type { Deployment } from '../analysis/deployment.js';
import { deploymentsReading, unitsReading } from '../analysis/file-readers.js';
import { OtherEnvironments } from '../analysis/other-environments.js';
import type { Change } from '../tree/change.js';
import type { File } from '../tree/file.js';
import type { ImportCommand, Move } from '../tree/state-changes.js';
import { cached } from '../model/groups.js';
import type { Module } from '../model/module.js';
import { joinAddress } from '../values/address.js';
import { withoutKeys } from '../values/address-text.js';

/** What a migration does to one deployment. */
export interface Effect {
  readonly deployment: Deployment;
  /** In the order in which they landed, whether as blocks or as commands. */
  readonly moves: Move[];
  /** For its script. Imports run last, so they have the addresses that all the moves lead to. */
  readonly commands: { moves: Move[]; imports: ImportCommand[] };
  /** The absolute addresses of blocks, without instance keys. */
  readonly expected: Record<'imports' | 'creates' | 'settles', Set<string>>;
}

/** Terraform is not run in an excluded root, which is the way out for one that cannot be planned, such as an example. */
export function deploymentsReaching(analysis: Analysis, module: Module): Deployment[] {
  const roots = analysis.reachOf(module).roots.filter(({ dir }) => analysis.project.offLimits(dir) !== 'excluded');
  return roots.flatMap((root) => analysis.deploymentsOf(root)).filter((each) => !(each instanceof OtherEnvironments));
}

/** Something that a rewrite changes, and for which no deployment can be planned. */
export interface Unreached {
  readonly path: string;
  /** A module that nothing deploys, a file that nothing is known to read, or a unit whose module is not at hand. */
  readonly kind: 'module' | 'file' | 'unit';
}

interface Reach {
  readonly deployments: Deployment[];
  readonly unreached: Unreached[];
}

/** A variable file or a Terragrunt file reaches those who read it, whichever module it was found through. */
function reachOfFile({ module: { analysis }, model: { source } }: File): Reach {
  const { project, roots } = analysis;
  const deployments = [...deploymentsReading(analysis, source.path)];
  const units = unitsReading(analysis, source.path);
  const unreached: Unreached[] = deployments.length + units.length === 0 ? [{ path: source.path, kind: 'file' }] : [];
  for (const { dir, filesDir } of units.filter((unit) => project.offLimits(unit.filesDir) !== 'excluded')) {
    const root = roots.at(filesDir);
    const ofUnit = root ? analysis.deploymentsOf(root).filter(({ unit }) => unit?.dir === dir) : [];
    if (ofUnit.length === 0) unreached.push({ path: dir, kind: 'unit' });
    deployments.push(...ofUnit);
  }
  const isPlanned = (each: Deployment): boolean =>
    !(each instanceof OtherEnvironments) && project.offLimits(each.root.dir) !== 'excluded';
  return { deployments: deployments.filter(isPlanned), unreached };
}

/** The deployments that use what the changes rewrite, and what none of them uses. */
export function reachOf(changes: readonly Change[]): Reach {
  // Each round has an analysis of its own, in which only its name shows a deployment to be the same.
  const deployments = new Map<string, Deployment>();
  const unreached = new Map<string, Unreached>();
  const seen = new Set<string>();
  for (const change of changes) {
    const { analysis } = change.site.module;
    const files = [...new Set([change.site.file, ...change.files])];
    const holdsValues = ({ model: { role } }: File): boolean => role === 'variables' || role === 'terragrunt';
    const modules = files
      .filter((file) => !holdsValues(file))
      .flatMap(({ module, model }) => [module.model, ...analysis.project.sharersOf(model.source.path)]);
    for (const module of modules) {
      if (seen.has(module.dir)) continue;
      seen.add(module.dir);
      const reaching = deploymentsReaching(analysis, module);
      if (reaching.length === 0) unreached.set(module.dir, { path: module.dir, kind: 'module' });
      for (const deployment of reaching) cached(deployments, deployment.name, () => deployment);
    }
    for (const reach of files.filter(holdsValues).map(reachOfFile)) {
      for (const deployment of reach.deployments) cached(deployments, deployment.name, () => deployment);
      // A sample file that only follows an edit of its module needs no plan of its own.
      for (const each of reach.unreached)
        if (each.kind === 'unit' || modules.length === 0) unreached.set(each.path, each);
    }
    // A Terragrunt unit with a remote source reaches no module of the tree.
    const served = [
      ...change.movePlans.flatMap(({ byDeployment }) => [...byDeployment.keys()]),
      ...change.importCommands.keys(),
      ...change.additions.flatMap((addition) => addition.deployments ?? []),
    ];
    for (const deployment of served)
      if (analysis.remote.holds(deployment.root.module.dir)) cached(deployments, deployment.name, () => deployment);
  }
  return { deployments: [...deployments.values()], unreached: [...unreached.values()] };
}

/** One for each deployment that the changes reach. `changes` are in the order in which they landed. */
export function effectsOf(changes: readonly Change[]): Effect[] {
  const effects = new Map<string, Effect>();
  const effectOn = (deployment: Deployment): Effect =>
    cached(effects, deployment.name, () => ({
      deployment,
      moves: [],
      commands: { moves: [], imports: [] },
      expected: { imports: new Set<string>(), creates: new Set<string>(), settles: new Set<string>() },
    }));
  const reached = reachOf(changes).deployments.map(effectOn);

  for (const change of changes) {
    for (const { byDeployment, asCommands } of change.movePlans) {
      for (const [deployment, moves] of byDeployment) addMoves(effectOn(deployment), moves, asCommands);
    }
    for (const [deployment, commands] of change.importCommands) {
      for (const command of commands) effectOn(deployment).commands.imports.push(command);
    }
    for (const { effect, target } of change.expected) {
      const { kind } = effect;
      if (kind !== 'imports' && kind !== 'creates' && kind !== 'settles') continue;
      for (const { deployment, address } of target.module.instances) {
        if (!deployment || address === undefined) continue;
        effectOn(deployment).expected[kind].add(withoutKeys(joinAddress(address, target.address)));
      }
    }
  }
  return reached;
}

function addMoves(effect: Effect, moves: readonly Move[], asCommands: boolean): void {
  followRenames(effect, moves);
  const { commands } = effect;
  const imported = new Set(commands.imports.map(({ to }) => to));
  // What is still to be imported is not in state, and is imported where it would have moved to.
  for (const move of moves.filter(({ from }) => !imported.has(from))) {
    effect.moves.push(move);
    if (asCommands) commands.moves.push(move);
  }
  if (!asCommands || imported.size === 0) return;
  const destinations = new Map(moves.map(({ from, to }) => [from, to]));
  const follow = (address: string): string => {
    for (const { index } of address.matchAll(/[.[]|$/g)) {
      const destination = destinations.get(address.slice(0, index));
      if (destination !== undefined) return destination + address.slice(index);
    }
    return address;
  };
  commands.imports = commands.imports.map(({ to, id }) => ({
    to: follow(to),
    id: id.map((part) => (typeof part === 'string' ? part : { ...part, address: follow(part.address) })),
  }));
}

/** What an earlier step expects of a block holds under the name that a later one gives it. */
function followRenames({ expected }: Effect, moves: readonly Move[]): void {
  for (const move of moves) {
    const [from, to] = [withoutKeys(move.from), withoutKeys(move.to)];
    for (const blocks of from === to ? [] : Object.values(expected)) {
      for (const block of [...blocks].filter((each) => `${each}.`.startsWith(`${from}.`))) {
        blocks.delete(block);
        blocks.add(to + block.slice(from.length));
      }
    }
  }
}
