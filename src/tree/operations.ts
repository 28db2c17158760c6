// The expressions that compute a value from others.
import type * as ast from '../syntax/ast.js';
import { type Expression, ExpressionNode } from './expression.js';

/** A call of a function. */
export class Call extends ExpressionNode {
  readonly kind = 'call';
  /** @internal */
  declare readonly syntax: ast.Call;

  /** The function's name. */
  override get name(): string {
    return this.syntax.name;
  }

  /** Its arguments. */
  get args(): Expression[] {
    return this.syntax.args.map((arg) => this.descend(arg));
  }

  /** Whether `...` follows the last argument. */
  get expands(): boolean {
    return this.syntax.expands;
  }
}

/** `condition ? whenTrue : whenFalse`. */
export class Conditional extends ExpressionNode {
  readonly kind = 'conditional';
  /** @internal */
  declare readonly syntax: ast.Conditional;

  /** What stands before `?`. */
  get condition(): Expression {
    return this.descend(this.syntax.condition);
  }

  /** What stands between `?` and `:`. */
  get whenTrue(): Expression {
    return this.descend(this.syntax.whenTrue);
  }

  /** What follows `:`. */
  get whenFalse(): Expression {
    return this.descend(this.syntax.whenFalse);
  }
}

/** `!operand` or `-operand`. */
export class Unary extends ExpressionNode {
  readonly kind = 'unary';
  /** @internal */
  declare readonly syntax: ast.Unary;

  /** The operator, as it is written. */
  get operator(): '!' | '-' {
    return this.syntax.operator;
  }

  /** What follows the operator. */
  get operand(): Expression {
    return this.descend(this.syntax.operand);
  }
}

/** An operator between two operands. */
export class Binary extends ExpressionNode {
  readonly kind = 'binary';
  /** @internal */
  declare readonly syntax: ast.Binary;

  /** The operator, as it is written. */
  get operator(): '||' | '&&' | '==' | '!=' | '<' | '<=' | '>' | '>=' | '+' | '-' | '*' | '/' | '%' {
    return this.syntax.operator;
  }

  /** The operand before the operator. */
  get left(): Expression {
    return this.descend(this.syntax.left);
  }

  /** The operand after the operator. */
  get right(): Expression {
    return this.descend(this.syntax.right);
  }
}

/** `unwrapped` gives what is inside. */
export class Parentheses extends ExpressionNode {
  readonly kind = 'parentheses';
  /** @internal */
  declare readonly syntax: ast.Parentheses;
}
