// From one iteration to another: into a loop, into a called module, and out to the caller.
import type { Block } from '../tree/block.js';
import { forEachOf } from '../tree/blocks.js';
import type { Expression } from '../tree/expression.js';
import type { For } from '../tree/for.js';
import { withOpenInputs } from '../tree/modules.js';
import type { Node } from '../tree/node.js';
import { textOf } from '../values/convert.js';
import type { Value } from '../values/value.js';
import { Iteration, iterationsAt } from './iterations.js';

/** Also with the module's inputs unknown, which shows what a collection that is empty today would hold. */
export function iterationsForAnyInput(node: Node): Iteration[] {
  return iterationsAt(node, [...new Set([...node.module.instances, withOpenInputs(node.module)])]);
}

/** Where the arguments of this instance of the module are evaluated; undefined unless that call makes the instance. */
export function inCaller({ instance: { link } }: Iteration, call: Block): Iteration | undefined {
  return link?.call.syntax === call.syntax ? new Iteration(link.parent, link.bindings) : undefined;
}

/** The instance of a called module under a key, or the one that stands for all if the key is not known. */
export function inCallee({ instance }: Iteration, call: Block, key: Value | undefined): Iteration[] {
  const text = key && textOf(key);
  const child =
    key && text === undefined
      ? instance.children(call.address)[0]
      : (instance.child(call.address, text !== undefined && call.has('count') ? Number(text) : text) ??
        instance.child(call.address, undefined));
  return child ? [new Iteration(child)] : [];
}

/** No code can use this name, so binding it hides nothing. */
function placeName({ valueName }: For): string {
  return `${valueName} place`;
}

/** One iteration of a loop. `place` is the element's key or position where it was made, which a set does not keep. */
export function inLoop(outer: Iteration, loop: For, key: Value, value: Value, place: Value = key): Iteration {
  return outer.with({ [loop.keyName ?? '']: key, [loop.valueName]: value, [placeName(loop)]: place });
}

/** Whether the `if` of a loop may let one of its iterations through. */
export function mayPass(iteration: Iteration, { condition }: For): boolean {
  return !condition || textOf(iteration.valueOf(condition)) !== 'false';
}

/** The element that a loop or a `for_each` is at. */
export interface CurrentElement {
  readonly collection: Expression;
  /** Its key or position. For a loop, only an iteration from `inLoop` has one. */
  placeIn(iteration: Iteration): Value | undefined;
}

/** The element that an expression starts from, as `each.value` or as a loop's value variable. */
export function currentElementAt(node: Expression): CurrentElement | undefined {
  if (node.kind === 'reference') {
    const collection = node.address === 'each.value' ? forEachOf(node.top) : undefined;
    return collection && { collection: collection.unwrapped, placeIn: (iteration) => iteration.valueOf('each.key') };
  }
  const loop = node.kind === 'name' ? node.binder : undefined;
  if (node.kind !== 'name' || loop?.kind !== 'for' || loop.valueName !== node.root) return undefined;
  return { collection: loop.collection.unwrapped, placeIn: ({ bindings }) => bindings.get(placeName(loop)) };
}
