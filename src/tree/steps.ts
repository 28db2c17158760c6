import type * as ast from '../syntax/ast.js';
import { type InstanceKey, literalKey } from '../values/address.js';
import type { Expression } from './expression.js';
import type { Node } from './node.js';
import { Part } from './part.js';

/** What follows the start of a traversal: `.name`, `[key]` or `[*]`. */
export type TraversalStep = AttributeStep | IndexStep | SplatStep;

/** `.name`. */
export class AttributeStep extends Part {
  readonly kind = 'attribute';
  /** @internal */
  declare readonly span: ast.AttributeStep;

  /** What follows the dot. */
  get name(): string {
    return this.span.name;
  }
}

/** `[key]`, or the older `.0`. */
export class IndexStep extends Part {
  readonly kind = 'index';
  /** @internal */
  declare readonly span: ast.IndexStep;

  /** What picks the element. */
  get key(): Expression {
    return this.node.descend(this.span.key);
  }

  /** The key, if it is a string or a number that is written out. */
  get literal(): InstanceKey | undefined {
    return literalKey(this.span.key);
  }

  /** The key, if it is a string that is written out. `["id"]` reads what `.id` does. */
  get name(): string | undefined {
    const { literal } = this;
    return typeof literal === 'string' ? literal : undefined;
  }

  /** Whether it is written with a dot. */
  get isLegacy(): boolean {
    return this.span.legacy;
  }
}

/** `[*]` applies all later steps to each element, and the older `.*` only those that are written with a dot. */
export class SplatStep extends Part {
  readonly kind = 'splat';
  /** A splat names no attribute. */
  readonly name = undefined;
  /** @internal */
  declare readonly span: ast.SplatStep;

  /** Whether it is written with a dot. */
  get isLegacy(): boolean {
    return this.span.legacy;
  }
}

/** @internal */
export function stepOf(node: Node, syntax: ast.Step): TraversalStep {
  if (syntax.kind === 'attribute-step') return new AttributeStep(node, syntax);
  return syntax.kind === 'index-step' ? new IndexStep(node, syntax) : new SplatStep(node, syntax);
}
