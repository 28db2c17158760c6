import type { Code } from '../edit/fragment.js';
import { render } from '../edit/resolve.js';
import type { Expression } from '../syntax/ast.js';
import { parseExpression } from '../syntax/parser.js';

/** The text of new code, with the existing code in it as it was before any edit. */
export function codeOf(code: Code): string {
  return render(code);
}

/** New code as syntax, so that it can be evaluated before it is written. */
export function expressionOf(code: Code): Expression {
  return parseExpression(`${render(code)}\n`);
}
