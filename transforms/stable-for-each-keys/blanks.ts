// `compact()` cannot be planned over an id that is known only after apply. So the blanks are left out where they arise.
import type { Expression } from 'tf-codemod';
import { copyOf, type OptionalId, optionalIdOf } from '#analysis';
import { type Scope, valuesIn } from './keyed.js';
import { type Refused, requireKnownCondition, unknownFilter } from './refusals.js';

export function unknownBlanks(at: Expression): Refused {
  return unknownFilter(at, 'whether each id is empty');
}

export function optionalId(element: Expression, scope: Scope): OptionalId {
  const found = optionalIdOf(element, {
    valuesOf: (node) => valuesIn(scope, node),
    codeOf(node) {
      requireKnownCondition(node, valuesIn(scope, node));
      return copyOf(node);
    },
  });
  if (!found) throw unknownBlanks(element);
  return found;
}
