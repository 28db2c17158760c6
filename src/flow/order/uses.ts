// Where the order of a sorting goes. A use that is not known to be harmless counts as one that pairs by position.
import { addTo, cached } from '../../model/groups.js';
import type { Attribute } from '../../tree/attribute.js';
import type { Block } from '../../tree/block.js';
import type { Expression } from '../../tree/expression.js';
import { traversalsIn } from '../../tree/expressions.js';
import type { For } from '../../tree/for.js';
import type { Template } from '../../tree/literals.js';
import { whyLibrary } from '../../tree/modules.js';
import type { Node } from '../../tree/node.js';
import type { Call } from '../../tree/operations.js';
import type { Reference } from '../../tree/reference.js';
import type { Name } from '../../tree/traversal.js';
import { declaredTypeAt } from '../declared-types.js';
import { type Edge, edgesFrom, iteratorUses, type Outflow, outflowOf, toReaders } from '../edges.js';
import { factsOf } from '../functions.js';
import { behindLocals } from '../locals.js';
import { ANY } from '../paths.js';
import { afterEdge } from '../uses.js';
import { type Carried, effectOfCall, ORDER, POSITION, TEXT, within } from './calls.js';
import type { Sorting } from './sortings.js';

/** A place where another order would make a difference. */
export interface OrderUse {
  readonly at: Node;
  /** `list`: the order leaves the code. `position`: a position is used as a value. `pairing`: elements are picked by position. */
  readonly kind: 'list' | 'position' | 'pairing';
}

/** Deeper nesting comes only from code that refers to itself. */
const MAX_PATH = 12;

/** Follows the order of some sortings through locals, loops, functions, resources, inputs and outputs. */
export class OrderFlow {
  readonly uses: OrderUse[] = [];
  /** The outputs, tests and validations that it reaches. They deploy nothing, but they can see it. */
  readonly observers: Node[] = [];
  /** Each reference that the order reaches, with the argument, local value or block that gives it. */
  readonly references: (readonly [from: Node, to: Reference])[] = [];
  /** The calls of remote modules and templates that get the order, and may pair it with anything else that they get. */
  readonly opaqueCalls = new Set<Block | Call>();
  readonly #carried = new Map<Node, Carried[]>();
  readonly #pending: [Expression, Carried][] = [];
  readonly #seen = new Map<Node, Set<string>>();
  /** Each pairing, with a test of whether all that it pairs has the followed order. */
  readonly #pairings: [Node, () => boolean][] = [];
  /** The subscripts of the lists that have the followed order. */
  readonly #subscripts = new Set<Expression>();

  constructor(sortings: Iterable<Sorting | { readonly kind: 'list'; readonly node: Expression }>) {
    for (const sorting of sortings) {
      if (sorting.kind === 'dynamic' || sorting.kind === 'for') this.#resultOf(sorting.node);
      else this.#add(sorting.node, sorting.kind === 'template' ? TEXT : ORDER);
    }
    for (const [node, carried] of this.#pending) this.#passOn(node, carried);
  }

  /** The places that pair the order with something that does not have it. */
  get mispairings(): Node[] {
    return this.#pairings.flatMap(([at, isSound]) => (isSound() ? [] : [at]));
  }

  /** Whether the order is anywhere in an expression's value. */
  reaches(node: Expression): boolean {
    return this.#carried.has(node.wrapped);
  }

  #holds(node: Expression, { kind }: Carried): boolean {
    return this.#carried.get(node.wrapped)?.some((each) => each.kind === kind && each.path.length === 0) ?? false;
  }

  #add(expression: Expression, carried: Carried): void {
    const node = expression.wrapped;
    if (carried.path.length > MAX_PATH) return this.#pair(node);
    if (!this.#isFirst(node, JSON.stringify([carried.kind, carried.path]))) return;
    addTo(this.#carried, node, carried);
    this.#pending.push([node, carried]);
  }

  #isFirst(node: Node, state: string): boolean {
    const seen = cached(this.#seen, node, () => new Set<string>());
    if (seen.has(state)) return false;
    seen.add(state);
    return true;
  }

  #pair(at: Node, isSound: () => boolean = () => false): void {
    this.uses.push({ at, kind: 'pairing' });
    this.#pairings.push([at, isSound]);
  }

