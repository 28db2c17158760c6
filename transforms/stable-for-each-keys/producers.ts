import { type Block, type Expression, type Fragment, hcl, type Reference } from 'tf-codemod';
import {
  addressesIn,
  argumentOf,
  type ast,
  branchesOf,
  compareWithState,
  forEachOf,
  freeName,
  hasLateKeys,
  isSwitch,
  localValue,
  type ModuleInstance,
  noAgreement,
  siteRefusal,
  textOf,
  type Value,
} from '#analysis';
import { isReference } from '../shared/expressions.js';
import { addressOf, clauseOver, clauseOverMap, comprehension, copy, isSameCode, withSteps } from './code.js';
import { entriesOf, stableMap } from './collections.js';
import { traitsOf } from './distinct.js';
import { distinctIdentityIn, type Identity, identityIn } from './identity.js';
import type { Clause, Entry, Keyed, Scope } from './keyed.js';
import { instanceWord, namesFor, nounFor } from './names.js';
import { keysCollide, Refused, refused } from './refusals.js';
import { follow, type Turn, turnsAt, valueIn } from './turns.js';
import { isList, isSetValue, pairsOf } from './values.js';

/** The list that a block is counted by. */
interface CountedList {
  readonly list: Expression;
  /** A condition may leave the block with no instances, whatever the list holds. */
  readonly isSwitched: boolean;
}

/** The new keys are written from a producer's `count`, so no override may replace that. */
function countOf(block: Block): Expression | undefined {
  const count = block.attribute('count');
  const refusal = argumentOf(block, 'count')?.source === count?.source ? undefined : siteRefusal(block);
  if (refusal) throw new Refused(refusal);
  return count?.value;
}

function countedListOf(count: Expression | undefined, seen: Set<Expression> = new Set()): CountedList | undefined {
  if (!count || seen.has(count)) return undefined;
  seen.add(count);
  const inner = count.unwrapped;
  const branches = branchesOf(inner);
  if (branches) {
    const [only, other] = branches.filter(({ literal }) => literal !== 0);
    const found = other ? undefined : countedListOf(only, seen);
    return found && { ...found, isSwitched: true };
  }
  const local = localValue(inner);
  if (local) return countedListOf(local, seen);
  const list = inner.name === 'length' ? inner.elements().first()?.unwrapped : undefined;
  const isWhole = list && isReference(list) && (list.rawSteps.length === 0 || list.rawSteps[0]?.kind === 'splat-step');
  const sibling = isWhole ? list.module.block(list.address) : undefined;
  const theirs = sibling && countOf(sibling);
  return theirs ? countedListOf(theirs, seen) : list && { list, isSwitched: false };
}

/** The instances of a resource, data source or module call that has `count` or `for_each`. */
export function keyedInstances(reference: Reference, block: Block, scope: Scope): Keyed {
  const collection = { at: reference, syntax: addressOf(reference), code: block.ref() };
  if (scope.turns.some(({ instance }) => hasLateKeys(instance.valueOf(block.address)))) {
    throw refused(
      'producer-unstable',
      block,
      `The ids come from ${block.address}, whose own instances are known only after apply.`,
      `Give ${block.address} keys or a count that are known while planning, and run again.`,
    );
  }
  const count = countOf(block);
  const element = instanceWord(block);
  if (!count) {
    const forEach = forEachOf(block) as Expression;
    const noun = isReference(forEach.unwrapped) || forEach.name === 'toset' ? nounFor(forEach) : 'key';
    const clause = (taken: ReadonlySet<string>): Clause => clauseOverMap(block.ref(), noun, element, taken);
    return {
      ...stableMap(collection, scope),
      noun,
      clause,
      direct: { variable: noun, key: (variable) => variable },
      keyOf: (expression) => indexInto(block, expression),
    };
  }
  const counted = countedListOf(count);
  const lists = counted ? turnsAt(count).map((turn) => valueIn(turn, counted.list.syntax)) : [];
  const isIndexable = lists.some(isList) && !lists.some(isSetValue);
  const identity = counted && isIndexable ? identityIn({ node: counted.list }, lists) : undefined;
  if (counted && identity && !identity.repeats) return byList(reference, block, counted, identity, scope);
  if (counted && identity?.isElement) {
    throw keysCollide(
      counted.list,
      `${block.address} is counted by a list that holds one element twice`,
      'Give each element of the list a name of its own, or key the for_each by position and move its instances by hand.',
    );
  }
  if (counted && !isSwitch(count.syntax)) scope.tracer.warnOfPositions(counted.list);
  const clause = (taken: ReadonlySet<string>): Clause => clauseOverMap(block.ref(), 'i', element, taken);
  return {
    kind: 'list',
    names: namesFor(reference),
    noun: 'index',
    map: (prefix) => comprehension(clause(scope.taken), prefix),
    entries: ({ instance }) => entriesOf(instance.valueOf(block.address)),
    clause,
    direct: { variable: 'i', key: (variable) => variable },
    keyOf: (expression) => indexInto(block, expression),
  };
}

