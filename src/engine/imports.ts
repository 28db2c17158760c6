import type { Code, Fragment } from '../edit/fragment.js';
import type { Change, Declared } from './change.js';

/** How the target of an import is repeated. */
export interface ImportOptions {
  /** The target's `for_each`. The id may then read `each`. */
  readonly forEach?: Code | undefined;
  /** The target's `count`. The id may then read `count.index`. */
  readonly count?: Code | undefined;
  /** @internal What `forEach` stands for, if it names a local value that the change adds. */
  readonly forEachValue?: Code | undefined;
}

export interface ImportRequest extends ImportOptions {
  readonly target: Declared;
  readonly id: Fragment;
}

/** Turns a change's imports into additions to the imports files, or refuses the change. */
export function placeImports(change: Change): void {
  if (change.imports.length > 0) throw new Error('not written yet');
}
