import type { Substitute } from '../../tree/copy.js';
import type { Node } from '../../tree/node.js';
import type { ExistenceCondition, Meaning } from './existence.js';
import type { Loop } from './nested-blocks.js';
import type { Split } from './split.js';

/** The old code that one new resource is made from, as far as that decides how the resource is repeated. */
export interface Origin {
  readonly split: Split;
  /** All of that code. */
  readonly nodes: readonly Node[];
  /** The loop that repeats it, or that gives it once at most. */
  readonly loop?: Loop | undefined;
  /** The parts of the code that go into the resource's `for_each`, and not into its body. */
  readonly loopCode?: readonly Node[];
  /** The resource exists where all of them hold. A later one may fail where an earlier one is false. */
  readonly conditions: readonly ExistenceCondition[];
  readonly meanings: readonly Meaning[];
}

/** The substitutes for the parent's `each` or `count`, with those for an iterator that has only one element. */
export function withMeanings({ meanings }: Origin, outer: readonly Substitute[] = []): Substitute[] {
  return [...outer, ...meanings.map(({ node, span, codeIn }) => ({ node, span, code: codeIn(outer) }))];
}