function byList(reference: Reference, block: Block, counted: CountedList, identity: Identity, scope: Scope): Keyed {
  const list = copy(counted.list);
  const keyAt = (index: Fragment): Fragment => identity.code(hcl`${list}[${index}]`);
  const clause = (taken: ReadonlySet<string>): Clause => {
    if (counted.isSwitched) {
      const over = clauseOverMap(block.ref(), 'i', instanceWord(block), taken);
      return { ...over, key: keyAt(over.key) };
    }
    const index = freeName('i', taken);
    const item = freeName(nounFor(counted.list), new Set([...taken, index]));
    const element = hcl`${block.ref()}[${hcl.raw(index)}]`;
    return { variables: [index, item], collection: list, key: identity.code(hcl.raw(item)), element };
  };
  const entries = (turn: Turn): Entry[] => {
    const { instance } = turn;
    const items = pairsOf(instance.evaluate(counted.list.syntax));
    return entriesOf(instance.valueOf(block.address), (position) => {
      const item = items[Number(textOf(position) ?? 0)] ?? items[0];
      return item ? confirmed(instance, block, position, identity.of(turn, item.value)) : position;
    });
  };
  return {
    kind: 'list',
    names: namesFor(reference),
    noun: identity.noun ?? nounFor(counted.list),
    map: (prefix) => comprehension(clause(scope.taken), prefix),
    entries,
    clause,
    direct: { variable: 'i', key: keyAt },
    keyOf: (expression) => {
      const index = indexInto(block, expression);
      return index && keyAt(index);
    },
  };
}

/** `range(length(LIST))`, where each position stands for the element that is there. */
export function positionsIn(range: Expression, scope: Scope): Keyed | undefined {
  const [length, other] = range.name === 'range' ? range.elements() : [];
  const list = other ? undefined : countedListOf(length)?.list;
  const lists = list ? scope.turns.map((turn) => valueIn(turn, list.syntax)) : [];
  const identity =
    list && lists.some(isList) && !lists.some(isSetValue) ? distinctIdentityIn({ node: list }, lists) : undefined;
  if (!list || !identity) return undefined;
  const keyAt = (index: Fragment): Fragment => identity.code(hcl`${copy(list)}[${index}]`);
  const index = freeName('i', scope.taken);
  const element = hcl.raw(index);
  return {
    kind: 'list',
    names: namesFor(list),
    noun: identity.noun ?? nounFor(list),
    map: (prefix) =>
      comprehension({ variables: [index], collection: copy(range), key: keyAt(element), element }, prefix),
    entries: (turn) => {
      const items = pairsOf(valueIn(turn, list.syntax));
      return entriesOf(valueIn(turn, range.syntax), (position) => {
        const item = items[Number(textOf(position) ?? 0)];
        return item ? identity.of(turn, item.value) : position;
      });
    },
    direct: { variable: undefined, key: (_, position) => keyAt(position) },
  };
}

/** A key that may rest on an overridden default is certain once state shows that the instance was made from it. */
function confirmed(instance: ModuleInstance, block: Block, position: Value, key: Value): Value {
  const state = instance.readsState ? instance.deployment?.state : undefined;
  const repetition = state && instance.expand(block.address).instances[Number(textOf(position))];
  const declaration = instance.module.block(block.address);
  if (!state || !repetition || !declaration || key.kind === 'unknown') return key;
  const agreement = noAgreement();
  compareWithState(instance, declaration, repetition, agreement, (each) => addressesIn(each).has('count.index'));
  return agreement.matches > 0 && agreement.mismatches.length === 0 ? { ...key, marks: state.marks } : key;
}

/** The `k` of `BLOCK[k].id`. */
function indexInto(block: Block, expression: Expression): Fragment | undefined {
  const [step] = isReference(expression) && expression.address === block.address ? expression.rawSteps : [];
  return step?.kind === 'index-step' ? copy(expression.child(step.key)) : undefined;
}

/** The same keys, with the steps after a splat taken from each element. */
export function splatOf(source: Keyed, splat: Expression, steps: readonly ast.Step[], scope: Scope): Keyed {
  const clause = (taken: ReadonlySet<string>): Clause => {
    const over = clauseOver(source, 'item', taken);
    return { ...over, element: withSteps(over.element, splat, steps) };
  };
  const tail = (owner: Expression, some: readonly ast.Step[]): Fragment => withSteps(hcl`x`, owner, some);
  return {
    kind: 'list',
    names: source.names,
    noun: source.noun,
    isComposite: source.isComposite,
    map: (prefix) => comprehension(clause(scope.taken), prefix),
    entries: (turn) =>
      source.entries(turn).map(({ key, value, oldKey }) => {
        const element = follow(turn, value, steps);
        return { key, oldKey, value: element, traits: traitsOf(turn, value, steps) };
      }),
    clause,
    direct: source.direct?.variable === undefined || source.kind !== 'list' ? undefined : source.direct,
    keyOf: (element) =>
      isReference(element) && isSameCode(tail(element, element.rawSteps.slice(1)), tail(splat, steps))
        ? source.keyOf?.(element)
        : undefined,
  };
}
