import type { Attribute } from '../../tree/attribute.js';
import type { Block } from '../../tree/block.js';
import type { Change } from '../../tree/change.js';
import type { Node } from '../../tree/node.js';
import type { Refusal } from '../../tree/refusal.js';
import type { Extraction } from './extraction.js';

/** The extraction of one type of nested block from one parent, with the words for both in names and messages. */
export class Split {
  /** The last word of the new resources' type, such as `route`. */
  readonly noun: string;
  readonly nouns: string;
  /** The last word of the parent's type, such as `table`. */
  readonly parentNoun: string;
  readonly #groups = new Map<string, string>();

  constructor(
    readonly change: Change,
    readonly parent: Block,
    /** The type of the nested blocks, which is also the name of the argument that may list them. */
    readonly nested: string,
    readonly extraction: Extraction,
  ) {
    this.noun = lastWordOf(extraction.type);
    this.nouns = plural(this.noun);
    this.parentNoun = lastWordOf(parent.type) === this.noun ? 'parent' : lastWordOf(parent.type);
    const { key, oneOf = {}, rename = {} } = extraction;
    for (const name of [...(Object.hasOwn(oneOf, key) ? [] : [key]), ...(extraction.arguments ?? [])])
      this.#groups.set(name, name);
    for (const name of Object.keys(rename)) this.#groups.set(name, name);
    for (const [group, names] of Object.entries(oneOf)) for (const name of names) this.#groups.set(name, group);
  }

  /** The noun with its article, for the start of a sentence. */
  get aNoun(): string {
    return `${/^[aeiou]/.test(this.noun) ? 'An' : 'A'} ${this.noun}`;
  }

  /** Every argument that a nested block may set. */
  get knownArguments(): string[] {
    return [...this.#groups.keys()];
  }

  /** The groups of which a block sets exactly one argument, that of the key first. */
  get requiredGroups(): string[] {
    return [...new Set([this.extraction.key, ...Object.keys(this.extraction.oneOf ?? {})])];
  }

  /** The arguments and blocks that each new resource copies from the parent, but for `depends_on`. */
  get inherited(): (Attribute | Block)[] {
    return ['provider', ...(this.extraction.inherit ?? [])].flatMap((name): (Attribute | Block)[] => {
      const attribute = this.parent.attribute(name);
      return attribute ? [attribute] : [...this.parent.blocks(name)];
    });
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
    const { rename = {} } = this.extraction;
    return Object.hasOwn(rename, name) ? (rename[name] as string) : name;
  }

  malformed(at: Node, reason: string): Refusal {
    return { code: `malformed-${this.noun}`, reason, hint: `Correct the ${this.noun}, and run again.`, at };
  }
}

function lastWordOf(type: string): string {
  return type.slice(type.lastIndexOf('_') + 1);
}

/** `route` to `routes`, and `policy` to `policies`. */
export function plural(word: string): string {
  if (/[^aeiou]y$/.test(word)) return `${word.slice(0, -1)}ies`;
  return /(s|x|ch|sh)$/.test(word) ? `${word}es` : `${word}s`;
}
