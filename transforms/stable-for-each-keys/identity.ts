import { type Fragment, hcl } from 'tf-codemod';
import { attributeOf, deepMarks, isIdentifier, isPrimitiveType, typeOf, type Value } from '#analysis';
import { areDistinctKeys, hasLateKeys, isLate } from '../shared/values.js';
import { isList, isSetValue, pairsOf } from './values.js';

/** What tells the elements of a list apart: the element, or one of its attributes. */
export interface Identity {
  readonly attribute: string | undefined;
  code(element: Fragment): Fragment;
  of(element: Value): Value;
}

function isKeyLike(value: Value | undefined): value is Value {
  if (!value || value.kind === 'null' || isLate(value) || deepMarks(value).sensitive) return false;
  return isPrimitiveType(typeOf(value));
}

/** The first identity that is known while planning, and distinct in each of these lists. */
export function identityIn(lists: readonly Value[], allowsRepeats: boolean = false): Identity | undefined {
  const known = lists.filter((list) => 'elements' in list && list.elements.length > 0);
  const rows = (known.length > 0 ? known : lists).map((list) => pairsOf(list).map(({ value }) => value));
  const sample = rows.flat()[0];
  const attributes = sample && 'entries' in sample ? [...sample.entries.keys()].filter(isIdentifier) : [];
  for (const attribute of [undefined, ...new Set(['name', 'key', ...attributes])]) {
    const of = (element: Value): Value | undefined => (attribute ? attributeOf(element, attribute) : element);
    const fits = (elements: readonly Value[]): boolean => {
      const keys = elements.map(of);
      return keys.every(isKeyLike) && ((allowsRepeats && !attribute) || areDistinctKeys(keys));
    };
    if (!rows.every(fits)) continue;
    return {
      attribute,
      code: (element) => (attribute ? hcl`${element}.${hcl.raw(attribute)}` : element),
      of: (element) => of(element) ?? element,
    };
  }
  return undefined;
}

/** Whether these are lists of objects that bring a name of their own. */
export function areNamed(lists: readonly Value[]): boolean {
  if (!lists.every(isList) || lists.some((list) => hasLateKeys(list) || isSetValue(list))) return false;
  return lists.every((list) => identityIn([list])?.attribute === 'name' || pairsOf(list).length === 0);
}
