// Whether two pieces of code say the same, however they are laid out.
import { unwrap } from '../model/body.js';
import { cached } from '../model/groups.js';
import type * as ast from '../syntax/ast.js';
import { literalKey } from '../values/address.js';
import { compareText } from '../values/construct.js';
import type { Block } from './block.js';
import type { AnyNode, Node } from './node.js';
import type { Reference } from './reference.js';

export interface ShapeOptions {
  /** What counts as the address of a reference, so that references to several blocks can be alike. */
  readonly addressOf?: (reference: Reference) => string;
  /** The code that counts in the place of some nodes. A node with `undefined` is left out. */
  readonly instead?: ReadonlyMap<Node, AnyNode | undefined>;
}

const LAYOUT = new Set(['start', 'end', 'open', 'heredoc']);

/** Equal for code that differs only in layout, comments, the names of loop variables and the order of arguments. */
export function shapeOf(node: AnyNode, { addressOf, instead = new Map() }: ShapeOptions = {}): string {
  const standIns = new Map<object, unknown>();
  let loops = 0;
  const visit = (each: AnyNode): void => {
    if (instead.has(each)) {
      const other = instead.get(each);
      standIns.set(each.syntax, other?.syntax);
      if (other) visit(other);
      return;
    }
    if (each.kind === 'reference') {
      const address = addressOf?.(each) ?? each.address;
      standIns.set(each.syntax, { address, steps: each.steps.map(({ span }) => span) });
    } else if (each.kind === 'for') {
      const loop = loops++;
      for (const variable of ['key', 'value'] as const) {
        const declared = each.syntax[`${variable}Variable`];
        const uses = each.usesOf(variable).map(({ syntax }) => (syntax.kind === 'traversal' ? syntax.source : syntax));
        if (declared) for (const name of [declared, ...uses]) standIns.set(name, `${variable} ${loop}`);
      }
    }
    each.children.forEach(visit);
  };
  visit(node);
  return shapeOfSyntax(node.syntax, standIns);
}

/** The same for syntax, whose loop variables count with their names. `standIns` take the place of some of its parts. */
export function shapeOfSyntax(syntax: ast.Node, standIns: ReadonlyMap<object, unknown> = new Map()): string {
  return JSON.stringify(syntax, (key, given: unknown) => {
    if (LAYOUT.has(key)) return undefined;
    if (key === 'steps') return withDots(given as ast.Step[]);
    if (key === 'items') return (given as ast.Item[]).toSorted(byName);
    let value = given;
    for (let last; value !== last && typeof value === 'object' && value !== null; ) {
      last = value;
      value = standIns.has(value) ? standIns.get(value) : unwrap(value as ast.Expression);
    }
    return value;
  });
}

/** `["name"]` reads what `.name` does, except that it ends the reach of a `.*` before it. */
function withDots(steps: readonly ast.Step[]): readonly ast.Step[] {
  if (steps.some((step) => step.kind === 'splat-step' && step.legacy)) return steps;
  return steps.map((step) => {
    const name = step.kind === 'index-step' ? literalKey(unwrap(step.key)) : undefined;
    return typeof name === 'string' ? { kind: 'attribute-step', start: step.start, end: step.end, name } : step;
  });
}

const shapes = new WeakMap<Node, string>();

/** Whether two nodes have the same shape, or are both absent. */
export function areWrittenAlike(one: AnyNode | undefined, other: AnyNode | undefined): boolean {
  const [ours, theirs] = [one, other].map((node) => node && cached(shapes, node, () => shapeOf(node)));
  return ours === theirs;
}

/** A block's arguments and nested blocks, in the order in which its shape has them. */
export function itemsByName(block: Block): AnyNode[] {
  return block.children.toSorted((a, b) => byName(a.syntax as ast.Item, b.syntax as ast.Item));
}

/** Blocks of one type keep their order. */
function byName(a: ast.Item, b: ast.Item): number {
  const nameOf = (item: ast.Item): string =>
    item.kind === 'attribute' ? item.name : (item.labels[0]?.value ?? item.type);
  return compareText(nameOf(a), nameOf(b));
}
