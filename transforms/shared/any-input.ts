// What holds of an expression whatever its module's inputs are. Today's values show none of this.
import { type Expression, type Fragment, hcl } from 'tf-codemod';
import { argumentOf } from './blocks.js';
import { behindLocals, branchesOf, isReference } from './expressions.js';

/** Functions that give null for a null argument. */
const KEEPS_NULL = /^(to(list|set|map|string|number|bool)|(non)?sensitive|try)$/;
/** Functions that take their result out of data, where it may be null. */
const MAY_FIND_NULL = /^(lookup|element|one|(json|yaml)decode)$/;
/** Functions that accept any collection that is not null. */
const TAKES_ANY_COLLECTION = /^(length|toset|tolist|keys|values|distinct|concat|merge)$/;

export function isNeverNull(expression: Expression): boolean {
  const node = behindLocals(expression);
  const { syntax, name } = node;
  if (isReference(node)) {
    const { address, rawSteps: steps, module } = node;
    if (steps.length > 0) return steps[0]?.kind === 'splat-step' && steps.every(({ kind }) => kind !== 'index-step');
    const block = module.block(address);
    if (block?.keyword === 'variable') return argumentOf(block, 'nullable')?.value.literal === false;
    return block !== undefined || address === 'count.index' || address === 'each.key';
  }
  if (name !== undefined)
    return KEEPS_NULL.test(name) ? [...node.elements()].every(isNeverNull) : !MAY_FIND_NULL.test(name);
  if (syntax.kind === 'conditional') return branchesOf(node)?.every(isNeverNull) === true;
  return syntax.kind !== 'variable' && syntax.kind !== 'traversal' && node.literal !== null;
}

/** Whether evaluating it is never an error. A local value is evaluated in any case, so reading one adds no error. */
export function cannotFail(expression: Expression): boolean {
  const node = expression.unwrapped;
  const { syntax, name } = node;
  const operands = node.children as Expression[];
  if (node.literal !== undefined) return true;
  if (isReference(node)) {
    const isObject = /^(resource|data|module)$/.test(node.module.block(node.address)?.keyword ?? '');
    return (
      node.rawSteps.length === 0 ||
      (isObject && node.rawSteps.length === 1 && node.rawSteps[0]?.kind === 'attribute-step')
    );
  }
  switch (syntax.kind) {
    case 'tuple':
      return operands.every(cannotFail);
    case 'object':
      return [...node.properties()].every(({ value, children }) => children.length === 1 && cannotFail(value));
    case 'binary':
      return operands.every(isEquality(node) ? cannotFail : alwaysHasValue);
    case 'unary':
    case 'template':
      return operands.every(alwaysHasValue);
    case 'conditional':
      return operands.every((operand, position) => (position === 0 ? alwaysHasValue : cannotFail)(operand));
    case 'call':
      if (name === 'try') return operands.some(cannotFail);
      return name === 'can' || (TAKES_ANY_COLLECTION.test(syntax.name) && operands.every(alwaysHasValue));
    default:
      return false;
  }
}

/** Whether it can serve as a condition or a collection for every input. */
export function alwaysHasValue(expression: Expression): boolean {
  return cannotFail(expression) && isNeverNull(expression);
}

/** Whether it is `==` or `!=`, the only operators that take null. */
export function isEquality({ syntax }: Expression): boolean {
  return syntax.kind === 'binary' && (syntax.operator === '==' || syntax.operator === '!=');
}

/** An argument may be null, and what a loop or `concat` is given may not. */
export function orEmpty(list: Expression): Fragment {
  return isNeverNull(list) ? list.toFragment() : hcl`coalesce(${list}, [])`;
}
