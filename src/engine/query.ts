import { rootOf } from '../model/references.js';
import type * as ast from '../syntax/ast.js';
import { walk } from '../syntax/walk.js';
import type { Attribute } from './nodes/attribute.js';
import type { Block } from './nodes/block.js';
import type { Expression } from './nodes/expression.js';
import type { Node } from './nodes/node.js';
import type { Reference } from './nodes/reference.js';

/** What `find` and `closest` look for, and the node that each gives. */
export interface Kinds {
  resource: Block;
  data: Block;
  module: Block;
  variable: Block;
  output: Block;
  provider: Block;
  locals: Block;
  terraform: Block;
  moved: Block;
  import: Block;
  /** Any block, top-level or nested. */
  block: Block;
  /** An argument of a block. */
  attribute: Attribute;
  /** An attribute of a `locals` block. */
  local: Attribute;
  /** An attribute of an object. */
  property: Attribute;
  /** Any expression. */
  expression: Expression;
  reference: Reference;
  call: Expression;
  /** A quoted string or a heredoc. */
  template: Expression;
  tuple: Expression;
  object: Expression;
  for: Expression;
  conditional: Expression;
}

export type Kind = keyof Kinds;

type Primitive = string | number | boolean | null | undefined;

/** A test, or the values that a node's properties must have. */
export type Filter<Found> = ((node: Found) => unknown) | Properties<Found>;

/** For each property one value, one of several, or a pattern. */
export type Properties<Found> = {
  readonly [Key in keyof Found as Found[Key] extends Primitive ? Key : never]?:
    | Found[Key]
    | readonly Found[Key][]
    | RegExp;
};

const TOP_LEVEL = [
  'resource',
  'data',
  'module',
  'variable',
  'output',
  'provider',
  'locals',
  'terraform',
  'moved',
  'import',
];
const BY_SYNTAX = ['block', 'attribute', 'property', 'call', 'template', 'tuple', 'object', 'for', 'conditional'];

const isTopLevel = (node: Node | undefined, type: string): boolean =>
  node?.syntax.kind === 'block' && node.syntax.type === type && node.parent === node.file;

const TESTS: ReadonlyMap<string, (node: Node) => boolean> = new Map([
  ...TOP_LEVEL.map((type) => [type, (node: Node) => isTopLevel(node, type)] as const),
  ...BY_SYNTAX.map((kind) => [kind, (node: Node) => node.syntax.kind === kind] as const),
  ['local', (node) => isTopLevel(node.parent, 'locals')],
  ['expression', (node) => 'unwrapped' in node],
  ['reference', (node) => 'retarget' in node],
]);

export function isTopLevelKind(kind: Kind): boolean {
  return TOP_LEVEL.includes(kind);
}

export function satisfies<Found>(node: Found, filter: Filter<Found> | undefined): boolean {
  if (typeof filter === 'function') return Boolean(filter(node));
  return Object.entries(filter ?? {}).every(([key, wanted]) => {
    if (!(key in (node as object))) throw new TypeError(`A filter names "${key}", which these nodes do not have.`);
    const actual = node[key as keyof Found];
    if (wanted instanceof RegExp) return typeof actual === 'string' && actual.search(wanted) >= 0;
    return Array.isArray(wanted) ? wanted.includes(actual) : wanted === actual;
  });
}

export function matcher<K extends Kind>(
  kind: K,
  filter: Filter<Kinds[K]> | undefined,
): (node: Node) => node is Kinds[K] {
  const isOfKind = TESTS.get(kind);
  if (!isOfKind)
    throw new TypeError(`There is no kind of node "${kind}". The kinds are ${[...TESTS.keys()].join(', ')}.`);
  return (node): node is Kinds[K] => isOfKind(node) && satisfies(node as Kinds[K], filter);
}

const NO_NODE = /^(text|interpolation|(if|for)-directive|(attribute|index|splat)-step|bare-key)$/;

/** A test on syntax that every match passes, so that no node is made for the rest. */
function pretest(kind: Kind, filter: unknown): (syntax: ast.Node) => boolean {
  if (kind === 'expression')
    return ({ kind: found }) => !NO_NODE.test(found) && !/^(block|attribute|property)$/.test(found);
  if (kind === 'local') return (syntax) => syntax.kind === 'attribute';
  if (isTopLevelKind(kind)) return (syntax) => syntax.kind === 'block' && syntax.type === kind;
  if (kind !== 'reference') return (syntax) => syntax.kind === kind;
  const wanted = [(filter as { address?: unknown } | undefined)?.address].flat();
  if (!wanted.every((address) => typeof address === 'string')) return (syntax) => rootOf(syntax) !== undefined;
  const roots = ['resource', ...wanted.map((address) => address.split('.')[0])];
  return (syntax) => roots.includes(rootOf(syntax) ?? '');
}

export function findBelow<K extends Kind>(
  tops: Iterable<Node>,
  kind: K,
  filter: Filter<Kinds[K]> | undefined,
): Kinds[K][] {
  const matches = matcher(kind, filter);
  const mayMatch = pretest(kind, filter);
  const isStructure = isTopLevelKind(kind) || kind === 'block' || kind === 'attribute' || kind === 'local';
  const found = new Set<Kinds[K]>();
  for (const top of tops) {
    let head: ast.Node | undefined;
    walk(top.syntax, (syntax) => {
      // The name that a traversal starts with is no node of its own.
      if (syntax === head) return false;
      if (syntax.kind === 'traversal' && syntax.source.kind === 'variable') head = syntax.source;
      const node = syntax !== top.syntax && mayMatch(syntax) ? top.descend(syntax) : undefined;
      if (node && matches(node)) found.add(node);
      return !(isStructure && syntax.kind === 'attribute');
    });
  }
  return [...found];
}
