import { type Expression, type Fragment, hcl, type Reference } from 'tf-codemod';
import { type ast, attributeOf, deepMarks, isIdentifier, isPrimitiveType, textOf, typeOf, type Value } from '#analysis';
import { isReference } from '../shared/expressions.js';
import { freeName, singular } from '../shared/loop-names.js';
import { stepsOf } from '../shared/traversals.js';
import { areDistinctKeys, hasLateKeys, isLate } from '../shared/values.js';
import { clauseOverMap, comprehension, copy } from './code.js';
import type { Clause, Entry, Keyed, Scope, Turn } from './keyed.js';
import { isList, isSetValue, pairsOf, valueIn } from './values.js';

/** What tells the elements of a list apart: the element, or one of its attributes. */
export interface Identity {
  readonly attribute: string | undefined;
  code(element: Fragment): Fragment;
  of(element: Value): Value;
}

/** Code that may be only the start of a traversal, and so has no node. */
export interface Collection {
  readonly at: Expression;
  readonly syntax: ast.Expression;
  readonly code: Fragment;
}

export function whole(expression: Expression): Collection {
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

/** The last name in a reference, or in the first one inside an expression. */
function wordFor(expression: Expression): string | undefined {
  const reference = stepsOf(expression).length > 0 ? expression : expression.find('reference').first();
  const step = reference && stepsOf(reference).findLast((each) => each.kind === 'attribute-step');
  return step?.name;
}

/** `availability_zones` to `zone`. */
export function nounFor(expression: Expression): string {
  return singular(wordFor(expression)?.split(/[_-]/).at(-1) ?? '') ?? 'key';
}

/** Names for what a reference refers to, the shortest first. */
export function namesFor(expression: Expression): string[] {
  const reference = isReference(expression) ? expression : expression.find('reference').first();
  if (!reference) return [expression.syntax.kind === 'variable' ? expression.syntax.name : 'fixed'];
  return namesOfReference(reference);
}

function namesOfReference({ address, steps }: Reference): string[] {
  const [kind = '', name = ''] = address.split('.').slice(-2);
  const words = (some: readonly ast.Step[]): string[] =>
    some.flatMap((step) => {
      if (step.kind !== 'index-step') return step.kind === 'attribute-step' ? [step.name] : [];
      const { key } = step;
      if (key.kind === 'number') return [key.text];
      return key.kind === 'template' ? key.parts.flatMap((part) => (part.kind === 'text' ? [part.value] : [])) : [];
    });
  const instance = words(steps.slice(0, steps[0]?.kind === 'index-step' ? 1 : 0));
  const candidates = [[name], [name, ...instance], [name, ...words(steps)], [kind, name, ...words(steps)]];
  return candidates.map((parts) => parts.join('_').replaceAll('/', '_'));
}

function isKeyLike(value: Value | undefined): value is Value {
  if (!value || value.kind === 'null' || isLate(value) || deepMarks(value).sensitive) return false;
  return isPrimitiveType(typeOf(value));
}

/** The first identity that is known while planning, and distinct in each of these lists. */
export function identityOf(lists: readonly Value[], allowsRepeats: boolean = false): Identity | undefined {
  const known = lists.filter((list) => 'elements' in list && list.elements.length > 0);
  const rows = (known.length > 0 ? known : lists).map((list) => pairsOf(list).map(({ value }) => value));
  const sample = rows.flat()[0];
  const attributes = sample && 'entries' in sample ? [...sample.entries.keys()].filter(isIdentifier) : [];
  for (const attribute of [undefined, ...new Set(['name', 'key', ...attributes])]) {
    const of = (element: Value): Value | undefined => (attribute ? attributeOf(element, attribute) : element);
    const fits = (elements: readonly Value[]): boolean => {
      const keys = elements.map(of);
      return keys.every(isKeyLike) && ((allowsRepeats && !attribute) || areDistinctKeys(keys));
    };
    if (!rows.every(fits)) continue;
    return {
      attribute,
      code: (element) => (attribute ? hcl`${element}.${hcl.raw(attribute)}` : element),
      of: (element) => of(element) ?? element,
    };
  }
  return undefined;
}

/** Whether these are lists of objects that bring a name of their own. */
export function areNamed(lists: readonly Value[]): boolean {
  if (!lists.every(isList) || lists.some((list) => hasLateKeys(list) || isSetValue(list))) return false;
  return lists.every((list) => identityOf([list])?.attribute === 'name' || pairsOf(list).length === 0);
}

export function entriesOf(collection: Value, keyOf: (key: Value, element: Value) => Value = (key) => key): Entry[] {
  return pairsOf(collection).map(({ key, value }) => ({ key: keyOf(key, value), value, oldKey: key, traits: [value] }));
}

/** A map whose keys are known while planning. */
export function stableMap({ at, syntax, code }: Collection, { taken }: Scope): Keyed {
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
export function plainList(list: Collection, scope: Scope): Keyed {
  const { at, syntax } = list;
  const values = scope.turns.map((turn) => valueIn(turn, syntax));
  const isSet = values.some(isSetValue);
  const identity = identityOf(values, scope.isSet);
  const isOwnKey = identity !== undefined && identity.attribute === undefined;
  const dedupes = scope.isSet && isOwnKey && !isSet;
  const noun = identity ? (identity.attribute ?? nounFor(at)) : 'index';
  if (!identity) scope.tracer.warnOfPositions(at);
  const clause = (taken: ReadonlySet<string>, collection: Fragment = list.code): Clause => {
    if (!identity) return clauseOverMap(collection, 'i', 'id', taken);
    const element = hcl.raw(freeName(isOwnKey ? noun : 'item', taken));
    return { variables: [freeName(isOwnKey ? noun : 'item', taken)], collection, key: identity.code(element), element };
  };
  const entries = (turn: Turn): Entry[] => {
    const all = entriesOf(valueIn(turn, syntax), (position, element) => identity?.of(element) ?? position);
    const once = dedupes ? [...new Map(all.map((each) => [textOf(each.key) ?? each, each])).values()] : all;
    return once.map((each) => ({ ...each, keepsKey: isOwnKey }));
  };
  const once = (taken: ReadonlySet<string>): Clause => clause(taken, dedupes ? hcl`toset(${list.code})` : list.code);
  return {
    kind: isSet ? 'set' : 'list',
    names: namesFor(at),
    noun,
    map: (prefix) => comprehension(once(scope.taken), prefix),
    entries,
    clause: once,
    direct: identity
      ? { variable: undefined, key: (_, element) => identity.code(element) }
      : { variable: 'i', key: (variable) => variable },
  };
}
