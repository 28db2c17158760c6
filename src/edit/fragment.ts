import type { Block, Comment, Node, ObjectLiteral, Span } from '../syntax/ast.js';
import type { Source } from '../syntax/source.js';

/** @internal */
export type Shape =
  // `spells` are the comments of existing code that the text is a copy of, and that need no other place.
  | { readonly kind: 'raw'; readonly text: string; readonly spells?: readonly Comment[] }
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'template'; readonly strings: readonly string[]; readonly holes: readonly Fragment[] }
  | { readonly kind: 'excerpt'; readonly source: Source; readonly span: Span; readonly node: Node | undefined }
  | { readonly kind: 'body'; readonly source: Source; readonly node: Block | ObjectLiteral }
  | { readonly kind: 'comments'; readonly source: Source; readonly comments: readonly Comment[] };

/** A piece of HCL. It takes its indentation, line endings and parentheses from the place where it is put. */
export class Fragment {
  /** @internal */
  readonly shape: Shape;

  /** @internal */
  constructor(shape: Shape) {
    this.shape = shape;
  }

  /** Itself, so that it fits wherever a node does. */
  toFragment(): Fragment {
    return this;
  }
}

/** Existing code that can be put somewhere else. */
export interface Carrier {
  toFragment(): Fragment;
}

/** Here a string is code, not a string literal. */
export type Code = string | Fragment | Carrier;

export function fragmentOf(code: Code): Fragment {
  if (typeof code === 'string') return new Fragment({ kind: 'raw', text: code });
  if (typeof code?.toFragment !== 'function') {
    throw new TypeError(`Expected code (a string, an hcl fragment or a node), but got ${typeof code}.`);
  }
  return code.toFragment();
}

/** Existing code, with the same change's edits inside it applied. */
export function excerpt(source: Source, node: Node): Fragment {
  return new Fragment({ kind: 'excerpt', source, span: node, node });
}

export function excerptSpan(source: Source, span: Span): Fragment {
  return new Fragment({ kind: 'excerpt', source, span, node: undefined });
}

/** @internal Equal for fragments that are made alike. */
export function keyOf({ shape }: Fragment): unknown {
  switch (shape.kind) {
    case 'template':
      return [shape.strings, shape.holes.map(keyOf)];
    case 'excerpt':
      return [shape.kind, shape.source.path, shape.span.start, shape.span.end];
    case 'body':
      return [shape.kind, shape.source.path, shape.node.start];
    case 'comments':
      return [shape.kind, shape.source.path, shape.comments.map((comment) => comment.start)];
    default:
      return [shape.kind, shape.text];
  }
}

/** @internal Whether the fragment holds an excerpt of exactly this span. */
export function carries({ shape }: Fragment, source: Source, span: Span): boolean {
  if (shape.kind === 'template') return shape.holes.some((hole) => carries(hole, source, span));
  if (shape.kind !== 'excerpt') return false;
  return shape.source === source && shape.span.start === span.start && shape.span.end === span.end;
}
