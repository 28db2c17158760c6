// The instances of a block, which make the ids.
import { type Block, type Expression, type Fragment, hcl, type Reference, type TraversalStep } from 'tf-codemod';
import {
  arePositional,
  argumentOf,
  type CountedList,
  confirmationOfIndex,
  copyOf,
  countedListOf,
  distinctItemKeyOf,
  forEachOf,
  hasKeysKnownAfterApply,
  type ItemKey,
  type Iteration,
  isSameCode,
  itemKeyOf,
  iterationsForAnyInput,
  mayHaveSeveral,
  namesFor,
  nounFor,
  pairsOf,
  Selection,
  textOf,
  underlyingValue,
  type Value,
  withSteps,
} from '#analysis';
import { clauseOver, clauseOverMap, comprehension, listByClause } from './clauses.js';
import { keyVariable, stableMap } from './collections.js';
import { entriesOf, type Keyed, type Scope, valuesIn } from './keyed.js';
import { instanceWord } from './names.js';
import { keysCollide, noKey, refused, requireEditable } from './refusals.js';

/** The new keys are written from a producer's `count`, so no override may replace that. */
function countOf(block: Block): Expression | undefined {
  const count = block.attribute('count');
  const effective = argumentOf(block, 'count');
  if (!isSameCode(effective?.value, count?.value)) requireEditable(block);
  return count?.value;
}

/** The instances of a resource, data source or module call that has `count` or `for_each`. */
export function keyedInstances(reference: Reference, block: Block, scope: Scope): Keyed {
  const instances = new Selection(reference, 0);
  if (valuesIn(scope, instances).some(hasKeysKnownAfterApply)) {
    throw refused(
      'producer-unstable',
      block,
      `The ids come from ${block.address}, whose own instances are known only after apply.`,
      `Give ${block.address} keys or a count that are known while planning, and run again.`,
    );
  }
  const count = countOf(block);
  const keyOf: Keyed['keyOf'] = (element) => {
    const [step] = element.kind === 'reference' && element.address === block.address ? element.steps : [];
    return step?.kind === 'index' ? copyOf(step.key) : undefined;
  };
  if (!count) {
    const forEach = forEachOf(block) as Expression;
    const noun = forEach.unwrapped.kind === 'reference' || forEach.name === 'toset' ? nounFor(forEach) : 'key';
    const clause: Keyed['clause'] = (taken) => clauseOverMap(block.ref(), noun, instanceWord(block), taken);
    return { ...stableMap(instances, scope), noun, clause, inLoop: keyVariable(noun), keyOf };
  }

  const byPosition: Keyed = {
    ...listByClause(scope, (taken) => clauseOverMap(block.ref(), 'i', instanceWord(block), taken)),
    names: namesFor(reference),
    noun: 'index',
    entries: (iteration) => entriesOf(iteration.valueOf(instances)),
    inLoop: keyVariable('i'),
    keyOf,
  };
  const counted = countedListOf(count, countOf);
  if (!counted) return byPosition;
  const lists = iterationsForAnyInput(count).map((iteration) => iteration.valueOf(counted.list));
  const key = arePositional(lists) ? itemKeyOf(new Selection(counted.list), lists) : undefined;
  if (key && !key.repeats) return byCountedList(byPosition, block, counted, key, scope);
  if (key && key.noun === undefined) {
    throw keysCollide(
      counted.list,
      `${block.address} is counted by a list that holds one element twice`,
      'Give each element of the list a name of its own, or key the for_each by position and move its instances by hand.',
    );
  }
  if (mayHaveSeveral(block)) throw noKey(counted.list);
  return byPosition;
}

/** Each instance takes the key of the item at its position. */
function byCountedList(
  byPosition: Keyed,
  block: Block,
  { list, isSwitched }: CountedList,
  key: ItemKey,
  scope: Scope,
): Keyed {
  const keyAt = (index: Fragment): Fragment => key.code(hcl`${copyOf(list)}[${index}]`);
  return {
    ...listByClause(scope, (taken) => {
      if (isSwitched) {
        const clause = clauseOver(byPosition, 'item', taken);
        return { ...clause, key: keyAt(clause.key) };
      }
      const clause = clauseOverMap(copyOf(list), 'i', nounFor(list), taken);
      return { ...clause, key: key.code(clause.element), element: hcl`${block.ref()}[${clause.key}]` };
    }),
    names: byPosition.names,
    noun: key.noun ?? nounFor(list),
    entries: (iteration) => {
      const items = pairsOf(iteration.valueOf(list));
      return byPosition.entries(iteration).map((entry) => {
        const item = items[Number(textOf(entry.key) ?? 0)] ?? items[0];
        return item
          ? { ...entry, key: confirmed(iteration, block, entry.key, key.valueFor(iteration, item.value)) }
          : entry;
      });
    },
    inLoop: { variable: 'i', key: keyAt },
    keyOf: (element) => {
      const index = byPosition.keyOf?.(element);
      return index && keyAt(index);
    },
  };
}

/** A key that may rest on an overridden default is certain once state shows that the instance was made from it. */
function confirmed({ instance }: Iteration, block: Block, position: Value, key: Value): Value {
  const marks = key.kind === 'unknown' ? undefined : confirmationOfIndex(instance, block, Number(textOf(position)));
  return marks ? { ...key, marks } : key;
}

/** `range(length(LIST))`, where each position stands for the element that is there. */
export function positionsIn(range: Expression, scope: Scope): Keyed | undefined {
  const [length, other] = range.name === 'range' ? range.elements() : [];
  const list = other ? undefined : countedListOf(length, countOf)?.list;
  const lists = list ? valuesIn(scope, list) : [];
  const key = list && arePositional(lists) ? distinctItemKeyOf(new Selection(list), lists) : undefined;
  if (!list || !key) return undefined;
  const keyAt = (index: Fragment): Fragment => key.code(hcl`${copyOf(list)}[${index}]`);
  return {
    kind: 'list',
    names: namesFor(list),
    noun: key.noun ?? nounFor(list),
    map: (prefix) => {
      const clause = clauseOverMap(copyOf(range), '_', 'i', scope.taken);
      return comprehension({ ...clause, variables: clause.variables.slice(1), key: keyAt(clause.element) }, prefix);
    },
    entries: (iteration) => {
      const items = pairsOf(iteration.valueOf(list));
      return entriesOf(iteration.valueOf(range), (position) => {
        const item = items[Number(textOf(position) ?? 0)];
        return item ? key.valueFor(iteration, item.value) : position;
      });
    },
    inLoop: { key: (_, position) => keyAt(position) },
  };
}

/** The same keys, with the steps after a splat taken from each element. */
export function splatOf(source: Keyed, steps: readonly TraversalStep[], scope: Scope): Keyed {
  return {
    ...listByClause(scope, (taken) => {
      const clause = clauseOver(source, 'item', taken);
      return { ...clause, element: withSteps(clause.element, steps) };
    }),
    names: source.names,
    noun: source.noun,
    isComposite: source.isComposite,
    entries: (iteration) =>
      source.entries(iteration).map(({ key, value, oldKey }) => {
        return {
          key,
          oldKey,
          value: iteration.follow(value, steps),
          madeOf: [underlyingValue(iteration, value, steps)],
        };
      }),
    inLoop: source.inLoop?.variable && source.kind === 'list' ? source.inLoop : undefined,
    keyOf: (element) =>
      element.kind === 'reference' && isSameCode(withSteps(hcl`x`, element.steps.slice(1)), withSteps(hcl`x`, steps))
        ? source.keyOf?.(element)
        : undefined,
  };
}
