import { cached } from '../../model/groups.js';
import type { GraphNode, ModulePath } from '../graph.js';
import { EXPANDING_PARTS } from '../parts.js';
import type { Home } from './lists.js';

const NO_ARGUMENTS = new Set([...EXPANDING_PARTS, 'depends_on', 'provisioner', 'connection']);

/** Whether a new value of a part makes the plan update or replace an object. */
export function isArgument(part: string): boolean {
  return !NO_ARGUMENTS.has(part) && !part.startsWith('lifecycle.');
}

export function holdsValue({ keyword }: GraphNode): boolean {
  return keyword === 'variable' || keyword === 'locals' || keyword === 'output';
}

/** Stands for all the parts of a node. */
const ALL = '*';

/**
 * The nodes that an edit of some lists can reach, nearest first, each with the parts that it reaches. A resource that
 * keeps its instances passes nothing on: if one of its arguments changes, that is found there.
 */
export function downstreamOf(homes: readonly Home[], top: ModulePath): Map<GraphNode, Set<string>> {
  const reached = new Map<GraphNode, Set<string>>();
  const passedOn = new Set<GraphNode>();
  const pending = homes
    .flatMap(({ node }) => (node ? [node] : nodesBelow(top)))
    .map((node): readonly [GraphNode, string] => [node, ALL]);
  for (const [node, part] of pending) {
    const parts = cached(reached, node, () => new Set<string>());
    if (parts.has(part)) continue;
    parts.add(part);
    const expands = part === ALL || EXPANDING_PARTS.includes(part);
    for (const name of expands ? node.partNames : [])
      if (part === ALL || node.part(name)?.readsInstanceKey) parts.add(name);

    const inside = node.callee && (expands || part === 'depends_on') ? nodesBelow(node.callee) : [];
    for (const inner of inside) if (expands || inner.keyword === 'data') pending.push([inner, ALL]);
    if (passedOn.has(node) || !(expands || holdsValue(node) || node.keyword === 'data')) continue;
    passedOn.add(node);
    for (const reader of node.readers) pending.push(reader);
    // What depends on a whole call waits for each resource in it.
    for (let call = node.isManaged ? node.path.call : undefined; call; call = call.path.call)
      for (const reader of call.readers) if (reader[1] === 'depends_on') pending.push(reader);
  }
  return reached;
}

function nodesBelow(path: ModulePath): GraphNode[] {
  return path.nodes().flatMap((node) => (node.callee ? [node, ...nodesBelow(node.callee)] : node));
}
