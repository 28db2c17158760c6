// A list of ids in each element of a local value or an input. Each becomes a map where it is written.
import { type Block, type Expression, hcl, type Reference } from 'tf-codemod';
import {
  ANY,
  areNamed,
  attributeNames,
  behindPrivateLocal,
  convertReaders,
  copyOf,
  currentElementAt,
  declaredPartOf,
  hasKeysKnownAfterApply,
  Iteration,
  inCaller,
  inLoop,
  isEmptyCollection,
  isMapValue,
  isOverridden,
  isSameCode,
  iterationsForAnyInput,
  mapTypeFor,
  mayPass,
  pairsOf,
  readersToConvert,
  Selection,
  stepsIn,
  textOf,
  type Value,
  whyNotRetyped,
  withSteps,
  writtenPart,
} from '#analysis';
import { requireDistinctIds } from './key-checks.js';
import type { Entry, Keyed, Scope } from './keyed.js';
import { referenceTo } from './locals.js';
import { requireEditable } from './refusals.js';

/** A value that the collection is given, with the list of ids in each element that it writes out. */
interface Given {
  /** For an input, the call that gives it. */
  readonly call: Block | undefined;
  readonly value: Expression;
  /** Undefined for an element that has no such attribute. */
  readonly lists: readonly (Expression | undefined)[];
}

/** The lists once they are maps. */
interface KeyedLists {
  readonly sample: Keyed;
  /** Those of the list in the element under a key. */
  entries(iteration: Iteration, key: Value | undefined): Entry[];
}

function givenBy(call: Block | undefined, written: Expression, path: readonly string[]): Given | undefined {
  const value = behindPrivateLocal(written).unwrapped;
  let elements: Expression[];
  if (value.kind === 'object') elements = Array.from(value.properties(), (property) => property.value);
  else if (value.kind === 'tuple') elements = [...value.elements()];
  else if (value.kind === 'for' && !value.groups) elements = [value.value];
  else return undefined;
  const found = elements.map((element) => writtenPart(element, path));
  const isWritten = found.every(({ value: part, path: rest }) =>
    rest.length === 0
      ? part.literal !== null
      : part.unwrapped.kind === 'object' &&
        [...part.properties()].every(({ key }) => !key || key.literal !== undefined),
  );
  return isWritten
    ? { call, value, lists: found.map((each) => (each.path.length === 0 ? each.value : undefined)) }
    : undefined;
}

/** The list in the element under a key, and the iteration that makes that element. */
function listUnder(
  { value, lists }: Given,
  outer: Iteration,
  key: string,
): [(Expression | undefined)?, (Iteration | undefined)?] {
  if (value.kind === 'tuple') return [lists[Number(key)], outer];
  if (value.kind !== 'for') {
    const keys = Array.from(value.properties(), (each) => (each.key ? textOf(outer.valueOf(each.key)) : each.name));
    return [lists[keys.lastIndexOf(key)], outer];
  }
  const iteration = pairsOf(outer.valueOf(value.collection))
    .map((pair) => inLoop(outer, value, pair.key, pair.value))
    .filter((each) => mayPass(each, value))
    .find((each, position) => (value.key ? textOf(each.valueOf(value.key)) === key : position === Number(key)));
  return [lists[0], iteration];
}

/** Whether the lists in a variable's elements may be maps instead. `type` is the one that it declares for them. */
function mayHoldMaps(variable: Block, type: Expression | undefined): boolean {
  const fallback = variable.attribute('default')?.value;
  if (whyNotRetyped(variable) || (fallback && fallback.literal !== null && !isEmptyCollection(fallback))) return false;
  // `map(any)` gives all its elements one type, which maps with different keys may not have.
  if (!type) return declaredPartOf(variable, [])?.type === undefined;
  return (type.name === 'list' || type.name === 'set') && !type.closest('call', { name: 'optional' });
}

