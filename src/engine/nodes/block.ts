import { append } from '../../edit/edits.js';
import type { Code, Fragment } from '../../edit/fragment.js';
import { fragmentOf } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { addressOfBlock } from '../../model/module.js';
import type * as ast from '../../syntax/ast.js';
import { Collection, type References } from '../collection.js';
import type { Attribute } from './attribute.js';
import { Node } from './node.js';

const TYPED = new Set(['resource', 'data', 'ephemeral', 'dynamic']);

/** In the `_` block these names are the provider's own arguments, and not the language's. */
const ESCAPED = new Set(['count', 'for_each', 'provider', 'depends_on', 'lifecycle']);

/** A top-level or nested block. */
export class Block extends Node {
  /** @internal */
  readonly syntax: ast.Block;

  /** @internal */
  constructor(syntax: ast.Block, parent: Node) {
    super(parent, []);
    this.syntax = syntax;
  }

  /** The word that it starts with: `resource`, `module`, `route`, `dynamic`. */
  get keyword(): string {
    return this.syntax.type;
  }

  /** A resource's or data source's type, the kind of block that a dynamic block makes, or else the keyword. */
  get type(): string {
    return (TYPED.has(this.keyword) ? this.syntax.labels[0]?.value : undefined) ?? this.keyword;
  }

  /** Its last label, or the empty string. */
  get name(): string {
    return this.syntax.labels.at(-1)?.value ?? '';
  }

  /** How its module refers to it: `aws_vpc.main`, `data.aws_region.current`, `module.vpc`, `var.zones`. */
  get address(): string {
    return addressOfBlock(this.syntax);
  }

  /** Its own arguments. */
  attributes(): Collection<Attribute> {
    return new Collection(
      this.#items().filter((item): item is Attribute => item.syntax.kind === 'attribute'),
      this.module,
    );
  }

  /** Its own argument of this name. */
  attribute(name: string): Attribute | undefined {
    return this.#items().find(
      (item): item is Attribute => item.syntax.kind === 'attribute' && item.syntax.name === name,
    );
  }

  /** Its own nested blocks, or those of one type, dynamic ones included. */
  blocks(type?: string): Collection<Block> {
    const blocks = this.#items().filter((item) => item instanceof Block);
    return new Collection(type === undefined ? blocks : blocks.filter((block) => block.type === type), this.module);
  }

  /** Whether it has an argument or a nested block of this name. */
  has(name: string): boolean {
    return this.attribute(name) !== undefined || this.blocks(name).length > 0;
  }

  /** Code that refers to it, or to one of its attributes. */
  ref(attribute?: string): Fragment {
    return hcl.raw(attribute === undefined ? this.address : `${this.address}.${attribute}`);
  }

  /** The references to it, in every file of its module. For an output, those in the modules that call it. */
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

  /** Changes its last label, and nothing else: references and the move are yours to add. */
  rename(name: string): void {
    const label = this.syntax.labels.at(-1);
    if (!label) throw new TypeError(`A ${this.keyword} block has no name to change.`);
    this.replacePart(label, hcl`${name}`);
  }

  /** What is in a `_` block counts as part of the body. */
  #items(): readonly Node[] {
    const isEscape = (item: Node): item is Block => item instanceof Block && item.keyword === '_';
    const isOwn = ({ syntax }: Node): boolean =>
      !ESCAPED.has(syntax.kind === 'attribute' ? syntax.name : (syntax as ast.Block).type);
    const { children } = this;
    return children.some(isEscape)
      ? children.flatMap((item) => (isEscape(item) ? item.children.filter(isOwn) : item))
      : children;
  }
}
