// Collections that a function makes of others.
import { type Call, type Expression, type Fragment, hcl } from 'tf-codemod';
import { copyOf, factsOf, freeName, KEY, keepsElements, repeatsIn } from '#analysis';
import { clauseOver, comprehension, listByClause } from './clauses.js';
import { isListLike, joinedArguments, product } from './joins.js';
import { requireDistinctIds } from './key-checks.js';
import type { Keyed, Scope } from './keyed.js';
import { Loop, nestedLoop } from './loops.js';
import { zipmapOverSet } from './named-objects.js';
import { collectionsIn, outputsOfAll } from './nested.js';
import { oldKeyOf } from './old-key-lookup.js';
import { sharedIds, unknownFilter } from './refusals.js';
import { zipmapOfIds } from './zipmaps.js';

export function traceCall(call: Call, scope: Scope): Keyed | undefined {
  const { passes, omits, skipsElements, gives } = factsOf(call);
  const [first, second] = call.args;
  if (!first || (call.expands && second)) return undefined;
  if (call.name === 'merge') return merge(call, first, scope);
  if (call.expands) return call.name === 'concat' ? spread(first, scope) : undefined;
  if (omits === 'unmatched') throw unknownFilter(call, 'which ids are equal');
  if (keepsElements(call) || skipsElements === 'blank' || (call.name === 'try' && isSafeSplat(first.unwrapped)))
    return sameElements(call, first, scope);
  if (passes === 'product') return product(call, scope);
  if (passes === 'keys') return keys(first, scope);
  if (passes === 'entries')
    return second && (zipmapOverSet(call, first, second, scope) ?? zipmap(call, first, second, scope));
  if (passes === 'first' && gives === 'map') return tomap(first, scope);
  if (call.name === 'values') return values(first, scope);
  return call.name === 'formatlist' ? formatlist(call, scope) : undefined;
}

/** The function changes the order or the type, so a position in its result is none in its argument. */
function reordered(keyed: Keyed, kind: Keyed['kind']): Keyed {
  return { ...keyed, kind, inLoop: undefined, converted: undefined };
}

/** The result has the elements of its arguments, which keep their keys. */
function sameElements(call: Call, first: Expression, scope: Scope): Keyed {
  const { passes, omits, skipsElements, gives } = factsOf(call);
  const dropsRepeats = omits === 'repeats';
  const inner = {
    ...scope,
    isSet: scope.isSet || dropsRepeats,
    flattens: scope.flattens || passes === 'flattened',
    dropsBlanks: scope.dropsBlanks || skipsElements === 'blank',
  };
  const keyed = passes === 'all-elements' ? joinedArguments(call, inner) : scope.tracer.trace(first, inner);
  if (dropsRepeats) requireDistinctIds(call, keyed, scope.iterations);
  if (gives !== 'set') return reordered(keyed, 'list');
  const { inLoop } = keyed;
  return { ...reordered(keyed, 'set'), converted: inLoop?.variable ? { list: copyOf(first), inLoop } : undefined };
}

/** A splat over a declared block cannot fail, and `try()` would hide its length until the apply. */
function isSafeSplat(list: Expression): boolean {
  if (list.kind !== 'reference' || !list.module.block(list.address)?.has('count')) return false;
  const [splat, attribute, more] = list.steps;
  return splat?.kind === 'splat' && attribute?.kind === 'attribute' && !more;
}

/** The collections in a list, joined: the argument of `merge(LIST...)` or `concat(LIST...)`. */
function spread({ unwrapped: list }: Expression, scope: Scope): Keyed | undefined {
  if (list.kind === 'tuple') return joinedArguments(list, scope);
  if (list.kind === 'for' && !list.key) return nestedLoop(new Loop(list, scope), false);
  const [only] = list.elements();
  if (only && (list.name === 'flatten' || list.name === 'tolist')) return spread(only, scope);
  return outputsOfAll(list, scope) ?? collectionsIn(list, scope);
}

/** In a map, as in a set, equal keys count once. */
function requireDistinctKeys(call: Call, keyed: Keyed, [repeat]: readonly Expression[], scope: Scope): Keyed {
  if (repeat) throw sharedIds(repeat);
  requireDistinctIds(call, keyed, scope.iterations);
  return reordered(keyed, keyed.kind);
}

function merge(call: Call, first: Expression, scope: Scope): Keyed | undefined {
  const lacksDots = !call.expands && call.args.length === 1 && isListLike(first, scope);
  const keyed = call.expands || lacksDots ? spread(first, scope) : joinedArguments(call, scope);
  if (!keyed || !lacksDots)
    return keyed && requireDistinctKeys(call, keyed, repeatsIn({ node: call, items: [KEY] }), scope);
  scope.tracer.warnOfRepair(call);
  return { ...keyed, isRepair: true };
}

function keys(map: Expression, scope: Scope): Keyed | undefined {
  const source = scope.tracer.trace(map, scope);
  const { fromValue, map: oldKeys } = oldKeyOf(source, scope.taken);
  const viaValues = (prefix?: Fragment): Fragment => {
    const clause = clauseOver(source, 'item', scope.taken);
    return comprehension(clause, prefix, fromValue?.(clause.element));
  };
  const code = fromValue ? viaValues : oldKeys;
  const entries: Keyed['entries'] = (iteration) =>
    source.entries(iteration).map((entry) => ({ ...entry, value: entry.oldKey }));
  return code && { kind: 'list', names: source.names, noun: source.noun, map: code, entries };
}

function values(map: Expression, scope: Scope): Keyed | undefined {
  if (scope.flattens) return collectionsIn(map, scope);
  const source = scope.tracer.trace(map, scope);
  return {
    ...reordered(source, 'list'),
    entries: (iteration) =>
      source.entries(iteration).map((entry) => ({ ...entry, madeOf: [entry.value], keepsKey: false })),
  };
}

function zipmap(call: Call, ids: Expression, others: Expression, scope: Scope): Keyed | undefined {
  const keyed = zipmapOfIds(ids, others, scope);
  return keyed && requireDistinctKeys(call, keyed, repeatsIn({ node: ids }), scope);
}

/** `formatlist()` over one list, as a `format()` of each element. */
function formatlist({ args }: Call, scope: Scope): Keyed | undefined {
  const [list, other] = args.filter((arg) => isListLike(arg, scope));
  if (!list || other) return undefined;
  const source = scope.tracer.trace(list, { ...scope, flattens: false });
  const format = (element: Fragment): Fragment =>
    hcl`format(${args.map((arg) => (arg === list ? element : copyOf(arg)))})`;
  const name = freeName('id', scope.taken);
  const formatted = format(hcl.raw(name));
  return {
    ...listByClause(scope, (taken) => {
      const clause = clauseOver(source, 'id', taken);
      return { ...clause, element: format(clause.element) };
    }),
    names: source.names,
    noun: source.noun,
    isComposite: source.isComposite,
    entries: (iteration) =>
      source.entries(iteration).map((entry) => {
        return { ...entry, value: iteration.with({ [name]: entry.value }).valueOf(formatted), keepsKey: false };
      }),
  };
}

/** The call stays, since it gives the values one type. */
function tomap(map: Expression, scope: Scope): Keyed {
  const keyed = scope.tracer.trace(map, scope);
  return { ...keyed, map: (prefix) => hcl`tomap(${keyed.map(prefix)})`, isReference: false, clause: undefined };
}
