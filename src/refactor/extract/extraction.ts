// What a transform tells `extractBlocks` and `extractSettings` about a provider.
import type { Code, Fragment } from '../../edit/fragment.js';
import type { Body, Formula } from '../../model/formula.js';
import type { Refusal } from '../../tree/refusal.js';
import type { AnalyzedBlock } from './analyzed-block.js';
import type { Words } from './names.js';

/** The provider's facts about a resource that takes over something which its parent held inline. */
export interface NewResource {
  /** Its type. */
  readonly type: string;
  /** For each of its arguments that names the parent, the parent's attribute that it takes. */
  readonly parent: Readonly<Record<string, string>>;
  /** Arguments that it always gets, with their values. */
  readonly constants?: Readonly<Record<string, string | number | boolean>>;
  /** Arguments and nested blocks of the parent that it repeats, beside `provider` and `depends_on`. */
  readonly inherit?: readonly string[];
  /** The types of resource, and those of data source as `data.TYPE`, that read the parent and have no need to wait for it. */
  readonly needOnlyParent?: readonly string[];
  /** The provider, as in a `source`, and its first release with which the split works. `otherwise` is a sentence on how to do without. */
  readonly needs?: { readonly provider: string; readonly since: string; readonly otherwise?: string };
  /** The id by which one instance is imported. */
  importId(block: ExtractedBlock): Code;
  /** Lines for its `lifecycle` block. */
  lifecycle?(block: ExtractedBlock): Fragment | undefined;
}

/** The facts about one type of nested block, of which each is an object of its own. */
export interface Extraction extends NewResource {
  /** The argument, or the group in `oneOf`, in which no two blocks of one parent agree. With `spread`, all that count beside the item. */
  readonly key: string | readonly string[];
  /** Groups of arguments, each under a word for it. A block sets exactly one of each group, and may leave the rest `""`. */
  readonly oneOf?: Readonly<Record<string, readonly string[]>>;
  /** The other arguments that a block may set. One that is named nowhere is refused. */
  readonly arguments?: readonly string[];
  /** For each argument that the new resource has another name for, that name. */
  readonly rename?: Readonly<Record<string, string>>;
  /**
   * The lists in a block of which each item is an object of its own: of plain `values`, or of `ids`, which a caller may
   * make in the same apply. A `switch` gives one item if it is true. An argument of the parent can be such a list too.
   */
  readonly spread?: Readonly<Record<string, 'values' | 'ids' | 'switch'>>;
  /** With `spread`: for each argument that gets another value, a formula. The name of a list stands for one item there. */
  readonly values?: Readonly<Record<string, Formula>>;
  /** A block that sets nothing says that there are to be no others. It gets no resource. */
  readonly mayBeEmpty?: boolean;
  /** The resource that goes on removing what others add, as the parent did wherever it set these blocks. */
  readonly exclusive?: Exclusive;
  /** The words that may follow the parent's name in that of the new resource, the best first. */
  names?(words: Words): (string | undefined)[];
  /** What each new resource ignores if the parent ignored changes to the blocks. Without it, such a parent is refused. */
  ignorable?(): readonly string[];

  /** @internal Refuses or adjusts a block whose arguments have been read, before the checks that hold for every provider. */
  prepare?(block: AnalyzedBlock): Refusal | undefined;
}

/** A resource that lists all that its parent may have of one kind. */
export interface Exclusive extends NewResource {
  /** Its argument that has the list. */
  readonly list: string;
  /** The attribute of the new resources that it lists. */
  readonly of: string;
  /** It also adds what is missing, and so can stand alone for a list whose items give no keys. */
  readonly addsMissing?: boolean;
}

/** The facts about an argument or a type of nested block that becomes one resource for each instance of the parent. */
export interface Setting extends NewResource {
  /** The parent has at most one such block, and the formulas read that block's items. Otherwise they read the parent's one item. */
  readonly isOneBlock?: boolean;
  /** The condition on which the resource exists, if the parent has the item. */
  readonly when?: Formula;
  /** Its arguments and nested blocks. */
  readonly body: Body;
  /** With `isOneBlock`: arguments that the parent gets in the block's place, unless it has them. */
  readonly leaves?: Readonly<Record<string, Formula>>;
  /** Arguments that the old blocks may have, and that neither `when` nor `body` reads. Any other is refused. */
  readonly unused?: readonly string[];
  /** The parent's other settings that it must wait for. They come before it in the table. */
  readonly after?: readonly string[];
  /** Attributes of the parent that are read from this resource afterwards. */
  readonly attributes?: readonly string[];
}

/** One nested block as its new resource has it. The code may read that resource's `each` or `count`. */
export interface ExtractedBlock {
  /** With `spread`: the name of the list that its item is from. */
  readonly list: string | undefined;
  /** Code for a formula, which may be just the old name of an argument, a group, or an inherited argument. Undefined if that is null. */
  value(formula: Formula): Fragment | undefined;
  /** The result of a formula, if the arguments that it reads are written out. */
  literal(formula: Formula): string | number | boolean | null | undefined;
  /** Code for an attribute of the parent's instance. */
  parent(attribute: string): Fragment;
}
