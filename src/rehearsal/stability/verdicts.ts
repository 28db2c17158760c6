import type { Analysis } from '../../analysis/analysis.js';
import { addTo } from '../../model/groups.js';
import type { Module } from '../../model/module.js';
import { deepMarks } from '../../values/marks.js';
import { configurationsWith, topOf } from '../configurations.js';
import { keyOfSubject, type Subject } from '../effects.js';
import type { GraphNode, ModulePath } from '../graph.js';
import type { Instances } from '../instances.js';
import { inventionsFor } from './inventions.js';
import type { List } from './lists.js';
import { type Outcome, Removals } from './removals.js';
import { World } from './scenario.js';

/** Whether removing any one item of a block touches that item's objects alone. */
export interface Stability {
  /** What else it does or may do, in words that follow "removing an item". The block is stable if there is nothing. */
  readonly fault?: string | undefined;
  /** The lists and numbers that were edited together with the block's own. */
  readonly partners: readonly string[];
  /** The arguments of other blocks that list the items, and so lose the one that is removed. */
  readonly listings?: readonly string[];
  /** The arguments of other blocks that read the first item, and so change when that one is removed. */
  readonly readersOfFirst?: readonly string[];
  /** The deployment that shows the fault. */
  readonly deployment?: string | undefined;
}

const NO_ITEMS: Stability = { partners: [] };

/** How many partners are named. Thousands of blocks may share a list, each with a partner of its own. */
const MAX_NAMED = 16;

/** How many times values are made up for a block whose instances are not known. One unknown may hide another. */
const MAX_INVENTIONS = 3;

/** The stability of some blocks over all their deployments, by `keyOfSubject`. A block that has none gets its library's defaults. */
export function stabilityOf(
  analysis: Analysis,
  subjects: readonly Subject[],
  isUsed: (module: Module) => boolean,
): Map<string, Stability> {
  const byFolder = new Map<string, Subject[]>();
  for (const subject of subjects) addTo(byFolder, subject.dir, subject);
  const verdicts = new Map<string, Stability>();
  const deployed = new Set<string>();
  const configurations = configurationsWith(analysis, byFolder.keys(), isUsed);
  const isLibrary = ({ deployments }: (typeof configurations)[number]): number => Number(deployments.length === 0);
  for (const { root, deployments, changedBelow } of configurations.sort((a, b) => isLibrary(a) - isLibrary(b))) {
    const top = topOf(analysis, root);
    const nodes = pathsBelow(top, changedBelow).flatMap((path) =>
      path.modules
        .flatMap(({ dir }) => byFolder.get(dir) ?? [])
        .flatMap((subject) => {
          const node = path.node(subject.address);
          return node ? [[node, keyOfSubject(subject)] as const] : [];
        }),
    );
    for (const deployment of deployments.length > 0 ? deployments : [undefined]) {
      const open = new Map(nodes.filter(([, key]) => !verdicts.get(key)?.fault && (deployment || !deployed.has(key))));
      for (const [node, found] of stabilityIn(new World(top, deployment), [...open.keys()])) {
        const key = open.get(node) as string;
        if (deployment) deployed.add(key);
        verdicts.set(key, joined(verdicts.get(key) ?? NO_ITEMS, { ...found, deployment: deployment?.name }));
      }
    }
  }
  return verdicts;
}

function pathsBelow(top: ModulePath, dirs: ReadonlySet<string>): ModulePath[] {
  const paths = [top];
  for (const path of paths)
    for (const { callee } of path.nodes('module')) if (callee && dirs.has(callee.module.dir)) paths.push(callee);
  return paths;
}

function joined(a: Stability, b: Stability): Stability {
  if (a.fault) return a;
  if (b.fault) return b;
  const union = (one: readonly string[] = [], other: readonly string[] = []): string[] => [
    ...new Set([...one, ...other]),
  ];
  return {
    partners: union(a.partners, b.partners),
    listings: union(a.listings, b.listings),
    readersOfFirst: union(a.readersOfFirst, b.readersOfFirst),
  };
}

