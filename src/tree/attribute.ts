import { hcl } from '../edit/hcl.js';
import type * as ast from '../syntax/ast.js';
import { isIdentifier } from '../syntax/quote.js';
import { literalKey } from '../values/address.js';
import type { Expression } from './expression.js';
import { checkedName } from './names.js';
import { DIRECT, Node } from './node.js';

/** `name = value`: an argument of a block, a local value, or a property of an object. */
export class Attribute extends Node {
  /** @internal */
  declare readonly syntax: ast.Attribute | ast.Property;

  /** @internal */
  constructor(syntax: ast.Attribute | ast.Property, parent: Node) {
    super(parent, DIRECT);
    this.syntax = syntax;
  }

  /** `property` for one of an object. */
  get kind(): 'attribute' | 'property' {
    return this.syntax.kind;
  }

  /** For a property whose key is more than a bare name, that key. */
  get key(): Expression | undefined {
    const { syntax } = this;
    return syntax.kind === 'property' && syntax.key.kind !== 'bare-key'
      ? this.descend<Expression>(syntax.key)
      : undefined;
  }

  /** For a property with a computed key, the key's code. */
  get name(): string {
    if (this.syntax.kind === 'attribute') return this.syntax.name;
    const { key } = this.syntax;
    return key.kind === 'bare-key' ? key.name : String(literalKey(key) ?? this.descend(key).source);
  }

  /** What follows the equals sign. */
  get value(): Expression {
    return this.descend(this.syntax.value);
  }

  /** Changes the name and keeps the value. */
  rename(name: string): void {
    const { syntax } = this;
    const span =
      syntax.kind === 'property' ? syntax.key : { start: syntax.start, end: syntax.start + syntax.name.length };
    const isBare = syntax.kind === 'attribute' || (isIdentifier(name) && name !== 'for');
    this.replacePart(span, isBare ? checkedName(name) : hcl`${name}`);
  }
}
