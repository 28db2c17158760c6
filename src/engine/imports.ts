import type { Fragment } from '../edit/fragment.js';
import type { Change, Declared } from './change.js';

export interface ImportRequest {
  readonly target: Declared;
  readonly id: Fragment;
  readonly forEach: Fragment | undefined;
}

/** Turns a change's imports into additions to the imports files, or refuses the change. */
export function placeImports(change: Change): void {
  if (change.imports.length > 0) throw new Error('not written yet');
}
