import type { Block, Expression, Node } from 'tf-codemod';
import { type ast, behindLocals } from '#analysis';
import { isClosed } from '../shared/traversals.js';
import { idOf } from './lists.js';

/** Conditions that are known to be true or false, each by the id of its code. */
export type Facts = readonly (readonly [id: string, holds: boolean])[];

/** What follows from the outcome of a condition: if `a && !b` is true, then `a` is true and `b` is false. */
export function factsOf(condition: Expression, holds: boolean, seen: ReadonlySet<Expression> = new Set()): Facts {
  const node = behindLocals(condition);
  const { syntax } = node;
  if (seen.has(node)) return [];
  const inner = (operand: ast.Expression, outcome: boolean): Facts =>
    factsOf(node.child(operand), outcome, new Set(seen).add(node));
  if (syntax.kind === 'unary' && syntax.operator === '!') return inner(syntax.operand, !holds);
  if (syntax.kind === 'binary' && syntax.operator === '!=') return [[idOf({ ...syntax, operator: '==' }), !holds]];
  const settlesOperands = syntax.kind === 'binary' && syntax.operator === (holds ? '&&' : '||');
  const operands = settlesOperands ? [...inner(syntax.left, holds), ...inner(syntax.right, holds)] : [];
  return [[idOf(syntax), holds], ...operands];
}

export function contradict(first: Facts, second: Facts): boolean {
  return first.some(([id, holds]) => second.some(([other, otherHolds]) => id === other && holds !== otherHolds));
}

/** What the conditionals around an expression say wherever its value is used. */
export function factsAt(expression: Expression): Facts {
  const facts: Facts[] = [];
  for (let node: Node = expression; node.parent; node = node.parent) {
    const { syntax } = node.parent;
    if (syntax.kind !== 'conditional' || node.syntax === syntax.condition) continue;
    const condition = (node.parent as Expression).child(syntax.condition);
    if (isClosed(condition)) facts.push(factsOf(condition, node.syntax === syntax.whenTrue));
  }
  return facts.flat();
}

/** Whether an error in an expression fails the plan of every instance of its block, whatever the inputs are. */
export function isAlwaysEvaluated(expression: Expression): boolean {
  const path = expression.syntaxPath;
  const top = expression.top as Block;
  return path.slice(path.indexOf(top.syntax) + 1, -1).every((outer, i, inTop) => {
    const inner = inTop[i + 1] ?? expression.syntax;
    switch (outer.kind) {
      case 'conditional':
      case 'if-directive':
        return inner === outer.condition;
      case 'for':
      case 'for-directive':
        return inner === outer.collection;
      case 'call':
        return outer.name !== 'try' && outer.name !== 'can';
      case 'binary':
        return outer.operator !== '&&' && outer.operator !== '||';
      case 'traversal':
        return inner === outer.source || !outer.steps.some(({ kind }) => kind === 'splat-step');
      case 'block':
        return outer.type === 'dynamic'
          ? inner.kind === 'attribute' && inner.name === 'for_each'
          : !/^(provisioner|connection|lifecycle)$/.test(outer.type);
      default:
        return true;
    }
  });
}
