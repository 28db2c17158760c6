import { setComment } from '../edit/comments.js';
import { contains } from '../edit/spans.js';
import { type Edit, insertAfter, insertBefore, remove, replace, replaceSpan } from '../edit/edits.js';
import { type Code, excerpt, type Fragment } from '../edit/fragment.js';
import type * as ast from '../syntax/ast.js';
import type { Place } from '../syntax/source.js';
import { childrenOf } from '../syntax/walk.js';
import { Collection } from './collection.js';
import { type Filter, findBelow, type Kind, type Kinds, matcher } from './query.js';
import type { Attribute } from './attribute.js';
import type { Block } from './block.js';
import type { Expression } from './expression.js';
import type { File } from './file.js';
import type { Module } from './module.js';

/** A node whose `kind` tells which members it has. */
export type AnyNode = File | Block | Attribute | Expression;

/** @internal For a node whose syntax is a child of its parent's. */
export const DIRECT: readonly ast.Node[] = [];

/**
 * A file, block, attribute or expression. Reading one always gives the code as it was: an edit is recorded in the
 * change that is being made, and shows once that has landed.
 */
export abstract class Node {
  /** @internal */
  abstract readonly syntax: ast.Node;
  abstract readonly kind: AnyNode['kind'];
  /** The file, block, attribute or expression that holds it. */
  declare readonly parent: AnyNode | undefined;
  /** The file that it is in. */
  declare readonly file: File;
  /** @internal The syntax on the way down from the parent that has no node of its own. */
  declare readonly between: readonly ast.Node[];

  /** @internal */
  constructor(parent: Node | undefined, between: readonly ast.Node[]) {
    this.parent = parent as AnyNode | undefined;
    this.file = parent?.file ?? (this as Node as File);
    this.between = between;
  }

  /** The module that it is in. */
  get module(): Module {
    return this.file.owner;
  }

  /** Its code, exactly as written. */
  get source(): string {
    return this.file.model.source.text.slice(this.syntax.start, this.syntax.end);
  }

  /** The line on which it starts, from 1. */
  get line(): number {
    return this.file.model.source.positionOf(this.syntax.start).line;
  }

  /** The nodes of one kind inside it, at any depth, in source order. */
  find<K extends Kind>(kind: K, filter?: Filter<Kinds[K]>): Collection<Kinds[K]> {
    return new Collection(findBelow([this], kind, filter), this.module);
  }

  /** The nearest node of one kind that holds it. */
  closest<K extends Kind>(kind: K, filter?: Filter<Kinds[K]>): Kinds[K] | undefined {
    const matches = matcher(kind, filter);
    for (let node = this.parent; node; node = node.parent) if (matches(node)) return node;
    return undefined;
  }

  /** Puts other code in its place. A comment inside it that the new code does not carry is kept on a line above. */
  replaceWith(code: Code): void {
    this.record(replace(this.file.model.source, this.syntaxPath, code));
  }

  /** Adds a neighbour before a block, attribute, property, element or argument. */
  insertBefore(code: Code): void {
    this.record(insertBefore(this.file.model.source, this.syntaxPath, code));
  }

  /** Adds a neighbour after a block, attribute, property, element or argument. */
  insertAfter(code: Code): void {
    this.record(insertAfter(this.file.model.source, this.syntaxPath, code));
  }

  /** Removes a block, attribute, property, element or argument. Comments inside it go too, unless they are kept. */
  remove(options: { readonly keepComments?: boolean } = {}): void {
    this.record(remove(this.file.model.source, this.syntaxPath, options));
  }

  /** Whether another node is this one, or is inside it. */
  contains(node: Node): boolean {
    return node.file === this.file && contains(this.syntax, node.syntax);
  }

  /** Puts a comment on the lines above a block, attribute, property or element, in place of any that is there. With no text, that one is only removed. */
  setComment(text: string): void {
    this.record(setComment(this.file.model.source, this.syntaxPath, text));
  }

  /** Its code for use elsewhere, with the change's edits inside it applied. `hcl` calls this for you. */
  toFragment(): Fragment {
    return excerpt(this.file.model.source, this.syntax);
  }

  /** @internal Replaces part of the node, such as a loop's variables. An empty span inserts. */
  replacePart(span: ast.Span, code: Code): void {
    this.record(replaceSpan(this.file.model.source, this.syntaxPath, span, code));
  }

  /** @internal */
  record(edit: Edit): void {
    this.module.session.change.record(this.file, edit);
  }

  /** @internal */
  get place(): Place {
    return { source: this.file.model.source, start: this.syntax.start, end: this.syntax.end };
  }

  /** @internal The syntax from the file down to this node. */
  get syntaxPath(): ast.Node[] {
    const path = this.parent?.syntaxPath ?? [];
    for (const syntax of this.between) path.push(syntax);
    path.push(this.syntax);
    return path;
  }

  /** The top-level block that it is, or is in. */
  get top(): Block | undefined {
    if (this.parent !== this.file) return this.parent?.top;
    return this.syntax.kind === 'block' ? (this as Node as Block) : undefined;
  }

  /** The nodes directly inside it, in source order. */
  get children(): readonly AnyNode[] {
    const children: AnyNode[] = [];
    const collect = (parent: ast.Node, between: readonly ast.Node[]): void => {
      for (const syntax of childrenOf(parent)) {
        // The name that a traversal starts with is no reference of its own.
        if (parent.kind === 'traversal' && syntax.kind === 'variable') continue;
        const child = this.#wrap(syntax, between);
        if (child) children.push(child as AnyNode);
        else collect(syntax, [...between, syntax]);
      }
    };
    collect(this.syntax, DIRECT);
    return children;
  }

  /** @internal The node for some syntax inside this one. Only the nodes on the way to it are made. */
  descend<Found extends Node = Node>(syntax: ast.Node): Found {
    const made = syntax === this.syntax ? this : this.file.nodes.get(syntax);
    if (made) return made as Found;
    let between = DIRECT;
    for (let next = childAt(this.syntax, syntax.start); next; next = childAt(next, syntax.start)) {
      const child = this.#wrap(next, between);
      if (child) return child.descend(syntax);
      between = [...between, next];
    }
    throw new Error(`No node for the ${syntax.kind} at line ${this.line} of ${this.file.path}.`);
  }

  #wrap(syntax: ast.Node, between: readonly ast.Node[]): Node | undefined {
    const { nodes, owner } = this.file;
    const made = nodes.get(syntax);
    if (made) return made;
    const node = owner.session.wrap(syntax, this, between);
    if (node) nodes.set(syntax, node);
    return node;
  }
}

/** @internal Orders the nodes of one file. */
export function bySourceOrder(a: Node, b: Node): number {
  return a.syntax.start - b.syntax.start;
}

/** The last child that starts at or before an offset. */
function childAt(parent: ast.Node, offset: number): ast.Node | undefined {
  const children = childrenOf(parent);
  let low = 0;
  for (let high = children.length; high - low > 1; ) {
    const middle = (low + high) >> 1;
    if ((children[middle] as ast.Node).start <= offset) low = middle;
    else high = middle;
  }
  return children[low];
}
