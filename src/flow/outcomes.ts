// What the conditions around some code say of one another, for every input.
import type { Block } from '../tree/block.js';
import { codeIdOf } from '../tree/code-id.js';
import type { Expression } from '../tree/expression.js';
import { meansTheSameAnywhere } from '../tree/expressions.js';
import type { Node } from '../tree/node.js';
import { isEquality } from './any-input.js';
import { behindLocals } from './locals.js';

/** Conditions that are known to be true or false, each by the id of its code. */
export type Outcomes = readonly (readonly [id: string, holds: boolean])[];

/** What follows from the outcome of a condition: if `a && !b` is true, then `a` is true and `b` is false. */
export function outcomesOf(condition: Expression, holds: boolean, seen: ReadonlySet<Expression> = new Set()): Outcomes {
  const node = behindLocals(condition);
  if (seen.has(node)) return [];
  const inner = (operand: Expression, outcome: boolean): Outcomes =>
    outcomesOf(operand, outcome, new Set(seen).add(node));
  if (node.kind === 'unary' && node.operator === '!') return inner(node.operand, !holds);
  if (node.kind === 'binary' && isEquality(node))
    return [[`${codeIdOf(node.left)} == ${codeIdOf(node.right)}`, holds === (node.operator === '==')]];
  const settlesOperands = node.kind === 'binary' && node.operator === (holds ? '&&' : '||');
  const operands = settlesOperands ? [...inner(node.left, holds), ...inner(node.right, holds)] : [];
  return [[codeIdOf(node), holds], ...operands];
}

export function contradict(first: Outcomes, second: Outcomes): boolean {
  return first.some(([id, holds]) => second.some(([other, otherHolds]) => id === other && holds !== otherHolds));
}

/** What the conditionals around an expression say wherever its value is used. */
export function outcomesAt(node: Node): Outcomes {
  const outcomes: Outcomes[number][] = [];
  for (let inner = node, outer = node.parent; outer; inner = outer, outer = outer.parent) {
    if (outer.kind === 'conditional' && outer.condition !== inner && meansTheSameAnywhere(outer.condition))
      outcomes.push(...outcomesOf(outer.condition, outer.whenTrue === inner));
  }
  return outcomes;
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
