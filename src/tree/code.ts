import { type Code, Fragment, fragmentOf } from '../edit/fragment.js';
import { render } from '../edit/resolve.js';
import { cached } from '../model/groups.js';
import type { Expression } from '../syntax/ast.js';
import { parseExpression } from '../syntax/parser.js';

const MAX_REMEMBERED = 5000;

/** Sibling blocks and copied modules ask for the same few expressions, and rendering costs far more than a look-up. */
const parsed = new Map<string, Expression>();

/** Equal for fragments that render alike, wherever their excerpts come from. */
export function signatureOf({ shape }: Fragment): string {
  if (shape.kind === 'template') return `(${shape.strings.join('\0')}\0${shape.holes.map(signatureOf).join('')})`;
  const text =
    shape.kind === 'excerpt'
      ? shape.source.text.slice(shape.span.start, shape.span.end)
      : 'text' in shape
        ? shape.text
        : render(new Fragment(shape));
  return `${shape.kind}${text.length}:${text}`;
}

/** New code as syntax, so that it can be evaluated before it is written. The existing code in it is unedited. */
export function expressionOf(code: Code): Expression {
  if (parsed.size > MAX_REMEMBERED) parsed.clear();
  return cached(parsed, signatureOf(fragmentOf(code)), () => parseExpression(`${render(code)}\n`));
}
