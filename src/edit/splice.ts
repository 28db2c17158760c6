import MagicString from 'magic-string';
import type { Span } from '../syntax/ast.js';
import type { Source } from '../syntax/source.js';
import type { ItemsOwner } from './items.js';
import { styleOf } from './style.js';
import { tidyTouched } from './untouched.js';

export interface Splice extends Span {
  readonly source: Source;
  readonly text: string;
  /** Where a file, block, tuple, object or call gains or loses items by it. */
  readonly owner?: ItemsOwner;
}

/** Whether it is joined with those of other changes in its gap. Top-level blocks need no commas, and are only parted. */
export function isJoinable(splice: Splice): splice is Splice & { owner: ItemsOwner } {
  return splice.owner !== undefined && splice.owner.container.node.kind !== 'file';
}

/** The file's new text. The splices must not overlap; those of other files are left out. */
export function applySplices(source: Source, splices: readonly Splice[]): string {
  const own = splices.filter((splice) => splice.source === source);
  if (own.length === 0) return source.text;
  const { unit, eol } = styleOf(source);
  const ordered = partBlocks(own.sort(byPlace), eol);
  const edited = new MagicString(source.text);
  for (const { start, end, text } of ordered) {
    // Unlike overwrite and remove, update keeps what is inserted at either end.
    if (start === end) edited.appendLeft(start, text);
    else edited.update(start, end, text);
  }
  const text = edited.toString();
  return source.isJson ? text : tidyTouched(source, text, ordered, unit);
}

/** An insertion comes before a replacement that starts at the same offset. */
export function byPlace(one: Span, other: Span): number {
  return one.start - other.start || one.end - other.end;
}

/** Changes that add top-level blocks at one place know nothing of each other, and need one blank line between them. */
function partBlocks(splices: readonly Splice[], eol: string): Splice[] {
  const addsBlock = (splice: Splice | undefined): splice is Splice =>
    splice?.owner?.container.node.kind === 'file' && splice.start === splice.end && splice.text.trimEnd().endsWith('}');
  const meet = (one: Splice | undefined, other: Splice | undefined): boolean =>
    addsBlock(one) && addsBlock(other) && one.start === other.start;
  return splices.map((splice, index) => {
    let { text } = splice;
    if (meet(splices[index - 1], splice)) text = text.replace(/^[\r\n]+/, '');
    if (meet(splice, splices[index + 1])) text = text.trimEnd() + eol + eol;
    return { ...splice, text };
  });
}
