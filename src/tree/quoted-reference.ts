import type { Code } from '../edit/fragment.js';
import { render } from '../edit/resolve.js';
import type * as ast from '../syntax/ast.js';
import { Reference } from './reference.js';

/** @internal An entry of `depends_on` in quotes, as Terraform 0.11 had it and later releases still take it. */
export class QuotedReference extends Reference {
  /** A key in quotes cannot stand inside the entry's own, so those then go. */
  override replacePart(span: ast.Span, code: Code): void {
    const text = render(code);
    if (!text.includes('"')) return super.replacePart(span, code);
    const { start, end } = this.syntax;
    this.replaceWith(
      this.source.slice(1, span.start - start) + text + this.source.slice(span.end - start, end - start - 1),
    );
  }

  /** @internal */
  override descend<Found>(syntax: ast.Node): Found {
    return (syntax.kind === 'number' ? this.module.session.wrap(syntax, this, []) : super.descend(syntax)) as Found;
  }
}
