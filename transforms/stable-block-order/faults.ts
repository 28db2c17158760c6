import type { Block, Context, Module, Node, Refusal } from 'tf-codemod';
import { cached, type KeyOrder, needsPin, ordersBehind, pinRefusal } from '#analysis';
import { candidatesIn, type Options, orderedPlacesOf } from './ordered.js';
import { evidenceInState } from './state.js';

/** The orders that a new key would reshuffle in a block, and the names of the arguments and nested blocks that have them. */
export interface Fault {
  readonly orders: readonly KeyOrder[];
  readonly names: ReadonlySet<string>;
}

const faults = new WeakMap<object, Map<Module, Map<Block, Fault>>>();

export function faultsOf(module: Module, context: Context<Options>): Map<Block, Fault> {
  const byModule = cached(faults, context, () => new Map<Module, Map<Block, Fault>>());
  return cached(byModule, module, () => {
    const found = new Map<Block, Fault>();
    for (const block of candidatesIn(module, context)) {
      const orders = new Map<Node, KeyOrder>();
      const names = new Set<string>();
      for (const { name, requirement } of orderedPlacesOf(block, context)) {
        for (const order of ordersBehind(requirement).filter(needsPin)) {
          orders.set(order.node, order);
          names.add(name);
        }
      }
      if (orders.size > 0) found.set(block, { orders: [...orders.values()], names });
    }
    return found;
  });
}

export function refusalOf(site: Block, { orders, names }: Fault): Refusal | undefined {
  const { confirmed, contradiction } = evidenceInState(site, names);
  const refusal = orders.map((order) => pinRefusal(order, confirmed)).find(Boolean);
  if (refusal || contradiction === undefined) return refusal;
  return {
    code: 'state-disagrees',
    reason: `State holds another number of items in ${contradiction} than the code gives, so the code's keys are not the deployed ones.`,
    hint: 'If the order is pinned already, apply first. If not, take back the edit that is not applied, run again, and then redo it.',
  };
}
