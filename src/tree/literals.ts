// The expressions that write a value out.
import { replaceSpan } from '../edit/edits.js';
import { quote } from '../syntax/quote.js';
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

  /** @internal Gives one of the texts of a quoted string another value. */
  replaceText(part: number, text: string): void {
    this.#spliceText(this.syntax.parts[part] as ast.Text, text);
  }

  /** @internal Adds text at the end of a quoted string. */
  appendText(text: string): void {
    const end = this.syntax.end - 1;
    this.#spliceText({ start: end, end }, text);
  }

  /** The whole string is replaced, since new code is laid out token by token, and `//` alone would start a comment. */
  #spliceText({ start, end }: ast.Span, text: string): void {
    const { source } = this.file.model;
    const [before, after] = [source.text.slice(this.syntax.start, start), source.text.slice(end, this.syntax.end)];
    const code = before + quote(text).slice(1, -1) + after;
    this.record({ ...replaceSpan(source, this.syntaxPath, this.syntax, code), replacesComments: true });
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
