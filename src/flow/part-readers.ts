import type { Expression } from '../tree/expression.js';
import type { Reference } from '../tree/reference.js';
import type { TraversalStep } from '../tree/steps.js';
import { outflowOf } from './edges.js';
import { factsOf } from './functions.js';
import { ANY, type Path } from './paths.js';

/**
 * The expressions that give just the part at `path` of what some references read, so that each could convert it.
 * Undefined if code picks from inside the part, or passes on something that holds it.
 */
export function readersOfPart(
  references: Iterable<Reference>,
  path: Path,
  isIgnored: (node: Expression) => boolean,
): Expression[] | undefined {
  const readers: Expression[] = [];
  const collect = (node: Expression, steps: readonly TraversalStep[], rest: Path): boolean => {
    const [step, ...later] = steps;
    const [next, ...inner] = rest;
    if (isIgnored(node)) return true;
    if (next === undefined) {
      readers.push(node);
      return !('steps' in node && (step || node.steps.some(({ kind }) => kind === 'splat')));
    }
    if (step && next === ANY) return collect(node, later, inner);
    if (step) return step.name !== undefined && (step.name !== next || collect(node, later, inner));
    if ('steps' in node && node.steps.some(({ kind }) => kind === 'splat')) return false;
    if (factsOf(node.wrapped.parent).readsNoElement) return true;
    const loop = node.wrapped.parent;
    if (loop?.kind === 'for' && loop.value === node.wrapped && !loop.groups) return collect(loop, [], [ANY, ...rest]);
    return (
      next === ANY && isLoopedOver(node) && outflowOf(node).edges.every((edge) => collect(edge.to, edge.steps, inner))
    );
  };
  return [...references].every((reference) => collect(reference, reference.steps, path)) ? readers : undefined;
}

/** Whether it is the collection of a loop, or the `for_each` of a block that reads its elements only as `each.value`. */
function isLoopedOver({ wrapped, top }: Expression): boolean {
  const { parent } = wrapped;
  if (parent?.kind === 'for') return parent.collection === wrapped;
  return top?.attribute('for_each')?.value === wrapped && top.find('reference', { address: 'each' }).length === 0;
}
