// The collections at which a trace ends, since their keys or their length are known while planning.
import { type Expression, type Fragment, hcl } from 'tf-codemod';
import { freeName, isSetValue, itemKeyOf, namesFor, nounFor, type Selection, textOf } from '#analysis';
import { clauseOverMap, comprehension, listByClause } from './clauses.js';
import { entriesOf, type Keyed, type KeyInLoop, type Scope, valuesIn } from './keyed.js';
import { requirePositionsAsKeys } from './positions.js';

/** The key variable of a loop is the new key as it is. */
export function keyVariable(variable: string): KeyInLoop {
  return { variable, key: (name) => name };
}

export function isLiteralList({ unwrapped }: Expression): boolean {
  const literals = [...unwrapped.elements()].map(({ literal }) => literal);
  return (
    unwrapped.kind === 'tuple' &&
    literals.every((literal) => typeof literal === 'string' || typeof literal === 'number') &&
    new Set(literals).size === literals.length
  );
}

/** A map whose keys stay. */
export function stableCode(map: Selection | Fragment, names: readonly string[], { taken }: Scope): Keyed {
  const code = map.toFragment();
  return {
    kind: 'map',
    names,
    noun: 'key',
    map: (prefix) => (prefix ? comprehension(clauseOverMap(code, 'key', 'item', taken), prefix) : code),
    entries: (iteration) =>
      entriesOf(iteration.valueOf(map)).map((entry) => ({ ...entry, madeOf: [entry.key], keepsKey: true })),
  };
}

/** The same for a map that stays as it is written. */
export function stableMap(map: Selection, scope: Scope): Keyed {
  const isReference = map.node.kind === 'reference';
  return { ...stableCode(map, namesFor(map.node), scope), isReference, inLoop: keyVariable('key') };
}

/** A list or a set, keyed by its items if they allow it. `whole` may give more lists with it. */
export function plainList(list: Selection, scope: Scope, whole: Selection | Fragment = list): Keyed {
  const code = scope.dropsBlanks ? hcl`compact(${whole})` : whole;
  const values = valuesIn(scope, code);
  const isSet = values.some(isSetValue);
  const found = itemKeyOf(list, values, scope.isSet);
  const key = found?.repeats && !(scope.isSet && found.noun === undefined) ? undefined : found;
  const isOwnKey = key !== undefined && key.noun === undefined;
  const dropsRepeats = scope.isSet && isOwnKey && !isSet;
  const noun = key ? (key.noun ?? nounFor(list.node)) : 'index';
  const collection = dropsRepeats ? hcl`toset(${code})` : code.toFragment();
  if (!key) requirePositionsAsKeys(list.node, scope);
  return {
    ...listByClause(scope, (taken) => {
      if (!key) return clauseOverMap(collection, 'i', 'id', taken);
      const name = freeName(isOwnKey ? noun : 'item', taken);
      return { variables: [name], collection, key: key.code(hcl.raw(name)), element: hcl.raw(name) };
    }),
    kind: isSet ? 'set' : 'list',
    names: namesFor(list.node),
    noun,
    entries: (iteration) => {
      const all = entriesOf(iteration.valueOf(code), (position, item) => key?.valueFor(iteration, item) ?? position);
      const once = dropsRepeats ? [...new Map(all.map((each) => [textOf(each.key) ?? each, each])).values()] : all;
      return once.map((each) => ({ ...each, keepsKey: isOwnKey }));
    },
    inLoop: key ? { key: (_, item) => key.code(item) } : keyVariable('i'),
  };
}