function stabilityIn(start: World, nodes: readonly GraphNode[]): Map<GraphNode, Stability> {
  const verdicts = new Map<GraphNode, Stability>();
  let [world, open] = [start, nodes];
  for (let round = 0; open.length > 0 && round <= MAX_INVENTIONS; round++) {
    if (round > 0) world = new World(world.top, world.deployment, inventionsFor(open, world));
    const removals = new Removals(world);
    for (const node of open) {
      const groups = world.deployed.evaluation.modulesAt(node.path).map((module) => module.instancesOf(node));
      // Values that are made up and give no instance show nothing.
      if (groups.some(({ areKnown }) => !areKnown) || (round > 0 && groups.every(({ all }) => all.length === 0)))
        continue;
      verdicts.set(node, groups.map((group) => stabilityOfGroup(node, group, removals)).reduce(joined, NO_ITEMS));
    }
    open = open.filter((node) => !verdicts.has(node));
  }
  for (const node of open) verdicts.set(node, undecided(`the instances of ${node.id} are not known here`));
  return verdicts;
}

function undecided(why: string): Stability {
  return { fault: `could not be rehearsed, since ${why}`, partners: [] };
}

/**
 * For the instances of a block in one instance of its module. If one list has an item for each instance, that list
 * decides. Otherwise, as with a concat() or a product, each list whose removals take some instances away does. An item that
 * several lists hold comes last.
 */
function stabilityOfGroup(node: GraphNode, { all, repeated }: Instances, removals: Removals): Stability {
  if (all.length === 0 || !repeated) return NO_ITEMS;
  const { lists } = removals.world;
  const distance = ({ size = 0 }: List): number => Math.abs(size - all.length);
  const candidates = lists
    .behind(repeated.kind === 'set' ? deepMarks(repeated) : repeated.marks)
    .filter(({ kind, size }) => kind !== 'number' && size)
    .sort((a, b) => Number(a.kind === 'mapping') - Number(b.kind === 'mapping') || distance(a) - distance(b));
  const uncovered = new Set(all);
  const outcomes: Outcome[] = [];
  let isProduct = false;
  const sequences = candidates.filter(({ kind }) => kind === 'sequence');
  for (const list of [...candidates, undefined]) {
    if (uncovered.size === 0 && !(isProduct && list?.kind === 'sequence')) break;
    const outcome = list ? removals.of(list) : removals.ofRepeatedItems(sequences);
    if (!outcome) return undecided('that would take too long');
    const losses = outcome.removals.map(({ destroyed }) => all.filter((instance) => destroyed.has(instance)));
    // A removal that switches the whole block off says nothing of its items.
    const covered = new Set(losses.filter(({ length }) => length === 1 || length < all.length).flat());
    if (covered.size === 0) continue;
    const takesSeveral = outcome.removals.some(({ isOneItem }, each) => isOneItem && (losses[each]?.length ?? 0) > 1);
    if (covered.size === all.length && !takesSeveral) return stabilityBy([outcome], node);
    isProduct ||= takesSeveral;
    outcomes.push(outcome);
    for (const instance of covered) uncovered.delete(instance);
  }
  const verdict = stabilityBy(outcomes, node);
  if (uncovered.size === 0) return verdict;
  const [nearest] = sequences;
  const reason = nearest && removals.of(nearest);
  const unowned = undecided(`an instance of ${node.id} belongs to no item of a list`);
  return [verdict, reason ? stabilityBy([reason], node) : NO_ITEMS, unowned].reduce(joined);
}

/** For the removals from all the lists that give a block its items. The block's own fault comes first. */
function stabilityBy(outcomes: readonly Outcome[], node: GraphNode): Stability {
  const removals = outcomes.flatMap((outcome) => outcome.removals);
  const verdicts = outcomes.map(({ faults: own, partners, listings, changedWithFirst }) => {
    const faults = new Map(own);
    // A gateway in the first subnet is that item's object. An instance that another item's removal destroys is not.
    for (const [instance, what] of changedWithFirst)
      if (removals.some(({ destroyed }) => destroyed.has(instance))) faults.set(instance.node, `would change ${what}`);
    const [first] = faults.values();
    return {
      fault: faults.get(node) ?? first,
      partners: partners.slice(0, MAX_NAMED).map(({ list }) => list.home.name),
      listings: [...listings].slice(0, MAX_NAMED),
      readersOfFirst: [...new Set(changedWithFirst.values())].slice(0, MAX_NAMED),
    };
  });
  return verdicts.reduce(joined, NO_ITEMS);
}
