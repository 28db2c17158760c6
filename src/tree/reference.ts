import type { Code } from '../edit/fragment.js';
import { type ReferenceNode, rootOf, stepsOf, targetOf } from '../model/references.js';
import type * as ast from '../syntax/ast.js';
import { literalKey } from '../values/address.js';
import type { Attribute } from './attribute.js';
import type { Block } from './block.js';
import { Expression } from './expression.js';
import type { Node } from './node.js';

/** An expression that starts with the address of something, with all its steps: `aws_subnet.private[0].id`. */
export class Reference extends Expression {
  /** @internal */
  declare readonly syntax: ReferenceNode;
  /** What it refers to: `aws_subnet.private`, `var.zones`, `module.vpc`, `count.index`. */
  readonly address: string;
  readonly #used: number;

  /** @internal */
  constructor(syntax: ReferenceNode, parent: Node, between: readonly ast.Node[]) {
    super(syntax, parent, between);
    const { address, used } = targetOf(rootOf(syntax) as string, stepsOf(syntax));
    this.address = address;
    this.#used = used;
  }

  /** The block or local value that it refers to, if the module declares one. */
  get declaration(): Block | Attribute | undefined {
    return this.module.declaration(this.address);
  }

  /** The attribute or output that it reads, after any instance key or splat; undefined if it takes the whole object. */
  get attribute(): string | undefined {
    const isRepeated = this.module.model.repetition(this.address);
    const [first, second] = this.rawSteps;
    const picksInstance =
      first?.kind === 'splat-step' || (first?.kind === 'index-step' && (isRepeated || !this.declaration));
    const step = picksInstance ? second : first;
    if (step?.kind === 'attribute-step') return step.name;
    const key = step?.kind === 'index-step' ? literalKey(step.key) : undefined;
    return typeof key === 'string' ? key : undefined;
  }

  /** Makes it refer to something else, and keeps the steps after the address. */
  retarget(address: Code): void {
    this.replacePart(this.addressSpan, address);
  }

  /** @internal The steps after the address. */
  get rawSteps(): readonly ast.Step[] {
    return stepsOf(this.syntax).slice(this.#used);
  }

  /** @internal */
  get addressSpan(): ast.Span {
    const { syntax } = this;
    const last = stepsOf(syntax)[this.#used - 1] ?? (syntax.kind === 'traversal' ? syntax.source : syntax);
    return { start: syntax.start, end: last.end };
  }
}
