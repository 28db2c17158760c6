import type { Expression } from 'tf-codemod';
import { describeOrigins, keysTimingOf, type Marks, textOf, timingOf, type Value } from '#analysis';

/** What an expression gives in every instance of its module. */
export function valuesOf(expression: Expression): Value[] {
  return expression.module.instances.flatMap((instance) => expression.valuesIn(instance));
}

/** Whether Terraform may learn any of it only after apply. */
export function isLate(value: Value): boolean {
  return (timingOf(value) ?? 'plan') !== 'plan';
}

export function hasLateKeys(value: Value): boolean {
  return (keysTimingOf(value) ?? 'plan') !== 'plan';
}

/** Whether Terraform would report an error for what has these marks. */
export function isInvalid(marks: Marks): boolean {
  return describeOrigins(marks, 'invalid') !== '';
}

/** Whether they would make distinct keys, as far as we know them. */
export function areDistinctKeys(values: readonly Value[]): boolean {
  const texts = values.flatMap((value) => textOf(value) ?? []);
  return new Set(texts).size === texts.length;
}
