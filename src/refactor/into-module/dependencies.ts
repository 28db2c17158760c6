import { addTo } from '../../model/groups.js';
import type { Block } from '../../tree/block.js';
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
