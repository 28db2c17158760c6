import type { Code } from '../edit/fragment.js';
import { localOf } from '../flow/locals.js';
import type { Attribute } from '../tree/attribute.js';
import type { Block } from '../tree/block.js';
import type { Expression } from '../tree/expression.js';
import { traversalsIn } from '../tree/expressions.js';
import type { Node } from '../tree/node.js';

/** Keeps track of the code that a change takes out, to find what only that code needed. */
export class Removals {
  readonly #gone = new Set<Node>();
  /** Local values that lost a reader. One that is overridden stays, since the override needs it. */
  readonly #lessRead = new Set<Attribute>();
  /** Removals wait until the end, since one may turn out to be inside another. */
  readonly #pending = new Set<Node>();
  readonly #carried = new Set<Node>();

  isGone(node: Node): boolean {
    for (let each: Node | undefined = node; each && !this.#carried.has(each); each = each.parent)
      if (this.#gone.has(each)) return true;
    return false;
  }

  /** Notes code that some other edit does away with. */
  markGone(node: Node): void {
    this.#gone.add(node);
    for (const reference of traversalsIn(node)) {
      const local = reference.kind === 'reference' && localOf(reference);
      if (local) this.#lessRead.add(local);
    }
  }

  /** Notes code that lives on elsewhere, even if what holds it goes. */
  markCarried(node: Node): void {
    this.#carried.add(node);
  }

  remove(node: Node): void {
    this.markGone(node);
    this.#pending.add(node);
  }

  /** Replaces an expression with code that carries only one of its operands. */
  reduce(node: Expression, kept: Expression, code: Code): void {
    for (const other of node.children.filter((child) => child !== kept)) this.markGone(other);
    node.replaceWith(code);
  }

  /** Removes the local values that have lost their last reader. */
  removeUnreadLocals(): void {
    for (const local of this.#lessRead) {
      this.#lessRead.delete(local);
      if (this.#gone.has(local) || local.module.references(`local.${local.name}`).some((each) => !this.isGone(each)))
        continue;
      this.remove(local);
      const block = local.parent as Block;
      if (block.children.every((each) => this.#gone.has(each))) this.remove(block);
    }
  }

  /** Makes the edits for all that was removed. */
  finish(): void {
    for (const node of this.#pending) {
      let isOutermost = true;
      for (let each = node.parent; each; each = each.parent) isOutermost &&= !this.#pending.has(each);
      if (isOutermost) node.remove({ keepComments: true });
    }
  }
}
