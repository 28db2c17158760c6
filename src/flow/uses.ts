// Where a value goes: through steps, local values, loops, functions, inputs and outputs, to the code that uses it.
import { cached } from '../model/groups.js';
import type { Block } from '../tree/block.js';
import type { Expression } from '../tree/expression.js';
import type { AnyNode } from '../tree/node.js';
import type { TraversalStep } from '../tree/steps.js';
import { type Edge, edgesFrom, outflowOf } from './edges.js';
import { ANY, endOfSplat, FLAT, type Path, type PathStep, pathStepOf } from './paths.js';

/** An expression that holds the followed value, and how the value got there. */
export interface Holder {
  readonly node: Expression;
  /** Where the followed value is in that of `node`. */
  readonly path: Path;
  /** The holder before it, whose reader passed the value on. */
  readonly from: Holder | undefined;
}

export type Use =
  /** Code takes a part out of the followed value itself. `by` is the step, the key of a `lookup()`, or the loop or call that takes every element. */
  | {
      readonly kind: 'part';
      readonly step: PathStep;
      readonly by: TraversalStep | AnyNode;
      readonly at: AnyNode;
      readonly from: Holder | undefined;
    }
  /** The value, or a collection that holds it, goes where it cannot be followed: `at` is the argument, call or operator that takes it. */
  | { readonly kind: 'end'; readonly at: AnyNode; readonly from: Holder };

/** Deeper nesting comes only from code that refers to itself. */
const MAX_PATH = 16;

/**
 * Every use of the instances of a block, or of what an expression has at `path`. `enters` may keep the search out of
 * some code, such as tests.
 */
export function usesOf(
  start: Block | Expression,
  path: Path = [],
  enters: (node: Expression) => boolean = () => true,
): Use[] {
  const edges = start.kind === 'block' ? edgesFrom(start) : [{ to: start, steps: [], picks: [], wraps: [] }];
  return usesAlong(edges, path, enters);
}

/** The same for a value that is at `path` in what some edges start from. */
export function usesAlong(
  edges: readonly Edge[],
  path: Path,
  enters: (node: Expression) => boolean = () => true,
): Use[] {
  const uses: Use[] = [];
  const holders: Holder[] = [];
  const seen = new Map<Expression, Set<string>>();

  const cross = (edge: Edge, held: Path, from: Holder | undefined): void => {
    if (!enters(edge.to)) return;
    const result = afterEdge(held, edge);
    if (!result) return;
    if ('step' in result) {
      const reader = from?.node.wrapped.parent as AnyNode;
      const key = reader?.kind === 'call' && reader.name === 'lookup' ? reader.args[1] : undefined;
      uses.push({
        kind: 'part',
        step: result.step,
        by: result.by ?? key ?? reader,
        at: result.by ? edge.to : reader,
        from,
      });
      return;
    }
    const paths = cached(seen, edge.to, () => new Set<string>());
    const state = JSON.stringify(result.path);
    if (paths.has(state)) return;
    paths.add(state);
    holders.push({ node: edge.to, path: result.path, from });
  };

  for (const edge of edges) cross(edge, path, undefined);
  for (const holder of holders) {
    const outflow = outflowOf(holder.node);
    const isTooDeep = holder.path.length > MAX_PATH;
    if (outflow.ends || isTooDeep) uses.push({ kind: 'end', at: outflow.reader, from: holder });
    if (!isTooDeep) for (const edge of outflow.edges) cross(edge, holder.path, holder);
  }
  return uses;
}

/**
 * Where the followed value is afterwards; or the first step that goes into the value itself, with its code if a
 * traversal spells it out; or undefined if some other part is picked.
 */
export type Whereabouts =
  { readonly path: Path } | { readonly step: PathStep; readonly by?: TraversalStep } | undefined;

/**
 * What an edge makes of a value that holds the followed one at `path`. With `followsOrder`, the order of a list is
 * followed, which a splat over that list keeps.
 */
export function afterEdge(path: Path, { picks, wraps, steps }: Edge, followsOrder: boolean = false): Whereabouts {
  let rest = path;
  for (const step of picks) {
    if (step === FLAT) {
      // `flatten` opens lists at any depth. Whether the followed value is a list too is for the caller to know.
      if (rest.length === 0) return { step };
      while (rest[0] === ANY) rest = rest.slice(1);
    } else if (rest.length === 0) return { step };
    else if (mayBeSame(rest[0] as PathStep, step)) rest = rest.slice(1);
    else return undefined;
  }
  return afterSteps([...wraps, ...rest], steps, followsOrder);
}

/** The same for the steps of a traversal. */
export function afterSteps(path: Path, steps: readonly TraversalStep[], followsOrder: boolean = false): Whereabouts {
  const [step] = steps;
  const [first, ...rest] = path;
  if (!step) return { path };
  if (step.kind === 'splat') {
    const end = endOfSplat(steps);
    if (followsOrder && first === undefined) return afterSteps(path, steps.slice(end), followsOrder);
    // A splat makes a list of one element out of anything that is no list.
    const inElement = afterSteps(first === ANY ? rest : path, steps.slice(1, end), followsOrder);
    return inElement && 'path' in inElement
      ? afterSteps([ANY, ...inElement.path], steps.slice(end), followsOrder)
      : inElement;
  }
  if (first === undefined) return { step: pathStepOf(step), by: step };
  return mayBeSame(first, pathStepOf(step)) ? afterSteps(rest, steps.slice(1), followsOrder) : undefined;
}

export function mayBeSame(one: PathStep, other: PathStep): boolean {
  return typeof one !== 'string' || typeof other !== 'string' || one === other;
}
