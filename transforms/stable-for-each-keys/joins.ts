import { type Expression, type Fragment, hcl } from 'tf-codemod';
import { isLate, stringValue, tupleValue } from '#analysis';
import { clauseOver, comprehension, fitsOneLine, head, prefixed } from './code.js';
import { type Clause, isSequence, type Keyed, type Scope, under } from './keyed.js';
import { distinctNames, namesFor } from './names.js';
import { joinKeys } from './values.js';
import { commonFromValue, oldKeyOf } from './ways-back.js';

/** One of several collections that are joined. */
export interface Part {
  readonly keyed: Keyed;
  /** Ids that are written out have their producers' names as keys already. */
  readonly isWritten: boolean;
}

/** Several producers in one map, where each key starts with the name of its producer. */
export function joined(at: Expression, parts: readonly Part[], scope: Scope): Keyed {
  const [first] = parts;
  if (first && parts.length === 1) return { ...first.keyed, direct: undefined, converted: undefined };
  const named = parts.filter(({ isWritten }) => !isWritten);
  const names = new Map(
    distinctNames(
      at,
      named.map(({ keyed }) => keyed.names),
    ).map((name, i) => [named[i], name]),
  );
  const merged = (
    mapOf: (keyed: Keyed, prefix: Fragment | undefined) => Fragment | undefined,
    prefix?: Fragment,
  ): Fragment => {
    const maps = parts.map((part) => {
      const name = names.get(part);
      return mapOf(part.keyed, name === undefined ? prefix : prefixed(prefix, hcl`${name}`)) as Fragment;
    });
    if (fitsOneLine(maps)) return hcl`merge(${maps})`;
    return hcl.body`merge(
        ${maps.map((map) => hcl`${map},`)}
      )`;
  };
  const ways = parts.map(({ keyed }) => oldKeyOf(keyed, scope.taken));
  return {
    kind: parts.every(({ keyed }) => isSequence(keyed)) ? 'list' : 'id-map',
    names: [...namesFor(at), parts.map(({ keyed }) => keyed.names[0]).join('_')],
    noun: 'key',
    isComposite: true,
    isRepair: parts.some(({ keyed }) => keyed.isRepair),
    map: (prefix) => merged((keyed, each) => keyed.map(each), prefix),
    entries: (turn) =>
      parts.flatMap((part) => {
        const name = names.get(part);
        return part.keyed.entries(turn).map((entry) => (name === undefined ? entry : under(stringValue(name), entry)));
      }),
    oldKey: {
      fromValue: commonFromValue(ways),
      isPortable: ways.every(({ isPortable }) => isPortable),
      map: ways.every(({ map }) => map)
        ? (prefix) => merged((keyed, each) => oldKeyOf(keyed, scope.taken).map?.(each), prefix)
        : undefined,
    },
    keyOf: (element) => {
      for (const part of parts) {
        const [key, name] = [part.keyed.keyOf?.(element), names.get(part)];
        if (key) return prefixed(name === undefined ? undefined : hcl`${name}`, key);
      }
      return undefined;
    },
  };
}

/** `merge([for ... : MAP]...)`, with the map that each turn gives. */
export function mergedOver(clause: Clause, map: Fragment): Fragment {
  return hcl.body`merge([
      ${head(clause)} : ${map}
    ]...)`;
}

/** `setproduct(A, B)`: a key for each combination. */
export function product(at: Expression, factors: readonly Keyed[], scope: Scope): Keyed {
  const map = (prefix: Fragment | undefined): Fragment => {
    const clauses: Clause[] = [];
    const taken = new Set(scope.taken);
    for (const factor of factors) {
      const isIds = scope.turns.some((turn) => factor.entries(turn).some(({ value }) => isLate(value)));
      const clause = clauseOver(factor, isIds ? 'id' : 'item', taken);
      for (const name of clause.variables) taken.add(name);
      clauses.push(clause);
    }
    const last = clauses.at(-1) as Clause;
    const outer = clauses.slice(0, -1);
    const start = outer.reduce<Fragment | undefined>((before, { key }) => prefixed(before, key), prefix);
    const innermost = comprehension(last, start, hcl`[${clauses.map(({ element }) => element)}]`);
    return outer.reduceRight((inner, clause) => mergedOver(clause, inner), innermost);
  };
  return {
    kind: 'list',
    names: namesFor(at),
    noun: 'key',
    isComposite: true,
    map,
    entries: (turn) => {
      const [first = [], ...rest] = factors.map((factor) => factor.entries(turn));
      const rows = rest.reduce(
        (some, entries) => some.flatMap((row) => entries.map((entry) => [...row, entry])),
        first.map((entry) => [entry]),
      );
      return rows.map((row) => {
        const value = tupleValue(row.map((entry) => entry.value));
        const key = row.map((entry) => entry.key).reduce(joinKeys);
        return { key, value, oldKey: value, traits: row.flatMap(({ traits }) => traits) };
      });
    },
  };
}
