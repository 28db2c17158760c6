import type * as ast from '../syntax/ast.js';
import { type Expression, ExpressionNode } from './expression.js';
import { Part } from './part.js';
import type { Name } from './traversal.js';

/** `[for k, v in collection : value if condition]`, or the same in braces with `key => value`. */
export class For extends ExpressionNode {
  readonly kind = 'for';
  /** @internal */
  declare readonly syntax: ast.For;

  /** The first of two variables. */
  get keyName(): string | undefined {
    return this.syntax.keyVariable?.name;
  }

  /** The only variable, or the second of two. */
  get valueName(): string {
    return this.syntax.valueVariable.name;
  }

  /** The code that declares its one or two variables. */
  get variables(): Part {
    const { keyVariable, valueVariable } = this.syntax;
    return new Part(this, { start: (keyVariable ?? valueVariable).start, end: valueVariable.end });
  }

  /** What follows `in`. */
  get collection(): Expression {
    return this.descend(this.syntax.collection);
  }

  /** What stands before `=>`. Only a loop that makes an object has it. */
  get key(): Expression | undefined {
    return this.syntax.key && this.descend<Expression>(this.syntax.key);
  }

  /** What each iteration gives. */
  get value(): Expression {
    return this.descend(this.syntax.value);
  }

  /** Whether `...` follows the value, so that the values of one key make a list. */
  get groups(): boolean {
    return this.syntax.groups;
  }

  /** What follows `if`. */
  get condition(): Expression | undefined {
    return this.syntax.condition && this.descend<Expression>(this.syntax.condition);
  }

  /** @internal The `if` with its condition, and the space before them, with the code that stays of that stretch. */
  get withoutCondition(): { part: Part; code: string } {
    const { value, condition = value, groups } = this.syntax;
    return { part: new Part(this, { start: value.end, end: condition.end }), code: groups ? '...' : '' };
  }

  /** The uses of one of its variables. */
  usesOf(variable: 'key' | 'value'): Name[] {
    const root = variable === 'key' ? this.keyName : this.valueName;
    return root === undefined ? [] : [...this.find('name', (use) => use.root === root && use.binder === this)];
  }
}
