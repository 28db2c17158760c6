import type { ModuleInstance } from '../analysis/module-instance.js';
import type { Expression } from '../tree/expression.js';
import { originsOf } from '../values/marks.js';
import { keysTimingOf, timingOf } from '../values/unknowns.js';
import type { Marks, Value } from '../values/value.js';
import { textOf } from '../values/convert.js';

/** What an expression gives in every instance of its module. */
export function valuesOf(expression: Expression): Value[] {
  return expression.module.instances.flatMap((instance) => expression.valuesIn(instance));
}

/** Whether Terraform may learn any of it only after apply. */
export function isKnownAfterApply(value: Value): boolean {
  return (timingOf(value) ?? 'plan') !== 'plan';
}

export function hasKeysKnownAfterApply(value: Value): boolean {
  return (keysTimingOf(value) ?? 'plan') !== 'plan';
}

/** Whether Terraform would report an error for what has these marks. */
export function isInvalid(marks: Marks): boolean {
  return originsOf([marks]).some(({ kind }) => kind === 'invalid');
}

/** Whether they would make distinct keys, as far as we know them. */
export function areDistinctKeys(values: readonly Value[]): boolean {
  const texts = values.flatMap((value) => textOf(value) ?? []);
  return new Set(texts).size === texts.length;
}

/** The items of a list that we know of, or one that stands for those that we do not. */
export function itemsOf(list: Value): readonly Value[] {
  if ('elements' in list) return list.elements;
  return list.kind === 'unknown' && list.element ? [list.element] : [];
}

/** What an expression that reads no loop variable, `count` or `each` gives in one instance of its module. */
export function evaluateIn(instance: ModuleInstance, { syntax }: Expression): Value {
  return instance.evaluate(syntax);
}
