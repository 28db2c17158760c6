import { addTo } from '../model/groups.js';
import { differs, type Finding } from './findings.js';
import type { GraphNode, ModulePath } from './graph.js';
import type { Impact, Side } from './impact.js';
import { importTargetOf } from './imports.js';
import { providerBlockOf } from './providers.js';

/** How many nodes of a cycle a reason names. */
const MAX_NAMED = 6;

/** The cycles that only the new code has. Any such cycle goes through an edited node. */
export function cycleFindings(impact: Impact): Finding[] {
  const cycles = cyclesOn(impact, 'new');
  if (cycles.length === 0 || cyclesOn(impact, 'old').length > 0) return [];
  return cycles.map((cycle) => {
    const pairs = cycle.map((node) => impact.pairOf(node.start));
    const names = [...cycle.slice(0, MAX_NAMED).map(({ id }) => id), ...(cycle.length > MAX_NAMED ? ['...'] : [])];
    const finding = differs(
      pairs.find(({ isEdited }) => isEdited) ?? impact.pairOf((cycle[0] as GraphNode).start),
      `the new code would have a cycle: ${names.join(', ')}`,
    );
    return { ...finding, involved: pairs };
  });
}

function cyclesOn(impact: Impact, side: Side): GraphNode[][] {
  const waitsFor = edgesIn(impact.top[side]);
  const cycles: GraphNode[][] = [];
  const depths = new Map<GraphNode, number | 'done'>();
  const trail: { node: GraphNode; rest: GraphNode[] }[] = [];
  const enter = (node: GraphNode): void => {
    const depth = depths.get(node);
    if (typeof depth === 'number') cycles.push(trail.slice(depth).map((step) => step.node));
    if (depth !== undefined) return;
    depths.set(node, trail.length);
    trail.push({ node, rest: waitsFor(node) });
  };
  for (const start of impact.edited.flatMap((pair) => pair[side] ?? [])) {
    enter(start);
    for (let step = trail.at(-1); step; step = trail.at(-1)) {
      const next = step.rest.pop();
      if (next) enter(next);
      else depths.set((trail.pop() as typeof step).node, 'done');
    }
  }
  return cycles;
}

/** Beside what it refers to, a resource waits for its provider and for the ids of its imports. */
function edgesIn(top: ModulePath): (node: GraphNode) => GraphNode[] {
  const imports = new Map<GraphNode | undefined, GraphNode[]>();
  for (const block of top.nodes('import')) addTo(imports, importTargetOf(block), block);
  return (node) => {
    if (node.keyword === 'import') return ['id', 'for_each'].flatMap((name) => node.dependenciesOf(name));
    const provider = providerBlockOf(node);
    return [...node.dependencies, ...(provider ? [provider] : []), ...(imports.get(node) ?? [])];
  };
}
