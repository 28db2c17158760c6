import type { Block, Expression } from 'tf-codemod';
import {
  behindLocals,
  codeIdOf,
  deepMarks,
  evaluateIn,
  factsOf,
  isAlwaysEvaluated,
  isKnownAfterApply,
  type ModuleInstance,
  textOf,
  withOpenInputs,
} from '#analysis';
import { type IndexUse, usesIn } from './count-index-uses.js';
import { argumentTo, type List, listAt, repeatedTarget } from './lists.js';
import { isOne, listsIn, type Shape, shapesIn } from './shape.js';

/** How a list's length compares with a count today. `distinct` agrees and has no item twice; `replicas` cannot give keys. */
type Fit = 'distinct' | 'agrees' | 'unknown' | 'differs' | 'replicas';

/** From the best to the worst. */
const FITS: readonly Fit[] = ['distinct', 'agrees', 'unknown', 'differs', 'replicas'];

/**
 * The shape of a block that a plain number counts, with the list whose items name its instances, if there is one.
 * Without one the instances are replicas: their position names them, or the list is optional, or they are spread over it.
 */
export function withIndexedList(block: Block, shape: Shape, shapeOfSibling: (sibling: Block) => Shape): Shape {
  const numbers = shapesIn(shape).flatMap((part) => (part.kind === 'number' ? behindLocals(part.count) : []));
  if (numbers.length !== 1 || numbers.some(isOne)) return shape;
  const uses = usesIn(block, 'count.index');
  const isReplica = (sibling: Block): boolean =>
    listsIn(shapeOfSibling(sibling)).length === 0 &&
    (sibling.keyword !== 'data' || usesIn(sibling, 'count.index').some(namesByPosition));
  if (uses.some((use) => namesByPosition(use) || (use.kind === 'sibling' && !use.wraps && isReplica(use.sibling))))
    return shape;

  const isLiteral = numbers[0]?.literal !== undefined;
  const ranked = uses.flatMap((use) => {
    if (use.kind === 'position' || (use.kind === 'item' && repeatedTarget(use.list.node))) return [];
    const [list, ...others] = use.kind === 'item' ? [use.list] : listsIn(shapeOfSibling(use.sibling));
    const hasSameCount = use.kind === 'sibling' && countId(use.sibling) === countId(block);
    if (!list || others.length > 0 || !(hasSameCount || isAlwaysEvaluated(use.index))) return [];
    const fit = fitOf(block, list);
    const readsItem = use.kind === 'item' && !use.wraps && !repeatedTarget(use.node.parent as Expression);
    const namesInstances = readsItem || hasSameCount ? fit !== 'replicas' : isLiteral && fit === 'distinct';
    return namesInstances ? [{ list, rank: FITS.indexOf(fit) * 2 + (use.kind === 'sibling' ? 0 : 1) }] : [];
  });
  const list = ranked.sort((a, b) => a.rank - b.rank)[0]?.list;
  if (!list) return shape;
  // Names that a loop over range() makes are a list like any other to the block that counts and reads them.
  const counted = argumentTo('length', block.attribute('count')?.value);
  if (counted && listAt(counted).id === list.id) return { kind: 'list', list };
  const adopt = (part: Shape): Shape => {
    if (part.kind === 'choice') return { ...part, parts: [adopt(part.parts[0]), adopt(part.parts[1])] };
    return part.kind === 'number' ? { kind: 'indexed', count: part.count, list } : part;
  };
  return adopt(shape);
}

/** Whether the position becomes part of a text, as in `"worker-${count.index + 1}"` or a call of `format()`. */
function namesByPosition({ kind, index }: IndexUse): boolean {
  if (kind !== 'position') return false;
  for (let node = index.wrapped.parent as Expression; ; node = node.wrapped.parent as Expression) {
    if (node.kind === 'template' || factsOf(node).order === 'prints') return true;
    const keepsNumber =
      node.kind === 'tuple' || node.name === 'tostring' || (node.kind === 'binary' && /^[-+*]$/.test(node.operator));
    if (!keepsNumber) return false;
  }
}

/** How a list compares with a block's count wherever the block has instances. It chooses among lists, and proves nothing. */
function fitOf(block: Block, list: List): Fit {
  const fitIn = (instance: ModuleInstance): Fit | undefined => {
    const { timing, instances } = instance.expand(block.address);
    if (timing === undefined && instances.length === 0) return undefined;
    const value = evaluateIn(instance, list.expression);
    const items = 'elements' in value ? value.elements : [(value.kind === 'unknown' && value.element) || value];
    // Ids, and the instances of other blocks, are no identity of their own.
    if (items.some((item) => item.kind === 'unknown' && isKnownAfterApply(item)) || 'entries' in value)
      return 'replicas';
    if (timing !== undefined || !('elements' in value)) return 'unknown';
    if (items.length !== instances.length) return 'differs';
    const texts = items.map((item, i) => (deepMarks(item).sensitive ? '' : (textOf(item) ?? i)));
    return new Set(texts).size === texts.length ? 'distinct' : 'agrees';
  };
  const { module } = block;
  if (fitIn(withOpenInputs(module)) === 'replicas') return 'replicas';
  const fits = module.instances.map(fitIn);
  return FITS.findLast((fit) => fits.includes(fit)) ?? 'agrees';
}

function countId(block: Block): string | undefined {
  const count = block.attribute('count');
  return count && codeIdOf(count.value.unwrapped);
}
