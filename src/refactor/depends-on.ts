import { hcl } from '../edit/hcl.js';
import type { Block } from '../tree/block.js';
import { appendTo } from './lists.js';

/** Adds to a block's `depends_on` those of these addresses that it lacks. Call it once for a block in one change. */
export function addDependencies(block: Block, addresses: readonly string[]): void {
  const list = block.attribute('depends_on')?.value;
  const listed = Array.from(list?.find('reference') ?? [], ({ address }) => address);
  const entries = addresses.filter((address) => !listed.includes(address)).map(hcl.raw);
  if (entries.length === 0) return;
  if (list) appendTo(list, entries);
  else block.append(hcl`depends_on = [${entries}]`, { apart: true });
}
