// While one id in it is not known, all of a `compact()` is unknown. Each instance that reads it would then be replaced
// along with that id's own, so the blanks are left out where they arise instead.
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { Selection } from '../../flow/selection.js';
import { isKnownAfterApply } from '../../flow/values.js';
import type { Expression } from '../../tree/expression.js';
import { isBlankLiteral } from '../../tree/expressions.js';
import { mayBeBlank, optionalIdOf } from '../keys/blanks.js';
import { concatenated, valuesAt } from './keys.js';

const valuesOf = ({ unwrapped }: Expression): ReturnType<typeof valuesAt> => valuesAt(new Selection(unwrapped));

/** The value of `compact(list)`, with each item known by itself. Undefined where a blank id arises in other code. */
export function withoutBlanks(list: Expression): Fragment | undefined {
  const parts = partsOf(list);
  if (!parts.every((part) => part !== undefined)) return undefined;
  return hcl`tolist(${parts.length === 1 ? parts[0] : concatenated(parts)})`;
}

function partsOf({ unwrapped: list }: Expression): (Fragment | undefined)[] {
  if (!valuesOf(list).some(isKnownAfterApply)) return [hcl`compact(${list})`];
  if (!mayBeBlank(list)) return [list.toFragment()];
  if (list.kind === 'call' && list.name === 'concat' && !list.expands) return list.args.flatMap(partsOf);
  if (list.kind !== 'tuple') return [undefined];
  return [...list.elements()]
    .filter((element) => !isBlankLiteral(element))
    .map((element) => {
      if (!mayBeBlank(element)) return hcl`[${element}]`;
      if (!valuesOf(element).some(isKnownAfterApply)) return hcl`compact([${element}])`;
      const found = optionalIdOf(element, { valuesOf, codeOf: (node) => node.toFragment() });
      return found && hcl`${found.isThere} ? [${found.id}] : []`;
    });
}
