import type { Comment, Node, Span } from '../syntax/ast.js';
import type { Source } from '../syntax/source.js';
import { breaksIn, commentsIn, firstFrom, lineStart, startsLine } from './spans.js';

/** A node with a sequence of items. Its span is what lies between the brackets. */
export interface Container extends Span {
  readonly source: Source;
  readonly node: Node;
  readonly items: readonly Node[];
  /** A file or a block, whose items take no commas. */
  readonly isBody: boolean;
}

export function containerOf(source: Source, node: Node | undefined): Container {
  switch (node?.kind) {
    case 'file':
      return {
        source,
        node,
        items: node.items,
        isBody: true,
        start: lineStart(source.text, 0),
        end: source.text.length,
      };
    case 'block':
      return { source, node, items: node.items, isBody: true, start: node.open + 1, end: node.end - 1 };
    case 'tuple':
      return { source, node, items: node.elements, isBody: false, start: node.start + 1, end: node.end - 1 };
    case 'object':
      return { source, node, items: node.properties, isBody: false, start: node.start + 1, end: node.end - 1 };
    case 'call': {
      const start = find(source, '(', node.start, node.args[0]?.start ?? node.end) + 1;
      return { source, node, items: node.args, isBody: false, start, end: node.end - 1 };
    }
    default:
      throw new TypeError('Only a file, block, tuple, object or call has items to add or remove.');
  }
}

export function indexIn({ items }: Container, item: Node): number {
  const index = firstFrom(items, item.start);
  if (items[index]?.end !== item.end) throw new TypeError(`This ${item.kind} is no item of the node above it.`);
  return index;
}

/** Where the item ends, or the inside starts for -1. The `...` of a call belongs to its last argument. */
export function endOf(container: Container, index: number): number {
  const { source, node, items } = container;
  const end = items[index]?.end ?? container.start;
  const expands = node.kind === 'call' && node.expands && index === items.length - 1;
  return expands ? find(source, '...', end, container.end) + 3 : end;
}

/** Where the item starts, or the inside ends for the index after the last. */
export function startOf(container: Container, index: number): number {
  return container.items[index]?.start ?? container.end;
}

export function hasCommaAfter(container: Container, index: number): boolean {
  return index >= 0 && find(container.source, ',', endOf(container, index), startOf(container, index + 1)) >= 0;
}

/** The comments right above an item, and those that end its last line. */
export function attachedComments(container: Container, index: number): { leading: Comment[]; trailing: Comment[] } {
  const { source } = container;
  const { text } = source;
  const above: Comment[] = [];
  let top = startOf(container, index);
  for (const comment of commentsIn(source, endOf(container, index - 1), top).toReversed()) {
    if (!/^[ \t]*(?:\r?\n[ \t]*)?$/.test(text.slice(comment.end, top))) break;
    above.push(comment);
    top = comment.start;
  }
  // One that shares a line with the item before, or with the opening bracket, speaks of that.
  const leading = above.slice(0, above.findLastIndex((comment) => startsLine(text, comment.start)) + 1).reverse();
  const end = lineEndAfter(container, index);
  const shared = index + 1 < container.items.length && end === startOf(container, index + 1);
  return { leading, trailing: shared ? [] : [...commentsIn(source, endOf(container, index), end)] };
}

/** The comments of a block's header, and those that end the line of its opening brace. */
export function headerComments(container: Container): readonly Comment[] {
  return commentsIn(container.source, container.node.start, lineEndAfter(container, -1));
}

/** The line break after an item and its trailing comments, or else the next item or the closing bracket. */
export function lineEndAfter(container: Container, index: number): number {
  const limit = startOf(container, index + 1);
  const at = find(container.source, '\n', endOf(container, index), limit);
  if (at < 0) return limit;
  return container.source.text[at - 1] === '\r' ? at - 1 : at;
}

/** Whether the item has its lines to itself. */
export function standsAlone(container: Container, index: number): boolean {
  const { text } = container.source;
  const next = container.items[index + 1];
  if (next && !breaksIn(text, endOf(container, index), next.start)) return false;
  return breaksIn(text, endOf(container, index - 1), startOf(container, index));
}

export function isOneLineBlock(source: Source, node: Node | undefined): boolean {
  if (node?.kind !== 'block') return false;
  return find(source, '\n', node.open, node.items[0]?.start ?? node.end) < 0;
}

/** The first `mark` outside comments, in a stretch that holds no strings; or -1. */
function find(source: Source, mark: string, start: number, end: number): number {
  let from = start;
  for (const skipped of [...commentsIn(source, start, end), { start: end, end }]) {
    const at = source.text.slice(from, skipped.start).indexOf(mark);
    if (at >= 0) return from + at;
    from = skipped.end;
  }
  return -1;
}
