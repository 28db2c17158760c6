import type { Expression, Node } from './ast.js';

const ANY = 0;
const CONDITIONAL = 1;
const UNARY = 8;
/** A step written after a splat would apply to each element, not to the list. */
const SPLAT = 9;
const TERM = 10;

/** How tightly a binary operator binds; 0 for any other token. */
export function operatorPrecedence(token: string): number {
  switch (token) {
    case '||':
      return 2;
    case '&&':
      return 3;
    case '==':
    case '!=':
      return 4;
    case '<':
    case '<=':
    case '>':
    case '>=':
      return 5;
    case '+':
    case '-':
      return 6;
    case '*':
    case '/':
    case '%':
      return 7;
    default:
      return ANY;
  }
}

export function precedenceOf(expression: Expression): number {
  switch (expression.kind) {
    case 'conditional':
      return CONDITIONAL;
    case 'binary':
      return operatorPrecedence(expression.operator);
    case 'unary':
      return UNARY;
    case 'traversal':
      return expression.steps.some((step) => step.kind === 'splat-step') ? SPLAT : TERM;
    default:
      return TERM;
  }
}

/** A replacement for `child` needs parentheses when its precedence is lower than this. */
export function precedenceNeeded(parent: Node, child: Expression): number {
  switch (parent.kind) {
    case 'conditional':
      return child === parent.condition ? CONDITIONAL + 1 : ANY;
    case 'binary':
      return operatorPrecedence(parent.operator) + (child === parent.left ? 0 : 1);
    case 'unary':
      return UNARY;
    case 'traversal':
      return TERM;
    default:
      return ANY;
  }
}
