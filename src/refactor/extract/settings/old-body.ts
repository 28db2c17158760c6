import type { Fragment } from '../../../edit/fragment.js';
import { hcl } from '../../../edit/hcl.js';
import type { Attribute } from '../../../tree/attribute.js';
import type { Block } from '../../../tree/block.js';
import type { Substitute } from '../../../tree/copy.js';
import type { Module } from '../../../tree/module.js';
import { commentsInEmpty, withComments } from '../comments.js';
import { whereAnyExists } from '../existence.js';
import type { Operands } from '../formulas.js';
import { readableBlocksOf } from '../nested-blocks.js';
import { constant, type Term, termOf } from '../terms.js';

export type OldItem = Attribute | Block;

/** The items of an old block as formulas read them. The comments of each are handed out once. */
export class OldBody {
  readonly #untaken: Set<OldItem>;

  /** `above` is for the parent itself, whose items are taken out one by one: it has the comments of its nested blocks. */
  constructor(
    private readonly holder: Block,
    readonly substitutes: readonly Substitute[],
    private readonly above?: ReadonlyMap<OldItem, readonly Fragment[]>,
  ) {
    this.#untaken = new Set(above ? [] : (holder.children as OldItem[]));
  }

  get module(): Module {
    return this.holder.module;
  }

  readonly operands: Operands = (name) => {
    const value = this.holder.attribute(name)?.value;
    if (value) return termOf(value, this.substitutes);
    if (!this.holder.has(name)) return undefined;
    // Of nested blocks, a formula can only ask whether there are any.
    const condition = whereAnyExists(readableBlocksOf(this.holder, name));
    const exists: Term = condition
      ? { code: condition.code(this.substitutes), opposite: condition.opposite?.(this.substitutes) }
      : constant(true);
    return { code: hcl`${exists.code} ? true : null`, differsFrom: () => exists };
  };

  blocks(type: string): Block[] {
    return [...this.holder.blocks(type)];
  }

  /** The first argument that is written among some names. */
  firstOf(names: readonly string[]): Attribute | undefined {
    return names.flatMap((name) => this.holder.attribute(name) ?? [])[0];
  }

  /** The item, if its comments have no place yet. */
  take(item: OldItem | undefined): OldItem[] {
    return item && this.#untaken.delete(item) ? [item] : [];
  }

  /** The comments that have no place yet. */
  takeRest(): Fragment | undefined {
    if (this.holder.children.length === 0) return commentsInEmpty(this.holder);
    const items = [...this.#untaken].flatMap((item) => this.take(item));
    return withComments(undefined, items);
  }

  withCommentsOf(block: Block, code: Fragment): Fragment {
    return hcl.body`${this.above?.get(block)}
      ${withComments(code, this.take(block))}`;
  }
}
