import { type Expression, type Fragment, hcl } from 'tf-codemod';

/** Adds elements at the end of a list that is written out. */
export function appendTo(list: Expression, elements: readonly Fragment[]): void {
  const last = [...list.elements()].at(-1);
  if (last) for (const element of elements) last.insertAfter(element);
  else list.replaceWith(hcl`[${elements}]`);
}

/** A list with a line for each element. */
export function multilineList(elements: readonly (Expression | Fragment | string | number)[]): Fragment {
  return hcl.body`[
      ${elements.map((element) => hcl`${element},`)}
    ]`;
}
