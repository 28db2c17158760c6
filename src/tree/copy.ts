import { replace, replaceSpan } from '../edit/edits.js';
import type { Code, Fragment } from '../edit/fragment.js';
import { hcl } from '../edit/hcl.js';
import { render } from '../edit/resolve.js';
import { contains } from '../edit/spans.js';
import type { Span } from '../syntax/ast.js';
import type { Node } from './node.js';
import type { Part } from './part.js';

/** Other code for a node, or for a part of it such as the `each.value` of `each.value.id`. */
export interface Substitute {
  readonly node: Node;
  readonly span?: Span | undefined;
  readonly code: Code;
}

/**
 * A node's code with those of the substitutes that are inside it. It takes none of the change's edits, so one
 * expression can be copied into several scopes, each with its own names.
 */
export function copyOf(original: Node, substitutes: readonly Substitute[] = []): Fragment {
  const { source } = original.file.model;
  const edits = substitutes
    .filter(({ node }) => isInside(node, original))
    .map(({ node, span, code }) =>
      span ? replaceSpan(source, node.syntaxPath, span, code) : replace(source, node.syntaxPath, code),
    );
  return hcl.raw(render(original, edits));
}

/** @internal The same with other code for one part, such as a step of a reference in it. */
export function copyWith(original: Node, { node, span }: Part, code: Code): Fragment {
  return copyOf(original, [{ node, span, code }]);
}

export function isInside(node: Node, outer: Node): boolean {
  return node.file === outer.file && contains(outer.syntax, node.syntax);
}
