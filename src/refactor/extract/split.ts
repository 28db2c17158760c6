import type { Attribute } from '../../tree/attribute.js';
import type { Block } from '../../tree/block.js';
import type { Change } from '../../tree/change.js';
import type { Node } from '../../tree/node.js';
import type { Refusal } from '../../tree/refusal.js';
import type { NewResource } from './extraction.js';

/** The extraction of one argument or type of nested block from one parent, with the words for both in names and messages. */
export class Split<Facts extends NewResource = NewResource> {
  readonly nouns: string;
  /** The last word of the parent's type, such as `table`. */
  readonly parentNoun: string;

  constructor(
    readonly change: Change,
    readonly parent: Block,
    /** The type of the nested blocks, which is also the name of the argument that may list them. */
    readonly nested: string,
    readonly extraction: Facts,
    /** By default the last word of the new resources' type, such as `route`. */
    readonly noun: string = lastWordOf(extraction.type),
  ) {
    this.nouns = plural(noun);
    this.parentNoun = lastWordOf(parent.type) === noun ? 'parent' : lastWordOf(parent.type);
  }

  /** The noun with its article, for the start of a sentence. */
  get aNoun(): string {
    return `${/^[aeiou]/.test(this.noun) ? 'An' : 'A'} ${this.noun}`;
  }

  /** The names that the new loops may need for themselves. */
  get loopWords(): string[] {
    return ['key', 'index', this.noun];
  }

  /** The arguments and blocks that each new resource copies from the parent, but for `depends_on`. */
  get inherited(): (Attribute | Block)[] {
    return ['provider', ...(this.extraction.inherit ?? [])].flatMap((name): (Attribute | Block)[] => {
      const attribute = this.parent.attribute(name);
      return attribute ? [attribute] : [...this.parent.blocks(name)];
    });
  }

  malformed(at: Node, reason: string): Refusal {
    return { code: `malformed-${this.noun}`, reason, hint: `Correct the ${this.noun}, and run again.`, at };
  }

  unknownArgument(at: Node, name: string): Refusal {
    return {
      code: 'unknown-argument',
      reason: `${this.aNoun} sets ${name}, and tf-codemod knows no such argument of ${this.extraction.type}.`,
      hint: `Check its spelling. If the provider has added it, split this ${this.parentNoun} by hand.`,
      at,
    };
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
