import type { Block, Fragment, Node, Refusal } from 'tf-codemod';
import type { ModuleInstance, MovePlan, ReaderEdit } from '#analysis';
import type { KeyList } from './key-lists.js';
import type { Pair } from './keys.js';
import type { List } from './lists.js';
import type { Site } from './sites.js';

/** A site that can be converted, with all that was found out on the way. */
export interface Conversion {
  readonly site: Site;
  readonly list: KeyList;
  /** Undefined for an instance whose keys are not known, as may be with --undeployed. */
  readonly pairs: ReadonlyMap<ModuleInstance, readonly Pair[] | undefined>;
  readonly moves: MovePlan | undefined;
  readonly readers: readonly ReaderEdit[];
  /** Where the list's value came from, for the report. */
  readonly notes: readonly string[];
  readonly warnings: readonly string[];
}

/** What an edit may ask for once it is settled which sites convert. */
export interface Writer {
  /** The site's list, for use at a place: its code, or the local value that names it. */
  list(conversion: Conversion, at?: Node): Fragment;
  /** Adds a line to the `locals` block that goes before a block. */
  addLocal(before: Block, line: Fragment): void;
  /** Says that existing code is written again elsewhere, so that the references in it are still edited. */
  carry<Carried extends Node>(node: Carried): Carried;
  /** Says that existing code goes, so that the references in it are not edited unless it is carried. */
  drop(node: Node): void;
  /** The same for the part of an expression that is a list. */
  dropList(list: List): void;
}

export type Verdict = Conversion | Refusal;
