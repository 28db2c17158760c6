import { addressesIn } from '../model/references.js';
import type { Node } from '../tree/node.js';

/** Every address that some code reads or waits for, directly or through the other declarations of its module. */
export function dependenciesOf({ module, syntax }: Node): Set<string> {
  const addresses = addressesIn(syntax);
  for (const address of addresses) {
    for (const declaration of module.model.declarations(address))
      for (const next of addressesIn(declaration.syntax)) addresses.add(next);
  }
  return addresses;
}
