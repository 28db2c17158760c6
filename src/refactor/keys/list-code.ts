import { ANY, FLAT, type Path, pathStepOf } from '../../flow/paths.js';
import type { Selection } from '../../flow/selection.js';
import type { Expression } from '../../tree/expression.js';
import type { TraversalStep } from '../../tree/steps.js';

/** A list in the code. It may be only the start of a traversal, as `var.zones` is of `var.zones[count.index]`. */
export interface ListCode {
  readonly node: Expression;
  /** How many of the node's steps lead to the list; by default all. */
  readonly steps?: number | undefined;
  /** The way from there to the items, if they are not its elements: `[KEY]` for the keys of a map, `[FLAT]` for nested lists. */
  readonly items?: Path | undefined;
}

/** The steps of the node that lead to the list, and those that follow it. */
export function stepsAround({ node, steps }: ListCode): [before: TraversalStep[], after: TraversalStep[]] {
  const all = 'steps' in node ? node.steps : [];
  return [all.slice(0, steps), all.slice(steps ?? all.length)];
}

export function listCodeOf({ node, kept, added, isWhole }: Selection): ListCode {
  if (added.length === 0) return { node, steps: isWhole ? undefined : kept };
  const path = added.map((step) => (step === ANY ? FLAT : typeof step === 'string' ? step : pathStepOf(step)));
  return { node, steps: kept, items: path.includes(FLAT) ? path : [...path, ANY] };
}
