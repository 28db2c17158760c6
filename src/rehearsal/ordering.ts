import { cached } from '../model/groups.js';
import type { Extraction } from './effects.js';
import { differs, type Finding } from './findings.js';
import type { GraphNode } from './graph.js';
import type { Impact, NodePair } from './impact.js';

/** Where the new code would start on something before the old code would have. */
export function orderingFindings(impact: Impact, isRoot: boolean): Finding[] {
  const ordering = new Ordering(impact);
  const findings: Finding[] = [];
  for (const pair of impact.reached.keys()) {
    const { old } = pair;
    const fresh = successorOf(pair);
    if (!old || !fresh) continue;
    const isAwaited = old.keyword === 'output' && !old.path.call && !isRoot;
    for (const extraction of impact.effects.extractionsFrom(old))
      findings.push(...ordering.ofDependents(pair, fresh, extraction));
    const isDeclared = [...pair.edited].some((name) => impact.effects.changes(old, name));
    if (isDeclared || !(/^(resource|data|module)$/.test(old.keyword) || isAwaited)) continue;
    const [lost] = ordering.lostBy(old, fresh);
    const text = lost ? `${old.id} would no longer wait for ${lost.id}` : ordering.otherReadTime(old, fresh);
    if (text) findings.push(differs(pair, text));
  }
  return findings;
}

function successorOf(pair: NodePair): GraphNode | undefined {
  return pair.new ?? pair.movedTo?.new;
}

/** The resources that are nearest among all that some nodes are or wait for. */
function nearestResources(start: readonly GraphNode[]): Set<GraphNode> {
  const seen = new Set(start);
  for (const node of seen) if (!node.isManaged) for (const next of node.dependencies) seen.add(next);
  return new Set([...seen].filter(({ isManaged }) => isManaged));
}

const dependencySets = new WeakMap<GraphNode, ReadonlySet<GraphNode>>();

/** Those of some nodes that another does not wait for, directly or through others. */
function notAwaited(from: GraphNode, wanted: Iterable<GraphNode>): GraphNode[] {
  const missing = new Set(wanted);
  missing.delete(from);
  const seen = new Set(missing.size > 0 ? [from] : []);
  for (const node of seen) {
    // One block may depend on thousands, and be asked about each of them in turn.
    const direct = cached(dependencySets, node, () => new Set(node.dependencies));
    for (const each of direct.size < missing.size ? direct : missing) if (direct.has(each)) missing.delete(each);
    if (missing.size === 0) break;
    for (const next of direct) seen.add(next);
  }
  return [...missing];
}

class Ordering {
  readonly #lost = new Map<GraphNode, readonly GraphNode[]>();

  constructor(private readonly impact: Impact) {}

  /** The resources, as the new code has them, that a node waited for and no longer does. */
  lostBy(old: GraphNode, fresh: GraphNode): readonly GraphNode[] {
    return cached(this.#lost, old, () => {
      this.#lost.set(old, []);
      const kept = new Map(fresh.dependencies.map((node) => [node.id, node]));
      const doubtful = old.dependencies.flatMap((node) => {
        const same = kept.get(node.id);
        if (!same) return this.#successorsOf(nearestResources([node]));
        const isReached = this.impact.reached.has(this.impact.pairOf(node.start));
        // The end of a call waits for all that is in it, whatever that is.
        return node.isManaged || node.isEnd || !isReached ? [] : this.lostBy(node, same);
      });
      return notAwaited(fresh, doubtful);
    });
  }

  /** A data source is read during the apply if a resource that it names has changes. A call's `depends_on` counts for all in it. */
  otherReadTime(old: GraphNode, fresh: GraphNode): string | undefined {
    if (old.keyword !== 'data' && !(old.keyword === 'module' && hasDataSources(old))) return undefined;
    const [before, after] = [this.#successorsOf(postponersOf(old)), postponersOf(fresh)];
    const what = old.keyword === 'data' ? old.id : `the data sources of ${old.id}`;
    const lost = before.find((node) => !after.has(node));
    if (lost) return `${what} would be read while planning, and no longer after a change of ${lost.id}`;
    const [gained] = before.length === 0 && postponersOf(old).size === 0 ? after : [];
    return gained && `${what} would be read only during an apply that changes ${gained.id}`;
  }

  /** A parent was complete only once its nested blocks were, so what waited for it must wait for what they became. */
  ofDependents(pair: NodePair, parent: GraphNode, { into, needOnlyParent }: Extraction): Finding[] {
    const extracted = into.flatMap((address) => parent.path.node(address) ?? []);
    const findings: Finding[] = [];
    const carriers = new Set([pair.node]);
    for (const carrier of carriers) {
      for (const [reader, part] of carrier.readers) {
        if (reader.keyword === 'locals') carriers.add(reader);
        const usesAll = reader.keyword === 'resource' && !needOnlyParent.includes(reader.declaration.type);
        const fresh = part === 'depends_on' || usesAll ? successorOf(this.impact.pairOf(reader)) : undefined;
        const [lost] = fresh ? notAwaited(fresh, extracted) : [];
        if (lost)
          findings.push(differs(pair, `${reader.id} would not wait for ${lost.id}, as it did for all of ${parent.id}`));
      }
    }
    return findings;
  }

  #successorsOf(nodes: Iterable<GraphNode>): GraphNode[] {
    return [...nodes].flatMap((node) => successorOf(this.impact.pairOf(node)) ?? []);
  }
}

/** The resources whose changes put a read off: those that a data source names, and those behind `depends_on`. */
export function postponersOf(node: GraphNode): Set<GraphNode> {
  const named = node.keyword === 'data' ? node.dependencies.filter(({ keyword }) => keyword === 'resource') : [];
  return new Set([...named, ...nearestResources(node.dependenciesOf('depends_on'))]);
}

/** A module that we cannot see into may have some. */
function hasDataSources({ callee }: GraphNode): boolean {
  return !callee || callee.nodes('data').length > 0 || callee.nodes('module').some(hasDataSources);
}
