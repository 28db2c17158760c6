import type { Expression, Item } from '../syntax/ast.js';
import { ParseError } from '../syntax/diagnostics.js';
import { parseExpression, parseFile } from '../syntax/parser.js';

/** Undefined unless the text is a body. */
export function itemsIn(text: string): readonly Item[] | undefined {
  return unlessInvalid(() => parseFile(`${text}\n`).items);
}

/** Undefined unless the text is one expression. */
export function expressionIn(text: string): Expression | undefined {
  return unlessInvalid(() => parseExpression(`${text}\n`));
}

function unlessInvalid<Result>(parse: () => Result): Result | undefined {
  try {
    return parse();
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
}
