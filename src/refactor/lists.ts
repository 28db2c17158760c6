import type { Expression } from '../tree/expression.js';
import type { Fragment } from '../edit/fragment.js';
import { hcl } from '../edit/hcl.js';
import type * as ast from '../syntax/ast.js';

/** The syntax of a list's elements. Thousands of sites may each look at one list, so this makes no nodes. */
function writtenElements(list: Expression): readonly ast.Expression[] {
  const { syntax } = list.unwrapped;
  if (syntax.kind === 'call') return syntax.args;
  return syntax.kind === 'tuple' ? syntax.elements : [];
}

/** Adds elements at the end of a list that is written out. */
export function appendTo(list: Expression, elements: readonly Fragment[]): void {
  const last = writtenElements(list).at(-1);
  if (last) for (const element of elements) list.descend(last).insertAfter(element);
  else list.replaceWith(hcl`[${elements}]`);
}

/** A list with a line for each element. */
export function multilineList(elements: readonly (Expression | Fragment | string | number)[]): Fragment {
  return hcl.body`[
      ${elements.map((element) => hcl`${element},`)}
    ]`;
}
