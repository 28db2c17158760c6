import type { Expression, Fragment } from 'tf-codemod';
import type { Value } from '#analysis';
import type { Tracer } from './tracer.js';
import type { Turn } from './turns.js';
import { joinKeys } from './values.js';

/** One element of a collection, under the key that it is going to have. */
export interface Entry {
  readonly key: Value;
  readonly value: Value;
  /** Its position or its key in the list or map that it comes from. */
  readonly oldKey: Value;
  /** What a list's element or a map's key is made of. Entries with the same traits are one to `toset()`. */
  readonly traits: readonly Value[];
  /** The key is a list's element or a map's old key itself, even where we do not know it. */
  readonly keepsKey?: boolean | undefined;
}

/** A `for` clause to write, with the code for the new key and the element inside it. */
export interface Clause {
  readonly variables: readonly string[];
  readonly collection: Fragment;
  readonly key: Fragment;
  readonly element: Fragment;
}

/** The ways back from a new key or a value to the key that a map has today. */
export interface OldKey {
  readonly fromValue?: ((value: Fragment) => Fragment) | undefined;
  /** Whether `fromValue` refers to nothing else, and so holds in any module. */
  readonly isPortable?: boolean | undefined;
  readonly fromKey?: ((key: Fragment) => Fragment) | undefined;
  /** A map like `Keyed.map`, with the old keys as its values. */
  readonly map?: ((prefix?: Fragment) => Fragment) | undefined;
}

/** A collection, seen as a map from the identities of its producers to its elements. */
export interface Keyed {
  /** What it is today. A `map` keeps its keys; those of an `id-map` are known only after apply. */
  readonly kind: 'list' | 'set' | 'map' | 'id-map';
  /** Names for its producer, the shortest first. */
  readonly names: readonly string[];
  /** A word for a new key, such as `zone`. */
  readonly noun: string;
  /** The map's code, with `PREFIX/` before each key if there is one. */
  map(prefix?: Fragment): Fragment;
  entries(turn: Turn): Entry[];
  /** `map()` is a mere reference, which may be repeated. */
  readonly isReference?: boolean | undefined;
  /** Each key already tells apart the turns of several loops. */
  readonly isComposite?: boolean | undefined;
  /** The code as it stands is an error, so no reader depends on it. */
  readonly isRepair?: boolean | undefined;
  /** How a loop over the collection as it stands finds the new key. `variable` is absent if it needs no key variable. */
  readonly direct?:
    | { readonly variable: string | undefined; key(variable: Fragment, element: Fragment): Fragment }
    | undefined;
  /** For a conversion of a list that has `direct`: a loop can run over that list instead. */
  readonly converted?: { readonly list: Fragment; readonly direct: NonNullable<Keyed['direct']> } | undefined;
  /** A better clause than a loop over `map()`. */
  readonly clause?: ((taken: ReadonlySet<string>) => Clause) | undefined;
  readonly oldKey?: OldKey | undefined;
  /** The new key of the element that an expression in the same module gives, if its code shows which that is. */
  readonly keyOf?: ((element: Expression) => Fragment | undefined) | undefined;
}

export function isSequence({ kind }: Pick<Keyed, 'kind'>): boolean {
  return kind === 'list' || kind === 'set';
}

/** The key that an entry has today, in a loop or a `for_each`. */
export function oldKeyIn({ kind }: Keyed, entry: Entry): Value {
  return kind === 'set' ? entry.value : entry.oldKey;
}

/** Where an expression stands, and what is done with its value. */
export interface Scope {
  readonly tracer: Tracer;
  readonly turns: readonly Turn[];
  /** The names that a new loop variable must not have. */
  readonly taken: ReadonlySet<string>;
  /** The new code goes beside the old, which must keep its value. */
  readonly isCopy: boolean;
  /** Lists inside this list are flattened into it. */
  readonly flattens: boolean;
  /** Equal elements count once. */
  readonly isSet: boolean;
}

/** An entry as it is in a map whose keys start with `PREFIX/`. */
export function under(prefix: Value, entry: Entry): Entry {
  return { ...entry, key: joinKeys(prefix, entry.key), keepsKey: false };
}
