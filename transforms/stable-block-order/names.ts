import type { Block, Node } from 'tf-codemod';
import { type ast, branchesOf, freeName, iteratorOf, loopName, rootOf } from '#analysis';
import { nameOfStep, stepsOf } from '../shared/traversals.js';
import type { Walk } from './walks.js';

/** A word for a collection: the last name in the first reference that it makes. */
export function subjectOf({ collection, node }: Walk): string {
  const inner = collection.unwrapped;
  const main = branchesOf(inner)?.[0] ?? inner;
  for (const part of [main, ...main.find('expression')]) {
    const names = stepsOf(part).flatMap((step) => nameOfStep(step) ?? []);
    const name = names.findLast((each) => !/^(value|key|this|main|id)$/.test(each)) ?? rootOf(part.syntax);
    if (name !== undefined && name !== 'each') return name;
  }
  return node.syntax.kind === 'block' ? (node as Block).type : (node.closest('attribute')?.name ?? 'pinned');
}

function namesDeclaredBy(syntax: ast.Node): string[] {
  if (syntax.kind === 'block') return syntax.type === 'dynamic' ? [iteratorOf(syntax) ?? ''] : [];
  if (syntax.kind !== 'for' && syntax.kind !== 'for-directive') return [];
  return [syntax.valueVariable.name, ...(syntax.keyVariable ? [syntax.keyVariable.name] : [])];
}

/** The names that the loops and dynamic blocks inside a node declare. */
export function namesDeclaredIn(node: Node): Set<string> {
  const inner = [...node.find('expression'), ...node.find('block')];
  return new Set(inner.flatMap(({ syntax, between }) => [...between, syntax].flatMap(namesDeclaredBy)));
}

/** The variables of the loops that a change writes. Code is moved between nested walks, so none may hide another. */
export class LoopNames {
  readonly #given = new Map<Node, string>();

  /** A name that nothing in or around a node uses, now or after the change. */
  fresh(node: Node): string {
    const taken = namesDeclaredIn(node);
    for (let outer = node.parent; outer; outer = outer.parent) taken.add(this.#given.get(outer) ?? '');
    return freeName('key', { has: (name) => taken.has(name) || loopName(name, node) !== name });
  }

  /** The same, for the new variable of a loop that is there already. */
  rename(loop: Node): string {
    const name = this.fresh(loop);
    this.#given.set(loop, name);
    return name;
  }
}
