import type { Node } from '../syntax/ast.js';
import type { Place, Source } from '../syntax/source.js';
import { type Container, endOf, startOf } from './container.js';
import type { Gap } from './gap.js';
import { ItemClaims } from './item-claims.js';
import type { Resolved } from './resolve.js';
import { isJoinable, type Splice } from './splice.js';

const READ = 1;
const WRITTEN = 2;
const INSERTED = 3;
/** The commas, comments and white space between items. Several changes may rewrite these, as `joinSplices` joins them. */
const BETWEEN_ITEMS = 4;

/** The code that the changes admitted so far write or carry. */
export class Claims {
  /** Two cells for each offset: the point before the character, and the character. */
  readonly #cells = new Map<Source, Uint8Array>();
  readonly #items = new Map<Node, ItemClaims>();

  /** Takes the change unless it would spoil one that was taken before, or be spoilt by it. */
  admit({ splices, reads }: Resolved): boolean {
    const containers = gapsByContainer(splices);
    const removed = [...containers].flatMap(([, { container, gaps }]) =>
      gaps.flatMap((gap) => removedBy(container, gap)),
    );
    if (reads.some((read) => this.#cellsOf(read).some((cell) => cell >= WRITTEN))) return false;
    if (removed.some((place) => this.#cellsOf(place).some((cell) => cell > 0))) return false;
    if (!splices.every((splice) => this.#fits(splice))) return false;
    if ([...containers].some(([node, { gaps }]) => this.#items.get(node)?.allows(gaps) === false)) return false;

    for (const [node, { container, gaps }] of containers) {
      const claims = this.#items.get(node) ?? new ItemClaims(container);
      this.#items.set(node, claims);
      claims.add(gaps);
    }
    for (const read of reads) this.#cellsOf(read).fill(READ);
    for (const splice of splices) {
      const cells = this.#cellsOf(splice);
      // Code that the change also carries elsewhere, or relies on, would not get what another adds to it.
      cells.fill(isJoinable(splice) && cells.includes(READ) ? WRITTEN : claimOf(splice));
    }
    for (const place of removed) this.#cellsOf(place).fill(WRITTEN);
    return true;
  }

  /** Insertions at one point all fit. */
  #fits(splice: Splice): boolean {
    const claim = claimOf(splice);
    return this.#cellsOf(splice).every((cell) => cell === 0 || (cell === claim && claim !== WRITTEN));
  }

  /** A span holds the points inside it, but not those at its ends. An empty one is its point. */
  #cellsOf({ source, start, end }: Place): Uint8Array {
    const cells = this.#cells.get(source) ?? new Uint8Array(2 * source.text.length + 1);
    this.#cells.set(source, cells);
    return start === end ? cells.subarray(2 * start, 2 * start + 1) : cells.subarray(2 * start + 1, 2 * end);
  }
}

function claimOf(splice: Splice): number {
  if (isJoinable(splice)) return BETWEEN_ITEMS;
  return splice.start === splice.end ? INSERTED : WRITTEN;
}

function gapsByContainer(splices: readonly Splice[]): Map<Node, { container: Container; gaps: Gap[] }> {
  const found = new Map<Node, { container: Container; gaps: Gap[] }>();
  for (const { owner } of splices.filter(isJoinable)) {
    const { container, gap } = owner;
    const entry = found.get(container.node) ?? { container, gaps: [] };
    found.set(container.node, entry);
    entry.gaps.push(gap);
  }
  return found;
}

function removedBy(container: Container, { left, right }: Gap): Place[] {
  const { source } = container;
  return right - left > 1 ? [{ source, start: startOf(container, left + 1), end: endOf(container, right - 1) }] : [];
}
