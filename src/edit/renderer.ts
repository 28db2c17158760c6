import type { Block, Comment, Node, ObjectLiteral, Span } from '../syntax/ast.js';
import { quote } from '../syntax/quote.js';
import type { Place, Source } from '../syntax/source.js';
import { bodyLines } from './body.js';
import { containerOf, headerComments, isOneLineBlock } from './container.js';
import { ownerOf, type Replacement, targetOf } from './edits.js';
import { fit, openEnd, parted, slotAt } from './fit.js';
import { carries, type Fragment } from './fragment.js';
import { type ItemEdits, spliceItems } from './items.js';
import { type Lines, linesOf, textOf } from './lines.js';
import { EditConflict, outermost, type Placed, within } from './nesting.js';
import { commentsIn, contains, firstFrom, indentAt, sameSpan } from './spans.js';
import { byPlace, type Splice } from './splice.js';
import { styleOf } from './style.js';
import { renderTemplate } from './template.js';
import { tokensOf } from './tokens.js';
import { itemsIn } from './trial-parse.js';

/** One pass over the edits of a change. */
export class Renderer {
  readonly reads: Place[] = [];
  readonly applied = new Set<Placed>();
  /** The comments that have a place in the result, or that were removed on purpose. */
  readonly kept: Set<Comment>;
  /** Whether an edit met a comment that it may have to keep. */
  dropsComments = false;
  readonly #edits: ReadonlyMap<Source, readonly Placed[]>;
  readonly #rescues: boolean;
  /** The edits whose code is being rendered, which therefore don't apply inside it. */
  readonly #active: Placed[] = [];

  /** Given the comments that an earlier pass kept, this one finds a place for the others. */
  constructor(edits: ReadonlyMap<Source, readonly Placed[]>, kept?: ReadonlySet<Comment>) {
    this.#edits = edits;
    this.#rescues = kept !== undefined;
    this.kept = new Set(kept);
  }

  splicesOf(source: Source): Splice[] {
    return this.#splices(source, this.#edits.get(source) ?? [], { start: 0, end: source.text.length });
  }

  lines({ shape }: Fragment): Lines {
    switch (shape.kind) {
      case 'raw':
        for (const comment of shape.spells ?? []) this.kept.add(comment);
        return linesOf(shape.text);
      case 'text':
        return linesOf(quote(shape.text));
      case 'template':
        return renderTemplate(shape.strings, shape.holes, (hole) => this.lines(hole));
      case 'excerpt': {
        const { source, span } = shape;
        const text = this.#carry(source, span);
        if (!text.includes('\n')) return linesOf(text);
        return linesOf(text, { margin: indentAt(source.text, span.start), unit: styleOf(source).unit });
      }
      case 'body':
        return this.#body(shape.source, shape.node);
      case 'comments':
        return this.#commentLines(shape.source, shape.comments);
    }
  }

