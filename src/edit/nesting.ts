import type { Span } from '../syntax/ast.js';
import type { Place, Source } from '../syntax/source.js';
import { containerOf } from './container.js';
import { type Edit, targetOf } from './edits.js';
import { carries, keyOf } from './fragment.js';
import { contains, firstFrom, sameSpan } from './spans.js';

/** Two edits of one change can't both be made. */
export class EditConflict extends Error {
  override readonly name = 'EditConflict';

  constructor(
    message: string,
    readonly place: Place,
  ) {
    super(message);
  }
}

/** An edit with the code that it does away with, which is empty for an insertion. */
export interface Placed extends Place {
  readonly edit: Edit;
  readonly order: number;
}

/** Each file's distinct edits, in source order and outermost first. */
export function placeEdits(edits: readonly Edit[]): Map<Source, Placed[]> {
  const bySource = new Map<Source, Placed[]>();
  const seen = new Map<string, number>();
  for (const [order, edit] of edits.entries()) {
    const { source } = edit;
    const list = bySource.get(source) ?? [];
    bySource.set(source, list);
    const { start, end } = spanOf(edit);
    const key = JSON.stringify([
      source.path,
      edit.kind,
      start,
      end,
      targetOf(edit).start,
      'code' in edit && keyOf(edit.code),
    ]);
    const twin = list[seen.get(key) ?? -1];
    if (!twin) seen.set(key, list.push({ source, start, end, edit, order }) - 1);
    else if (twin.edit.kind === 'remove' && edit.kind === 'remove') {
      const attached = edit.attached.length > 0 ? edit.attached : twin.edit.attached;
      const keepComments = edit.keepComments || twin.edit.keepComments;
      list[seen.get(key) as number] = { ...twin, edit: { ...edit, attached, keepComments } };
    }
  }
  for (const list of bySource.values()) {
    const ranks = new Map(list.map((placed) => [placed, rankOf(placed, edits.length)]));
    list.sort(
      (one, other) => one.start - other.start || other.end - one.end || (ranks.get(one) ?? 0) - (ranks.get(other) ?? 0),
    );
  }
  return bySource;
}

function spanOf(edit: Edit): Span {
  if ('span' in edit) return edit.span;
  const target = targetOf(edit);
  if (edit.kind === 'remove') return target;
  const at =
    edit.kind === 'append'
      ? containerOf(edit.source, target).end
      : edit.kind === 'insert-before'
        ? target.start
        : target.end;
  return { start: at, end: at };
}

/** Of edits to the same span, a removal is outermost, and then those that wrap it, the latest first. */
function rankOf(placed: Placed, count: number): number {
  const { edit, order } = placed;
  if (edit.kind === 'remove') return -count - 1;
  return placed.start < placed.end && carries(edit.code, edit.source, placed) ? -order - 1 : order;
}

/** Whether the edit is part of the code in `span`. Adding beside a node, or removing it, is not a change to the node. */
function holds(span: Span, placed: Placed): boolean {
  if (!contains(span, placed)) return false;
  const { edit } = placed;
  const target = targetOf(edit);
  if ('span' in edit) {
    return placed.start < placed.end || (span.start < placed.start && placed.end < span.end) || contains(span, target);
  }
  if (edit.kind === 'append') return target.kind !== 'file' && span.end >= target.end;
  return contains(span, target) && !sameSpan(span, target);
}

/** The edits that are part of the code in `span`. */
export function within(list: readonly Placed[], span: Span): Placed[] {
  return list.slice(firstFrom(list, span.start), firstFrom(list, span.end + 1)).filter((placed) => holds(span, placed));
}

/** Those that no other of them replaces or removes. */
export function outermost(list: readonly Placed[]): Placed[] {
  const found: Placed[] = [];
  const covers: Placed[] = [];
  for (const placed of list) {
    if (covers.slice(-2).some((cover) => holds(cover, placed))) continue;
    if (placed.start < placed.end) {
      const last = covers.at(-1);
      if (last && contains(last, placed)) continue;
      if (last && placed.start < last.end) throw new EditConflict('Two edits overlap.', placed);
      covers.push(placed);
    }
    found.push(placed);
  }
  return found;
}
