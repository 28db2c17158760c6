import { type Attribute, type Block, type Expression, hcl, type Reference } from 'tf-codemod';
import { type ast, callOn, forEachOf, hasLateKeys, localValue, propertyOf, textOf, type Value } from '#analysis';
import { isReference } from '../shared/expressions.js';
import { stepsAfterAddress, stepsOf, usesOfName } from '../shared/traversals.js';
import { copy, isSameCode } from './code.js';
import { requireDistinctIds } from './distinct.js';
import { areNamed } from './identity.js';
import { whyNotRetyped } from './inputs.js';
import type { Entry, Keyed, Scope } from './keyed.js';
import { attributeNames, descend, referenceTo } from './named-values.js';
import { ignoresOrder, takesAnyCollection } from './order.js';
import { elementAt, type Turn, turnOf, turnOfLoop, turnsAt, valueIn } from './turns.js';
import { isEmpty } from './unfiltered.js';
import { isMap, pairsOf } from './values.js';

/** Code that reads one element of a collection, and then takes these steps. */
interface Use {
  readonly node: Expression;
  readonly steps: readonly ast.Step[];
}

/** A value that a collection is given, with the list of ids in each element that it writes out. */
interface Given {
  readonly call: Block | undefined;
  readonly value: Expression;
  readonly lists: readonly Expression[];
}

function useOf(node: Expression): Use {
  return { node, steps: stepsAfterAddress(node) };
}

/** What a reference reads of a collection's elements; undefined if it hands them on whole. */
function usesThrough(reader: Reference): Use[] | undefined {
  const [first, ...steps] = reader.rawSteps;
  if (first) return first.kind === 'splat-step' && steps.length === 0 ? undefined : [{ node: reader, steps }];
  if (callOn(reader, 'keys') ?? callOn(reader, 'length')) return [];
  const { wrapped, top } = reader;
  const loop = wrapped.parent?.syntax;
  if (loop?.kind === 'for' && loop.collection === wrapped.syntax)
    return usesOfName(wrapped.parent as Expression, loop.valueVariable.name, loop).map(useOf);
  if (!top || forEachOf(top) !== wrapped || top.find('reference', { address: 'each' }).length > 0) return undefined;
  return Array.from(top.find('reference', { address: 'each.value' }), useOf);
}

/** The other readers that need a list of the map's values; undefined if one would see the change even so. */
function listReaders(
  own: Expression,
  { module, address }: Reference,
  path: readonly string[],
  scope: Scope,
): Expression[] | undefined {
  const readers: Expression[] = [];
  for (const reference of module.references(address)) {
    const uses =
      scope.tracer.isReplaced(reference) || (reference === own && !scope.isCopy) ? [] : usesThrough(reference);
    if (!uses) return undefined;
    for (const { node, steps } of uses) {
      const names = attributeNames(steps.slice(0, path.length));
      if ((node === own && !scope.isCopy) || names?.some((name, i) => name !== path[i])) continue;
      if (!names || steps.length !== path.length || stepsOf(node).some(({ kind }) => kind === 'splat-step'))
        return undefined;
      if (takesAnyCollection(node)) continue;
      if (!ignoresOrder(node) || scope.tracer.isRewritten(node)) return undefined;
      readers.push(node);
    }
  }
  return readers;
}

function givenBy(call: Block | undefined, written: Expression, path: readonly string[]): Given | undefined {
  const inner = written.unwrapped;
  const isOnlyReader = isReference(inner) && inner.module.references(inner.address).length === 1;
  const value = (isOnlyReader ? localValue(inner) : undefined) ?? inner;
  const { syntax } = value;
  let elements: Expression[];
  if (syntax.kind === 'object') elements = Array.from(value.properties(), (property) => property.value);
  else if (syntax.kind === 'tuple') elements = [...value.elements()];
  else if (syntax.kind === 'for' && !syntax.groups) elements = [value.child(syntax.value)];
  else return undefined;
  const found = elements.map((element) => descend(element, path));
  const isWritten = found.every((each) => each.path.length === 0 && each.value.literal !== null);
  return isWritten ? { call, value, lists: found.map((each) => each.value) } : undefined;
}

/** The list that makes the element under a key, and the turn in which it does. */
function listUnder({ value, lists }: Given, outer: Turn, key: string): { list: Expression; turn: Turn } | undefined {
  const { syntax } = value;
  const hasKey = (turn: Turn, written: ast.Expression | ast.BareKey): boolean =>
    (written.kind === 'bare-key' ? written.name : textOf(valueIn(turn, written))) === key;
  if (syntax.kind !== 'for') {
    const list =
      lists[
        syntax.kind === 'object' ? syntax.properties.findLastIndex((each) => hasKey(outer, each.key)) : Number(key)
      ];
    return list && { list, turn: outer };
  }
  const { condition } = syntax;
  const turns = pairsOf(valueIn(outer, syntax.collection))
    .map((pair) => turnOfLoop(outer, syntax, pair.key, pair.value))
    .filter((turn) => !condition || textOf(valueIn(turn, condition)) !== 'false');
  const turn = turns.find((each, position) => (syntax.key ? hasKey(each, syntax.key) : position === Number(key)));
  return turn && { list: lists[0] as Expression, turn };
}

