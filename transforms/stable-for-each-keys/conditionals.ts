import type { Expression, Fragment } from 'tf-codemod';
import { type ast, deepMarks, describeOrigins, type Value } from '#analysis';
import { isLate } from '../shared/values.js';
import { edited, swap } from './code.js';
import type { Keyed, Scope } from './keyed.js';
import { unknownFilter, untraceable } from './refusals.js';
import { valueIn } from './turns.js';
import { isEmpty } from './unfiltered.js';
import { commonFromValue, oldKeyOf } from './ways-back.js';

/** `c ? A : B`, with a map for each result. */
export function conditional(node: Expression, scope: Scope): Keyed {
  const { condition, whenTrue, whenFalse } = node.syntax as ast.Conditional;
  const late = scope.turns.map((turn) => valueIn(turn, condition)).find(isLate);
  if (late) throw unknownFilter(node.child(condition), describeOrigins(deepMarks(late), 'resource', 'data'));
  const branches = [whenTrue, whenFalse].map((syntax, i) => {
    const branch = node.child(syntax);
    const isTaken = (verdict: Value): boolean => verdict.kind !== 'bool' || verdict.value === (i === 0);
    return { branch, isTaken, keyed: isEmpty(syntax) ? undefined : scope.tracer.trace(branch, scope) };
  });
  const traced = branches.flatMap(({ keyed }) => keyed ?? []);
  const [first, second] = traced;
  if (!first) throw untraceable(node, 'both results are empty');
  const code = (mapOf: (keyed: Keyed) => Fragment | undefined): Fragment =>
    edited(
      node,
      branches.map(({ branch, keyed }) => swap(branch, (keyed && mapOf(keyed)) ?? '{}')),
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
