// Giving a block's instances other keys. The caller writes the new `for_each`. `planKeyMoves` moves the instances, and
// `readerEdits` keeps the meaning of all code that reads or names them.
import type { ModuleInstance } from '../../analysis/module-instance.js';
import type { Fragment } from '../../edit/fragment.js';
import type { Block } from '../../tree/block.js';
import type { Expression } from '../../tree/expression.js';
import type { Node } from '../../tree/node.js';
import type { Reference } from '../../tree/reference.js';
import { fileAndLine, type Refusal } from '../../tree/refusal.js';
import type { InstanceKey } from '../../values/address.js';

/** The old and the new key of one instance. */
export interface KeyPair {
  readonly from: InstanceKey;
  readonly to: string;
}

/** A block whose instances get other keys. */
export interface Rekeying {
  readonly block: Block;
  /** The keys in each instance of its module; undefined where they are not known. */
  readonly pairs: ReadonlyMap<ModuleInstance, readonly KeyPair[] | undefined>;
  /** If the old keys are positions: a list of the new key at each, to evaluate with the variables of a test. */
  readonly newKeys?: Expression | undefined;
  /** May take over a reader that needs more than a literal key: one that reads values, or an import that computes its key. */
  readonly editOf?: (reference: Reference) => ReaderEdit[] | Refusal | undefined;
}

/** The code that gives readers what the old keys gave them. It is asked for only when an edit is applied. */
export interface OldKeyLookup {
  /** Whether an index, such as `count.index`, itself becomes the new key of the instance that it picks. */
  isNewKey(index: Expression): boolean;
  /** The new key of the instance that an old key picks. With `wraps`, that key is the index of an `element()`. */
  keyFor(oldKey: Expression | number, at: Reference, wraps?: boolean): Fragment;
  /** What a reference to the whole block was, with the same order and type, or what `steps` read of each instance. */
  instances(at: Reference, steps?: Fragment): Fragment;
  /** A local value that holds what a reference to the whole block was. */
  namedInstances(): Fragment;
}

/** The edit of one reference. Whoever removes the code around it leaves it out. */
export interface ReaderEdit {
  readonly at: Reference;
  readonly needsLookup: boolean;
  apply(lookup: OldKeyLookup): void;
}

/** `why` is what the code at a node does, as the rest of a sentence. */
export function uneditable(at: Node, why: string): Refusal {
  return {
    code: 'uneditable-reference',
    reason: `${fileAndLine(at)} ${why}.`,
    hint: 'Change or remove that code, run again, and then put it back with the new keys.',
    at,
  };
}