function rewriteLists(
  collection: Reference,
  path: readonly string[],
  own: Expression,
  scope: Scope,
): KeyedLists | undefined {
  const { tracer } = scope;
  const { declaration, module } = collection;
  const variable = declaration?.kind === 'block' ? declaration : undefined;
  const declared = variable && declaredPartOf(variable, [ANY, ...path]);
  if (variable && !(declared && mayHoldMaps(variable, declared.type))) return undefined;
  const isSet = declared?.type?.name === 'set';
  const all = tracer.otherReaders(collection, [ANY, ...path], own, scope);
  const readers = all && readersToConvert(all, isSet);
  if (!declaration || !readers || readers.some((reader) => tracer.isRewritten(reader))) return undefined;
  const given =
    declaration.kind === 'block'
      ? [...module.callers()].flatMap((call) => {
          const argument = call.attribute(declaration.name);
          return argument ? givenBy(call, argument.value, path) : [];
        })
      : [givenBy(undefined, declaration.value, path)];
  if (!given.every((each) => each !== undefined)) return undefined;
  const written = given.flatMap(({ lists }) => lists.filter((list) => list !== undefined));
  if (written.length === 0) return undefined;

  const traced = new Map<Expression | undefined, Keyed>();
  for (const block of [variable, ...given.map(({ call }) => call)]) if (block) requireEditable(block);
  for (const list of written) {
    const keyed = tracer.traceNamed(list, [], { isCopy: false, flattens: false, isSet: isSet || scope.isSet });
    if (isSet) requireDistinctIds(list, keyed, iterationsForAnyInput(list));
    const map = keyed.map();
    if (!isSameCode(list, map)) list.replaceWith(map);
    traced.set(list, keyed);
  }
  declared?.type?.replaceWith(mapTypeFor(declared.type));
  convertReaders(readers, isSet);

  const sample = [...traced.values()][0] as Keyed;
  const kind = isSet || (!variable && sample.kind === 'set') ? 'set' : 'list';
  return {
    sample: { ...sample, kind, noun: 'key', oldKey: {} },
    entries: (iteration, key) =>
      given.flatMap((each) => {
        const outer = each.call ? inCaller(iteration, each.call) : new Iteration(iteration.instance);
        const text = key && textOf(key);
        const [list, inner] = outer && text !== undefined ? listUnder(each, outer, text) : [];
        return (inner && traced.get(list)?.entries(inner)) ?? [];
      }),
  };
}

/** Makes a map of the list at `path` in each element. Undefined if code other than `own` would see the change. */
export function keyedLists(
  collection: Reference,
  path: readonly string[],
  own: Expression,
  scope: Scope,
): KeyedLists | undefined {
  const { address, declaration, module } = collection;
  if (!declaration || !/^(var|local)\./.test(address) || isOverridden(module, address)) return undefined;
  const whole = new Selection(collection, 0);
  const values = scope.iterations.flatMap((iteration) =>
    iteration.instance.deployment ? iteration.valueOf(whole) : [],
  );
  if (values.length === 0 || values.some(hasKeysKnownAfterApply)) return undefined;
  // Any other list gets keys of its own, which rewrites it as a whole.
  if (!values.every(isMapValue) && !(declaration.kind === 'block' && areNamed(whole, values))) return undefined;
  return scope.tracer.once(declaration, ['*', ...path], scope, () => rewriteLists(collection, path, own, scope));
}

/** `try(vpc.table_ids, [])` or `lookup(vpc, "table_ids", [])`, as the code that reads the element and the path in it. */
function optionalRead(node: Expression): { read: Expression; path: string[] | undefined } | undefined {
  const [first, ...rest] = node.elements();
  const fallback = rest.pop();
  if (!first || !fallback || !isEmptyCollection(fallback)) return undefined;
  const [read, name] = [first.unwrapped, rest[0]?.literal];
  if (node.name === 'try' && rest.length === 0) return { read, path: attributeNames(stepsIn(read)) };
  const isLookup = node.name === 'lookup' && typeof name === 'string' && stepsIn(read).length === 0;
  return isLookup ? { read, path: attributeNames([name]) } : undefined;
}

/** The `vpc.table_ids` of a loop over such a collection. */
export function listInElement(node: Expression, scope: Scope): Keyed | undefined {
  const optional = optionalRead(node);
  const { read, path } = optional ?? { read: node, path: attributeNames(stepsIn(node)) };
  const element = currentElementAt(read);
  if (!path || element?.collection.kind !== 'reference' || element.collection.steps.length > 0) return undefined;
  if (optional && path.length !== 1) return undefined;
  const lists = keyedLists(element.collection, path, read, scope);
  if (!lists) return undefined;
  // try() would hide the keys of a map that holds an unknown id.
  const whole = new Selection(read, 0).toFragment();
  const code = optional ? hcl`contains(keys(${whole}), ${path[0]}) ? ${withSteps(whole, path)} : {}` : copyOf(node);
  const keyed = referenceTo(code, lists.sample, (each) => lists.entries(each, element.placeIn(each)), scope);
  return { ...keyed, isReference: !optional };
}
