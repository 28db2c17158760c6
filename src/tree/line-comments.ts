import { replaceSpan } from '../edit/edits.js';
import { commentsIn, lineStart } from '../edit/spans.js';
import type { Node } from './node.js';

/** A comment beside some code. */
export interface LineComment {
  /** The same for the same comment of one module. */
  readonly id: string;
  /** With the marks that make it a comment. */
  readonly text: string;
  replaceWith(text: string): void;
}

/** The comments that start on the lines of a node. */
export function commentsBeside({ file, syntax }: Node): LineComment[] {
  const { source, path } = file.model;
  const lineEnd = source.text.indexOf('\n', syntax.end);
  return commentsIn(source, lineStart(source.text, syntax.start), lineEnd < 0 ? source.text.length : lineEnd).map(
    (span) => ({
      id: `${path}:${span.start}`,
      text: source.text.slice(span.start, span.end),
      replaceWith: (text) =>
        file.record({ ...replaceSpan(source, file.syntaxPath, span, text), replacesComments: true }),
    }),
  );
}
