// What a trace makes of a list: the code of another list, which has a key at each of its positions.
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { iterationsForAnyInput } from '../../flow/related-iterations.js';
import type { Selection } from '../../flow/selection.js';
import type { Value } from '../../values/value.js';
import { fitsOneLine } from '../keep-layout.js';
import { shortestNames } from '../keys/producer-names.js';
import { freeName } from '../loop-names.js';
import type { Trace } from './trace.js';

export interface Keys {
  /** The code of the list, with `PREFIX/` before each key if there is a prefix. */
  list(prefix?: Fragment): Fragment;
  /** Names for what makes the items, the shortest first. None if each key starts with such a name already. */
  readonly names: readonly string[];
  /** Whether the keys say nothing but a position. */
  readonly arePositions: boolean;
  /** How a loop over the collection finds the key without this list: in its key variable, or from its element. */
  readonly inLoop?: 'key' | ((element: Fragment) => Fragment) | undefined;
}

/** Where a list stands, and what is done with it on its way. */
export interface Scope {
  readonly trace: Trace;
  /** The variables of the loops around it, which a new one must not hide. */
  readonly taken: ReadonlySet<string>;
  /** Lists inside this list are flattened into it. */
  readonly flattens?: boolean;
  /** Null and empty items are left out. */
  readonly dropsBlanks?: boolean;
  /** The items are documents, which no key may hold. */
  readonly hidesItems?: boolean;
}

export const NO_KEYS: Keys = { list: () => hcl`[]`, names: [], arePositions: true };

export function valuesAt(selection: Selection): Value[] {
  return iterationsForAnyInput(selection.node).map((iteration) => iteration.valueOf(selection));
}

/** The scope of a collection whose items are not those of the traced list, such as the one that a loop goes through. */
export function plain({ trace, taken }: Scope): Scope {
  return { trace, taken };
}

export function prefixed(prefix: Fragment | undefined, key: Fragment): Fragment {
  return prefix ? hcl.string`${prefix}/${key}` : key;
}

/** The `list` of keys that some code gives as they are. */
export function listOf(code: Fragment, { taken }: Scope): Keys['list'] {
  const key = hcl.raw(freeName('key', taken));
  return (prefix) => (prefix ? hcl`[for ${key} in ${code} : ${prefixed(prefix, key)}]` : code);
}

/** For each of several lists, keys that start with the name of its producer. Undefined if two have no names of their own. */
function withNames(parts: readonly Keys[]): Keys[] | undefined {
  const unnamed = parts.filter(({ names }) => names.length > 0);
  const { names, shared } = shortestNames(unnamed.map((part) => part.names));
  if (shared !== undefined) return undefined;
  return parts.map((part) => {
    const name = names[unnamed.indexOf(part)];
    if (name === undefined) return part;
    return { list: (prefix) => part.list(prefixed(prefix, hcl`${name}`)), names: [], arePositions: part.arePositions };
  });
}

export function concatenated(lists: readonly Fragment[]): Fragment {
  if (fitsOneLine(lists)) return hcl`concat(${lists})`;
  return hcl.body`concat(
      ${lists.map((list) => hcl`${list},`)}
    )`;
}

/** Several lists, one after another. */
export function joined(all: readonly (Keys | undefined)[]): Keys | undefined {
  if (!all.every((part) => part !== undefined)) return undefined;
  const some = all.filter((part) => part !== NO_KEYS);
  if (some.length < 2) return some[0] ? { ...some[0], inLoop: undefined } : NO_KEYS;
  const parts = withNames(some);
  return (
    parts && {
      list: (prefix) => concatenated(parts.map((part) => part.list(prefix))),
      names: [],
      // A producer's name is no position: the items after those of a shorter list keep their keys.
      arePositions: false,
    }
  );
}

/** One of two lists. Where both have items, each key names its producer, so that an item in both has one key. */
export function either(condition: Fragment, whenTrue: Keys | undefined, whenFalse: Keys | undefined): Keys | undefined {
  if (!whenTrue || !whenFalse) return undefined;
  const isSwitch = whenTrue === NO_KEYS || whenFalse === NO_KEYS;
  const [first, second] = [whenTrue, whenFalse].map((part) => (isSwitch ? part : withNames([part])?.[0])) as [
    Keys,
    Keys,
  ];
  return {
    list: (prefix) => hcl`${condition} ? ${first.list(prefix)} : ${second.list(prefix)}`,
    names: [...first.names, ...second.names],
    arePositions: first.arePositions && second.arePositions,
  };
}
