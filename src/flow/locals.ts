import type { Attribute } from '../tree/attribute.js';
import type { Expression } from '../tree/expression.js';
import type { Reference } from '../tree/reference.js';

/** The local value that a reference starts from, whatever steps follow, unless another file sets it too. */
export function localOf(reference: Reference): Attribute | undefined {
  const { address, module } = reference;
  const isPlain = address.startsWith('local.') && module.model.declarations(address).length === 1;
  return isPlain ? (reference.declaration as Attribute) : undefined;
}

/** The value of the local that an expression names, if that is all it does and one editable file sets the local. */
export function localValue(expression: Expression): Expression | undefined {
  const local = expression.kind === 'reference' && expression.steps.length === 0 ? localOf(expression) : undefined;
  return local && !local.file.model.source.isJson ? local.value.unwrapped : undefined;
}

/** An expression with the locals that only name another followed to the end. */
export function behindLocals(expression: Expression): Expression {
  const { unwrapped } = expression;
  if (!localValue(unwrapped)) return unwrapped;
  const seen = new Set([unwrapped]);
  for (const each of seen) seen.add(localValue(each) ?? each);
  return [...seen].at(-1) as Expression;
}
