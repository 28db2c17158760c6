import { forEachReference, rootOf, rootOfAddress } from '../model/references.js';
import type * as ast from '../syntax/ast.js';
import { walk } from '../syntax/walk.js';
import type { Attribute } from './attribute.js';
import type { Block } from './block.js';
import type { Expression } from './expression.js';
import type { For } from './for.js';
import type { ObjectExpression, Template, Tuple } from './literals.js';
import type { Binary, Call, Conditional } from './operations.js';
import type { Name } from './traversal.js';
import type { Node } from './node.js';
import type { Reference } from './reference.js';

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
  /** A loop's variable or a dynamic block's iterator, or a word such as a type. */
  name: Name;
  call: Call;
  /** A quoted string or a heredoc. */
  template: Template;
  tuple: Tuple;
  object: ObjectExpression;
  for: For;
  conditional: Conditional;
  binary: Binary;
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
const OWN_KINDS = 'block attribute property reference name call template tuple object for conditional binary'.split(
  ' ',
);

const isTopLevel = (node: Node | undefined, type: string): boolean =>
  node?.syntax.kind === 'block' && node.syntax.type === type && node.parent === node.file;

const TESTS: ReadonlyMap<string, (node: Node) => boolean> = new Map([
  ...TOP_LEVEL.map((type) => [type, (node: Node) => isTopLevel(node, type)] as const),
  ...OWN_KINDS.map((kind) => [kind, (node: Node) => node.kind === kind] as const),
  ['local', (node) => isTopLevel(node.parent, 'locals')],
  ['expression', (node) => 'unwrapped' in node],
]);

export function isTopLevelKind(kind: Kind): boolean {
  return TOP_LEVEL.includes(kind);
}

/** A filter as a function. */
export function testOf<Found>(filter: Filter<Found> | undefined): (node: Found) => unknown {
  if (typeof filter === 'function') return (node) => filter(node);
  const keys = Object.keys(filter ?? {}) as (keyof Found & string)[];
  return (node) =>
    keys.every((key) => {
      if (!(key in (node as object))) throw new TypeError(`A filter names "${key}", which these nodes do not have.`);
      const actual = node[key];
      const wanted = (filter as Record<string, unknown>)[key];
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
  const passes = testOf(filter);
  return (node): node is Kinds[K] => isOfKind(node) && Boolean(passes(node as Kinds[K]));
}

const EXPRESSIONS: ReadonlySet<string> = new Set<ast.Expression['kind']>([
  'keyword',
  'number',
  'variable',
  'template',
  'tuple',
  'object',
  'call',
  'for',
  'traversal',
  'unary',
  'binary',
  'conditional',
  'parentheses',
]);

/** A test on syntax that every match passes, so that no node is made for the rest. */
function pretest(kind: Kind, filter: unknown): (syntax: ast.Node) => boolean {
  if (kind === 'expression') return (syntax) => EXPRESSIONS.has(syntax.kind);
  if (kind === 'local' || kind === 'attribute') {
    // A function has a name too, which says nothing of the nodes that it accepts.
    const name = typeof filter === 'function' ? undefined : (filter as { name?: unknown } | undefined)?.name;
    return (syntax) => syntax.kind === 'attribute' && (typeof name !== 'string' || syntax.name === name);
  }
  if (kind === 'name') return (syntax) => rootOf(syntax) !== undefined;
  if (isTopLevelKind(kind)) return (syntax) => syntax.kind === 'block' && syntax.type === kind;
  return (syntax) => syntax.kind === kind;
}

function forEachCandidate(top: ast.Node, kind: Kind, filter: unknown, visit: (syntax: ast.Node) => void): void {
  if (kind === 'reference') {
    const wanted = (filter as { address?: unknown } | undefined)?.address;
    const addresses = typeof wanted === 'string' ? [wanted] : Array.isArray(wanted) ? wanted : undefined;
    const roots = addresses?.map((address) => rootOfAddress(String(address)));
    forEachReference(top, (_, root, syntax) => {
      if (!roots || root === 'resource' || roots.includes(root)) visit(syntax);
    });
    return;
  }
  const mayMatch = pretest(kind, filter);
  const isStructure = isTopLevelKind(kind) || kind === 'block' || kind === 'attribute' || kind === 'local';
  let head: ast.Node | undefined;
  walk(top, (syntax) => {
    // The name that a traversal starts with is no node of its own.
    if (syntax === head) return false;
    if (syntax.kind === 'traversal' && syntax.source.kind === 'variable') head = syntax.source;
    if (mayMatch(syntax)) visit(syntax);
    return !(isStructure && syntax.kind === 'attribute');
  });
}

export function findBelow<K extends Kind>(
  tops: Iterable<Node>,
  kind: K,
  filter: Filter<Kinds[K]> | undefined,
): Kinds[K][] {
  const matches = matcher(kind, filter);
  const found = new Set<Kinds[K]>();
  for (const top of tops) {
    forEachCandidate(top.syntax, kind, filter, (syntax) => {
      const node = top.descend(syntax);
      if (node !== top && matches(node)) found.add(node);
    });
  }
  return [...found];
}
