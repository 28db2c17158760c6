import { type Block, type Expression, type Fragment, hcl } from 'tf-codemod';
import { addressesIn, type ast, behindLocals, cached, rootOf } from '#analysis';
import { isReference } from '../shared/expressions.js';
import { idOf, kindOf, listAt, listBefore, repeatedTarget } from './lists.js';

/** A `for_each` whose keys are, or hold, positions in a list. */
export interface Positional {
  /** The list, or with `isRange` the number, whose positions they are. */
  readonly over: Expression;
  readonly isRange: boolean;
  /** What `each.value` is. If it is something else, or there is a filter, the expression stays and only its key changes. */
  readonly value: 'item' | 'position' | 'other';
  /** The key that the expression computes. Absent where the keys come from `leader`, or from no loop. */
  readonly key?: Expression;
  /** The loop that gives the positions. */
  readonly loop?: Expression;
  /** The places in `key` that hold the position, if the key has other parts too. */
  readonly slots: readonly Expression[];
  /** The block whose instances this one follows, with `for_each = leader`. */
  readonly leader?: Block;
  /** The condition around the expression, which leaves it empty unless its outcome is `isOnWhen`. */
  readonly guard?: { readonly condition: Expression; readonly isOnWhen: boolean } | undefined;
  /** Whether the block's own loop has an `if`. */
  readonly isFiltered?: boolean;
}

/** The parts of a loop that has an `if`. */
export interface Filter {
  readonly loop: Expression;
  /** What stands between `for` and `in`. */
  readonly variables: Fragment;
  readonly collection: Expression;
  readonly condition: Expression;
}

export function filterOf({ loop }: Positional): Filter | undefined {
  const syntax = loop?.syntax as ast.For | undefined;
  if (!loop || !syntax?.condition) return undefined;
  const names = [syntax.keyVariable?.name, syntax.valueVariable.name].filter((name) => name !== undefined);
  return {
    loop,
    variables: hcl.raw(names.join(', ')),
    collection: loop.child(syntax.collection),
    condition: loop.child(syntax.condition),
  };
}

/** For a `for_each` whose values are the items of a list, that list. */
export function itemListOf({ over, isRange }: Positional): Expression | undefined {
  return isRange ? behindLocals(over).elements().first() : over;
}

const found = new WeakMap<Block, Positional | undefined>();

export function positionalOf(block: Block): Positional | undefined {
  return cached(found, block, () => {
    found.set(block, undefined);
    const forEach = block.attribute('for_each')?.value;
    return forEach && (behindSwitch(behindLocals(forEach)) ?? recognise(forEach));
  });
}

/** `on ? { for i, x in list : i => x } : {}` keeps its condition, and only gets another key. */
function behindSwitch(node: Expression): Positional | undefined {
  const { syntax } = node;
  if (syntax.kind !== 'conditional') return undefined;
  const [live, ...others] = [syntax.whenTrue, syntax.whenFalse]
    .map((branch) => node.child(branch).unwrapped)
    .filter((branch) => branch.syntax.kind !== 'object' || branch.syntax.properties.length > 0);
  const loop = others.length === 0 && live?.syntax.kind === 'for' ? live.syntax : undefined;
  const inner = live && loop?.key && flat(live, loop);
  const guard = { condition: node.child(syntax.condition), isOnWhen: live === node.child(syntax.whenTrue).unwrapped };
  return inner && { ...inner, value: 'other', guard };
}

/** The block that a `for_each` takes its keys from: it names that block, or loops over it and keeps each key. */
function leaderOf(forEach: Expression): Block | undefined {
  const named = (node: Expression): Block | undefined =>
    isReference(node) && node.rawSteps.length === 0 ? repeatedTarget(node) : undefined;
  const { syntax, module } = forEach;
  if (syntax.kind !== 'for') return named(forEach);
  const leader = named(forEach.child(syntax.collection).unwrapped);
  if (!leader?.has('for_each') || !syntax.key || syntax.groups) return undefined;
  const name = syntax.keyVariable?.name;
  // The expression stays as it is, so nothing else in it may depend on a key.
  const keyReads = forEach.find('expression', (node) => rootOf(node.syntax) === name && node.rawBinder === syntax);
  const readsBlocks = [syntax.value, syntax.condition ?? syntax.value]
    .flatMap((part) => [...addressesIn(part)])
    .some((address) => !address.startsWith('var.') && module.block(address));
  const keepsKey = isVariable(forEach.child(syntax.key).unwrapped, forEach, name) && keyReads.length === 1;
  return keepsKey && !readsBlocks ? leader : undefined;
}

