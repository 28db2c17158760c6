import type { Sorting } from '../../flow/order/sortings.js';
import { branchesOf, traversalsIn } from '../../tree/expressions.js';
import type { Node } from '../../tree/node.js';
import { freeName, loopName } from '../loop-names.js';

/** A word for a sorting's collection: the last telling name in the first reference that it makes. */
export function subjectOf({ collection, node }: Sorting): string {
  const inner = collection.unwrapped;
  for (const part of traversalsIn(branchesOf(inner)?.[0] ?? inner)) {
    const [root, ...own] = part.kind === 'reference' ? part.address.split('.') : [part.root];
    const names = [...own, ...part.steps.flatMap((step) => step.name ?? [])];
    const name = names.findLast((each) => !/^(value|key|this|main|id)$/.test(each)) ?? root;
    if (name !== undefined && name !== 'each') return name;
  }
  return node.kind === 'block' ? node.type : (node.closest('attribute')?.name ?? 'pinned');
}

/** The names that the loops and dynamic blocks inside a node declare. */
export function namesDeclaredIn(node: Node): Set<string | undefined> {
  const loops = [...node.find('for'), ...[...node.find('template')].flatMap((template) => template.loops)];
  const iterators = Array.from(node.find('block'), ({ iterator }) => iterator);
  return new Set([...iterators, ...loops.flatMap(({ keyName, valueName }) => [keyName, valueName])]);
}

/** The variables of the loops that a change writes. Code is moved between nested loops, so none may hide another. */
export class LoopNames {
  readonly #given = new Map<Node, string>();

  /** A name that nothing in or around a node uses, now or after the change. */
  fresh(node: Node): string {
    const taken = namesDeclaredIn(node);
    for (let outer = node.parent; outer; outer = outer.parent) taken.add(this.#given.get(outer));
    return freeName('key', { has: (name) => taken.has(name) || loopName(name, node) !== name });
  }

  /** The same, for the new variable of a loop that is there already. */
  rename(loop: Node): string {
    const name = this.fresh(loop);
    this.#given.set(loop, name);
    return name;
  }
}
