import { historyOf } from '../analysis/history.js';
import type { Block } from '../tree/block.js';
import { formatAddress } from '../values/address.js';

/**
 * Terraform matches a `removed` block after the moves. One that names something inside a module call must therefore
 * follow the call to its new address, or the object that it keeps would be destroyed.
 */
export function followInRemovedBlocks(call: Block, address: string): void {
  const { analysis, model, session } = call.module;
  for (const { statement, from, calls, origin, unit } of historyOf(analysis, model).get(call.address) ?? []) {
    if (statement.to || !from || from.length < 2) continue;
    const holder = session.moduleOf((unit !== undefined && analysis.project.moduleAt(unit)) || origin);
    const followed = formatAddress([...calls, { name: address, key: undefined }, ...from.slice(1)]);
    holder.nodeOf<Block>(statement.declaration).attribute('from')?.value.replaceWith(followed);
  }
}
