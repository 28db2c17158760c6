import type { Fragment } from 'tf-codemod';
import { expressionOf, hasLateKeys, type Value, chooseKey, type ListCode, type KeyRule, keyOf } from '#analysis';
import { bind, type Turn, valueIn } from './turns.js';
import { isList, isSetValue, pairsOf } from './values.js';

/** What tells the elements of a list apart: the element, or some of its attributes. */
export interface Identity {
  /** Whether each element is its own key. */
  readonly isElement: boolean;
  /** A word for the key, unless it is the element. */
  readonly noun: string | undefined;
  /** Whether a list holds one key twice today. */
  readonly repeats: boolean;
  code(element: Fragment): Fragment;
  of(turn: Turn, element: Value): Value;
}

/** Undefined where only its position identifies an element. `values` are those that the list has. */
export function identityIn(list: ListCode, values: readonly Value[], isSet: boolean = false): Identity | undefined {
  const choice = chooseKey([list], values);
  if (choice.kind !== 'none') return identityBy(choice, false);
  // What goes into one set with ids is a string too.
  if (isSet && choice.cause === 'untyped' && !choice.nearest) return identityBy({ kind: 'primitive' }, false);
  return choice.cause === 'repeated' && choice.nearest ? identityBy(choice.nearest, true) : undefined;
}

/** The same, if it also tells apart the elements that there are today. */
export function distinctIdentityIn(list: ListCode, values: readonly Value[]): Identity | undefined {
  const identity = identityIn(list, values);
  return identity?.repeats ? undefined : identity;
}

function identityBy(rule: KeyRule, repeats: boolean): Identity {
  const isElement = rule.kind === 'string' || rule.kind === 'primitive';
  const key = expressionOf(keyOf(rule, 'item'));
  const [only, other] = rule.kind === 'object' && !rule.parts ? rule.attributes : [];
  return {
    isElement,
    noun: isElement ? undefined : ((other ? undefined : only) ?? 'key'),
    repeats,
    code: (element) => keyOf(rule, element),
    of: (turn, element) => (isElement ? element : valueIn(bind(turn, ['item', element]), key)),
  };
}

/** Whether these are lists of objects that bring a name of their own. */
export function areNamed(list: ListCode, values: readonly Value[]): boolean {
  if (!values.every(isList) || values.some((value) => hasLateKeys(value) || isSetValue(value))) return false;
  return values.every((value) => pairsOf(value).length === 0) || distinctIdentityIn(list, values)?.noun === 'name';
}
