import type { Block, Fragment, Node, Refusal } from 'tf-codemod';
import type { ModuleInstance, MovePlan } from '#analysis';
import type { KeyList } from './key-lists.js';
import type { Pair } from './keys.js';
import type { Site } from './sites.js';
import type { Use } from './uses.js';

/** A site that can be converted, with all that was found out on the way. */
export interface Conversion {
  readonly site: Site;
  readonly list: KeyList;
  /** Undefined for an instance whose keys are not known, as may be with --undeployed. */
  readonly pairs: ReadonlyMap<ModuleInstance, readonly Pair[] | undefined>;
  readonly moves: MovePlan | undefined;
  /** Where the list's value came from, for the report. */
  readonly notes: readonly string[];
  readonly warnings: readonly string[];
}

/** What an edit may ask for once it is settled which sites convert. */
export interface Writer {
  /** The site's list: its code, or the local value that names it. */
  list(conversion: Conversion): Fragment;
  /** A local value that is what a reference to the whole block was. */
  whole(conversion: Conversion): Fragment;
  /** Whether an index, such as `count.index`, becomes the very key of the sibling that it picks from. */
  isSharedKey(index: Node): boolean;
}

/** The edit of one reference to a site. */
export interface ReferenceEdit {
  readonly at: Node;
  readonly readsList: boolean;
  apply(writer: Writer): void;
}

export type Verdict = (Conversion & { readonly references: readonly ReferenceEdit[] }) | Refusal;

/** Whether a use of the position can pick its sibling's instance by the block's own key. */
export function sharesKey(use: Use, own: Conversion, sibling: Conversion | undefined): boolean {
  if (use.kind !== 'sibling' || !sibling || sibling.site.positional?.slots.length) return false;
  return (
    sibling.list.core === own.list.core ||
    (sibling.list.family === own.list.family && (!use.wraps || sibling.list.isWhole))
  );
}

/** The argument of a block that a node is in, however deep inside objects. */
export function argumentOf(node: Node): { name: string; block: Block } | undefined {
  const attribute = node.closest('attribute');
  return attribute && { name: attribute.name, block: attribute.parent as Block };
}
