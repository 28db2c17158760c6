import type { Block, Comment, Node, ObjectLiteral, Span } from '../syntax/ast.js';
import type { Source } from '../syntax/source.js';
import { attachedComments, containerOf, headerComments, indexIn } from './container.js';
import { type Code, excerpt, Fragment, fragmentOf } from './fragment.js';
import { hcl } from './hcl.js';

/** From the file down to the target. */
export type Path = readonly Node[];

interface Targeted {
  readonly source: Source;
  readonly path: Path;
}

export interface Replacement extends Targeted {
  readonly kind: 'replace' | 'replace-span';
  readonly span: Span;
  readonly code: Fragment;
  /** The comments in the span are what is being replaced, so none is kept. */
  readonly replacesComments?: boolean;
}

export interface Insertion extends Targeted {
  readonly kind: 'insert-before' | 'insert-after' | 'append';
  readonly code: Fragment;
  readonly apart: boolean;
}

export interface Removal extends Targeted {
  readonly kind: 'remove';
  readonly keepComments: boolean;
  /** The comments above and beside the item that go with it. */
  readonly attached: readonly Comment[];
}

export type Edit = Replacement | Insertion | Removal;

export function targetOf({ path }: Targeted): Node {
  return path.at(-1) as Node;
}

/** The file, block, tuple, object or call whose items the edit changes. */
export function ownerOf(edit: Edit): Node {
  return edit.path.at(edit.kind === 'append' ? -1 : -2) as Node;
}

/** An expression gets parentheses if its parent needs them. */
export function replace(source: Source, path: Path, code: Code): Edit {
  return { kind: 'replace', source, path, span: targetOf({ source, path }), code: fragmentOf(code) };
}

/** Replaces part of the node at `path`, and adds no parentheses. An empty span inserts. */
export function replaceSpan(source: Source, path: Path, span: Span, code: Code): Replacement {
  return { kind: 'replace-span', source, path, span, code: fragmentOf(code) };
}

export function insertBefore(source: Source, path: Path, code: Code): Edit {
  return checked({ kind: 'insert-before', source, path, code: fragmentOf(code), apart: false });
}

export function insertAfter(source: Source, path: Path, code: Code): Edit {
  return checked({ kind: 'insert-after', source, path, code: fragmentOf(code), apart: false });
}

/** `apart` asks for a blank line before the code. */
export function append(source: Source, path: Path, code: Code, options: { readonly apart?: boolean } = {}): Edit {
  return checked({ kind: 'append', source, path, code: fragmentOf(code), apart: options.apart ?? false });
}

/** Comments inside the item go with it, unless they are kept. Those above and beside it stay. */
export function remove(source: Source, path: Path, options: { readonly keepComments?: boolean } = {}): Edit {
  return checked({ kind: 'remove', source, path, keepComments: options.keepComments ?? false, attached: [] });
}

/** Removes an item and its comments, to be put elsewhere. A comment that is put nowhere stays where the item stood. */
export function take(source: Source, path: Path): { edit: Edit; comments: Fragment; body: Fragment; whole: Fragment } {
  const removal = checked<Removal>({ kind: 'remove', source, path, keepComments: true, attached: [] });
  const node = targetOf(removal);
  const container = containerOf(source, ownerOf(removal));
  const { leading, trailing } = attachedComments(container, indexIn(container, node));
  const braced = node.kind === 'block' || node.kind === 'object';
  const comments = [...leading, ...(braced ? headerComments(containerOf(source, node)) : []), ...trailing];
  return {
    edit: { ...removal, attached: [...leading, ...trailing] },
    comments: new Fragment({ kind: 'comments', source, comments }),
    whole: hcl.body`${new Fragment({ kind: 'comments', source, comments: [...leading, ...trailing] })}
      ${excerpt(source, node)}`,
    body: braced ? bodyOf(source, node) : excerpt(source, node),
  };
}

/** The lines between the braces, less any comment on the opening line. An object's lose their commas. */
export function bodyOf(source: Source, node: Block | ObjectLiteral): Fragment {
  return new Fragment({ kind: 'body', source, node });
}

/** Fails where the edit is made, so that the stack shows which call was wrong. */
function checked<Made extends Insertion | Removal>(edit: Made): Made {
  const container = containerOf(edit.source, ownerOf(edit));
  if (edit.kind !== 'append') indexIn(container, targetOf(edit));
  return edit;
}
