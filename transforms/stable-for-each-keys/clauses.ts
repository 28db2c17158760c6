// The code of the new `for` expressions.
import { type Fragment, hcl } from 'tf-codemod';
import { fitsOneLine, freeName, prefixed } from '#analysis';
import type { Clause, Keyed, Scope } from './keyed.js';

export function head({ variables, collection }: Pick<Clause, 'variables' | 'collection'>): Fragment {
  return hcl`for ${variables.map(hcl.raw)} in ${collection}`;
}

export function comprehension(clause: Clause, prefix?: Fragment, value: Fragment = clause.element): Fragment {
  return hcl`{ ${head(clause)} : ${prefixed(prefix, clause.key)} => ${value} }`;
}

/** `merge([for ... : MAP]...)`, with the map that each iteration gives. */
export function mergedOver(clause: Clause, map: Fragment): Fragment {
  return hcl.body`merge([
      ${head(clause)} : ${map}
    ]...)`;
}

/** One map with the entries of all these. */
export function mergeOf(maps: readonly Fragment[]): Fragment {
  if (maps[0] && maps.length === 1) return maps[0];
  if (fitsOneLine(maps)) return hcl`merge(${maps})`;
  return hcl.body`merge(
      ${maps.map((map) => hcl`${map},`)}
    )`;
}

/** A loop over a map, with fresh names. */
export function clauseOverMap(map: Fragment, noun: string, element: string, taken: ReadonlySet<string>): Clause {
  const key = freeName(noun, taken);
  const value = freeName(element, new Set([...taken, key]));
  return { variables: [key, value], collection: map, key: hcl.raw(key), element: hcl.raw(value) };
}

export function clauseOver(source: Keyed, element: string, taken: ReadonlySet<string>): Clause {
  return source.clause?.(taken) ?? clauseOverMap(source.map(), source.noun, element, taken);
}

/** The members of a list whose map is one `for` expression. */
export function listByClause(
  scope: Scope,
  clause: NonNullable<Keyed['clause']>,
): Pick<Keyed, 'kind' | 'map' | 'clause'> {
  return { kind: 'list', clause, map: (prefix) => comprehension(clause(scope.taken), prefix) };
}
