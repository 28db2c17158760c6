import type { Attribute, Expression, Module, Reference } from 'tf-codemod';
import { addressesIn, type ast } from '#analysis';

export function isReference(expression: Expression): expression is Reference {
  return 'retarget' in expression;
}

/** The local value that a reference starts from, whatever steps follow, unless another file sets it too. */
export function localOf(reference: Reference): Attribute | undefined {
  const { address, module } = reference;
  const isPlain = address.startsWith('local.') && module.model.declarations(address).length === 1;
  return isPlain ? (reference.declaration as Attribute) : undefined;
}

/** The value of the local that an expression names, if that is all it does and one editable file sets the local. */
export function localValue(expression: Expression): Expression | undefined {
  const isBareLocal =
    isReference(expression) && expression.address.startsWith('local.') && expression.rawSteps.length === 0;
  const local = isBareLocal ? localOf(expression) : undefined;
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

/** The call that an expression is the first argument of, if it calls this function. */
export function callOn(expression: Expression, name: string): Expression | undefined {
  const { wrapped } = expression;
  const call = wrapped.parent as Expression;
  return call.syntax.kind === 'call' &&
    call.syntax.name === name &&
    !call.syntax.expands &&
    call.syntax.args[0] === wrapped.syntax
    ? call
    : undefined;
}

/** The two results of a conditional. */
export function branchesOf(node: Expression): [whenTrue: Expression, whenFalse: Expression] | undefined {
  const { syntax } = node;
  return syntax.kind === 'conditional' ? [node.child(syntax.whenTrue), node.child(syntax.whenFalse)] : undefined;
}

/** A property of an object that is written out. */
export function propertyOf(object: Expression | undefined, name: string): Attribute | undefined {
  return object?.properties().filter({ name }).first();
}

/** Whether it is written as `null` or `""`, the two ways to say that there is no id. */
export function isBlankLiteral({ literal }: Expression): boolean {
  return literal === null || literal === '';
}

export function isMultiline({ source }: Expression): boolean {
  return source.includes('\n');
}

/** Every address that some code reads, directly or through the module's other declarations. */
export function dependenciesOf(module: Module, syntax: ast.Node): Set<string> {
  const addresses = addressesIn(syntax);
  for (const address of addresses) {
    for (const declaration of module.model.declarations(address))
      for (const next of addressesIn(declaration.syntax)) addresses.add(next);
  }
  return addresses;
}
