import { attributeIn, stringIn } from '../model/body.js';
import { servesOnlyImports } from '../model/file-names.js';
import { addTo, cached } from '../model/groups.js';
import { addressOfBlock, type Module } from '../model/module.js';
import type { Block, Item } from '../syntax/ast.js';
import type { Place, Source } from '../syntax/source.js';
import { ENABLED, nameOfItem, Part } from './parts.js';

/** A top-level block or a local value, as override files leave it. */
export class Declaration {
  #parts: ReadonlyMap<string, Part> | undefined;

  constructor(
    /** The keyword of its block: `resource`, `variable`, `locals` and so on. */
    readonly keyword: string,
    readonly address: string,
    readonly syntax: Item,
    readonly source: Source,
    /** What it overrides. */
    private readonly base?: Declaration,
  ) {}

  /** A local value has one, named `value`. */
  get parts(): ReadonlyMap<string, Part> {
    if (this.#parts) return this.#parts;
    const { syntax, source } = this;
    const items = syntax.kind === 'block' ? itemsByName(syntax) : new Map([['value', [syntax]]]);
    const own = Array.from(items, ([name, each]) => [name, new Part(name, each, source)] as const);
    return (this.#parts = new Map([...(this.base?.parts ?? []), ...own]));
  }

  /** Its `count` or `for_each`. */
  get repetition(): Part | undefined {
    return this.parts.get('count') ?? this.parts.get('for_each');
  }

  /** What decides its instances: that, or OpenTofu's `lifecycle.enabled`. */
  get expansion(): Part | undefined {
    return this.repetition ?? this.parts.get(ENABLED);
  }

  /** The type of a resource or data source, and otherwise the keyword. */
  get type(): string {
    const isTyped = this.keyword === 'resource' || this.keyword === 'data' || this.keyword === 'ephemeral';
    return (isTyped && this.syntax.kind === 'block' && this.syntax.labels[0]?.value) || this.keyword;
  }

  get place(): Place {
    return { source: this.source, start: this.syntax.start, end: this.syntax.end };
  }

  /** Whether it is in a file that only serves imports, and can be deleted once those are applied. */
  get isOneTime(): boolean {
    return servesOnlyImports(this.source.path);
  }
}

function itemsByName(block: Block): Map<string, Item[]> {
  const byName = new Map<string, Item[]>();
  for (const item of block.items) {
    if (item.kind === 'block' && item.type === 'lifecycle')
      for (const inner of item.items) addTo(byName, `lifecycle.${nameOfItem(inner)}`, inner);
    else if (item.kind === 'block' && item.type === '_')
      for (const inner of item.items) addTo(byName, nameOfItem(inner), inner);
    else addTo(byName, nameOfItem(item), item);
  }
  return byName;
}

/** The address of a top-level block. One that nothing can refer to gets a name that tells it from its neighbours. */
export function addressOf(block: Block, { text }: Source): string {
  const alias = block.type === 'provider' ? stringIn(block, 'alias') : undefined;
  if (alias !== undefined) return `${addressOfBlock(block)}.${alias}`;
  const to = block.type === 'import' ? attributeIn(block, 'to')?.value : undefined;
  return to ? `the import to ${text.slice(to.start, to.end)}` : addressOfBlock(block);
}

/** These say what became of addresses, or which releases may run the code, and hold no value. */
const WITHOUT_VALUES = new Set(['moved', 'removed', 'terraform', 'language']);

const bySource = new WeakMap<Source, readonly Declaration[]>();

function declarationsIn(source: Source): readonly Declaration[] {
  return cached(bySource, source, () =>
    source.file.items.flatMap((block) => {
      if (block.kind !== 'block' || WITHOUT_VALUES.has(block.type)) return [];
      if (block.type !== 'locals') return new Declaration(block.type, addressOf(block, source), block, source);
      return block.items.map((item) => new Declaration('locals', `local.${nameOfItem(item)}`, item, source));
    }),
  );
}

/** What some modules declare, by address. A file that did not change gives the very same declarations. */
export function declarationsOf(modules: readonly Module[]): Map<string, Declaration> {
  const declarations = new Map<string, Declaration>();
  for (const role of ['primary', 'override']) {
    for (const { source } of modules.flatMap(({ files }) => files.filter((file) => file.role === role))) {
      for (const each of declarationsIn(source)) {
        const { keyword, address, syntax } = each;
        // A `.tofu` file comes after its `.tf` twin, and replaces it.
        const base = role === 'override' ? declarations.get(address) : undefined;
        declarations.set(address, base ? new Declaration(keyword, address, syntax, source, base) : each);
      }
    }
  }
  return declarations;
}
