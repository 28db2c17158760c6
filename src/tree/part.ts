import { type Code, excerptSpan, type Fragment, fragmentOf } from '../edit/fragment.js';
import { hcl } from '../edit/hcl.js';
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

/** @internal A node's code for use elsewhere, with other code for one piece of it. The change's edits in the rest are applied. */
export function excerptWith({ file, syntax }: Node, piece: Node | Part, code: Code): Fragment {
  const { start, end } = piece instanceof Part ? piece.span : piece.syntax;
  if (start === syntax.start && end === syntax.end) return fragmentOf(code);
  const before = excerptSpan(file.model.source, { start: syntax.start, end: start });
  const after = excerptSpan(file.model.source, { start: end, end: syntax.end });
  return hcl`${before}${fragmentOf(code)}${after}`;
}
