import { type Expression, type Fragment, hcl, type Reference } from 'tf-codemod';
import { type ast, FLAT, hasLateKeys, isLate, repetitionOf, type ListCode } from '#analysis';
import { isReference } from '../shared/expressions.js';
import { stepsOf } from '../shared/traversals.js';
import { addressOf, clauseOver, clauseOverMap, comprehension, prefixed, upTo } from './code.js';
import { entriesOf, plainList, stableMap } from './collections.js';
import { keyedLists } from './elements.js';
import { distinctIdentityIn } from './identity.js';
import { mergedOver } from './joins.js';
import { type Clause, type Entry, isSequence, type Keyed, type Scope, under } from './keyed.js';
import { attributeNames, withNames } from './named-values.js';
import { childOf, keyedOutput } from './outputs.js';
import { keyedInstances } from './producers.js';
import { type Turn, valueIn } from './turns.js';
import { isList, isMap, pairsOf } from './values.js';

/** The merge of a map for each element of `outer`. */
function mergedOverEach(
  outer: Keyed,
  inner: Pick<Keyed, 'kind' | 'oldKey'>,
  clauseIn: (element: Fragment, taken: ReadonlySet<string>) => Clause,
  entriesIn: (turn: Turn, entry: Entry) => Entry[],
  { taken }: Scope,
): Keyed {
  const isPortable = inner.oldKey?.isPortable;
  return {
    kind: isSequence(inner) ? 'list' : 'id-map',
    names: outer.names,
    noun: 'key',
    isComposite: true,
    map: (prefix) => {
      const clause = clauseOver(outer, 'item', taken);
      const within = clauseIn(clause.element, new Set([...taken, ...clause.variables]));
      return mergedOver(clause, comprehension(within, prefixed(prefix, clause.key)));
    },
    entries: (turn) =>
      outer.entries(turn).flatMap((entry) => entriesIn(turn, entry).map((one) => under(entry.key, one))),
    oldKey: isPortable ? { fromValue: inner.oldKey?.fromValue, isPortable } : {},
  };
}

/** `X[*].a.b` or `values(X)[*].a.b`, as `X` and the names after the splat. */
function splatOver(splat: Expression): { reference: Reference; names: string[] } | undefined {
  const { syntax } = splat;
  const source =
    syntax.kind === 'traversal' && !isReference(splat) && syntax.source.kind === 'call'
      ? splat.child(syntax.source)
      : undefined;
  const reference = source?.name === 'values' ? source.elements().first() : splat;
  if (!reference || !isReference(reference) || (source && reference.rawSteps.length > 0)) return undefined;
  const [first, ...steps]: readonly ast.Step[] = source ? stepsOf(splat) : reference.rawSteps;
  const names = first?.kind === 'splat-step' ? attributeNames(steps) : undefined;
  return names && { reference, names };
}

/** `module.m[*].ids` or `values(module.m)[*].ids`, where the collections of all instances are joined. */
export function outputsOfAll(splat: Expression, scope: Scope): Keyed | undefined {
  const { reference, names: [name, ...path] = [] } = splatOver(splat) ?? {};
  if (!reference || name === undefined) return undefined;
  const call = reference.module.block(reference.address);
  if (call?.keyword !== 'module' || !repetitionOf(call)) return undefined;
  const output = keyedOutput(splat, call, name, path, scope);
  const outer = keyedInstances(reference, call, scope);
  const over = (from: (instance: Fragment) => Fragment): Keyed =>
    mergedOverEach(
      outer,
      output.keyed,
      (instance, taken) => clauseOverMap(from(instance), output.keyed.noun, 'id', taken),
      (turn, { oldKey }) => childOf(turn, call, oldKey).flatMap(output.keyed.entries),
      scope,
    );
  const keyed = over(output.from);
  return { ...keyed, oldKey: { ...keyed.oldKey, map: output.oldKeysFrom && over(output.oldKeysFrom).map } };
}

/** The lists of ids in all elements of a local value or an input, each keyed where it is written. */
function listsInAll(collection: Expression, scope: Scope): Keyed | undefined {
  const isWhole = isReference(collection) && collection.rawSteps.length === 0;
  const { reference, names = [] } = isWhole ? { reference: collection } : (splatOver(collection) ?? {});
  const areLists = (turn: Turn): boolean =>
    pairsOf(valueIn(turn, collection.syntax)).some(({ value }) => isList(value) && isLate(value));
  const lists = reference && scope.turns.some(areLists) ? keyedLists(reference, names, reference, scope) : undefined;
  if (!reference || !lists) return undefined;
  const start = addressOf(reference);
  const whole = { at: reference, syntax: start, code: upTo(reference, reference.rawSteps[0]) };
  const inner = { ...scope, isSet: false };
  return mergedOverEach(
    scope.turns.some((turn) => isMap(valueIn(turn, start))) ? stableMap(whole, inner) : plainList(whole, inner),
    lists.sample,
    (element, taken) => clauseOverMap(withNames(element, names), 'name', 'id', taken),
    (turn, { oldKey }) => lists.entries(turn, oldKey),
    scope,
  );
}

/** The elements of all the lists in a collection, as one list. */
function elementsOfAll(node: Expression): ListCode {
  return { node, items: [FLAT] };
}

/** The lists or maps that are the elements of a collection, joined without a look at how they are made. */
export function collectionsIn(collection: Expression, scope: Scope): Keyed | undefined {
  const keyed = listsInAll(collection, scope);
  if (keyed) return keyed;
  const outer = scope.tracer.trace(collection, { ...scope, flattens: false, isSet: false });
  const values = scope.turns.flatMap((turn) => outer.entries(turn).map(({ value }) => value));
  if (values.some(hasLateKeys)) return undefined;
  const areMaps = values.some(isMap);
  const identity = areMaps || values.some(isLate) ? undefined : distinctIdentityIn(elementsOfAll(collection), values);
  if (!areMaps && !identity) scope.tracer.warnOfPositions(collection);
  const clauseIn = (element: Fragment, taken: ReadonlySet<string>): Clause => {
    const clause = clauseOverMap(element, areMaps ? 'key' : 'i', 'id', taken);
    return identity
      ? { ...clause, variables: clause.variables.slice(1), key: identity.code(hcl`${clause.element}`) }
      : clause;
  };
  const entriesIn = (turn: Turn, { value }: Entry): Entry[] =>
    entriesOf(value, (key, element) => identity?.of(turn, element) ?? key);
  return mergedOverEach(outer, { kind: areMaps ? 'map' : 'list' }, clauseIn, entriesIn, scope);
}
