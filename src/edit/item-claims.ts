// Whether the items that several changes add to one container, or remove from it, can all be added and removed.
import type { Item, Node } from '../syntax/ast.js';
import { literalKey } from '../values/address.js';
import type { Container } from './container.js';
import type { Arrival, Gap } from './gap.js';
import { expressionIn, itemsIn } from './trial-parse.js';

/** What the changes admitted so far do to the items of a block, tuple, object or call. */
export class ItemClaims {
  readonly #added = new Set<string>();
  #removed = 0;
  #isExclusive = false;
  /** Most containers are edited by one change alone, so its new code is not parsed until another comes. */
  readonly #unread: Gap[] = [];
  #repeatedBlocks: ReadonlySet<string> | undefined;

  constructor(private readonly container: Container) {}

  /**
   * Each change was made without knowing of the others. So two may not add the same thing, and one that would remove
   * the last item is made again, since it may then want to remove the container too.
   */
  allows(gaps: readonly Gap[]): boolean {
    this.#readUnread();
    const names = this.#namesAddedBy(gaps);
    const removed = this.#removed + countRemoved(gaps);
    if (this.#isExclusive || !names || (removed > 0 && removed === this.container.items.length)) return false;
    return !names.some((name) => this.#added.has(name));
  }

  add(gaps: readonly Gap[]): void {
    for (const gap of gaps) this.#unread.push(gap);
  }

  #readUnread(): void {
    const gaps = this.#unread.splice(0);
    const names = this.#namesAddedBy(gaps);
    this.#isExclusive ||= names === undefined;
    for (const name of names ?? []) this.#added.add(name);
    this.#removed += countRemoved(gaps);
  }

  /** Undefined where that cannot be told. */
  #namesAddedBy(gaps: readonly Gap[]): string[] | undefined {
    // A function gives its arguments their meaning by position.
    if (this.container.node.kind === 'call') return undefined;
    const names = gaps.flatMap(({ arrivals }) => arrivals).map((arrival) => this.#namesIn(arrival));
    return names.every((each) => each !== undefined) ? names.flat() : undefined;
  }

  /** An argument or a property is known by its name, a block by its header, and an element by its code. */
  #namesIn({ text }: Arrival): string[] | undefined {
    if (this.container.isBody) return itemsIn(text)?.flatMap((item) => this.#namesOf(item, text));
    const bracketed = this.container.node.kind === 'object' ? `{\n${text}\n}` : `[\n${text}\n]`;
    const codeOf = ({ start, end }: Node): string => bracketed.slice(start, end);
    const parsed = expressionIn(bracketed);
    if (parsed?.kind === 'tuple') return parsed.elements.map(codeOf);
    if (parsed?.kind !== 'object') return undefined;
    return parsed.properties.map(({ key }) =>
      key.kind === 'bare-key' ? key.name : String(literalKey(key) ?? codeOf(key)),
    );
  }

  #namesOf(item: Item, text: string): string[] {
    const codeOf = ({ start, end }: Node): string => text.slice(start, end);
    // Two changes that need the same new local value are given the names `x` and `x_2`, and one value serves both.
    if (item.kind === 'attribute') return [item.name, `${item.name.replace(/_\d+$/, '')} = ${codeOf(item.value)}`];
    // A block of which the body has several already cannot be one that is allowed only once.
    this.#repeatedBlocks ??= repeatedIn((this.container.items as readonly Item[]).map(headerOf));
    return [this.#repeatedBlocks.has(headerOf(item)) ? codeOf(item) : headerOf(item)];
  }
}

function countRemoved(gaps: readonly Gap[]): number {
  return gaps.reduce((count, { left, right }) => count + right - left - 1, 0);
}

function headerOf(item: Item): string {
  return item.kind === 'attribute' ? item.name : [item.type, ...item.labels.map(({ value }) => value)].join(' ');
}

function repeatedIn(names: readonly string[]): Set<string> {
  const [seen, repeated] = [new Set<string>(), new Set<string>()];
  for (const name of names) (seen.has(name) ? repeated : seen).add(name);
  return repeated;
}