function recognise(forEach: Expression): Positional | undefined {
  const leader = leaderOf(forEach.unwrapped);
  if (leader) {
    const led = positionalOf(leader);
    const { syntax } = forEach.unwrapped;
    const isFiltered = syntax.kind === 'for' && syntax.condition !== undefined;
    return led?.slots.length === 0
      ? { over: led.over, isRange: led.isRange, guard: led.guard, value: 'other', slots: [], leader, isFiltered }
      : undefined;
  }
  const node = behindLocals(forEach);
  const [first, second] = Array.from(node.elements(), behindLocals);
  if (node.name === 'zipmap' && first && second && isRangeOver(first, second)) {
    return { over: [...node.elements()][1] as Expression, isRange: false, value: 'item', slots: [] };
  }
  if (node.name === 'toset' && first?.syntax.kind === 'for' && !first.syntax.key && !first.syntax.condition) {
    const source = isPosition(first.child(first.syntax.value), first) && positionsOf(first);
    return source ? { ...source, value: 'position', slots: [] } : undefined;
  }
  if (node.name === 'tomap' && first?.syntax.kind === 'for' && first.syntax.key && first.parent === node) {
    // tomap() may convert the items, so it stays.
    const inner = flat(first, first.syntax);
    return inner && { ...inner, value: 'other' };
  }
  if (node.name === 'merge' && first?.syntax.kind === 'for' && !second)
    return nested(first, first.child(first.syntax.value).unwrapped);
  return node.syntax.kind === 'for' && node.syntax.key ? flat(node, node.syntax) : undefined;
}

function flat(loop: Expression, syntax: ast.For): Positional | undefined {
  const key = loop.child(syntax.key as ast.Expression);
  const isBare = isPosition(key, loop);
  const slots = isBare ? [] : slotsIn(key, loop);
  const source = !syntax.groups && (isBare || slots.length > 0) && positionsOf(loop);
  if (!source) return undefined;
  const value = loop.child(syntax.value).unwrapped;
  const isItem = source.isRange
    ? isSubscript(value, loop, source.over)
    : isVariable(value, loop, syntax.valueVariable.name);
  const isFiltered = syntax.condition !== undefined;
  return { ...source, value: isItem && isBare && !isFiltered ? 'item' : 'other', key, loop, slots, isFiltered };
}

/** `merge([for i in range(n) : { for ... : "${i}/${name}" => ... }]...)` */
function nested(loop: Expression, inner: Expression): Positional | undefined {
  const key = inner.syntax.kind === 'for' && inner.syntax.key ? inner.child(inner.syntax.key) : undefined;
  const slots = key ? slotsIn(key, loop) : [];
  const source = slots.length > 0 && positionsOf(loop);
  const isFiltered = (loop.syntax as ast.For).condition !== undefined;
  return source && key ? { ...source, value: 'other', key, loop, slots, isFiltered } : undefined;
}

function rangeArgument(expression: Expression): Expression | undefined {
  const call = behindLocals(expression);
  return call.name === 'range' && call.elements().length === 1 ? call.elements().first() : undefined;
}

/** The loop variable that counts from 0, if the loop has one. */
export function positionName(loop: Expression): string | undefined {
  const { keyVariable, valueVariable, collection } = loop.syntax as ast.For;
  return keyVariable?.name ?? (rangeArgument(loop.child(collection)) && valueVariable.name);
}

function positionsOf(loop: Expression): Pick<Positional, 'over' | 'isRange'> | undefined {
  const collection = loop.child((loop.syntax as ast.For).collection);
  const count = rangeArgument(collection);
  if (count) return { over: count, isRange: true };
  return kindOf(listAt(collection)) === 'list' ? { over: collection, isRange: false } : undefined;
}

function isVariable(node: Expression, loop: Expression, name: string | undefined): boolean {
  return node.syntax.kind === 'variable' && node.syntax.name === name && node.rawBinder === loop.syntax;
}

function isPosition(expression: Expression, loop: Expression): boolean {
  const node = expression.unwrapped;
  const inner = node.name === 'tostring' ? node.elements().first()?.unwrapped : node;
  return inner !== undefined && inner.syntax.kind === 'variable' && isVariable(inner, loop, positionName(loop));
}

/** The interpolations of the position in a key, if the key uses it in no other way. */
function slotsIn(key: Expression, loop: Expression): Expression[] {
  if (key.syntax.kind !== 'template') return [];
  const name = positionName(loop);
  const uses = key.find('expression', (node) => rootOf(node.syntax) === name && node.rawBinder === loop.syntax);
  return uses.some((use) => use.parent !== key || use.syntax.kind !== 'variable') ? [] : [...uses];
}

/** Whether an expression is `range(length(list))`. */
function isRangeOver(range: Expression, list: Expression): boolean {
  return lengthArgumentId(rangeArgument(range)) === idOf(list.syntax);
}

/** Whether an expression is `list[i]`, in a loop over `range(length(list))`. */
function isSubscript(value: Expression, loop: Expression, count: Expression): boolean {
  const { syntax } = value;
  const step = syntax.kind === 'traversal' ? syntax.steps.at(-1) : undefined;
  if (syntax.kind !== 'traversal' || step?.kind !== 'index-step' || !isPosition(value.child(step.key), loop))
    return false;
  const length = behindLocals(count);
  const list = length.name === 'length' ? length.elements().first() : undefined;
  return list !== undefined && listBefore(value, syntax, step).id === listAt(list).id;
}

function lengthArgumentId(count: Expression | undefined): string | undefined {
  const call = count && behindLocals(count);
  const list = call?.name === 'length' ? call.elements().first() : undefined;
  return list && idOf(behindLocals(list).syntax);
}
