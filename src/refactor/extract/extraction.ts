import type { Code, Fragment } from '../../edit/fragment.js';
import type { Refusal } from '../../tree/refusal.js';
import type { AnalyzedBlock } from './analyzed-block.js';
import type { Words } from './names.js';

/** The provider's facts about one type of nested block, and the resource that can stand for it. */
export interface Extraction {
  /** The type of the new resources. */
  readonly type: string;
  /** For each of their arguments that names the parent, the parent's attribute that it takes. */
  readonly parent: Readonly<Record<string, string>>;
  /** The argument, or the group in `oneOf`, in which no two blocks of one parent agree. */
  readonly key: string;
  /** Groups of arguments, each under a word for it. A block sets exactly one of each group, and may leave the rest `""`. */
  readonly oneOf?: Readonly<Record<string, readonly string[]>>;
  /** The other arguments that a block may set. One that is named nowhere is refused. */
  readonly arguments?: readonly string[];
  /** For each argument that the new resource has another name for, that name. */
  readonly rename?: Readonly<Record<string, string>>;
  /** Arguments that every new resource gets, with their values. */
  readonly constants?: Readonly<Record<string, string | number | boolean>>;
  /** Arguments and nested blocks of the parent that each new resource repeats, beside `provider` and `depends_on`. */
  readonly inherit?: readonly string[];
  /** The types of resource that read the parent, and have no need to wait for the new resources. */
  readonly needOnlyParent?: readonly string[];
  /** The id by which one new resource is imported. */
  importId(block: ExtractedBlock): Code;

  /** @internal Refuses or adjusts a block whose arguments have been read, before the checks that hold for every provider. */
  prepare?(block: AnalyzedBlock): Refusal | undefined;
  /** @internal The words that may follow the parent's name in that of the new resource, the best first. */
  names?(block: AnalyzedBlock, words: Words): (string | undefined)[];
  /** @internal What each new resource ignores if the parent ignored the blocks. By default, every argument but the key. */
  ignorable?(): readonly string[];
}

/** One nested block as its new resource has it. The code may read that resource's `each` or `count`. */
export interface ExtractedBlock {
  /** Code for an argument under its old name, for the one that is set in a group, or for an inherited one. Undefined if it is not written. */
  value(name: string): Fragment | undefined;
  /** Code for an attribute of the parent's instance. */
  parent(attribute: string): Fragment;
}