/** The type of the lists in a variable's elements: null if any is allowed, undefined if they cannot become maps. */
function listType(variable: Block, path: readonly string[]): Expression | null | undefined {
  const fallback = variable.attribute('default')?.value;
  if (whyNotRetyped(variable) || (fallback && fallback.literal !== null && !isEmpty(fallback.syntax))) return undefined;
  const whole = variable.attribute('type')?.value;
  let type = whole?.name === 'map' || whole?.name === 'list' ? whole.elements().first() : whole;
  for (const name of path) {
    if (!type || type.source === 'any') break;
    type = type.name === 'object' ? propertyOf(type.elements().first(), name)?.value : undefined;
    if (!type) return undefined;
  }
  if (!type || type === whole) return !type || type.source === 'any' ? null : undefined;
  return type.name === 'list' || type.name === 'set' ? type : undefined;
}

/** The lists of ids inside a collection's elements, once they are maps. */
interface KeyedLists {
  readonly sample: Keyed;
  entries(turn: Turn, key: Value | undefined): Entry[];
}

/**
 * Makes a map of the list at `path` in each element of a local value or an input, where that list is written.
 * Undefined if code other than `own` would see the change.
 */
export function keyedLists(
  collection: Reference,
  path: readonly string[],
  own: Expression,
  scope: Scope,
): KeyedLists | undefined {
  const { address, declaration, module } = collection;
  const variable = address.startsWith('var.') ? (declaration as Block | undefined) : undefined;
  const local = declaration && 'value' in declaration ? declaration.value : undefined;
  const values = scope.turns.flatMap(({ instance }) => (instance.deployment ? instance.valueOf(address) : []));
  if (values.length === 0 || values.some(hasLateKeys) || module.model.declarations(address).length !== 1)
    return undefined;
  // Any other list gets keys of its own, which rewrites it as a whole.
  if (!(values.every(isMap) && (variable ?? local)) && !(variable && areNamed({ node: collection, steps: 0 }, values)))
    return undefined;

  const { tracer } = scope;
  const keyed = tracer.once(declaration as Block | Attribute, ['*', ...path], scope, () => {
    const type = variable ? listType(variable, path) : null;
    const readers = type === undefined ? undefined : listReaders(own, collection, path, scope);
    const written = variable
      ? [...module.callers()].flatMap((call) => {
          const argument = call.attribute(variable.name);
          return argument ? givenBy(call, argument.value, path) : [];
        })
      : [givenBy(undefined, local as Expression, path)];
    const given = written.filter((each) => each !== undefined);
    if (!readers || given.length < written.length || given.every(({ lists }) => lists.length === 0)) return undefined;

    const isSet = type?.name === 'set';
    const traced = new Map<Expression, Keyed>();
    for (const block of [variable, ...given.map(({ call }) => call)]) if (block) tracer.requireEditable(block);
    for (const list of given.flatMap(({ lists }) => lists)) {
      const each = tracer.traceNamed(list, [], { isCopy: false, flattens: false, isSet: isSet || scope.isSet });
      if (isSet) requireDistinctIds(list, each, turnsAt(list));
      const map = each.map();
      if (!isSameCode(list, map)) list.replaceWith(map);
      traced.set(list, each);
    }
    type?.replaceWith(hcl`map(${copy(type.elements().first() as Expression)})`);
    for (const reader of readers) reader.replaceWith(hcl`values(${reader})`);
    return { given, traced, isSet };
  });
  if (!keyed) return undefined;

  const { given, traced, isSet } = keyed;
  const entries = ({ instance }: Turn, key: Value | undefined): Entry[] => {
    const link = variable && instance.link;
    const source = given.find(({ call }) => call?.syntax === link?.call.syntax);
    const outer = link ? { instance: link.parent, bindings: link.bindings } : turnOf(instance);
    const element = key && textOf(key);
    const found = source && element !== undefined ? listUnder(source, outer, element) : undefined;
    return (found && traced.get(found.list)?.entries(found.turn)) ?? [];
  };
  const sample = [...traced.values()][0] as Keyed;
  const kind = isSet || (!variable && sample.kind === 'set') ? 'set' : 'list';
  return { sample: { ...sample, kind, noun: 'key', oldKey: {} }, entries };
}

/** The `vpc.table_ids` of a loop over a collection, each of whose elements holds a list of ids. */
export function listInElement(node: Expression, scope: Scope): Keyed | undefined {
  const path = attributeNames(stepsAfterAddress(node));
  const { collection, key } = elementAt(node) ?? {};
  if (!path || !key || !collection || !isReference(collection) || collection.rawSteps.length > 0) return undefined;
  const lists = keyedLists(collection, path, node, scope);
  return lists && referenceTo(copy(node), lists.sample, (turn) => lists.entries(turn, key(turn)), scope);
}
