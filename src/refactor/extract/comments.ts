// The comments of a body or a list whose items are written anew, one by one.
import { containerOf, endOf, headerComments, indexIn, lineEndAfter } from '../../edit/container.js';
import { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { commentsIn } from '../../edit/spans.js';
import type { Comment } from '../../syntax/ast.js';
import type { Source } from '../../syntax/source.js';
import type { Node } from '../../tree/node.js';

interface Comments {
  /** All since the item before it. */
  readonly above: readonly Comment[];
  readonly beside: readonly Comment[];
  /** For the last item, all up to the closing bracket. */
  readonly below: readonly Comment[];
}

function commentsOf(item: Node): Comments {
  const { source } = item.file.model;
  const container = containerOf(source, item.syntaxPath.at(-2));
  const index = indexIn(container, item.syntax);
  // The comments on the line of an opening brace belong to the block or the object itself.
  const start =
    index === 0 && (container.node.kind === 'tuple' || container.node.kind === 'call')
      ? container.start
      : lineEndAfter(container, index - 1);
  const lineEnd = lineEndAfter(container, index);
  const header = item.syntax.kind === 'block' ? headerComments(containerOf(source, item.syntax)) : [];
  return {
    above: [...commentsIn(source, start, item.syntax.start), ...header],
    beside: commentsIn(source, endOf(container, index), lineEnd),
    below: index === container.items.length - 1 ? commentsIn(source, lineEnd, container.end) : [],
  };
}

function linesOf(source: Source, comments: readonly Comment[]): Fragment | undefined {
  return comments.length > 0 ? new Fragment({ kind: 'comments', source, comments }) : undefined;
}

/** New code among the comments of the items that it stands for. Without code, there are only those, if any. */
export function withComments(code: Fragment | undefined, items: readonly Node[]): Fragment | undefined {
  const source = items[0]?.file.model.source;
  const all = items.map(commentsOf);
  if (!source || all.every((each) => Object.values(each).flat().length === 0)) return code;
  const trailing = all.flatMap((each) => each.beside);
  const beside = code && linesOf(source, trailing.splice(-1));
  const above = linesOf(source, [...all.flatMap((each) => each.above), ...trailing]);
  const below = all.flatMap((each) => each.below);
  return hcl.join([above, beside ? hcl`${code} ${beside}` : code, linesOf(source, below)], '\n');
}

/** The comments between the braces of a block that has no items. */
export function commentsInEmpty(block: Node): Fragment | undefined {
  const { source } = block.file.model;
  const container = containerOf(source, block.syntax);
  return linesOf(source, commentsIn(source, lineEndAfter(container, -1), container.end));
}
