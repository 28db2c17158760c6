// The expressions that write a value out.
import type * as ast from '../syntax/ast.js';
import { type Expression, ExpressionNode } from './expression.js';

/** A number, `true`, `false` or `null`. A string is a `Template`. */
export class Literal extends ExpressionNode {
  readonly kind = 'literal';
  /** @internal */
  declare readonly syntax: ast.Keyword | ast.NumberLiteral;
}

/** Text with its escapes applied, an interpolated expression, or a whole `%{ if }` or `%{ for }`. */
export type TemplatePart =
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'interpolation'; readonly expression: Expression }
  | { readonly kind: 'directive' };

/** A quoted string or a heredoc. */
export class Template extends ExpressionNode {
  readonly kind = 'template';
  /** @internal */
  declare readonly syntax: ast.Template;

  /** Its texts, interpolations and directives, in order. */
  get parts(): TemplatePart[] {
    return this.syntax.parts.map((part) => {
      if (part.kind === 'text') return { kind: 'text', text: part.value };
      if (part.kind === 'interpolation') return { kind: 'interpolation', expression: this.descend(part.expression) };
      return { kind: 'directive' };
    });
  }

  /** Whether it starts with `<<`. */
  get isHeredoc(): boolean {
    return this.syntax.heredoc;
  }
}

/** `[a, b]`. `elements()` gives its parts. */
export class Tuple extends ExpressionNode {
  readonly kind = 'tuple';
  /** @internal */
  declare readonly syntax: ast.Tuple;
}

/** `{ a = b }`. `properties()` gives its parts. */
export class ObjectExpression extends ExpressionNode {
  readonly kind = 'object';
  /** @internal */
  declare readonly syntax: ast.ObjectLiteral;
}
