import { addTo } from '../../model/groups.js';
import type { Block } from '../../tree/block.js';
import { withCallees } from '../../tree/modules.js';
import type { Reference } from '../../tree/reference.js';
import type { Refusal } from '../../tree/refusal.js';
import { addDependencies } from '../depends-on.js';

export function isManaged({ declaration }: Reference): boolean {
  return declaration?.kind === 'block' && declaration.keyword === 'resource';
}

/** Takes entries out of one `depends_on`, and with the last of them the argument. */
export function removeEntries(entries: readonly Reference[]): void {
  const argument = entries[0]?.closest('attribute');
  const isEmptied = argument?.value.elements().length === entries.length;
  for (const node of argument && isEmptied ? [argument] : entries.map(({ wrapped }) => wrapped))
    node.remove({ keepComments: true });
}

export function crossesModules(at: Reference, argument: string): Refusal {
  return {
    code: 'crosses-modules',
    reason: `${argument} in ${at.top?.address} names ${at.address}, and takes only an address in its own module.`,
    hint: 'Move both blocks, or neither. To keep a trigger, put a terraform_data beside the block that has it.',
    at,
  };
}

/** The `depends_on` of a call puts off the reading of every data source in its module, which can replace what uses one. */
export function postponedRead(call: Block, blocks: readonly Block[]): Refusal | undefined {
  for (const entry of call.find('reference', { role: 'dependency' })) {
    const { address } = entry;
    const block = blocks.find(
      (each) => mayReadData(each) && each.find('reference', { role: 'dependency', address }).length === 0,
    );
    if (!block) continue;
    const what = block.keyword === 'data' ? block.address : `any data source in ${block.address}`;
    return {
      code: 'unsuitable-module',
      reason: `${call.address} waits for ${address}, so after a change of that, ${what} would be read only during the apply.`,
      hint: 'Move that depends_on to the blocks in the module that need it, or move the blocks to a new module.',
      at: entry,
    };
  }
  return undefined;
}

function mayReadData(block: Block): boolean {
  if (block.keyword !== 'module') return block.keyword === 'data';
  const callee = block.module.callee(block);
  return !callee || withCallees(callee).some((each) => each.find('data').length > 0);
}

/**
 * A data source that names a resource is read only after that resource's changes are applied. Through a variable or an
 * output it would be read while planning, so it gets a `depends_on`.
 */
export class Waits {
  readonly #entries = new Map<Block, string[]>();

  /** `through` is the variable or the output that the reference now reads. */
  keepReadTime(reference: Reference, through: string): void {
    const reader = reference.closest('block', { keyword: 'data' });
    if (!reader || (reader.top !== reader && reader.top?.keyword !== 'check')) return;
    const isWaiting = reader.find('reference', { role: 'dependency', address: reference.address }).length > 0;
    if (!isWaiting && !this.#entries.get(reader)?.includes(through)) addTo(this.#entries, reader, through);
  }

  write(): void {
    for (const [reader, entries] of this.#entries) addDependencies(reader, entries);
  }
}
