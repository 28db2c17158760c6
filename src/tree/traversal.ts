import { namesBound, rootOf, stepsOf } from '../model/references.js';
import type * as ast from '../syntax/ast.js';
import type { Block } from './block.js';
import { type Expression, ExpressionNode } from './expression.js';
import type { For } from './for.js';
import type { Template } from './literals.js';
import type { Node } from './node.js';
import { Part } from './part.js';
import { type TraversalStep, stepOf } from './steps.js';

/** Something that steps pick a part of. It may have none. */
export abstract class TraversalNode extends ExpressionNode {
  #steps: readonly TraversalStep[] | undefined;

  /** The steps after its start, which for a reference is the address. */
  get steps(): readonly TraversalStep[] {
    return (this.#steps ??= this.stepSyntax.map((step) => stepOf(this, step)));
  }

  /** Its start and its first steps: of `each.value.name`, `upTo(0)` is `each.value`. */
  upTo(steps: number): Part {
    const { start, end } = this.startSpan;
    return new Part(this, { start, end: this.stepSyntax[steps - 1]?.end ?? end });
  }

  /** Its steps from one position up to another, or to the end. If there are none, it is the empty place there. */
  stepsFrom(first: number, end: number = this.stepSyntax.length): Part {
    return new Part(this, { start: this.upTo(first).span.end, end: this.upTo(Math.max(first, end)).span.end });
  }

  /** @internal */
  protected get stepSyntax(): readonly ast.Step[] {
    return stepsOf(this.syntax as ast.Traversal);
  }

  /** @internal */
  protected get startSpan(): ast.Span {
    return this.syntax.kind === 'traversal' ? this.syntax.source : this.syntax;
  }
}

/** Steps after a value that is computed, as in `values(var.zones)[0]`. */
export class Traversal extends TraversalNode {
  readonly kind = 'traversal';
  /** @internal */
  declare readonly syntax: ast.Traversal;

  /** What the steps pick from. */
  get operand(): Expression {
    return this.descend(this.syntax.source);
  }
}

/** A loop's variable, a dynamic block's iterator, or a word such as a type or an entry of `ignore_changes`, with any steps. */
export class Name extends TraversalNode {
  readonly kind = 'name';
  /** @internal */
  declare readonly syntax: ast.Variable | ast.Traversal;

  /** The name that it starts with. */
  get root(): string {
    return rootOf(this.syntax) as string;
  }

  /** The `for` expression or `dynamic` block that declares the name, or the template whose `%{ for }` does. */
  get binder(): For | Block | Template | undefined {
    return binderAt(this, this.root);
  }
}

/** @internal What declares a name for the code at a node. */
export function binderAt(node: Node, name: string): For | Block | Template | undefined {
  let child = node.syntax;
  for (let inner = node; inner.parent; inner = inner.parent) {
    for (const holder of [inner.parent.syntax, ...inner.between].reverse()) {
      if (namesBound(holder, child)?.includes(name)) return inner.parent as For | Block | Template;
      child = holder;
    }
  }
  return undefined;
}
