import { type Expression, type Fragment, hcl } from 'tf-codemod';
import { type ast, deepMarks, describeOrigins, isLate, stringValue, textOf, type Value } from '#analysis';
import { edited, prefixed, swap } from './code.js';
import { Fingerprints } from './distinct.js';
import { type Entry, isSequence, type Keyed, type Scope, under } from './keyed.js';
import { descend } from './named-values.js';
import { unknownFilter, untraceable } from './refusals.js';
import { bySubscript } from './subscripts.js';
import { type Turn, valueIn } from './turns.js';
import { isEmpty } from './unfiltered.js';
import { commonFromValue, oldKeyOf } from './ways-back.js';

/** `c ? A : B`, with a map for the collection at `path` in each result. */
export function conditional(node: Expression, scope: Scope, path: readonly string[] = []): Keyed {
  const { condition, whenTrue, whenFalse } = node.syntax as ast.Conditional;
  const late = scope.turns.map((turn) => valueIn(turn, condition)).find(isLate);
  if (late) throw unknownFilter(node.child(condition), describeOrigins(deepMarks(late), 'resource', 'data'));
  const results = [whenTrue, whenFalse].map((syntax, i) => {
    const branch = node.child(syntax);
    const isTaken = (verdict: Value): boolean => verdict.kind !== 'bool' || verdict.value === (i === 0);
    const found = descend(branch, path);
    const isNull = found.value.literal === null;
    const keyed =
      isNull || isEmpty(found.value.syntax) ? undefined : scope.tracer.trace(found.value, scope, found.path);
    return { branch, isTaken, keyed, none: isNull ? 'null' : '{}' };
  });
  const [ones = [], others = []] = results.map(({ branch, keyed }) =>
    keyed ? formsOf(keyed, path.length === 0 ? branch : undefined, scope) : [],
  );
  const aligned = inStep(node, ones, others, scope);
  const branches = results.map((result, i) => ({ ...result, keyed: aligned[i] }));
  const traced = branches.flatMap(({ keyed }) => keyed ?? []);
  const [first, second] = traced;
  if (!first) throw untraceable(node, 'both results are empty');
  const code = (mapOf: (keyed: Keyed) => Fragment | undefined): Fragment =>
    edited(
      node,
      branches.map(({ branch, keyed, none }) => swap(branch, (keyed && mapOf(keyed)) ?? none)),
    );
  const ways = traced.map((keyed) => oldKeyOf(keyed, scope.taken));
  return {
    kind: second && second.kind !== first.kind && first.kind === 'map' ? second.kind : first.kind,
    names: first.names,
    noun: second && second.noun !== first.noun ? 'key' : first.noun,
    isComposite: first.isComposite,
    isRepair: traced.every(({ isRepair }) => isRepair),
    map: (prefix) => code((keyed) => keyed.map(prefix)),
    entries: (turn) => {
      const verdict = valueIn(turn, condition);
      const taken = branches.filter(({ isTaken, keyed }) => keyed && isTaken(verdict));
      // Two results that may each be taken never meet in one map, and state has the keys of only one.
      if (taken.length < 2) return taken[0]?.keyed?.entries(turn) ?? [];
      return taken
        .flatMap(({ keyed }) => keyed?.entries(turn) ?? [])
        .map((entry) => ({ ...entry, key: verdict, traits: [{ ...verdict }] }));
    },
    oldKey: {
      fromValue: commonFromValue(ways),
      isPortable: ways.every(({ isPortable }) => isPortable),
      map: ways.every(({ map }) => map)
        ? (prefix) => code((keyed) => oldKeyOf(keyed, scope.taken).map?.(prefix))
        : undefined,
    },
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
function inStep(at: Expression, ones: readonly Keyed[], others: readonly Keyed[], scope: Scope): (Keyed | undefined)[] {
  if (ones.length === 0 || others.length === 0) return [ones[0], others[0]];
  const turns = scope.turns.filter(({ instance }) => instance.deployment);
  for (const one of ones) {
    const other = others.find((each) => turns.every((turn) => haveSameKeys(one, each, turn)));
    if (other) return [one, other];
  }
  throw untraceable(at, 'an id that both results of the condition hold would have another key in each');
}

function haveSameKeys(one: Keyed, other: Keyed, turn: Turn): boolean {
  const prints = new Fingerprints();
  const idOf = (keyed: Keyed, entry: Entry): string => prints.of(isSequence(keyed) ? entry.value : entry.oldKey);
  const keys = new Map(one.entries(turn).map((entry) => [idOf(one, entry), textOf(entry.key)]));
  return other.entries(turn).every((entry) => {
    const [ours, theirs] = [keys.get(idOf(other, entry)), textOf(entry.key)];
    return ours === undefined || theirs === undefined || ours === theirs;
  });
}

function withPrefix(keyed: Keyed, name: string): Keyed {
  const { fromValue, isPortable, map } = keyed.oldKey ?? {};
  return {
    kind: keyed.kind === 'map' ? 'id-map' : keyed.kind,
    names: keyed.names,
    noun: 'key',
    isComposite: true,
    map: (prefix) => keyed.map(prefixed(prefix, hcl`${name}`)),
    entries: (turn) => keyed.entries(turn).map((entry) => under(stringValue(name), entry)),
    oldKey: { fromValue, isPortable, map: map && ((prefix) => map(prefixed(prefix, hcl`${name}`))) },
  };
}
