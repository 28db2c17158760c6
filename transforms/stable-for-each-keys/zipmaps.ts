// `zipmap(IDS, OTHERS)`, where each id's key must come to stand for the element at the id's position.
import { type Expression, type Fragment, hcl } from 'tf-codemod';
import { copyOf, isSameCode, pairsOf, Selection, stepsIn } from '#analysis';
import { clauseOverMap, comprehension } from './clauses.js';
import { traceSelection } from './expressions.js';
import type { Keyed, MapCode, Scope } from './keyed.js';
import { oldKeyOf } from './old-key-lookup.js';
import { byProducerAtPosition } from './positions.js';
import { splatOf } from './producers.js';

/** The ids under their new keys, and the code for the other elements under the same keys. */
interface Paired {
  readonly source: Keyed;
  readonly map: MapCode;
}

/** `LIST[*].id` and `LIST[*].name` take the keys of the list. */
function splatsOfOneList(ids: Expression, others: Expression, scope: Scope): Paired | undefined {
  const [ours, theirs] = [ids, others].map(({ unwrapped: node }) => {
    const at = stepsIn(node).findIndex(({ kind }) => kind === 'splat');
    const steps = stepsIn(node).slice(at + 1);
    const isPlain = node.kind === 'reference' && at >= 0 && steps.every(({ kind }) => kind === 'attribute');
    return isPlain ? { list: new Selection(node, at), steps } : undefined;
  });
  if (!ours || !theirs || !isSameCode(ours.list, theirs.list)) return undefined;
  const list = traceSelection(ours.list, { ...scope, isSet: false });
  return { source: splatOf(list, ours.steps, scope), map: splatOf(list, theirs.steps, scope).map };
}

function byPosition(source: Keyed, ids: Expression, others: Expression, scope: Scope): Paired | undefined {
  const { inLoop } = source;
  if (!inLoop?.variable) return undefined;
  const map = (prefix?: Fragment): Fragment => {
    const clause = clauseOverMap(copyOf(ids), 'i', 'id', scope.taken);
    const key = inLoop.key(clause.key, clause.element);
    return comprehension({ ...clause, key }, prefix, hcl`${copyOf(others)}[${clause.key}]`);
  };
  return { source, map };
}

function paired(ids: Expression, others: Expression, scope: Scope): Paired | undefined {
  if (isSameCode(ids, others)) {
    const source = scope.tracer.trace(ids, scope);
    return { source, map: source.map };
  }
  const aligned = byProducerAtPosition(ids, scope);
  if (aligned) return byPosition(aligned, ids, others, scope);
  return splatsOfOneList(ids, others, scope) ?? byPosition(scope.tracer.trace(ids, scope), ids, others, scope);
}

export function zipmapOfIds(ids: Expression, others: Expression, scope: Scope): Keyed | undefined {
  const found = paired(ids, others, scope);
  if (!found) return undefined;
  const { source, map } = found;
  return {
    kind: 'id-map',
    names: source.names,
    noun: source.noun,
    map,
    entries: (iteration) => {
      const pairs = pairsOf(iteration.valueOf(others));
      return source
        .entries(iteration)
        .map((entry, i) => ({ ...entry, oldKey: entry.value, value: (pairs[i] ?? pairs[0] ?? entry).value }));
    },
    oldKey: map === source.map ? oldKeyOf(source, scope.taken) : { map: source.map },
  };
}
