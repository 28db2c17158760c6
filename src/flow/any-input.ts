// What holds of an expression whatever its module's inputs are. Today's values show none of this.
import type { Expression } from '../tree/expression.js';
import type { Fragment } from '../edit/fragment.js';
import { isSwitch } from '../analysis/expansion.js';
import { hcl } from '../edit/hcl.js';
import { argumentOf } from '../tree/blocks.js';
import { behindLocals } from './locals.js';
import { factsOf } from './functions.js';

export function isNeverNull(expression: Expression): boolean {
  const node = behindLocals(expression);
  switch (node.kind) {
    case 'reference': {
      const { address, steps, module } = node;
      if (steps.length > 0) return steps[0]?.kind === 'splat' && steps.every(({ kind }) => kind !== 'index');
      const block = module.block(address);
      if (block?.keyword === 'variable') return argumentOf(block, 'nullable')?.value.literal === false;
      return block !== undefined || address === 'count.index' || address === 'each.key';
    }
    case 'call': {
      const { nulls } = factsOf(node);
      return nulls === 'keeps' ? node.args.every(isNeverNull) : nulls !== 'finds';
    }
    case 'conditional':
      return isNeverNull(node.whenTrue) && isNeverNull(node.whenFalse);
    default:
      return node.kind !== 'name' && node.kind !== 'traversal' && node.literal !== null;
  }
}

/** Whether evaluating it is never an error. A local value is evaluated in any case, so reading one adds no error. */
export function cannotFail(expression: Expression): boolean {
  const node = expression.unwrapped;
  const operands = node.children as Expression[];
  if (node.literal !== undefined) return true;
  switch (node.kind) {
    case 'reference': {
      const [step, ...later] = node.steps;
      const isObject = /^(resource|data|module)$/.test(node.module.block(node.address)?.keyword ?? '');
      return !step || (isObject && step.kind === 'attribute' && later.length === 0);
    }
    case 'tuple':
      return operands.every(cannotFail);
    case 'object':
      return [...node.properties()].every(({ key, value }) => !key && cannotFail(value));
    case 'binary':
      return operands.every(isEquality(node) ? cannotFail : alwaysHasValue);
    case 'unary':
    case 'template':
      return operands.every(alwaysHasValue);
    case 'conditional':
      return alwaysHasValue(node.condition) && cannotFail(node.whenTrue) && cannotFail(node.whenFalse);
    case 'call':
      if (node.name === 'try') return operands.some(cannotFail);
      return node.name === 'can' || (factsOf(node).takes === 'any-collection' && operands.every(alwaysHasValue));
    default:
      return false;
  }
}

/** Whether it can serve as a condition or a collection for every input. */
export function alwaysHasValue(expression: Expression): boolean {
  return cannotFail(expression) && isNeverNull(expression);
}

/** Whether it is `==` or `!=`, the only operators that take null. */
export function isEquality(node: Expression): boolean {
  return node.kind === 'binary' && (node.operator === '==' || node.operator === '!=');
}

/** An argument may be null, and what a loop or `concat` is given may not. */
export function orEmpty(list: Expression): Fragment {
  return isNeverNull(list) ? list.toFragment() : hcl`coalesce(${list}, [])`;
}

/** Whether a number is a switch, which is never more than 1. */
export function isZeroOrOne(number: Expression): boolean {
  const node = behindLocals(number);
  const isAtMostOne = node.name === 'min' && node.elements().some(({ literal }) => literal === 1);
  return isSwitch(node.syntax, node.module.model) || node.name === 'signum' || isAtMostOne;
}
