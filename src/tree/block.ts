import { append } from '../edit/edits.js';
import { type Code, type Fragment, fragmentOf } from '../edit/fragment.js';
import { hcl } from '../edit/hcl.js';
import { attributeIn, iteratorOf } from '../model/body.js';
import { cached } from '../model/groups.js';
import { addressOfBlock } from '../model/module.js';
import type * as ast from '../syntax/ast.js';
import { Collection } from './collection.js';
import type { References } from './references.js';
import type { Attribute } from './attribute.js';
import { DIRECT, Node } from './node.js';

const TYPED = new Set(['resource', 'data', 'ephemeral', 'dynamic']);

/** In the `_` block these names are the provider's own arguments, and not the language's. */
const ESCAPED = new Set(['count', 'for_each', 'provider', 'depends_on', 'lifecycle']);

/** Items of a block, up to which searching them again is cheaper than remembering. */
const MAX_SCANNED = 50;

function typeOf({ type, labels }: ast.Block): string {
  return (TYPED.has(type) ? labels[0]?.value : undefined) ?? type;
}

function isEscape(item: ast.Item): item is ast.Block {
  return item.kind === 'block' && item.type === '_';
}

/** What is in a `_` block counts as part of the body. */
function unescaped(items: readonly ast.Item[]): readonly ast.Item[] {
  if (!items.some(isEscape)) return items;
  const isOwn = (item: ast.Item): boolean => !ESCAPED.has(item.kind === 'attribute' ? item.name : item.type);
  return items.flatMap((item) => (isEscape(item) ? item.items.filter(isOwn) : item));
}

/** A top-level or nested block. */
export class Block extends Node {
  readonly kind = 'block';
  /** @internal */
  declare readonly syntax: ast.Block;
  #unescaped: readonly ast.Item[] | undefined;
  #address: string | undefined;
  #byName: Map<string, readonly ast.Item[]> | undefined;

  /** @internal */
  constructor(syntax: ast.Block, parent: Node) {
    super(parent, DIRECT);
    this.syntax = syntax;
  }

  /** The word that it starts with: `resource`, `module`, `route`, `dynamic`. */
  get keyword(): string {
    return this.syntax.type;
  }

  /** A resource's or data source's type, the kind of block that a dynamic block makes, or else the keyword. */
  get type(): string {
    return typeOf(this.syntax);
  }

  /** Its last label, or the empty string. */
  get name(): string {
    return this.syntax.labels.at(-1)?.value ?? '';
  }

  /** How its module refers to it: `aws_vpc.main`, `data.aws_region.current`, `module.vpc`, `var.zones`. */
  get address(): string {
    return (this.#address ??= addressOfBlock(this.syntax));
  }

  /** For a `dynamic` block, the name by which its content reads the current element. */
  get iterator(): string | undefined {
    return this.keyword === 'dynamic' ? iteratorOf(this.syntax) : undefined;
  }

  /** Its own arguments. */
  attributes(): Collection<Attribute> {
    return this.#nodes(this.#items().filter(({ kind }) => kind === 'attribute'));
  }

  /** Its own argument of this name. */
  attribute(name: string): Attribute | undefined {
    const { items } = this.syntax;
    const syntax = attributeIn({ items: items.length > MAX_SCANNED ? this.#named(name) : this.#items() }, name);
    return syntax && this.descend<Attribute>(syntax);
  }

  /** Its own nested blocks, or those of one type, dynamic ones included. */
  blocks(type?: string): Collection<Block> {
    return this.#nodes((type === undefined ? this.#items() : this.#named(type)).filter(({ kind }) => kind === 'block'));
  }

  /** Whether it has an argument or a nested block of this name. */
  has(name: string): boolean {
    return this.#named(name).length > 0;
  }

  /** Code that refers to it, or to one of its attributes. */
  ref(attribute?: string): Fragment {
    return hcl.raw(attribute === undefined ? this.address : `${this.address}.${attribute}`);
  }

  /** The references to it. For an output, the code in its callers and its tests that reads it. */
  references(): References {
    return this.keyword === 'output' ? this.module.outputReferences(this.name) : this.module.references(this.address);
  }

  /** Replaces an argument's value, or adds the argument after the others. */
  set(name: string, value: Code): void {
    const existing = this.attribute(name);
    const last = this.children.findLast((item) => item.syntax.kind === 'attribute');
    const code = hcl`${hcl.raw(name)} = ${fragmentOf(value)}`;
    if (existing) existing.value.replaceWith(value);
    else if (last) last.insertAfter(code);
    else if (this.children[0]) this.children[0].insertBefore(code);
    else this.append(code);
  }

  /** Adds arguments or blocks at the end of its body; `apart`, after a blank line. */
  append(code: Code, options: { readonly apart?: boolean } = {}): void {
    this.record(append(this.file.model.source, this.syntaxPath, code, options));
  }

  /** Changes its last label, and nothing else. `moveBlock` also sees to its references and its move. */
  rename(name: string): void {
    const label = this.syntax.labels.at(-1);
    if (!label) throw new TypeError(`A ${this.keyword} block has no name to change.`);
    this.#relabel(label, name);
  }

  /** Changes the type of a resource or a data source, and nothing else. */
  retype(type: string): void {
    const [label] = this.syntax.labels;
    if (!label || !TYPED.has(this.keyword)) throw new TypeError(`A ${this.keyword} block has no type to change.`);
    this.#relabel(label, type);
  }

  #relabel(label: ast.Label, value: string): void {
    this.replacePart(label, hcl`${value}`);
    const { relabelled } = this.module.session.change;
    const { labels, ...rest } = relabelled.get(this) ?? this.syntax;
    relabelled.set(this, {
      ...rest,
      labels: labels.map((each) => (each.start === label.start ? { ...each, value } : each)),
    });
  }

  /** A transform may ask a table with thousands of routes about its arguments once for each route. */
  #named(name: string): readonly ast.Item[] {
    const find = (): ast.Item[] =>
      this.#items().filter((item) => (item.kind === 'attribute' ? item.name : typeOf(item)) === name);
    return this.syntax.items.length > MAX_SCANNED ? cached((this.#byName ??= new Map()), name, find) : find();
  }

  #items(): readonly ast.Item[] {
    return (this.#unescaped ??= unescaped(this.syntax.items));
  }

  #nodes<Item extends Node>(items: readonly ast.Item[]): Collection<Item> {
    return new Collection(
      items.map((item) => this.descend<Item>(item)),
      this.module,
    );
  }
}
