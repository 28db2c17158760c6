// The keys of a list's items, as the shared chooser gives them.
import type { Fragment } from '../../edit/fragment.js';
import { isListValue, isSetValue, pairsOf } from '../../flow/collection-values.js';
import type { Iteration } from '../../flow/iterations.js';
import type { Selection } from '../../flow/selection.js';
import { hasKeysKnownAfterApply } from '../../flow/values.js';
import type { Value } from '../../values/value.js';
import { chooseKey } from './choose.js';
import { listCodeOf } from './list-code.js';
import { type KeyRule, keyOf } from './rule.js';

export interface ItemKey {
  /** A word for the key; undefined if each item is its own key. */
  readonly noun: string | undefined;
  /** Whether a list holds one key twice today. */
  readonly repeats: boolean;
  code(item: Fragment): Fragment;
  valueFor(iteration: Iteration, item: Value): Value;
}

/** Undefined where only its position identifies an item. `values` are those that the list has. */
export function itemKeyOf(list: Selection, values: readonly Value[], isSet: boolean = false): ItemKey | undefined {
  const choice = chooseKey([listCodeOf(list)], values);
  if (choice.kind !== 'none') return keyBy(choice, false);
  // What goes into one set with ids is a string too, and no null.
  if (isSet && (choice.cause === 'untyped' || choice.cause === 'nullable') && !choice.nearest)
    return keyBy({ kind: 'primitive' }, false);
  return choice.cause === 'repeated' && choice.nearest ? keyBy(choice.nearest, true) : undefined;
}

/** The same, if it also tells apart the items that there are today. */
export function distinctItemKeyOf(list: Selection, values: readonly Value[]): ItemKey | undefined {
  const key = itemKeyOf(list, values);
  return key?.repeats ? undefined : key;
}

function keyBy(rule: KeyRule, repeats: boolean): ItemKey {
  const isItem = rule.kind === 'string' || rule.kind === 'primitive';
  const [only, other] = rule.kind === 'object' && !rule.parts ? rule.attributes : [];
  const key = keyOf(rule, 'item');
  return {
    noun: isItem ? undefined : ((other ? undefined : only) ?? 'key'),
    repeats,
    code: (item) => keyOf(rule, item),
    valueFor: (iteration, item) => (isItem ? item : iteration.with({ item }).valueOf(key)),
  };
}

/** Whether these are lists of objects that bring a name of their own. */
export function areNamed(list: Selection, values: readonly Value[]): boolean {
  if (!values.every(isListValue) || values.some((value) => hasKeysKnownAfterApply(value) || isSetValue(value)))
    return false;
  return values.every((value) => pairsOf(value).length === 0) || distinctItemKeyOf(list, values)?.noun === 'name';
}
