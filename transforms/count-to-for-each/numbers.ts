import type { Block, Expression } from 'tf-codemod';
import { behindLocals, deepMarks, type ModuleInstance, textOf, timingOf, type Value, withOpenInputs } from '#analysis';
import { isAlwaysEvaluated } from './conditions.js';
import { idOf, type List, listAt, repeatedTarget } from './lists.js';
import { listsIn, type Shape, shapesIn } from './shape.js';
import { type Use, usesIn } from './uses.js';

type Fit = 'distinct' | 'agrees' | 'unknown' | 'differs' | 'replicas';

/** From the best to the worst. */
const FITS: readonly Fit[] = ['distinct', 'agrees', 'unknown', 'differs', 'replicas'];

/**
 * The shape of a block that a plain number counts, with the list whose items name its instances, if there is one.
 * Without one the instances are replicas: their position names them, or the list is optional, or they are spread over it.
 */
export function withIndexedList(block: Block, shape: Shape, shapeOf: (sibling: Block) => Shape): Shape {
  const numbers = shapesIn(shape).flatMap((part) => (part.kind === 'number' ? behindLocals(part.count) : []));
  if (numbers.length !== 1 || numbers[0]?.literal === 1) return shape;
  const uses = usesIn(block, 'count.index');
  const isReplica = (sibling: Block): boolean =>
    listsIn(shapeOf(sibling)).length === 0 &&
    (sibling.keyword !== 'data' || usesIn(sibling, 'count.index').some(namesByPosition));
  if (uses.some((use) => namesByPosition(use) || (use.kind === 'sibling' && !use.wraps && isReplica(use.sibling))))
    return shape;

  const isLiteral = numbers[0]?.literal !== undefined;
  const ranked = uses.flatMap((use) => {
    if (use.kind === 'position' || (use.kind === 'item' && repeatedTarget(use.list.node))) return [];
    const [list, ...others] = use.kind === 'item' ? [use.list] : listsIn(shapeOf(use.sibling));
    const isTwin = use.kind === 'sibling' && countId(use.sibling) === countId(block);
    if (!list || others.length > 0 || !(isTwin || isAlwaysEvaluated(use.index))) return [];
    const fit = fitOf(block, list);
    const readsItem = use.kind === 'item' && !use.wraps && !repeatedTarget(use.node.parent as Expression);
    const namesInstances = readsItem || isTwin ? fit !== 'replicas' : isLiteral && fit === 'distinct';
    return namesInstances ? [{ list, rank: FITS.indexOf(fit) * 2 + (use.kind === 'sibling' ? 0 : 1) }] : [];
  });
  const list = ranked.sort((a, b) => a.rank - b.rank)[0]?.list;
  if (!list) return shape;
  // Names that a loop over range() makes are a list like any other to the block that counts and reads them.
  const count = behindLocals(block.attribute('count')?.value as Expression);
  const counted = count.name === 'length' ? count.elements().first() : undefined;
  if (counted && listAt(counted).id === list.id) return { kind: 'list', list };
  const adopt = (part: Shape): Shape => {
    if (part.kind === 'choice') return { ...part, parts: [adopt(part.parts[0]), adopt(part.parts[1])] };
    return part.kind === 'number' ? { kind: 'indexed', count: part.count, list } : part;
  };
  return adopt(shape);
}

/** Whether the position becomes part of a text, as in `"worker-${count.index + 1}"` or a call of `format()`. */
function namesByPosition({ kind, index }: Use): boolean {
  if (kind !== 'position') return false;
  for (let node = index.wrapped.parent as Expression; ; node = node.wrapped.parent as Expression) {
    const { syntax } = node;
    if (syntax.kind === 'template' || (syntax.kind === 'call' && /^(format|join)$/.test(syntax.name))) return true;
    const keepsNumber =
      syntax.kind === 'tuple' ||
      (syntax.kind === 'call' && syntax.name === 'tostring') ||
      (syntax.kind === 'binary' && /^[-+*]$/.test(syntax.operator));
    if (!keepsNumber) return false;
  }
}

/** How a list compares with a block's count wherever the block has instances. It chooses among lists, and proves nothing. */
function fitOf(block: Block, list: List): Fit {
  const fitIn = (instance: ModuleInstance): Fit | undefined => {
    const { timing, instances } = instance.expand(block.address);
    if (timing === undefined && instances.length === 0) return undefined;
    const value: Value = instance.evaluate(list.syntax);
    const items = 'elements' in value ? value.elements : [(value.kind === 'unknown' && value.element) || value];
    // Ids, and the instances of other blocks, are no identity of their own.
    if (items.some((item) => item.kind === 'unknown' && timingOf(item) !== 'plan') || 'entries' in value)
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
  return count && idOf(count.value.unwrapped.syntax);
}
