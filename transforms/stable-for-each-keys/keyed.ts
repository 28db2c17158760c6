// What the tracer makes of a collection: the code of a map with stable keys, and the entries that the map will have.
import type { Code, Expression, Fragment } from 'tf-codemod';
import {
  Derivation,
  type Iteration,
  joinMarks,
  outlinesOfJoined,
  pairsOf,
  stringValue,
  textOf,
  timingOf,
  unknownValue,
  type Value,
  worstTiming,
} from '#analysis';
import type { Tracer } from './tracer.js';

/** One element of a collection, under the key that it is going to have. */
export interface Entry {
  readonly key: Value;
  readonly value: Value;
  /** Its position or its key in the list or map that it comes from. */
  readonly oldKey: Value;
  /** What a list's element or a map's key is made of. Entries that agree in this are one to `toset()`. */
  readonly madeOf: readonly Value[];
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

/** Makes code out of other code. */
export type Derive = (from: Fragment) => Fragment;

/** The code of a map, with `PREFIX/` before each key if there is a prefix. */
export type MapCode = (prefix?: Fragment) => Fragment;

/** How new code finds the key that an element has today. */
export interface OldKeyLookup {
  readonly fromValue?: Derive | undefined;
  /** Whether `fromValue` refers to nothing else, and so holds in any module. */
  readonly isPortable?: boolean | undefined;
  readonly fromKey?: Derive | undefined;
  /** A map from the new keys to the old ones. */
  readonly map?: MapCode | undefined;
}

/** How a loop over a collection as it stands finds the new key of each element. */
export interface KeyInLoop {
  /** A name for the key variable, if the loop needs one. */
  readonly variable?: string | undefined;
  key(variable: Fragment, element: Fragment): Fragment;
}

/** A collection, seen as a map from the identities of its producers to its elements. */
export interface Keyed {
  /** What it is today. A `map` keeps its keys; those of an `id-map` are known only after apply. */
  readonly kind: 'list' | 'set' | 'map' | 'id-map';
  /** Names for its producer, the shortest first. */
  readonly names: readonly string[];
  /** A word for a new key, such as `zone`. */
  readonly noun: string;
  readonly map: MapCode;
  readonly entries: (iteration: Iteration) => Entry[];
  /** `map()` is a mere reference, which may be repeated. */
  readonly isReference?: boolean | undefined;
  /** Each key already tells apart the iterations of several loops. */
  readonly isComposite?: boolean | undefined;
  /** The code as it stands is an error, so no reader depends on it. */
  readonly isRepair?: boolean | undefined;
  readonly inLoop?: KeyInLoop | undefined;
  /** For `toset(LIST)`: a loop can run over the list instead, and find the key there. */
  readonly converted?: { readonly list: Fragment; readonly inLoop: KeyInLoop } | undefined;
  /** A better clause than a loop over `map()`. Its variables have none of the `taken` names. */
  readonly clause?: ((taken: ReadonlySet<string>) => Clause) | undefined;
  readonly oldKey?: OldKeyLookup | undefined;
  /** The new key of the element that an expression in the same module gives, if its code shows which that is. */
  readonly keyOf?: ((element: Expression) => Fragment | undefined) | undefined;
}

/** What is done with the value of an expression. */
export interface Usage {
  /** The new code goes beside the old, which must keep its value. */
  readonly isCopy: boolean;
  /** Lists inside this list are flattened into it. */
  readonly flattens: boolean;
  /** Equal elements count once. */
  readonly isSet: boolean;
  /** Elements that are null or "" are left out, and there may be such. */
  readonly dropsBlanks?: boolean | undefined;
}

/** Where an expression stands. */
export interface Scope extends Usage {
  readonly tracer: Tracer;
  readonly iterations: readonly Iteration[];
  /** The names that a new loop variable must not have. */
  readonly taken: ReadonlySet<string>;
}

export function valuesIn({ iterations }: Scope, code: Code): Value[] {
  return iterations.map((iteration) => iteration.valueOf(code));
}

export function isSequence({ kind }: Pick<Keyed, 'kind'>): boolean {
  return kind === 'list' || kind === 'set';
}

/** The key that an entry has today, in a loop or a `for_each`. */
export function oldKeyIn({ kind }: Keyed, entry: Entry): Value {
  return kind === 'set' ? entry.value : entry.oldKey;
}

export function entriesOf(collection: Value, keyOf: (key: Value, element: Value) => Value = (key) => key): Entry[] {
  return pairsOf(collection).map(({ key, value }) => ({ key: keyOf(key, value), value, oldKey: key, madeOf: [value] }));
}

/** An entry as it is in a map whose keys start with `PREFIX/`. */
export function under(prefix: Value, entry: Entry): Entry {
  const marks = joinMarks(prefix.marks, entry.key.marks);
  const [left, right] = [textOf(prefix), textOf(entry.key)];
  const key =
    left !== undefined && right !== undefined
      ? stringValue(`${left}/${right}`, marks, new Derivation('joined', [prefix, entry.key]))
      : unknownValue(worstTiming(timingOf(prefix) ?? 'plan', timingOf(entry.key)), marks, {
          outlines: outlinesOfJoined([prefix, '/', entry.key]),
        });
  return { ...entry, key, keepsKey: false };
}
