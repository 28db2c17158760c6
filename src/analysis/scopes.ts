import { enabledIn } from '../model/body.js';
import { addressOfBlock } from '../model/module.js';
import type { Node } from '../syntax/ast.js';
import { type Bindings, isIterable, loopVariables } from './evaluator/evaluate.js';
import type { Repetition } from './expansion.js';
import type { ModuleInstance } from './module-instance.js';
import { nestedBodies } from './resource-values.js';

/**
 * The bindings with which the last node of a path from a file is evaluated: one set for each instance of its block and
 * each turn of the loops and dynamic blocks around it. One set stands for all the turns of a loop that is not known.
 * `repetitions` take the place of the block's own instances.
 */
export function bindingsAt(
  instance: ModuleInstance,
  path: readonly Node[],
  repetitions?: readonly Repetition[],
): Bindings[] {
  let all: Bindings[] = [new Map()];
  for (const [depth, parent] of path.slice(0, -1).entries()) {
    const child = path[depth + 1] as Node;
    if (parent.kind === 'block') {
      if (depth === 1 && path[3] !== undefined && path[3] === enabledIn(parent)) continue;
      if (child.kind === 'attribute' && (child.name === 'count' || child.name === 'for_each')) continue;
      if (depth === 1)
        all = (repetitions ?? instance.expand(addressOfBlock(parent)).instances).map(({ bindings }) => bindings);
      else all = all.flatMap((outer) => nestedBodies(instance, parent, outer).map(({ bindings }) => bindings));
    } else if ((parent.kind === 'for' || parent.kind === 'for-directive') && child !== parent.collection) {
      all = all.flatMap((outer) => {
        const collection = instance.evaluate(parent.collection, outer);
        if (!isIterable(collection)) return [];
        return loopVariables(collection).map(({ key, value }) => {
          const inner = new Map(outer);
          if (parent.keyVariable) inner.set(parent.keyVariable.name, key);
          return inner.set(parent.valueVariable.name, value);
        });
      });
    }
  }
  return all;
}
