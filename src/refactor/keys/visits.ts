import { cached } from '../../model/groups.js';
import type { Expression } from '../../tree/expression.js';

/** The states in which a walk has come to each expression. It comes to most only once, and those need no comparing. */
export class Visits {
  readonly #first = new Map<Expression, object>();
  readonly #all = new Map<Expression, Set<string>>();

  /** Records a visit, and says whether it is the first in this state. */
  isFirst(node: Expression, state: object): boolean {
    const first = cached(this.#first, node, () => state);
    if (first === state) return true;
    const seen = cached(this.#all, node, () => new Set([JSON.stringify(first)]));
    const text = JSON.stringify(state);
    if (seen.has(text)) return false;
    seen.add(text);
    return true;
  }
}
