import type { ModuleInstance } from '../../analysis/module-instance.js';
import type { State } from '../../analysis/state.js';
import { instancesOf, type Iteration } from '../../flow/iterations.js';
import type { Block } from '../../tree/block.js';
import { joinAddress } from '../../values/address.js';
import { isMappingType } from '../../values/types.js';
import type { Value } from '../../values/value.js';
import type { Loop, NestedBlock } from './nested-blocks.js';

/** What the code of a nested block makes in one instance of its parent. */
export interface BlocksInParent {
  readonly parent: Iteration;
  /** What its loop goes over. */
  readonly collection: Value | undefined;
  /** The values of its filter or of its conditional. */
  readonly conditions: readonly Value[];
  /** One for each block that no known condition leaves out. */
  readonly iterations: readonly Iteration[];
}

export function blocksInParents(
  { loop, branch }: NestedBlock,
  parentBlock: Block,
  instances: readonly ModuleInstance[],
): BlocksInParent[] {
  const condition = branch?.condition ?? loop?.filter;
  const leavesOut = (value: Value | undefined): boolean =>
    value?.kind === 'bool' && value.value === (branch?.negated ?? false);
  return instancesOf(parentBlock, instances).map((parent) => {
    const collection = loop && iterable(loop, parent.valueOf(loop.collection));
    const all = collection ? parent.through(loop.binder, collection) : [parent];
    const conditions = condition ? all.map((iteration) => iteration.valueOf(condition)) : [];
    return { parent, collection, conditions, iterations: all.filter((_, index) => !leavesOut(conditions[index])) };
  });
}

/** The nested blocks of one type that a state has for one instance of their parent; undefined if it lists none. */
export function blocksInState(
  state: State,
  parentBlock: Block,
  { instance, key }: Iteration,
  nested: string,
): readonly Value[] | undefined {
  const stored = state.resource(joinAddress(instance.address ?? '', parentBlock.address)).get(key);
  const live = stored && state.attribute(stored, nested);
  return live && 'elements' in live ? live.elements : undefined;
}

/** A set of objects has no known length while one id in it is unknown, but a `for` still visits each element. */
function iterable({ keyUses, valueUses }: Loop, collection: Value): Value {
  if (collection.kind !== 'unknown' || collection.type.kind !== 'set' || !collection.element) return collection;
  const { element } = collection.type;
  const isKeyedByContent = isMappingType(element) && keyUses.length === 0 && valueUses.length > 0;
  return isKeyedByContent ? { ...collection, timing: 'plan', type: { kind: 'list', element } } : collection;
}
