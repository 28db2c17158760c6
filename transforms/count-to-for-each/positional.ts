import { type Block, type Expression, type For, type Fragment, hcl, type Name, type Reference } from 'tf-codemod';
import { addressesNamedIn, behindLocals, cached } from '#analysis';
import { repetitionReferences } from './count-index-uses.js';
import { argumentTo, kindOf, listAt, listBefore, repeatedTarget } from './lists.js';
import { valueId } from './shape.js';

/** A `for_each` whose keys are, or hold, positions in a list. */
export interface Positional {
  /** The list, or with `isRange` the number, whose positions they are. */
  readonly over: Expression;
  readonly isRange: boolean;
  /** What `each.value` is. If it is something else, or there is a filter, the expression stays and only its key changes. */
  readonly value: 'item' | 'position' | 'other';
  /** The key that the expression computes. Absent where the keys come from another block, or from no loop. */
  readonly key?: Expression;
  /** The loop that gives the positions. */
  readonly loop?: For;
  /** The places in `key` that hold the position, if the key has other parts too. */
  readonly interpolations: readonly Expression[];
  /** The block whose instances this one follows, with `for_each = R`. */
  readonly chainedTo?: Block;
  /** The condition around the expression, which leaves it empty unless its outcome is `isOnWhen`. */
  readonly guard?: { readonly condition: Expression; readonly isOnWhen: boolean } | undefined;
  /** Whether the block's own loop has an `if`. */
  readonly isFiltered?: boolean;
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
  if (node.kind !== 'conditional') return undefined;
  const branches = [node.whenTrue.unwrapped, node.whenFalse.unwrapped];
  const [loop, other] = branches.filter((branch) => branch.kind !== 'object' || branch.properties().length > 0);
  const inner = other ? undefined : keyedByPosition(loop);
  return inner && { ...inner, value: 'other', guard: { condition: node.condition, isOnWhen: loop === branches[0] } };
}

/** The block that a `for_each` takes its keys from: it names that block, or loops over it and keeps each key. */
function chainedBlock(node: Expression): Block | undefined {
  if (node.kind !== 'for')
    return node.kind === 'reference' && node.steps.length === 0 ? repeatedTarget(node) : undefined;
  const { collection, key, value, condition = value } = node;
  const block = collection.unwrapped.kind === 'reference' ? chainedBlock(collection.unwrapped) : undefined;
  if (!block?.has('for_each') || !key || node.groups) return undefined;
  // The expression stays as it is, so nothing else in it may depend on a key.
  const keepsKey = isVariable(key, node, node.keyName) && node.usesOf('key').length === 1;
  const readsBlocks = [value, condition]
    .flatMap(addressesNamedIn)
    .some((address) => !address.startsWith('var.') && node.module.block(address));
  return keepsKey && !readsBlocks ? block : undefined;
}

function recognise({ unwrapped: forEach }: Expression): Positional | undefined {
  const chainedTo = chainedBlock(forEach);
  if (chainedTo) {
    const first = positionalOf(chainedTo);
    const isFiltered = forEach.kind === 'for' && forEach.condition !== undefined;
    return first?.interpolations.length === 0
      ? {
          over: first.over,
          isRange: first.isRange,
          guard: first.guard,
          value: 'other',
          interpolations: [],
          chainedTo,
          isFiltered,
        }
      : undefined;
  }
  const node = behindLocals(forEach);
  if (node.kind !== 'call') return keyedByPosition(node);
  const [first, second] = node.args;
  const counted = node.name === 'zipmap' ? argumentTo('length', argumentTo('range', first)) : undefined;
  if (counted && second && valueId(counted) === valueId(second))
    return { over: second, isRange: false, value: 'item', interpolations: [] };
  const loop = first && behindLocals(first);
  if (loop?.kind !== 'for') return undefined;
  if (node.name === 'toset') {
    const source = !loop.key && !loop.condition && isPosition(loop.value, loop) && positionsOf(loop);
    return source ? { ...source, value: 'position', interpolations: [] } : undefined;
  }
  if (node.name === 'tomap' && loop === first) {
    // tomap() may convert the items, so it stays.
    const inner = keyedByPosition(loop);
    return inner && { ...inner, value: 'other' };
  }
  // This is `merge([for i in range(n) : { for ... : "${i}/${name}" => ... }]...)`.
  const inner = loop.value.unwrapped;
  return node.name === 'merge' && !second && inner.kind === 'for' ? keyedByText(loop, inner.key) : undefined;
}

