import type { Code } from '../edit/fragment.js';
import type { Module } from './module.js';
import type { Node } from './node.js';
import { type Filter, findBelow, type Kind, type Kinds, type Properties, testOf } from './query.js';

/** Code, or a function that makes it for each node. Where that gives undefined, the node is left alone. */
export type CodeFor<Item> = Code | ((node: Item, index: number) => Code | undefined);

/** Nodes in source order. Each edit applies to all of them, and returns the collection. */
export class Collection<Item extends Node> implements Iterable<Item> {
  readonly #items: readonly Item[];
  /** @internal */
  protected readonly module: Module;

  /** @internal */
  constructor(items: readonly Item[], module: Module) {
    this.#items = items;
    this.module = module;
  }

  /** How many nodes it holds. */
  get length(): number {
    return this.#items.length;
  }

  [Symbol.iterator](): Iterator<Item> {
    return this.#items[Symbol.iterator]();
  }

  /** Its first node, if it has any. */
  first(): Item | undefined {
    return this.#items[0];
  }

  /** Whether any node passes a test. */
  some(test: Filter<Item>): boolean {
    return this.#items.some(testOf(test));
  }

  /** The nodes of one kind inside these, at any depth. */
  find<K extends Kind>(kind: K, filter?: Filter<Kinds[K]>): Collection<Kinds[K]> {
    return new Collection(findBelow(this.#items, kind, filter), this.module);
  }

  /** For each node, the nearest of one kind that holds it. */
  closest<K extends Kind>(kind: K, filter?: Filter<Kinds[K]>): Collection<Kinds[K]> {
    return new Collection(
      [...new Set(this.#items.flatMap((item) => item.closest(kind, filter) ?? []))] as Kinds[K][],
      this.module,
    );
  }

  /** The nodes that pass a test. */
  filter(test: Properties<Item> | ((node: Item, index: number) => unknown)): Collection<Item> {
    const passes =
      typeof test === 'function' ? (item: Item, index: number): unknown => test(item, index) : testOf(test);
    return new Collection(this.#items.filter(passes), this.module);
  }

  /** A collection of the nodes that the function gives for these: one, several or none for each. */
  map<Next extends Node>(
    next: (node: Item, index: number) => Next | Iterable<Next> | null | undefined,
  ): Collection<Next> {
    const nodes = this.#items.flatMap((item, index) => {
      const result = next(item, index) ?? [];
      if (typeof result !== 'object')
        throw new TypeError('map() takes a function that gives nodes. For other values, use Array.from().');
      return Symbol.iterator in result ? [...result] : [result];
    });
    return new Collection([...new Set(nodes)], this.module);
  }

  /** Calls a function for each node. */
  forEach(visit: (node: Item, index: number) => unknown): this {
    for (const [index, item] of this.#items.entries()) visit(item, index);
    return this;
  }

  /** Puts other code in the place of each node. */
  replaceWith(code: CodeFor<Item>): this {
    return this.#edit(code, (item, made) => item.replaceWith(made));
  }

  /** Adds a neighbour before each node. */
  insertBefore(code: CodeFor<Item>): this {
    return this.#edit(code, (item, made) => item.insertBefore(made));
  }

  /** Adds a neighbour after each node. */
  insertAfter(code: CodeFor<Item>): this {
    return this.#edit(code, (item, made) => item.insertAfter(made));
  }

  /** Removes each node. Comments inside it go too, unless they are kept. */
  remove(options: { readonly keepComments?: boolean } = {}): this {
    return this.forEach((item) => item.remove(options));
  }

  /** The text of the file that these nodes are in, with the edits made so far. */
  toSource(): string {
    const file = this.#items[0]?.file ?? this.module.files().first();
    if (!file) throw new TypeError('toSource() needs a file, and this module has none.');
    return this.module.session.change.preview(file);
  }

  #edit(code: CodeFor<Item>, apply: (item: Item, code: Code) => void): this {
    return this.forEach((item, index) => {
      const made = typeof code === 'function' ? code(item, index) : code;
      if (made !== undefined) apply(item, made);
    });
  }
}
