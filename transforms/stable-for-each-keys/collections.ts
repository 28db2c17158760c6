import { type Expression, type Fragment, hcl } from 'tf-codemod';
import { type ast, freeName, textOf, type Value } from '#analysis';
import { listCodeOf } from '../shared/traversals.js';
import { isReference } from '../shared/expressions.js';
import { clauseOverMap, comprehension, copy } from './code.js';
import { identityIn } from './identity.js';
import type { Clause, Entry, Keyed, Scope } from './keyed.js';
import { namesFor, nounFor } from './names.js';
import { type Turn, valueIn } from './turns.js';
import { isSetValue, pairsOf } from './values.js';

/** Code that may be only the start of a traversal, and so has no node. */
export interface CollectionCode {
  readonly at: Expression;
  readonly syntax: ast.Expression;
  readonly code: Fragment;
}

export function whole(expression: Expression): CollectionCode {
  return { at: expression, syntax: expression.syntax, code: copy(expression) };
}

export function isLiteralList({ unwrapped }: Expression): boolean {
  const literals = [...unwrapped.elements()].map(({ literal }) => literal);
  return (
    unwrapped.syntax.kind === 'tuple' &&
    literals.every((literal) => typeof literal === 'string' || typeof literal === 'number') &&
    new Set(literals).size === literals.length
  );
}

export function entriesOf(collection: Value, keyOf: (key: Value, element: Value) => Value = (key) => key): Entry[] {
  return pairsOf(collection).map(({ key, value }) => ({ key: keyOf(key, value), value, oldKey: key, traits: [value] }));
}

/** A map whose keys are known while planning. */
export function stableMap({ at, syntax, code }: CollectionCode, { taken }: Scope): Keyed {
  const clause = (names: ReadonlySet<string>): Clause => clauseOverMap(code, 'key', 'item', names);
  return {
    kind: 'map',
    names: namesFor(at),
    noun: 'key',
    isReference: isReference(at),
    map: (prefix) => (prefix ? comprehension(clause(taken), prefix) : code),
    entries: (turn) =>
      entriesOf(valueIn(turn, syntax)).map((each) => ({ ...each, traits: [each.key], keepsKey: true })),
    direct: { variable: 'key', key: (variable) => variable },
  };
}

/** A list or a set whose length is known while planning: keyed by its elements if they allow it, else by position. */
export function plainList(list: CollectionCode, scope: Scope): Keyed {
  const { at, syntax } = list;
  const values = scope.turns.map((turn) => valueIn(turn, syntax));
  const isSet = values.some(isSetValue);
  const found = identityIn(listCodeOf(at, syntax), values, scope.isSet);
  const identity = found?.repeats && !(scope.isSet && found.isElement) ? undefined : found;
  const isOwnKey = identity?.isElement === true;
  const dedupes = scope.isSet && isOwnKey && !isSet;
  const noun = identity ? (identity.noun ?? nounFor(at)) : 'index';
  if (!identity) scope.tracer.warnOfPositions(at);
  const collection = dedupes ? hcl`toset(${list.code})` : list.code;
  const clause = (taken: ReadonlySet<string>): Clause => {
    if (!identity) return clauseOverMap(collection, 'i', 'id', taken);
    const name = freeName(isOwnKey ? noun : 'item', taken);
    const element = hcl.raw(name);
    return { variables: [name], collection, key: identity.code(element), element };
  };
  const entries = (turn: Turn): Entry[] => {
    const all = entriesOf(valueIn(turn, syntax), (position, element) => identity?.of(turn, element) ?? position);
    const once = dedupes ? [...new Map(all.map((each) => [textOf(each.key) ?? each, each])).values()] : all;
    return once.map((each) => ({ ...each, keepsKey: isOwnKey }));
  };
  return {
    kind: isSet ? 'set' : 'list',
    names: namesFor(at),
    noun,
    map: (prefix) => comprehension(clause(scope.taken), prefix),
    entries,
    clause,
    direct: identity
      ? { variable: undefined, key: (_, element) => identity.code(element) }
      : { variable: 'i', key: (variable) => variable },
  };
}
