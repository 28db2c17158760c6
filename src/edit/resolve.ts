import type { Place } from '../syntax/source.js';
import type { Edit } from './edits.js';
import { type Code, fragmentOf } from './fragment.js';
import { textOf } from './lines.js';
import { EditConflict, placeEdits } from './nesting.js';
import { Renderer } from './renderer.js';
import type { Splice } from './splice.js';

export { EditConflict };

export interface Resolved {
  readonly splices: readonly Splice[];
  /** The code that is carried elsewhere. */
  readonly reads: readonly Place[];
}

/**
 * Renders the edits of one change. `elsewhere` is code that the change puts in files of its own, by `render`: what that
 * carries counts as carried.
 */
export function resolve(edits: readonly Edit[], elsewhere: readonly Code[] = []): Resolved {
  const placed = placeEdits(edits);
  const run = (renderer: Renderer): Resolved => {
    for (const code of elsewhere) renderer.lines(fragmentOf(code));
    return { splices: [...placed.keys()].flatMap((source) => renderer.splicesOf(source)), reads: renderer.reads };
  };
  const first = new Renderer(placed);
  const resolved = run(first);
  for (const each of [...placed.values()].flat()) {
    // A removal has its way when the code around it goes too.
    if (first.applied.has(each) || each.edit.kind === 'remove') continue;
    throw new EditConflict('This code is edited, but the same change also replaces or removes it.', each);
  }
  // Which comments nothing carries is known only once all is rendered.
  return first.dropsComments ? run(new Renderer(placed, first.kept)) : resolved;
}

/** A change's list of edits only grows, and each of its imports is rendered against it. */
const placements = new WeakMap<readonly Edit[], { length: number; placed: ReturnType<typeof placeEdits> }>();

const NO_EDITS: readonly Edit[] = [];

/** The code's text at depth 0, with LF and two spaces, and with `edits` applied in what it carries. */
export function render(code: Code, edits: readonly Edit[] = NO_EDITS): string {
  let last = placements.get(edits);
  if (last?.length !== edits.length)
    placements.set(edits, (last = { length: edits.length, placed: placeEdits(edits) }));
  return textOf(new Renderer(last.placed).lines(fragmentOf(code)));
}
