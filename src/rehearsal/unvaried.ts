import { cached } from '../model/groups.js';
import type { Value } from '../values/value.js';
import type { EvaluatedModule } from './evaluation.js';
import type { GraphNode } from './graph.js';
import type { NodePair, Side } from './impact.js';
import type { Reuse, Trial } from './trial.js';

/** The values that a nearby input cannot change. They are computed once, for all the nearby inputs of a deployment. */
export class UnvariedValues {
  readonly #dependents = new Map<NodePair, ReadonlySet<NodePair>>();

  constructor(
    /** The trial from which the others differ only by their nearby input. */
    private readonly trial: Trial,
  ) {}

  /** A trial must record each error that it meets, so values are reused only until one of them has failed. */
  get areReusable(): boolean {
    const { trial } = this;
    // An extracted resource reads its parent's attributes without a reference.
    return !trial.stage.impact.effects.hasAny('extracts') && trial.old.failures.size + trial.new.failures.size === 0;
  }

  /** For a trial that varies these inputs. */
  reuseFor(inputs: Iterable<NodePair>): Reuse | undefined {
    if (!this.areReusable) return undefined;
    const { impact } = this.trial.stage;
    const varied = Array.from(inputs, (input) => cached(this.#dependents, input, () => this.#dependentsOf(input)));
    return (side, module, node): Value | undefined => {
      const pair = impact.pairOf(node);
      // A call's value is made of its outputs, each of which is reused or not by itself.
      if (node.callee || varied.some((dependents) => dependents.has(pair))) return undefined;
      return this.#sameModule(side, module)?.valueOf(node.address);
    };
  }

  /** An input and all that depends on it, on either side. That includes all inside a call whose instances do. */
  #dependentsOf(input: NodePair): Set<NodePair> {
    const { impact } = this.trial.stage;
    const found = new Set([input]);
    const addDependentsOf = (node: GraphNode): void => {
      for (const [reader] of node.readers) found.add(impact.pairOf(reader));
      for (const inner of node.callee?.nodes() ?? []) found.add(impact.pairOf(inner));
    };
    for (const pair of found) for (const node of [pair.old, pair.new]) if (node) addDependentsOf(node);
    return found;
  }

  #sameModule(side: Side, { caller }: EvaluatedModule): EvaluatedModule | undefined {
    if (!caller) return this.trial[side].root;
    return this.#sameModule(side, caller.module)?.instancesOf(caller.node).at(caller.key)?.callee;
  }
}
