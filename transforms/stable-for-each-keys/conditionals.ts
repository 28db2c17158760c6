import { type Conditional, type Expression, hcl } from 'tf-codemod';
import {
  copyOf,
  Fingerprints,
  isEmptyCollection,
  type Iteration,
  outlinesOf,
  prefixed,
  stringValue,
  textOf,
  writtenPart,
} from '#analysis';
import { type Entry, isSequence, type Keyed, type MapCode, type Scope, under, valuesIn } from './keyed.js';
import { type Combine, commonLookup } from './old-key-lookup.js';
import { requireKnownCondition, untraceable } from './refusals.js';
import { bySubscript } from './subscripts.js';

/** `c ? A : B`, with a map for the collection at `path` in each result. */
export function traceConditional(node: Conditional, path: readonly string[], scope: Scope): Keyed {
  const { condition } = node;
  requireKnownCondition(condition, valuesIn(scope, condition));
  const branches = [node.whenTrue, node.whenFalse].map((branch) => {
    const found = writtenPart(branch, path);
    const isNull = found.value.literal === null;
    const keyed =
      isNull || isEmptyCollection(found.value) ? undefined : scope.tracer.trace(found.value, scope, found.path);
    return { branch, keyed, otherwise: isNull ? 'null' : '{}' };
  });
  const [ones = [], others = []] = branches.map(({ branch, keyed }) =>
    keyed ? formsOf(keyed, path.length === 0 ? branch : undefined, scope) : [],
  );
  const results = agreeingForms(node, ones, others, scope);
  const traced = results.filter((keyed) => keyed !== undefined);
  const [first, second] = traced;
  if (!first) throw untraceable(node, 'both results are empty');
  const choose: Combine = (mapOf, prefix) =>
    copyOf(
      node,
      branches.map(({ branch, otherwise }, i) => ({
        node: branch,
        code: results[i] ? mapOf(results[i])(prefix) : otherwise,
      })),
    );
  return {
    kind: second && first.kind === 'map' ? second.kind : first.kind,
    names: first.names,
    noun: second && second.noun !== first.noun ? 'key' : first.noun,
    isComposite: first.isComposite,
    isRepair: traced.every(({ isRepair }) => isRepair),
    map: (prefix) => choose(({ map }) => map, prefix),
    entries: (iteration) => {
      const verdict = iteration.valueOf(condition);
      const possible = verdict.kind === 'bool' ? [results[verdict.value ? 0 : 1]] : traced;
      const entries = possible.flatMap((keyed) => keyed?.entries(iteration) ?? []);
      // Two results that may each be taken never meet in one map, and state has the keys of only one.
      return possible.length < 2
        ? entries
        : entries.map((entry) => ({ ...entry, key: verdict, madeOf: [{ ...verdict }] }));
    },
    oldKey: commonLookup(traced, scope.taken, choose),
  };
}

/**
 * The ways to key one result, the plainest first. In `c ? concat(A, B) : A`, the second result needs the name that `A`
 * has in the first; in `c ? [R[0].id] : R[*].id`, the first needs the key that `R[0]` has in the second.
 */
function formsOf(keyed: Keyed, branch: Expression | undefined, scope: Scope): Keyed[] {
  const subscripted = branch && scope.isSet ? bySubscript(branch.unwrapped, scope) : undefined;
  return [keyed, ...keyed.names.map((name) => withPrefix(keyed, name)), ...(subscripted ? [subscripted] : [])];
}

/** An id that both results hold must have one key in both, or flipping the condition would replace its instance. */
function agreeingForms(at: Expression, ones: Keyed[], others: Keyed[], scope: Scope): (Keyed | undefined)[] {
  if (ones.length === 0 || others.length === 0) return [ones[0], others[0]];
  const deployed = scope.iterations.filter(({ instance }) => instance.deployment);
  const iterations = deployed.length > 0 ? deployed : scope.iterations;
  for (const one of ones) {
    const other = others.find((each) => iterations.every((iteration) => haveSameKeys(one, each, iteration)));
    if (other) return [one, other];
  }
  throw untraceable(at, 'an id that both results of the condition hold would have another key in each');
}

function haveSameKeys(one: Keyed, other: Keyed, iteration: Iteration): boolean {
  const prints = new Fingerprints();
  const idOf = (keyed: Keyed, entry: Entry): string => prints.of(isSequence(keyed) ? entry.value : entry.oldKey);
  const keys = new Map(one.entries(iteration).map((entry) => [idOf(one, entry), entry.key]));
  return other.entries(iteration).every((entry) => {
    const [ours, theirs] = [keys.get(idOf(other, entry)), entry.key];
    if (!ours || (ours.kind === 'unknown') !== (theirs.kind === 'unknown')) return true;
    // Of two keys that we do not know, we still see the prefixes.
    return ours.kind === 'unknown'
      ? outlinesOf(ours).join() === outlinesOf(theirs).join()
      : textOf(ours) === textOf(theirs);
  });
}

function withPrefix(keyed: Keyed, name: string): Keyed {
  const { fromValue, isPortable, map } = keyed.oldKey ?? {};
  const named =
    (code: MapCode): MapCode =>
    (prefix) =>
      code(prefixed(prefix, hcl`${name}`));
  return {
    kind: keyed.kind === 'map' ? 'id-map' : keyed.kind,
    names: keyed.names,
    noun: 'key',
    isComposite: true,
    map: named(keyed.map),
    entries: (iteration) => keyed.entries(iteration).map((entry) => under(stringValue(name), entry)),
    oldKey: { fromValue, isPortable, map: map && named(map) },
  };
}
