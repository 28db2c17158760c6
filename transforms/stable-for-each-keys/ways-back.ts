import { hcl } from 'tf-codemod';
import { clauseOver, comprehension, isSameCode } from './code.js';
import { isSequence, type Keyed, type OldKey } from './keyed.js';

/** How to get back the keys that a map has today. */
export function oldKeyOf(keyed: Keyed, taken: ReadonlySet<string>): OldKey {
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

/** The way from a value to its old key that all of these have, if it is the same one. */
export function commonFromValue(ways: readonly OldKey[]): OldKey['fromValue'] {
  const first = ways[0]?.fromValue;
  const isSame = ({ fromValue }: OldKey): boolean =>
    first !== undefined && fromValue !== undefined && isSameCode(fromValue(hcl`x`), first(hcl`x`));
  return ways.every(isSame) ? first : undefined;
}
