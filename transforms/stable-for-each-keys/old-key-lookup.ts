import { type Fragment, hcl } from 'tf-codemod';
import { isSameCode } from '#analysis';
import { clauseOver, comprehension } from './clauses.js';
import { isSequence, type Keyed, type MapCode, type OldKeyLookup } from './keyed.js';

export function oldKeyOf(keyed: Keyed, taken: ReadonlySet<string>): OldKeyLookup {
  if (isSequence(keyed)) return { fromValue: (value) => value, isPortable: true, map: keyed.map };
  if (keyed.kind === 'id-map') return keyed.oldKey ?? {};
  return {
    fromKey: (key) => key,
    map: (prefix) => {
      const clause = clauseOver(keyed, '_', taken);
      return comprehension(clause, prefix, clause.key);
    },
  };
}

/** What of a lookup also holds in another module. */
export function portable(lookup: OldKeyLookup | undefined): OldKeyLookup {
  return lookup?.isPortable ? { fromValue: lookup.fromValue, isPortable: true } : {};
}

/** Writes one map out of a map for each of several collections. */
export type Combine = (mapOf: (part: Keyed) => MapCode, prefix?: Fragment) => Fragment;

/** The lookup that serves the elements of all these collections. It has a map only with `combine`. */
export function commonLookup(parts: readonly Keyed[], taken: ReadonlySet<string>, combine?: Combine): OldKeyLookup {
  const lookups = parts.map((part) => oldKeyOf(part, taken));
  const first = lookups[0]?.fromValue;
  const isShared = first && lookups.every(({ fromValue }) => fromValue && isSameCode(fromValue(hcl`x`), first(hcl`x`)));
  const canCombine = combine && lookups.every(({ map }) => map);
  return {
    fromValue: isShared ? first : undefined,
    isPortable: lookups.every(({ isPortable }) => isPortable),
    map: canCombine ? (prefix) => combine((part) => oldKeyOf(part, taken).map as MapCode, prefix) : undefined,
  };
}
