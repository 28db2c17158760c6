import { cached } from '../model/groups.js';
import { type Module, placeOf } from '../model/module.js';
import type { Expression } from '../syntax/ast.js';
import { ANY } from '../values/construct.js';
import { attempt, EvaluationError } from '../values/errors.js';
import { mark, SENSITIVE } from '../values/marks.js';
import type { Marks, Type, Value } from '../values/value.js';
import { type Context, evaluate } from './evaluator/evaluate.js';
import { typeConstraint, variableValue } from './evaluator/type-constraint.js';
import { unknownFrom } from './lazy.js';

const CONSTANTS: Context = {
  // The name is left out: it may be a secret that lost its quotes to the shell.
  reference() {
    throw new EvaluationError('its value holds a reference, or text without quotes, where only a constant is allowed');
  },
};

export function constantValue(expression: Expression): Value {
  return evaluate(expression, CONSTANTS);
}

export function isSet(module: Module, address: string, flag: string, to: boolean = true): boolean {
  const value = module.argument(address, flag)?.syntax.value;
  if (value?.kind === 'template') return value.parts.some((part) => part.kind === 'text' && part.value === String(to));
  return value?.kind === 'keyword' && value.value === to;
}

export function isSensitive(module: Module, address: string): boolean {
  return isSet(module, address, 'sensitive') || isSet(module, address, 'ephemeral');
}

const types = new WeakMap<Expression, Type>();

/** Undefined if it has no `type`, or one that Terraform rejects. */
export function declaredType(module: Module, address: string): Type | undefined {
  const type = attempt(() => typeOrThrow(module, address));
  return type instanceof EvaluationError ? undefined : type;
}

function typeOrThrow(module: Module, address: string): Type | undefined {
  const type = module.argument(address, 'type');
  return type && cached(types, type.syntax.value, () => typeConstraint(type.syntax.value));
}

/**
 * What a module makes of the value given for a variable. `defaultMarks` go on its default, where that applies.
 * Throws where Terraform fails.
 */
export function inputValue(module: Module, address: string, given: Value | undefined, defaultMarks: Marks): Value {
  const fallback = module.argument(address, 'default');
  const nullable = !isSet(module, address, 'nullable', false);
  const mayApply = fallback && !(given && nullable);
  const declaration = {
    type: typeOrThrow(module, address) ?? ANY,
    nullable,
    default: mayApply ? mark(constantValue(fallback.syntax.value), defaultMarks) : undefined,
  };
  const unset = (): Value => {
    const block = module.block(address);
    return unknownFrom('plan', 'unset', address, block && placeOf(block));
  };
  const value = variableValue(declaration, given ?? (fallback ? undefined : unset())) ?? unset();
  return isSensitive(module, address) ? mark(value, SENSITIVE) : value;
}
