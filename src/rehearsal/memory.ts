import { cached } from '../model/groups.js';

/** How a unit fared with a nearby input. `rejected`: the old code fails there. */
export type Outcome = 'rejected' | 'same' | 'same without instances';

/** What the trials of one round have shown so far, in all its configurations. */
export class Memory {
  /** The edited blocks that have had an instance, by `keyOfSubject`. */
  readonly withInstances = new Set<string>();
  readonly #outcomes = new Map<string, Map<string, Outcome>>();

  /** For the words of a nearby input, the outcomes by the slice of each unit. */
  outcomesOf(input: string): Map<string, Outcome> {
    return cached(this.#outcomes, input, () => new Map());
  }
}
