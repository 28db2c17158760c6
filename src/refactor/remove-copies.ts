import { type Edit, take } from '../edit/edits.js';
import { commentsIn } from '../edit/spans.js';
import type * as ast from '../syntax/ast.js';
import type { Block } from '../tree/block.js';
import type { Node } from '../tree/node.js';

function labelOf({ syntax }: Node): string {
  if (syntax.kind === 'block') return [syntax.type, ...syntax.labels.map(({ value }) => value)].join(' ');
  return (syntax as ast.Attribute).name;
}

/** The removal of a block with the comments above it and beside it, and all of its comments. */
function removalOf(block: Block): { edit: Edit; comments: ast.Comment[] } {
  const { source } = block.file.model;
  const { edit } = take(source, block.syntaxPath);
  const attached = edit.kind === 'remove' ? edit.attached : [];
  return {
    edit: edit.kind === 'remove' ? { ...edit, keepComments: false } : edit,
    comments: [...attached, ...commentsIn(source, block.syntax.start, block.syntax.end)].sort(
      (a, b) => a.start - b.start,
    ),
  };
}

/**
 * Removes the copies that are merged into another. Each comment that the survivor lacks goes above its item of the same
 * name, if that stays, or else above the survivor itself.
 */
export function removeCopies(survivor: Block, copies: readonly Block[], stays: (item: Node) => boolean): void {
  const textOf = (block: Block, { start, end }: ast.Comment): string =>
    block.file.model.source.text.slice(start, end).trim();
  const known = new Set(removalOf(survivor).comments.map((comment) => textOf(survivor, comment)));
  const isOnOwnLine = (item: Node): boolean => item.line > survivor.line;
  for (const copy of copies) {
    const { edit, comments } = removalOf(copy);
    copy.record(edit);
    for (const comment of comments) {
      const text = textOf(copy, comment);
      if (known.has(text)) continue;
      known.add(text);
      const { line } = copy.file.model.source.positionOf(comment.start);
      const lastLine = (item: Node): number => copy.file.model.source.positionOf(item.syntax.end).line;
      const item = line > copy.line ? copy.children.find((each) => lastLine(each) >= line) : undefined;
      const twin =
        item && survivor.children.find((each) => labelOf(each) === labelOf(item) && stays(each) && isOnOwnLine(each));
      const { start } = survivor.syntax;
      if (twin) twin.insertBefore(text);
      else survivor.replacePart({ start, end: start }, `${text}\n`);
    }
  }
}