/** `{ for i, x in list : i => ... }`, or the same with text around the position. */
function keyedByPosition(loop: Expression | undefined): Positional | undefined {
  if (loop?.kind !== 'for' || !loop.key || loop.groups) return undefined;
  const { key, value, valueName } = loop;
  if (!isPosition(key, loop)) return keyedByText(loop, key);
  const source = positionsOf(loop);
  if (!source) return undefined;
  const isItem = source.isRange ? isSubscript(value.unwrapped, loop, source.over) : isVariable(value, loop, valueName);
  const isFiltered = loop.condition !== undefined;
  return { ...source, value: isItem && !isFiltered ? 'item' : 'other', key, loop, interpolations: [], isFiltered };
}

/** A key that interpolates the position, and uses it in no other way. */
function keyedByText(loop: For, key: Expression | undefined): Positional | undefined {
  const interpolations = key?.kind === 'template' ? positionUses(loop).filter((use) => key.contains(use)) : [];
  const source =
    interpolations.length > 0 &&
    interpolations.every((use) => use.parent === key && use.steps.length === 0) &&
    positionsOf(loop);
  return key && source
    ? { ...source, value: 'other', key, loop, interpolations, isFiltered: loop.condition !== undefined }
    : undefined;
}

/** The loop variable that counts from 0, if the loop has one. */
export function positionName(loop: For): string | undefined {
  return loop.keyName ?? (argumentTo('range', loop.collection) && loop.valueName);
}

export function positionUses(loop: For): Name[] {
  return loop.usesOf(positionName(loop) === loop.valueName ? 'value' : 'key');
}

/** The references to `each.value` that may read what the loop of a block's `for_each` makes of one use of the position. */
export function readsOfPosition(use: Name, loop: For, block: Block): Reference[] {
  const property = [...loop.value.unwrapped.properties()].find((each) => !each.key && each.value.contains(use));
  return repetitionReferences(block, 'each.value').filter(
    ({ steps: [step] }) => !property || step?.kind !== 'attribute' || step.name === property.name,
  );
}

/** What stands between `for` and `in`, without the change's edits. */
export function variablesOf({ keyName, valueName }: For): Fragment {
  return hcl.raw(keyName === undefined ? valueName : `${keyName}, ${valueName}`);
}

function positionsOf({ collection }: For): Pick<Positional, 'over' | 'isRange'> | undefined {
  const count = argumentTo('range', collection);
  if (count) return { over: count, isRange: true };
  return kindOf(listAt(collection)) === 'list' ? { over: collection, isRange: false } : undefined;
}

function isVariable({ unwrapped: node }: Expression, loop: For, name: string | undefined): boolean {
  return node.kind === 'name' && node.steps.length === 0 && node.root === name && node.binder === loop;
}

function isPosition({ unwrapped: node }: Expression, loop: For): boolean {
  const inner = node.name === 'tostring' ? node.elements().first() : node;
  return inner !== undefined && isVariable(inner, loop, positionName(loop));
}

/** Whether an expression is `list[i]`, in a loop over `range(length(list))`. */
function isSubscript(value: Expression, loop: For, count: Expression): boolean {
  const list = argumentTo('length', count);
  if (!list || !('steps' in value)) return false;
  const step = value.steps.at(-1);
  return (
    step?.kind === 'index' &&
    isPosition(step.key, loop) &&
    listBefore(value, value.steps.length - 1).id === listAt(list).id
  );
}