  #use(at: Node, { kind }: Carried): void {
    this.uses.push({ at, kind: kind === 'position' ? 'position' : 'list' });
  }

  /** `from` is the argument, local value or block that the edges start from. */
  #cross(edges: readonly Edge[], { kind, path }: Carried, from?: Node): void {
    for (const edge of edges) {
      const { to } = edge;
      const after = afterEdge(path, edge, kind === 'order');
      if (!after) continue;
      if (to.file.model.role === 'test' || to.top?.keyword === 'variable') {
        this.observers.push(to);
        continue;
      }
      if (from && to.kind === 'reference') this.references.push([from, to]);
      if ('path' in after) this.#add(to, { kind, path: after.path });
      else if (kind === 'order' && after.by?.kind === 'index') this.#subscript(to, after.by.key);
      else this.#pair(to);
    }
  }

  /** A list in the order is subscripted, which is sound for a position in that same order. */
  #subscript(at: Expression, index: Expression): void {
    this.#subscripts.add(index.wrapped);
    for (const part of traversalsIn(index)) this.#countInOrder(part);
    this.#pair(at, () => this.#holds(index, POSITION));
  }

  /** `count.index`, or the variable of a loop over `range()`, counts in the order of the list that it subscripts. */
  #countInOrder(counter: Reference | Name): void {
    if (counter.kind === 'reference') {
      const { top, address } = counter;
      if (!top || address !== 'count.index' || !this.#isFirst(top, 'counts')) return;
      for (const use of top.find('reference', { address })) this.#add(use, POSITION);
      const toInstanceList = edgesFrom(top).map((edge) => ({ ...edge, wraps: [] }));
      return this.#cross(toInstanceList, ORDER, top);
    }
    const loop = counter.binder;
    if (!loop || loop.kind === 'template') return;
    const collection = loop.kind === 'for' ? loop.collection : loop.attribute('for_each')?.value;
    if (!collection || behindLocals(collection).name !== 'range') return;
    this.#countWith(loop, 'value');
    this.#overList(loop);
  }

  /** One of the variables of a loop or a dynamic block holds a position. */
  #countWith(loop: For | Block, variable: 'key' | 'value'): void {
    const edges =
      loop.kind === 'for' ? toReaders(loop.usesOf(variable), []) : toReaders(iteratorUses(loop), [], [variable]);
    this.#cross(edges, POSITION);
  }

  #overList(loop: For | Block): void {
    this.#countWith(loop, 'key');
    this.#resultOf(loop);
  }

  /** The iterations of a loop or a dynamic block have the order. A map forgets it, unless it groups them. */
  #resultOf(loop: For | Block): void {
    if (loop.kind === 'for') {
      if (!loop.key || loop.groups) this.#add(loop, loop.groups ? within(ANY, ORDER) : ORDER);
    } else if (this.#isFirst(loop, 'repeats')) this.#intoBlock(loop, within(loop.type, ORDER));
  }

  #passOn(node: Expression, carried: Carried): void {
    const outflow = outflowOf(node);
    const { reader, edges, ends } = outflow;
    const isWhole = carried.path.length === 0;
    switch (reader.kind) {
      case 'attribute':
        return this.#inArgument(reader, outflow, carried);
      case 'call':
        return this.#inCall(reader, node, carried);
      case 'template':
        return this.#inTemplate(reader, node, carried);
      case 'binary':
      case 'unary': {
        if (isWhole && carried.kind === 'position') return this.#add(reader, carried);
        const operands = reader.children as Expression[];
        const isEmpty = (each: Expression): boolean =>
          each.literal === null || (each.kind === 'tuple' && each.children.length === 0);
        if (!operands.some(isEmpty)) this.#pair(reader, () => operands.every((each) => this.reaches(each)));
        return;
      }
      case 'for':
      case 'conditional':
        if (node === reader.condition) return this.#use(node, carried);
        if (reader.kind === 'for' && node === reader.collection && isWhole) return this.#overList(reader);
        break;
      case 'reference':
      case 'name':
      case 'traversal':
        // The value is the key of one of the steps.
        if (ends) return this.#pair(reader, () => this.#subscripts.has(node));
    }
    if (ends) this.#pair(node);
    else this.#cross(edges, carried);
  }

  #inTemplate(template: Template, node: Expression, carried: Carried): void {
    const loop = template.loops.find(({ collection }) => collection === node);
    if (loop && carried.path.length > 0) return this.#cross(toReaders(loop.usesOf('value'), [ANY]), carried);
    if (loop) this.#cross(toReaders(loop.usesOf('key'), []), POSITION);
    if (carried.kind === 'position') this.#use(node, carried);
    else this.#add(template, TEXT);
  }

  #inCall(call: Call, argument: Expression, carried: Carried): void {
    const { results = [], index, isIndex, pairs, usesPosition } = effectOfCall(call, argument, carried);
    for (const result of results) this.#add(call, result);
    if (index) this.#subscript(call, index);
    if (isIndex) this.#pair(call, () => this.#subscripts.has(argument));
    if (pairs) this.#pair(call, () => pairs.length > 0 && pairs.every((each) => this.#holds(each, ORDER)));
    if (usesPosition) this.#use(call, carried);
    else if (factsOf(call).rendersTemplate) this.opaqueCalls.add(call);
  }

  #inArgument(argument: Attribute, { edges, ends }: Outflow, carried: Carried): void {
    const { name, module, top, parent } = argument;
    if (!top) return this.#use(argument, carried);
    if (name === 'for_each' && parent?.kind === 'block' && carried.path.length === 0) {
      if (parent.keyword === 'dynamic') return this.#overList(parent);
      // Only a set gets here, and `for_each` would reject the list that a pin makes of it.
      if (parent.keyword !== 'locals') return this.#pair(argument);
    }
    const variable = top.keyword === 'module' ? module.callee(top)?.block(`var.${name}`) : undefined;
    if (variable && carried.kind === 'order' && declaredTypeAt(variable, carried.path)?.kind === 'set') return;
    if (top.keyword === 'output' && name === 'value') {
      this.observers.push(top);
      const isRoot = module.analysis.roots.of(module.model).length > 0;
      if (isRoot || module.callers().length === 0 || whyLibrary(module) !== undefined) this.#use(top, carried);
    } else if (ends && !variable) this.#intoBlock(argument, within(name, carried));
    this.#cross(edges, carried, argument);
  }

  /** The order goes to a provider or a remote module. A resource gives it back, in the attribute that holds it. */
  #intoBlock(item: Attribute | Block, inBody: Carried): void {
    const top = item.top as Block;
    this.#use(item, inBody);
    if (top.keyword === 'module') this.opaqueCalls.add(top);
    if (top.keyword !== 'resource' && top.keyword !== 'data') return;
    let carried = inBody;
    for (let each = item.parent as Block; each !== top; each = each.parent as Block)
      if (each.keyword !== 'content') carried = within(each.type, within(ANY, carried));
    const edges = edgesFrom(top);
    this.#cross(edges, carried, item);
    const [name, ...path] = carried.path;
    if (top.type === 'terraform_data' && name === 'input')
      this.#cross(edges, within('output', { ...carried, path }), item);
  }
}
