import type { Code } from '../edit/fragment.js';
import { expressionOf } from './code.js';
import { Node } from './node.js';
import { shapeOfSyntax } from './shapes.js';

/**
 * Whether two expressions are both absent, or differ at most in spacing, comments, needless parentheses or `"${...}"`,
 * and `["name"]` for `.name`.
 */
export function isSameCode(one: Code | undefined, other: Code | undefined): boolean {
  if (one === undefined || other === undefined) return one === other;
  return shapeOfCode(one) === shapeOfCode(other);
}

function shapeOfCode(code: Code): string {
  return shapeOfSyntax(code instanceof Node ? code.syntax : expressionOf(code));
}
