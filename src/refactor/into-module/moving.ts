import { dependenciesOf } from '../../flow/dependencies.js';
import { cached } from '../../model/groups.js';
import type { Attribute } from '../../tree/attribute.js';
import type { Block } from '../../tree/block.js';
import type { Node } from '../../tree/node.js';

export function addressOf(declaration: Block | Attribute): string {
  return declaration.kind === 'block' ? declaration.address : `local.${declaration.name}`;
}

/** The blocks and local values that move together. */
export class Moving {
  readonly blocks: readonly Block[];
  readonly #addresses: ReadonlySet<string>;
  readonly #dependencies = new Map<Node, ReadonlySet<string>>();

  constructor(readonly declarations: readonly (Block | Attribute)[]) {
    this.blocks = declarations.filter((each) => each.kind === 'block');
    this.#addresses = new Set(declarations.map(addressOf));
  }

  has(address: string): boolean {
    return this.#addresses.has(address);
  }

  holds(node: Node): boolean {
    return this.declarations.some((declaration) => declaration.contains(node));
  }

  /** Whether a declaration reads or waits for an address, directly or through others. */
  awaits(declaration: Node, address: string): boolean {
    return cached(this.#dependencies, declaration, () => dependenciesOf(declaration)).has(address);
  }
}
