import {
  attachedComments,
  type Container,
  endOf,
  indexIn,
  isOneLineBlock,
  lineEndAfter,
  standsAlone,
  startOf,
} from './container.js';
import { type Insertion, type Removal, targetOf } from './edits.js';
import { type Arrival, type Gap, rewriteGap } from './gap.js';
import { type Lines, textOf, trimmed } from './lines.js';
import { breaksIn, indentAt, lineStart, startsLine } from './spans.js';
import type { Splice } from './splice.js';
import { styleOf } from './style.js';
import { tokensOf } from './tokens.js';
import { itemsIn } from './trial-parse.js';

/** All that one change does to the items of one container. */
export interface ItemEdits {
  readonly container: Container;
  readonly insertions: { readonly edit: Insertion; readonly lines: Lines }[];
  /** `comments` stay where the item stood. */
  readonly removals: { readonly edit: Removal; readonly comments: Lines }[];
  /** A one-line block can no longer hold its attribute. */
  opens: boolean;
}

/** The gap that a splice rewrites, with all that it takes to rewrite it again. */
export interface ItemsOwner {
  readonly container: Container;
  readonly gap: Gap;
  /** Whether an edit leaves a heredoc on its left. */
  readonly afterHeredoc: boolean;
}

/**
 * Commas and blank lines depend on the neighbours, so each gap between two items that stay is rewritten as a whole.
 * `heredocEnds` holds the offsets at which other edits leave a heredoc.
 */
export function spliceItems(edits: ItemEdits, heredocEnds: ReadonlySet<number>): Splice[] {
  const { container } = edits;
  const count = container.items.length;
  const removals = edits.removals
    .map((removal) => ({ ...removal, index: indexIn(container, targetOf(removal.edit)) }))
    .sort((one, other) => one.index - other.index);
  const insertions = edits.insertions.filter(({ lines }) => trimmed(lines).length > 0);
  const opens = isOneLineBlock(container.source, container.node) && (edits.opens || insertions.length > 0);

  // Slot n is the place before item n.
  const gaps = new Map<number, Gap>();
  const gapAt = (slot: number): Gap => {
    const gap = gaps.get(slot) ?? { left: slot - 1, right: slot, taken: new Set(), arrivals: [], opens };
    gaps.set(slot, gap);
    return gap;
  };
  for (const { edit, index } of removals) {
    const gap = gapAt(index);
    gap.right = index + 1;
    for (const comment of edit.attached) gap.taken.add(comment);
    gaps.set(index + 1, gap);
  }
  if (opens) for (const slot of [0, count]) gapAt(slot);
  for (const { edit, lines } of insertions) {
    const index = edit.kind === 'append' ? count - 1 : indexIn(container, targetOf(edit));
    gapAt(edit.kind === 'insert-before' ? index : index + 1).arrivals.push(
      arrival(container, edit, index, trimmed(lines)),
    );
  }
  for (const { index, comments } of removals) {
    if (comments.length === 0) continue;
    const indent = itemIndent(container, index);
    const text = textOf(comments, indent, styleOf(container.source));
    const at = breakBefore(container, startOf(container, index));
    gapAt(index).arrivals.push({ at, rank: 3 * index + 1, text, indent, layout: 'own-line', holds: 'comments' });
  }
  return [...new Set(gaps.values())].flatMap(
    (gap) => spliceOfGap({ container, gap, afterHeredoc: heredocEnds.has(endOf(container, gap.left)) }) ?? [],
  );
}

/** Undefined if the gap's text stays as it is. */
export function spliceOfGap(owner: ItemsOwner): Splice | undefined {
  const { container, gap, afterHeredoc } = owner;
  const rewritten = rewriteGap(container, gap, itemIndent(container, Math.max(gap.left, 0)), afterHeredoc);
  return rewritten && { source: container.source, ...rewritten, owner };
}

function arrival(container: Container, edit: Insertion, index: number, lines: Lines): Arrival {
  const { source, isBody } = container;
  const plain = textOf(lines);
  const tokens = tokensOf(plain).filter((token) => token.kind !== 'newline');
  const holds = tokens.length > 0 && tokens.every((token) => token.kind === 'comment') ? 'comments' : 'code';
  const needsLines = [tokens[0], tokens.at(-1)].some(
    (token) => token?.kind === 'comment' || token?.kind === 'close-heredoc',
  );
  const before = edit.kind === 'insert-before';
  // Each item has three ranks: for what goes before it, for the comments that it leaves, and for what goes after it.
  const rank = 3 * index + (before ? 0 : edit.kind === 'append' ? 2.5 : 2);
  const placed = (at: number, indent: string, layout: Arrival['layout']): Arrival => ({
    at,
    rank,
    indent,
    holds,
    text: textOf(lines, indent, styleOf(source)),
    layout,
  });
  if (!isBody && !needsLines && isInline(container, index)) {
    const at = before ? startOf(container, index) : endOf(container, index);
    return placed(at, indentAt(source.text, at), before ? 'before' : 'after');
  }
  const items = isBody ? itemsIn(plain) : undefined;
  return {
    ...placed(ownLineOffset(container, edit, index), itemIndent(container, index), 'own-line'),
    apart: edit.apart || items?.[0]?.kind === 'block',
    endsWithBlock: items?.at(-1)?.kind === 'block',
  };
}

function isInline(container: Container, index: number): boolean {
  const { source, node, start, end } = container;
  if (index < 0) return node.kind !== 'object' && !breaksIn(source.text, start, end);
  const item = container.items[index];
  return !standsAlone(container, index) && !(item?.kind === 'template' && item.heredoc);
}

function ownLineOffset(container: Container, edit: Insertion, index: number): number {
  if (edit.kind === 'insert-after') return lineEndAfter(container, index);
  if (edit.kind === 'append') return breakBefore(container, container.end);
  return breakBefore(container, attachedComments(container, index).leading[0]?.start ?? startOf(container, index));
}

/** The line break before what starts a line at `offset` (before the file, for its first line), or else `offset`. */
function breakBefore({ source: { text } }: Container, offset: number): number {
  if (!startsLine(text, offset)) return offset;
  const start = lineStart(text, offset);
  return text[start - 2] === '\r' ? start - 2 : start - 1;
}

function itemIndent({ source, node, items, start }: Container, index: number): string {
  const sibling = [items[index], items[0]].find((item) => item && startsLine(source.text, item.start));
  if (sibling) return indentAt(source.text, sibling.start);
  return node.kind === 'file' ? '' : indentAt(source.text, start - 1) + styleOf(source).unit;
}
