import { type Code, excerptSpan, type Fragment } from '../edit/fragment.js';
import type { Span } from '../syntax/ast.js';
import type { Node } from './node.js';

/** Some code within a node that is no node itself, such as one step of a traversal or the variables of a loop. */
export class Part {
  /** @internal */
  readonly span: Span;

  /** @internal */
  constructor(
    /** The node that it is part of. */
    readonly node: Node,
    span: Span,
  ) {
    this.span = span;
  }

  /** Puts other code in its place, just as it is given. */
  replaceWith(code: Code): void {
    this.node.replacePart(this.span, code);
  }

  /** Its code for use elsewhere. `hcl` calls this for you. */
  toFragment(): Fragment {
    return excerptSpan(this.node.file.model.source, this.span);
  }
}
