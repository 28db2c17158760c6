import type { Block } from '../../tree/block.js';
import type { Change } from '../../tree/change.js';
import type { Extraction } from './extraction.js';
import { Split } from './split.js';

/** A split in which each nested block is an object of its own, with the groups that its arguments fall into. */
export class BlockSplit extends Split<Extraction> {
  /** The groups in which no two blocks agree. Only with `spread` are there more or fewer than one. */
  readonly keys: readonly string[];
  readonly #groups = new Map<string, string>();

  constructor(change: Change, parent: Block, nested: string, extraction: Extraction) {
    super(change, parent, nested, extraction);
    const { key, oneOf = {}, rename = {}, spread = {}, values = {} } = extraction;
    this.keys = [key].flat();
    const singles = [
      ...this.keys.filter((name) => !Object.hasOwn(oneOf, name)),
      ...(extraction.arguments ?? []),
      ...Object.keys({ ...rename, ...spread, ...values }),
    ];
    for (const name of singles) this.#groups.set(name, name);
    for (const [group, names] of Object.entries(oneOf)) for (const name of names) this.#groups.set(name, group);
  }

  /** The word for what identifies a block: the group of the key, where that is all. */
  get key(): string {
    return this.extraction.spread ? this.noun : (this.keys[0] as string);
  }

  override get loopWords(): string[] {
    return [...super.loopWords, this.key];
  }

  /** Whether the parent's argument is itself the list of items, and holds no blocks. */
  get isPlainList(): boolean {
    return this.spreadOf(this.nested) !== undefined;
  }

  /** Every argument that a nested block may set. */
  get knownArguments(): string[] {
    return [...this.#groups.keys()];
  }

  /** The groups of which a block sets exactly one argument, those of the key first. */
  get requiredGroups(): string[] {
    return [...new Set([...this.keys, ...Object.keys(this.extraction.oneOf ?? {})])];
  }

  /** An argument that is in no group of `oneOf` is a group by itself. Undefined for one that is not known. */
  groupOf(name: string): string | undefined {
    return this.#groups.get(name);
  }

  membersOf(group: string): string[] {
    return this.knownArguments.filter((name) => this.groupOf(name) === group);
  }

  /** Whether an argument is in `oneOf`, where a nested block takes `""` for unset and a resource does not. */
  isAlternative(name: string): boolean {
    return Object.hasOwn(this.extraction.oneOf ?? {}, this.groupOf(name) ?? '');
  }

  newNameOf(name: string): string {
    return entryOf(this.extraction.rename, name) ?? name;
  }

  formulaOf(name: string): string {
    return entryOf(this.extraction.values, name) ?? name;
  }

  spreadOf(name: string): 'values' | 'ids' | 'switch' | undefined {
    return entryOf(this.extraction.spread, name);
  }
}

function entryOf<Entry>(table: Readonly<Record<string, Entry>> | undefined, name: string): Entry | undefined {
  return table && Object.hasOwn(table, name) ? table[name] : undefined;
}
