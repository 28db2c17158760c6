import { hcl } from '../edit/hcl.js';
import type { ReferenceNode } from '../model/references.js';
import type { Attribute } from './attribute.js';
import type { Block } from './block.js';
import type { Expression } from './expression.js';
import type { Node } from './node.js';
import { Reference } from './reference.js';
import type { TraversalStep } from './steps.js';

/** A place where code reads an attribute of what a reference gives, however the value got there. */
export interface AttributeRead {
  readonly name: string;
  /** The traversal or the `lookup()` that reads it. */
  readonly node: Expression;
  /** The step that names it, or the key of the `lookup()`. */
  readonly by: TraversalStep | Expression;
  /** Where the value may also be something else, which the same code then reads. */
  readonly mixedAt: Node | undefined;
}

/** @internal Code that reads an attribute of a block without naming the block, as `subnet.id` does in a loop over `aws_subnet.private`. */
export class IndirectReference extends Reference {
  constructor(
    private readonly origin: Reference,
    private readonly read: AttributeRead,
  ) {
    const { syntax, parent, between } = read.node;
    super(syntax, parent as Node, between, { address: origin.address, traversal: syntax as ReferenceNode, used: 0 });
  }

  override get declaration(): Block | Attribute | undefined {
    return this.origin.declaration;
  }

  override get attribute(): string {
    return this.read.name;
  }

  override retarget(): void {
    this.#refuse(
      `reads ${this.address} through other code, so it cannot be made to refer to something else by itself`,
      this,
    );
  }

  override renameAttribute(name: string): void {
    const { by, mixedAt } = this.read;
    if (mixedAt) return this.#refuse(`reads ${this.attribute} of other values than ${this.address} too`, mixedAt);
    if ('node' in by) super.renameAttribute(name);
    else by.replaceWith(hcl`${name}`);
  }

  protected override get attributeStep(): TraversalStep {
    return this.read.by as TraversalStep;
  }

  #refuse(predicate: string, at: Node): void {
    this.module.session.change.refuse({
      code: 'uneditable-reference',
      reason: `The code at ${this.file.path}:${this.line} ${predicate}.`,
      hint: `Make it read ${this.address} directly, and run again.`,
      at,
    });
  }
}
