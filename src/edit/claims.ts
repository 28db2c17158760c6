import type { Node } from '../syntax/ast.js';
import type { Place, Source } from '../syntax/source.js';
import type { Resolved } from './resolve.js';

const READ = 1;
const WRITTEN = 2;
const INSERTED = 3;

/** The code that the changes admitted so far write or carry. */
export class Claims {
  /** Two cells for each offset: the point before the character, and the character. */
  readonly #cells = new Map<Source, Uint8Array>();
  readonly #owners = new Set<Node>();

  /** Takes the change unless it would spoil one that was taken before, or be spoilt by it. */
  admit({ splices, reads }: Resolved): boolean {
    // Two changes that each add to one block might both add the same thing.
    const owners = splices.flatMap(({ owner }) => (owner && owner.kind !== 'file' ? [owner] : []));
    if (owners.some((owner) => this.#owners.has(owner))) return false;
    if (reads.some((read) => this.#cellsOf(read).some((cell) => cell >= WRITTEN))) return false;
    if (splices.some((splice) => this.#cellsOf(splice).some((cell) => cell > 0) && !this.#onlyMeets(splice)))
      return false;

    for (const owner of owners) this.#owners.add(owner);
    for (const read of reads) this.#cellsOf(read).fill(READ);
    for (const splice of splices) this.#cellsOf(splice).fill(splice.start === splice.end ? INSERTED : WRITTEN);
    return true;
  }

  /** Insertions at one point all fit. */
  #onlyMeets(place: Place): boolean {
    return place.start === place.end && this.#cellsOf(place)[0] === INSERTED;
  }

  /** A span holds the points inside it, but not those at its ends. An empty one is its point. */
  #cellsOf({ source, start, end }: Place): Uint8Array {
    const cells = this.#cells.get(source) ?? new Uint8Array(2 * source.text.length + 1);
    this.#cells.set(source, cells);
    return start === end ? cells.subarray(2 * start, 2 * start + 1) : cells.subarray(2 * start + 1, 2 * end);
  }
}
