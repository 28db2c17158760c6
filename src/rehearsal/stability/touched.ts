import { addTo, cached } from '../../model/groups.js';
import { compareValues } from '../compare.js';
import type { Failure } from '../evaluation.js';
import { GIVEN, type GraphNode } from '../graph.js';
import type { Instance } from '../instances.js';
import { postponersOf } from '../ordering.js';
import { typingOf } from '../trial.js';
import { downstreamOf, holdsValue, isArgument } from './downstream.js';
import { onlyLosesElements } from './listings.js';
import type { Removal } from './lists.js';
import type { Scenario, World } from './scenario.js';

/** What the plan does once some items are removed. */
export interface Touched {
  readonly scenario: Scenario;
  /** Instances of the deployed scenario. */
  readonly destroyed: ReadonlySet<Instance>;
  /** Those that stay, with the arguments that get another value. */
  readonly changed: ReadonlyMap<Instance, readonly string[]>;
  /** The blocks that lose some instances and gain others. */
  readonly rekeyed: readonly GraphNode[];
  /** The errors that the deployed inputs do not give, by node and part. */
  readonly failures: ReadonlyMap<string, Failure>;
  /** What else it does, in words that follow "removing an item". Those of a block are under its node. */
  readonly sideEffects: ReadonlyMap<GraphNode, string>;
  /** The arguments that list the items, and so lose the removed ones. That is no side effect. */
  readonly listings: ReadonlySet<string>;
}

export function touchedBy(world: World, removal: Removal): Touched {
  const scenario = world.deployed.without(removal);
  const [before, after] = [world.deployed.evaluation, scenario.evaluation];
  const destroyed = new Set<Instance>();
  const rekeyed: GraphNode[] = [];
  const sideEffects = new Map<GraphNode, string>();
  const changed = new Map<Instance, string[]>();
  const listings = new Set<string>();
  const shrunk = new Set<GraphNode>();
  const reached = downstreamOf(
    Array.from(removal.keys(), ({ home }) => home),
    world.top,
  );
  scenario.work += reached.size;

  for (const [node, parts] of reached) {
    if (node.declaration.isOneTime) continue;
    if (holdsValue(node))
      for (const module of [before, after].flatMap((side) => side.modulesAt(node.path))) module.valueOf(node.address);
    if (!/^(resource|module|data|action)$/.test(node.keyword)) continue;

    const gone = new Map(before.instancesOf(node).map((instance) => [instance.address, instance]));
    const names = node.callee ? [] : [...parts].filter((name) => isArgument(name) && !isIgnored(node, name));
    const doubtful = new Set<string>();
    let gains = false;
    for (const instance of gone.values()) for (const name of names) instance.part(name);
    for (const instance of after.instancesOf(node)) {
      const old = gone.get(instance.address);
      gone.delete(instance.address);
      gains ||= !old;
      for (const name of names) {
        const value = instance.part(name);
        const mismatch = old && compareValues(old.part(name), value, typingOf(node));
        if (!mismatch || !node.isManaged) continue;
        const isListing = !node.part(name)?.readsInstanceKey && onlyLosesElements(old.part(name), value);
        if (mismatch.aspect === 'undecided') doubtful.add(name);
        else if (isListing) listings.add(`${name} of ${node.id}`);
        else addTo(changed, old, name);
      }
    }
    for (const instance of gone.values()) destroyed.add(instance);
    if (gone.size > 0) shrunk.add(node);
    if (gains && gone.size > 0) rekeyed.push(node);
    if (gains && node.isManaged) sideEffects.set(node, `would change the keys of ${node.id}`);
    else if (doubtful.size > 0) sideEffects.set(node, `may change ${[...doubtful].join(' and ')} of ${node.id}`);
  }

  for (const node of reached.keys()) {
    const reader = isPostponed(node, shrunk) && after.instancesOf(node).length > 0 && managedReaderOf(node, world);
    if (reader) sideEffects.set(node, `would put off the read of ${node.id}, and so may change ${reader.id}`);
  }
  const failures = new Map([...after.failures].filter(([key]) => !before.failures.has(key)));
  return { scenario, destroyed, changed, rekeyed, failures, sideEffects, listings };
}

export function describeFailure({ node, part }: Failure): string {
  return `would make ${part === GIVEN || part === 'value' ? node.id : `${part} of ${node.id}`} fail`;
}

const ignored = new WeakMap<GraphNode, ReadonlySet<string>>();

/** Whether `ignore_changes` names all of an argument. */
function isIgnored(node: GraphNode, name: string): boolean {
  const names = cached(ignored, node, () => {
    const written = node.part('lifecycle.ignore_changes')?.expression;
    const entries = written?.kind === 'tuple' ? written.elements : written ? [written] : [];
    return new Set(entries.flatMap((entry) => (entry.kind === 'variable' ? entry.name : [])));
  });
  return names.has(name) || names.has('all');
}

/** A data source is read only during the apply if a resource that it names or waits for loses an instance. */
function isPostponed(node: GraphNode, shrunk: ReadonlySet<GraphNode>): boolean {
  if (node.keyword !== 'data') return false;
  for (let waiting: GraphNode | undefined = node; waiting; waiting = waiting.path.call)
    for (const resource of postponersOf(waiting)) if (shrunk.has(resource)) return true;
  return false;
}

/** A deployed block with an argument that rests on a data source. */
function managedReaderOf(data: GraphNode, { deployed: { evaluation } }: World): GraphNode | undefined {
  const carriers = new Set([data]);
  for (const carrier of carriers) {
    for (const [reader, part] of carrier.readers) {
      if (holdsValue(reader) || reader.keyword === 'data') carriers.add(reader);
      else if (reader.isManaged && isArgument(part) && evaluation.instancesOf(reader).length > 0) return reader;
    }
  }
  return undefined;
}
