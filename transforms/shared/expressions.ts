import type { Expression, Module, Reference } from 'tf-codemod';
import { addressesIn, type ast } from '#analysis';

export function isReference(expression: Expression): expression is Reference {
  return 'retarget' in expression;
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
