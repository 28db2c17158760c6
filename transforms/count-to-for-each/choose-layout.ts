import type { Expression, Module } from 'tf-codemod';
import {
  addTo,
  cached,
  contradict,
  evaluateIn,
  isAlwaysEvaluated,
  itemsOf,
  type ModuleInstance,
  type Outcomes,
  outcomesOf,
} from '#analysis';
import type { IndexUse } from './count-index-uses.js';
import { shapeOfBlock } from './find-shape.js';
import { type Layout, leavesOf } from './layout.js';
import { inOrderOfPositions } from './list-order.js';
import { argumentTo, type List, listAt } from './lists.js';
import { isOne, listsIn, type Shape, shapeId, shapesIn } from './shape.js';
import { type Site, sitesOf } from './sites.js';

type Choice = Extract<Shape, { kind: 'choice' }>;

const usesByShape = new WeakMap<Module, Map<string, IndexUse[]>>();

/** The uses of the position in every block that has this number of instances. They decide together, to get the same keys. */
function usesWith(module: Module, shape: Shape): readonly IndexUse[] {
  const index = cached(usesByShape, module, () => {
    const uses = new Map<string, IndexUse[]>();
    for (const site of sitesOf(module).values()) for (const use of site.uses) addTo(uses, shapeId(site.shape), use);
    return uses;
  });
  return index.get(shapeId(shape)) ?? [];
}

function listsReadBy(use: IndexUse): List[] {
  if (use.kind === 'position') return [];
  return use.kind === 'item' ? [use.list] : listsIn(shapeOfBlock(use.sibling));
}

/** Whether a use fails the plan at a position past the end of a list, so that no count can be larger than that. */
function bounds(use: IndexUse, list: List): boolean {
  if (use.kind === 'position' || use.wraps || !isAlwaysEvaluated(use.index)) return false;
  // A `for_each` may filter out the positions at which it would fail.
  if (use.index.kind !== 'reference' || use.index.address !== 'count.index') return false;
  if (use.kind === 'item') return use.list.id === list.id;
  return shapesIn(shapeOfBlock(use.sibling)).every((part) =>
    part.kind === 'list' ? part.list.id === list.id : /^(none|choice|scaled)$/.test(part.kind),
  );
}

/** What is known where a part of a count is used. */
interface Surroundings {
  /** The uses of the position in the blocks that then have this many instances. */
  readonly uses: readonly IndexUse[];
  /** The lists of the nearest part that has any. */
  readonly lists: readonly List[];
  readonly outcomes: Outcomes;
}

/** Decides which keys a site's instances get for each part of its count. */
export function layoutOf(site: Site, instances: readonly ModuleInstance[]): Layout {
  const { module } = site.block;
  const ordered = (list: List): List => inOrderOfPositions(site, list, instances);
  const hasItems = (list: List): boolean =>
    instances.some((instance) => {
      const value = evaluateIn(instance, list.expression);
      return instance.deployment !== undefined && (value.kind === 'unknown' || itemsOf(value).length > 0);
    });

  const layOut = (shape: Shape, outer: Surroundings): Layout => {
    if (shape.kind === 'none') return { kind: 'empty' };
    if (shape.kind === 'list') return { kind: 'all', list: ordered(shape.list) };
    const own = listsIn(shape);
    const uses = [...outer.uses, ...usesWith(module, shape)];
    const lists = own.length > 0 ? own : outer.lists;
    const here = { uses, lists, outcomes: outer.outcomes };
    const bound = lists.find((list) => uses.some((use) => bounds(use, list)));
    const isRead = ({ id }: List): boolean => uses.flatMap(listsReadBy).some((read) => read.id === id);

    switch (shape.kind) {
      case 'scaled':
        return { kind: 'scaled', count: shape.count, part: layOut(shape.part, here) };
      case 'choice':
        return layOutChoice(shape, here, own.length > 0 ? bound : undefined);
      case 'indexed':
      case 'number': {
        const { count } = shape;
        if (isOne(count)) return { kind: 'shared' };
        const list = shape.kind === 'indexed' ? shape.list : (bound ?? lists.find(isRead));
        if (!list) return { kind: 'numbered', count };
        return { kind: bound ? 'first' : 'padded', list: ordered(list), count, origin: 'number' };
      }
      default: {
        const inUse = lists.filter(hasItems);
        const list = bound ?? inUse.find(isRead) ?? inUse[0] ?? (lists[0] as List);
        const isOperand = shape.parts.some((part) => part.kind === 'list' && part.list.id === list.id);
        const origin = shape.kind === 'computed' || isOperand ? shape.kind : 'number';
        const kind = bound || origin === 'min' ? 'first' : 'padded';
        return { kind, list: ordered(list), count: shape.count, origin };
      }
    }
  };

  const layOutChoice = (shape: Choice, here: Surroundings, bound: List | undefined): Layout => {
    const { condition, count, parts } = shape;
    const [whenTrue, whenFalse] = parts;
    if (whenTrue.kind === 'list' && whenFalse.kind === 'none' && testsForItems(condition, whenTrue.list))
      return layOut(whenTrue, here);
    const cases = [true, false].map((holds) => outcomesOf(condition, holds)) as [Outcomes, Outcomes];
    const branch = (i: 0 | 1): Layout => layOut(parts[i], { ...here, outcomes: [...here.outcomes, ...cases[i]] });
    // A sibling's count may repeat a condition that this one has settled already.
    for (const i of [0, 1] as const)
      if (contradict(cases[i === 0 ? 1 : 0], here.outcomes) && listsIn(parts[i]).length > 0) return branch(i);

    const choice: Layout = { kind: 'choice', condition, parts: [branch(0), branch(1)] };
    // If the instances hold the items of one list whichever is counted, those stay their keys when the choice flips.
    const choosesList =
      parts.every((part) => listsIn(part).length > 0) && here.lists.some(({ id }) => id !== bound?.id);
    return bound && count && choosesList && !leavesOf(choice).some(({ kind }) => kind === 'shared')
      ? { kind: 'first', list: bound, count, origin: 'number' }
      : choice;
  };

  return layOut(site.shape, { uses: [], lists: [], outcomes: [] });
}

/** Whether a condition is `length(list) > 0`, which a `for_each` over the list does not need. */
function testsForItems({ unwrapped: test }: Expression, list: List): boolean {
  const isPositive =
    test.kind === 'binary' && (test.operator === '>' || test.operator === '!=') && test.right.literal === 0;
  const counted = isPositive ? argumentTo('length', test.left) : undefined;
  return counted !== undefined && listAt(counted).id === list.id;
}
