import type { Attribute, Block, Code, Expression, Module, Node, Reference } from 'tf-codemod';
import { callOn, localOf } from '#analysis';
import { isReference } from '../shared/expressions.js';
import { fixedSteps, type Input } from './switches.js';

/** Keeps track of the code that a change takes out, to find what only that code needed. */
export class Leftovers {
  readonly #gone = new Set<Node>();
  /** Local values that lost a reader. One that is overridden stays, since the override needs it. */
  readonly #suspects = new Set<Attribute>();
  /** Removals wait until the end, since one may turn out to be inside another. */
  readonly #removals = new Set<Node>();
  readonly #revived = new Set<Node>();

  isGone(node: Node): boolean {
    for (let each: Node | undefined = node; each && !this.#revived.has(each); each = each.parent)
      if (this.#gone.has(each)) return true;
    return false;
  }

  /** Notes code that an edit of the caller's own does away with. */
  forget(node: Node): void {
    this.#gone.add(node);
    for (const reference of [node as Expression, ...node.find('reference')].filter(isReference)) {
      const local = localOf(reference);
      if (local) this.#suspects.add(local);
    }
  }

  /** Notes code that lives on elsewhere, even if what holds it goes. */
  carry(node: Node): void {
    this.#revived.add(node);
  }

  remove(node: Node): void {
    this.forget(node);
    this.#removals.add(node);
  }

  /** Replaces an expression with code that carries only one of its operands. */
  reduce(node: Expression, kept: Expression, code: Code): void {
    for (const other of node.children.filter((child) => child !== kept)) this.forget(other);
    node.replaceWith(code);
  }

  /** Removes the local values that have lost their last reader. */
  sweep(): void {
    for (const local of this.#suspects) {
      this.#suspects.delete(local);
      if (this.#gone.has(local) || local.module.references(`local.${local.name}`).some((each) => !this.isGone(each)))
        continue;
      this.remove(local);
      const block = local.parent as Block;
      if (block.children.every((each) => this.#gone.has(each))) this.remove(block);
    }
  }

  /** Whether anything that stays can see an input. Its own validations do not count. */
  isRead(module: Module, input: Input): boolean {
    const own = new Set(validationsOf(module, input));
    return module
      .references(`var.${input.variable}`)
      .some((each) => sees(each, input.path) && !this.isGone(each) && !own.has(each.closest('block') as Block));
  }

  finish(): void {
    for (const node of this.#removals) {
      let isOutermost = true;
      for (let each = node.parent; each; each = each.parent) isOutermost &&= !this.#removals.has(each);
      if (isOutermost) node.remove({ keepComments: true });
    }
  }
}

function sees(reference: Reference, path: readonly string[]): boolean {
  const [, key] = callOn(reference, 'lookup')?.elements() ?? [];
  const steps = fixedSteps(reference);
  const isLookedUp = typeof key?.literal === 'string' && steps.length === reference.rawSteps.length;
  return (isLookedUp ? [...steps, key.literal] : steps)
    .slice(0, path.length)
    .every((name, index) => name === path[index]);
}

/** The validations that check an input and nothing else. */
export function validationsOf(module: Module, { variable, path }: Input): Block[] {
  const isOwn = (reference: Reference): boolean =>
    reference.address === `var.${variable}` && sees(reference, path) && fixedSteps(reference).length >= path.length;
  return [...(module.block(`var.${variable}`)?.blocks('validation') ?? [])].filter(
    (validation) =>
      path.length === 0 || (validation.find('reference').length > 0 && [...validation.find('reference')].every(isOwn)),
  );
}
