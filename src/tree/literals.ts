// The expressions that write a value out.
import { contains } from '../edit/spans.js';
import type * as ast from '../syntax/ast.js';
import { type Expression, ExpressionNode } from './expression.js';
import type { For } from './for.js';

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

/** @internal A `%{ for }` directive. */
export type TemplateLoop = Pick<For, 'collection' | 'keyName' | 'valueName' | 'usesOf'>;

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

  /** @internal Its `%{ for }` directives, nested ones included. */
  get loops(): TemplateLoop[] {
    return (this.children as Expression[]).flatMap((collection): TemplateLoop[] => {
      const loop = collection.between.at(-1);
      if (loop?.kind !== 'for-directive' || loop.collection !== collection.syntax) return [];
      const names = { key: loop.keyVariable?.name, value: loop.valueVariable.name };
      const usesOf: For['usesOf'] = (variable) =>
        [...this.find('name')].filter(
          (use) => use.root === names[variable] && use.binder === this && contains(loop, use.syntax),
        );
      return [{ collection, keyName: names.key, valueName: names.value, usesOf }];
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