  #body(source: Source, node: Block | ObjectLiteral): Lines {
    const container = containerOf(source, node);
    const header = headerComments(container).filter((comment) => comment.start >= container.start);
    const text = this.#carry(source, { start: container.start - 1, end: node.end }, new Set(header), true);
    return bodyLines(container, text.slice(1, -1), header);
  }

  /** The text of the span with the edits inside it. `left` are comments that the caller cuts off. */
  #carry(source: Source, span: Span, left?: ReadonlySet<Comment>, insideOnly = false): string {
    this.reads.push({ source, start: span.start, end: span.end });
    const edits = within(this.#edits.get(source) ?? [], span).filter(
      (placed) => !this.#active.includes(placed) && !(sameSpan(placed, span) && (insideOnly || this.#isSwap(placed))),
    );
    const splices = this.#splices(source, edits, span);
    const covers = outermost(edits)
      .flatMap(coverOf)
      .filter(({ start, end }) => start < end)
      .sort(byPlace);
    for (const comment of commentsIn(source, span.start, span.end)) {
      const cover = covers[firstFrom(covers, comment.start + 1) - 1];
      if (!left?.has(comment) && !(cover && contains(cover, comment))) this.kept.add(comment);
    }
    let text = '';
    let at = span.start;
    for (const splice of splices) {
      text += source.text.slice(at, Math.max(at, splice.start)) + splice.text;
      at = splice.end;
    }
    return text + source.text.slice(at, Math.max(at, span.end));
  }

  /** When two nodes trade places, each takes the other as it was. */
  #isSwap({ edit }: Placed): boolean {
    return (
      'span' in edit &&
      this.#active.some(
        (other) => other.start < other.end && !sameSpan(other, edit.span) && carries(edit.code, other.source, other),
      )
    );
  }

  #splices(source: Source, edits: readonly Placed[], scope: Span): Splice[] {
    if (edits.length === 0) return [];
    const style = styleOf(source);
    const containers = new Map<Node, ItemEdits>();
    const itemsOf = (node: Node): ItemEdits => {
      const items = containers.get(node) ?? {
        container: containerOf(source, node),
        insertions: [],
        removals: [],
        opens: false,
      };
      containers.set(node, items);
      return items;
    };
    // At one offset: what ends a node, then new items, then rescued comments, then what starts a node.
    const [suffixes, rescued, others]: [Splice[], Splice[], Splice[]] = [[], [], []];
    const heredocEnds = new Set<number>();
    for (const placed of outermost(edits)) {
      const { edit, start, end } = placed;
      this.applied.add(placed);
      if (edit.kind === 'remove') {
        const inside = [...edit.attached, ...commentsIn(source, start, end)].sort(byPlace);
        if (!edit.keepComments && !this.#rescues) for (const comment of inside) this.kept.add(comment);
        const lost = edit.keepComments ? this.#lost(inside) : [];
        itemsOf(ownerOf(edit)).removals.push({ edit, comments: this.#commentLines(source, lost) });
        continue;
      }
      this.#active.push(placed);
      const lines = this.lines(edit.code);
      this.#active.pop();
      if (!('span' in edit)) {
        itemsOf(ownerOf(edit)).insertions.push({ edit, lines });
        continue;
      }

      const margin = indentAt(source.text, start);
      const holder = edit.path.findLastIndex((node) => node.kind === 'attribute' || node.kind === 'block');
      const outer = edit.path[holder - 1];
      const oneLine = outer?.kind === 'block' && isOneLineBlock(source, outer);
      const opens =
        oneLine && outer.end <= scope.end && end === edit.path[holder]?.end && needsOwnLines(edit, textOf(lines));
      if (opens) itemsOf(outer).opens = true;
      // What follows a carried node is for its new place to say.
      const next = opens || end === scope.end ? '' : restOfLine(source.text, end);
      const fitted = fit(lines, edit.code, slotAt(edit.kind === 'replace' ? edit.path : edit.path.slice(-1), next));
      const bare = textOf(fitted, opens ? margin + style.unit : margin, style);
      const text = edit.kind === 'replace' ? parted(bare, source.text, placed, scope) : bare;
      if (openEnd(text)) heredocEnds.add(end);
      (start === targetOf(edit).end ? suffixes : others).push({ source, start, end, text });

      if (edit.replacesComments) continue;
      const item = oneLine ? outer : edit.path[holder];
      const inside = this.#notIn(text, source, commentsIn(source, start, end));
      // Where the attribute is out of reach, the edit that carries this code finds the place.
      if (inside.length === 0 || (item && !contains(scope, item))) continue;
      const lost = this.#commentLines(source, this.#lost(inside));
      const at = item?.start ?? start;
      const indent = indentAt(source.text, at);
      if (lost.length > 0)
        rescued.push({ source, start: at, end: at, text: textOf(lost, indent, style) + style.eol + indent });
    }
    const items = [...containers.values()].flatMap((each) => spliceItems(each, heredocEnds));
    const splices = [...suffixes, ...items, ...rescued, ...others].sort(byPlace);
    const clash = splices.find((splice, index) => splice.start < (splices[index - 1]?.end ?? 0));
    if (clash) throw new EditConflict('Two edits overlap.', clash);
    return splices;
  }

  /** Leaves out the comments that the new text spells again. */
  #notIn(text: string, source: Source, comments: readonly Comment[]): readonly Comment[] {
    if (comments.length === 0) return comments;
    const spelt = new Map<string, number>();
    for (const token of tokensOf(text))
      if (token.kind === 'comment') spelt.set(token.text, (spelt.get(token.text) ?? 0) + 1);
    const spend = (comment: Comment): boolean => {
      const words = source.text.slice(comment.start, comment.end);
      const count = spelt.get(words) ?? 0;
      spelt.set(words, count - 1);
      return count > 0;
    };
    for (const comment of comments) if (this.kept.has(comment)) spend(comment);
    for (const comment of comments) if (!this.kept.has(comment) && spend(comment)) this.kept.add(comment);
    const rest = comments.filter((comment) => !this.kept.has(comment));
    this.dropsComments ||= rest.length > 0;
    return rest;
  }

  #lost(comments: readonly Comment[]): Comment[] {
    this.dropsComments ||= comments.length > 0;
    return this.#rescues ? comments.filter((comment) => !this.kept.has(comment)) : [];
  }

  #commentLines(source: Source, comments: readonly Comment[]): Lines {
    return comments.flatMap((comment) => {
      this.kept.add(comment);
      this.reads.push({ source, ...comment });
      return linesOf(source.text.slice(comment.start, comment.end), { margin: '', unit: ' ' });
    });
  }
}

function coverOf(placed: Placed): Span[] {
  const { edit } = placed;
  return edit.kind === 'remove' ? [placed, ...edit.attached] : [placed];
}

/** A one-line block holds one attribute, with its closing brace right after the value. */
function needsOwnLines(edit: Replacement, text: string): boolean {
  if (openEnd(text)) return true;
  return edit.kind === 'replace' && targetOf(edit).kind === 'attribute' && !itemsIn(`a { ${text} }`);
}

function restOfLine(text: string, offset: number): string {
  const rest = /[ \t]*([^\r\n]{0,2})/y;
  rest.lastIndex = offset;
  return rest.exec(text)?.[1] ?? '';
}
