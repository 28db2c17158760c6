// Collections of collections that are joined into one, with keys of the form `OUTER/INNER`.
import { type Block, type Expression, type Fragment, hcl, type Reference } from 'tf-codemod';
import {
  ANY,
  attributeNames,
  distinctItemKeyOf,
  enabledOf,
  freeName,
  hasKeysKnownAfterApply,
  inCallee,
  isKnownAfterApply,
  isListValue,
  isMapValue,
  type Iteration,
  pairsOf,
  prefixed,
  repetitionOf,
  Selection,
  stepsIn,
  withSteps,
} from '#analysis';
import { clauseOver, clauseOverMap, comprehension, mergedOver } from './clauses.js';
import { plainList, stableMap } from './collections.js';
import { keyedLists } from './elements.js';
import {
  type Clause,
  type Derive,
  type Entry,
  entriesOf,
  isSequence,
  type Keyed,
  type Scope,
  under,
  valuesIn,
} from './keyed.js';
import { referenceTo } from './locals.js';
import { portable } from './old-key-lookup.js';
import { keyedOutput } from './outputs.js';
import { requirePositionsAsKeys } from './positions.js';
import { keyedInstances } from './producers.js';
import { registryList } from './registry.js';

/** The collection inside each element of another. */
interface Inner extends Pick<Keyed, 'kind' | 'oldKey'> {
  clauseIn(element: Fragment, taken: ReadonlySet<string>): Clause;
  entriesIn(iteration: Iteration, element: Entry): Entry[];
}

function mergedOverEach(outer: Keyed, { taken }: Scope, inner: Inner): Keyed {
  return {
    kind: isSequence(inner) ? 'list' : 'id-map',
    names: outer.names,
    noun: 'key',
    isComposite: true,
    map: (prefix) => {
      const clause = clauseOver(outer, 'item', taken);
      const within = inner.clauseIn(clause.element, new Set([...taken, ...clause.variables]));
      return mergedOver(clause, comprehension(within, prefixed(prefix, clause.key)));
    },
    entries: (iteration) =>
      outer
        .entries(iteration)
        .flatMap((entry) => inner.entriesIn(iteration, entry).map((one) => under(entry.key, one))),
    oldKey: portable(inner.oldKey),
  };
}

/** `X[*].a.b` or `values(X)[*].a.b`, as `X` and the names after the splat. */
function splatOver(splat: Expression): { reference: Reference; names: string[] } | undefined {
  const reference =
    splat.kind === 'traversal' && splat.operand.name === 'values' ? splat.operand.elements().first() : splat;
  if (reference?.kind !== 'reference' || (reference !== splat && reference.steps.length > 0)) return undefined;
  const [first, ...steps] = stepsIn(splat);
  const names = first?.kind === 'splat' ? attributeNames(steps) : undefined;
  return names && { reference, names };
}

/** `module.m[*].ids` of a call that OpenTofu may switch off. It has one instance at most, so the keys need no prefix. */
function outputIfEnabled(splat: Expression, call: Block, name: string, path: readonly string[], scope: Scope): Keyed {
  const { keyed, from } = keyedOutput(splat, call, name, path, scope);
  const entries: Keyed['entries'] = (iteration) => inCallee(iteration, call, undefined).flatMap(keyed.entries);
  const instance = hcl.raw(freeName('instance', scope.taken));
  const code = hcl`merge([for ${instance} in ${call.ref()}[*] : ${from(instance)}]...)`;
  return { ...referenceTo(code, keyed, entries, scope), isReference: false };
}

/** `module.m[*].ids` or `values(module.m)[*].ids`, where the collections of all instances are joined. */
export function outputsOfAll(splat: Expression, scope: Scope): Keyed | undefined {
  const { reference, names: [name, ...path] = [] } = splatOver(splat) ?? {};
  if (!reference || name === undefined) return undefined;
  const call = reference.module.block(reference.address);
  if (call?.keyword !== 'module') return undefined;
  if (!repetitionOf(call)) return enabledOf(call) && outputIfEnabled(splat, call, name, path, scope);
  const list = path.length === 0 ? registryList(call, name) : undefined;
  if (list) {
    return mergedOverEach(keyedInstances(reference, call, scope), scope, {
      kind: 'list',
      clauseIn: (instance, taken) => list.clause(instance, taken),
      entriesIn: (iteration, { value }) => list.entries(iteration, value),
    });
  }
  const { keyed: inner, from, oldKeysFrom } = keyedOutput(splat, call, name, path, scope);
  const outer = keyedInstances(reference, call, scope);
  const read = (output: Derive): Keyed =>
    mergedOverEach(outer, scope, {
      ...inner,
      clauseIn: (instance, taken) => clauseOverMap(output(instance), inner.noun, 'id', taken),
      entriesIn: (iteration, { oldKey }) => inCallee(iteration, call, oldKey).flatMap(inner.entries),
    });
  const keyed = read(from);
  return { ...keyed, oldKey: { ...keyed.oldKey, map: oldKeysFrom && read(oldKeysFrom).map } };
}

/** The lists of ids in all elements of a local value or an input, each keyed where it is written. */
function listsInAll(collection: Expression, scope: Scope): Keyed | undefined {
  const isWhole = collection.kind === 'reference' && collection.steps.length === 0;
  const { reference, names = [] } = isWhole ? { reference: collection } : (splatOver(collection) ?? {});
  const holdsLists = valuesIn(scope, collection)
    .flatMap(pairsOf)
    .some(({ value }) => isListValue(value) && isKnownAfterApply(value));
  const lists = reference && holdsLists ? keyedLists(reference, names, reference, scope) : undefined;
  if (!reference || !lists) return undefined;
  const whole = new Selection(reference, 0);
  const trace = valuesIn(scope, whole).some(isMapValue) ? stableMap : plainList;
  return mergedOverEach(trace(whole, { ...scope, isSet: false }), scope, {
    ...lists.sample,
    clauseIn: (element, taken) => clauseOverMap(withSteps(element, names), 'name', 'id', taken),
    entriesIn: (iteration, { oldKey }) => lists.entries(iteration, oldKey),
  });
}

/** The lists or maps that are the elements of a collection, joined without a look at how they are made. */
export function collectionsIn(collection: Expression, scope: Scope): Keyed | undefined {
  const keyed = listsInAll(collection, scope);
  if (keyed) return keyed;
  const outer = scope.tracer.trace(collection, { ...scope, flattens: false, isSet: false });
  const values = scope.iterations.flatMap(outer.entries).map(({ value }) => value);
  if (values.some(hasKeysKnownAfterApply)) return undefined;
  const areMaps = values.some(isMapValue);
  const key =
    areMaps || values.some(isKnownAfterApply)
      ? undefined
      : distinctItemKeyOf(new Selection(collection, undefined, [ANY]), values);
  if (!areMaps && !key) requirePositionsAsKeys(collection, scope, [ANY, ANY]);
  return mergedOverEach(outer, scope, {
    kind: areMaps ? 'map' : 'list',
    clauseIn: (element, taken) => {
      const clause = clauseOverMap(element, areMaps ? 'key' : 'i', 'id', taken);
      return key ? { ...clause, variables: clause.variables.slice(1), key: key.code(clause.element) } : clause;
    },
    entriesIn: (iteration, { value }) => entriesOf(value, (place, item) => key?.valueFor(iteration, item) ?? place),
  });
}
