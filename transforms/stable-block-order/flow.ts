// Where the order of a walk goes. A use that is not known to be harmless counts as one that pairs by position.
import type { Attribute, Block, Expression, Node, Reference } from 'tf-codemod';
import {
  ANY,
  type ast,
  behindLocals,
  cached,
  declaredTypeAt,
  isDependency,
  iteratorOf,
  repetitionOf,
  splatEnd,
  traversalsIn,
  whyLibrary,
} from '#analysis';
import { isReference } from '../shared/expressions.js';
import { nameOfStep, stepsOf, usesOfName } from '../shared/traversals.js';
import { type Carried, effectOfCall, ORDER, POSITION, TEXT, within } from './functions.js';
import type { Walk } from './walks.js';

/** A place where the order shows. */
export interface Sighting {
  readonly at: Node;
  /** `list`: the order leaves the code. `position`: a position is used as a value. `pairing`: elements are picked by position. */
  readonly kind: 'list' | 'position' | 'pairing';
}

const MAX_PATH = 12;

/** Follows the order of some walks through locals, loops, functions, resources, inputs and outputs. */
export class Flow {
  readonly sightings: Sighting[] = [];
  /** Each reference that the order reaches, with the argument, local value or block that gives it. */
  readonly edges: (readonly [from: Node, to: Reference])[] = [];
  /** The calls of remote modules and templates that get the order, and may pair it with anything else that they get. */
  readonly handovers = new Set<Node>();
  readonly #carried = new Map<Node, Carried[]>();
  readonly #pending: [Expression, Carried][] = [];
  readonly #seen = new Map<Node, Set<string>>();
  /** Each pairing, with a test of whether all that it pairs follows the walks. */
  readonly #pairings: [Node, () => boolean][] = [];
  readonly #orderedSubscripts = new Set<ast.Expression>();

  constructor(walks: Iterable<Walk>) {
    for (const { node } of walks) {
      if (node.syntax.kind === 'block') this.#dynamicBlock(node as Block);
      else if (node.syntax.kind === 'for') this.#loopResult(node as Expression);
      else this.#add(node as Expression, node.syntax.kind === 'template' ? TEXT : ORDER);
    }
    for (const [node, carried] of this.#pending) this.#passOn(node, carried);
  }

  /** The places that pair the order with something that does not follow these walks. */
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
    if (carried.path.length > MAX_PATH) return this.#pair(node, () => false);
    if (!this.#isFirst(node, JSON.stringify(carried))) return;
    cached(this.#carried, node, () => []).push(carried);
    this.#pending.push([node, carried]);
  }

  #isFirst(node: Node, state: string): boolean {
    const seen = cached(this.#seen, node, () => new Set<string>());
    if (seen.has(state)) return false;
    seen.add(state);
    return true;
  }

  #pair(at: Node, isSound: () => boolean): void {
    this.sightings.push({ at, kind: 'pairing' });
    this.#pairings.push([at, isSound]);
  }

  /** `carried` is in what these steps of `node` start from. */
  #takeSteps(node: Expression, steps: readonly ast.Step[], carried: Carried): void {
    const result = this.#afterSteps(node, steps, carried);
    if (result) this.#add(node, result);
  }

  #afterSteps(node: Expression, steps: readonly ast.Step[], carried: Carried): Carried | undefined {
    const [step, ...rest] = steps;
    const [first, ...path] = carried.path;
    if (!step) return carried;
    if (step.kind === 'splat-step') {
      const end = splatEnd(steps);
      const element = first === ANY ? { ...carried, path } : carried;
      const isList = first === undefined && carried.kind === 'order';
      const inner = isList ? undefined : this.#afterSteps(node, steps.slice(1, end), element);
      const list = isList ? carried : inner && within(ANY, inner);
      return list && this.#afterSteps(node, steps.slice(end), list);
    }
    if (first !== undefined) {
      const name = nameOfStep(step);
      return first === ANY || name === undefined || name === first
        ? this.#afterSteps(node, rest, { ...carried, path })
        : undefined;
    }
    if (carried.kind === 'order' && step.kind === 'index-step') this.#subscript(node, node.child(step.key));
    else this.#pair(node, () => false);
    return undefined;
  }

  /** A list in the order is subscripted, which is sound for a position in that same order. */
  #subscript(at: Expression, index: Expression): void {
    this.#orderedSubscripts.add(index.wrapped.syntax);
    for (const part of traversalsIn(index)) this.#adopt(part);
    this.#pair(at, () => this.#holds(index, POSITION));
  }

  /** `count.index`, or the variable of a loop over `range()`, counts in the order of the list that it subscripts. */
  #adopt(counter: Expression): void {
    const { rawBinder: binder, top } = counter;
    if (top && isReference(counter) && counter.address === 'count.index') {
      if (!this.#isFirst(top, 'counts')) return;
      for (const use of top.find('reference', { address: 'count.index' })) this.#add(use, POSITION);
      for (const reader of top.references()) this.#read(top, reader, reader.rawSteps, ORDER);
      return;
    }
    if (binder?.kind === 'for' && behindLocals(counter.file.descend<Expression>(binder.collection)).name === 'range') {
      const loop = counter.file.descend<Expression>(binder);
      for (const use of usesOfName(loop, binder.valueVariable.name, binder)) this.#add(use, POSITION);
      this.#overList(loop, binder);
    } else if (binder?.kind === 'block') {
      const dynamic = counter.file.descend<Block>(binder);
      const forEach = dynamic.attribute('for_each')?.value;
      if (!forEach || behindLocals(forEach).name !== 'range') return;
      this.#iterator(dynamic, 'value', POSITION);
      this.#iterator(dynamic, 'key', POSITION);
      this.#dynamicBlock(dynamic);
    }
  }

  #read(from: Node, reader: Reference, steps: readonly ast.Step[], carried: Carried): void {
    if (isDependency(reader) || reader.file.model.role === 'test' || reader.top?.keyword === 'variable') return;
    this.edges.push([from, reader]);
    this.#takeSteps(reader, steps, carried);
  }

  #passOn(node: Expression, carried: Carried): void {
    const parent = node.parent as Expression;
    const { syntax } = parent as Node;
    const isPosition = carried.kind === 'position' && carried.path.length === 0;
    switch (syntax.kind) {
      case 'attribute':
        return this.#argument(node.parent as Attribute, carried);
      case 'property': {
        if (syntax.key === node.syntax) return this.#pair(node, () => false);
        const step = syntax.key.kind === 'bare-key' ? syntax.key.name : ANY;
        return this.#add(parent.parent as Expression, within(step, carried));
      }
      case 'tuple':
        return this.#add(parent, within(ANY, carried));
      case 'traversal':
        if (syntax.source === node.syntax) return this.#takeSteps(parent, syntax.steps, carried);
        return this.#pair(parent, () => this.#orderedSubscripts.has(node.syntax));
      case 'for':
        return this.#inLoop(node, parent, syntax, carried);
      case 'call':
        return this.#inCall(node, parent, carried);
      case 'conditional':
        return syntax.condition === node.syntax ? this.#useValue(node, carried) : this.#add(parent, carried);
      case 'template':
        return this.#inTemplate(node, parent, carried);
      case 'binary':
      case 'unary': {
        if (isPosition) return this.#add(parent, carried);
        const operands = parent.children as Expression[];
        const isEmptinessTest = operands.some(
          (each) => each.literal === null || (each.syntax.kind === 'tuple' && each.children.length === 0),
        );
        if (!isEmptinessTest) this.#pair(parent, () => operands.every((each) => this.reaches(each)));
        return;
      }
      default:
        return this.#pair(node, () => false);
    }
  }

  #useValue(at: Node, { kind }: Carried): void {
    this.sightings.push({ at, kind: kind === 'position' ? 'position' : 'list' });
  }

  #inTemplate(node: Expression, template: Expression, carried: Carried): void {
    const directive = node.between.findLast((each) => each.kind === 'for-directive' && each.collection === node.syntax);
    if (directive?.kind === 'for-directive') {
      const isList = carried.path.length === 0;
      const uses = usesOfName(template, (isList ? directive.keyVariable : directive.valueVariable)?.name, directive);
      for (const use of uses)
        this.#takeSteps(use, stepsOf(use), isList ? POSITION : { ...carried, path: carried.path.slice(1) });
      if (isList) this.#add(template, TEXT);
    } else if (carried.kind === 'position') this.#useValue(node, carried);
    else this.#add(template, TEXT);
  }

  #inLoop(node: Expression, loop: Expression, syntax: ast.For, carried: Carried): void {
    if (syntax.value === node.syntax) this.#add(loop, within(ANY, syntax.groups ? within(ANY, carried) : carried));
    else if (syntax.key === node.syntax) this.#pair(node, () => false);
    else if (syntax.collection !== node.syntax) this.#useValue(node, carried);
    else if (carried.path.length > 0) {
      for (const use of usesOfName(loop, syntax.valueVariable.name, syntax))
        this.#takeSteps(use, stepsOf(use), { ...carried, path: carried.path.slice(1) });
    } else if (carried.kind === 'order') this.#overList(loop, syntax);
    else this.#pair(node, () => false);
  }

  #overList(loop: Expression, syntax: ast.For): void {
    for (const use of usesOfName(loop, syntax.keyVariable?.name, syntax)) this.#add(use, POSITION);
    this.#loopResult(loop);
  }

  /** A map forgets the order of the iterations, unless it groups them. */
  #loopResult(loop: Expression): void {
    const { key, groups } = loop.syntax as ast.For;
    if (!key || groups) this.#add(loop, groups ? within(ANY, ORDER) : ORDER);
  }

  #inCall(node: Expression, call: Expression, carried: Carried): void {
    const effect = effectOfCall(call, node, carried);
    for (const result of effect.results) this.#add(call, result);
    if (effect.index) this.#subscript(call, effect.index);
    if (effect.isIndex) this.#pair(call, () => this.#orderedSubscripts.has(node.syntax));
    const { pairs } = effect;
    if (pairs) this.#pair(call, () => pairs.length > 0 && pairs.every((each) => this.#holds(each, ORDER)));
    if (effect.usesValue) this.#useValue(call, carried);
    if (effect.handsOver) this.handovers.add(call);
  }

  #argument(argument: Attribute, carried: Carried): void {
    const { name, module } = argument;
    const [block, top] = [argument.parent as Block, argument.top];
    const element = { ...carried, path: carried.path.slice(1) };
    if (!top) return this.#useValue(argument, carried);
    if (top.keyword === 'locals') {
      for (const reader of module.references(`local.${name}`)) this.#read(argument, reader, reader.rawSteps, carried);
    } else if (name === 'for_each' && block.keyword === 'dynamic') {
      if (carried.path.length > 0) return this.#iterator(block, 'value', element);
      this.#iterator(block, 'key', POSITION);
      this.#dynamicBlock(block);
    } else if (name === 'for_each' && block === top && carried.path.length > 0) {
      for (const use of top.find('reference', { address: 'each.value' }))
        this.#read(argument, use, use.rawSteps, element);
    } else if (top.keyword === 'output' && name === 'value') this.#output(top, carried);
    else if (top.keyword === 'module' && module.callee(top) && block === top && name !== 'count') {
      const variable = module.callee(top)?.block(`var.${name}`);
      if (!variable || (carried.kind === 'order' && declaredTypeAt(variable, carried.path)?.kind === 'set')) return;
      for (const reader of variable.references()) this.#read(argument, reader, reader.rawSteps, carried);
    } else this.#leave(argument, block, within(name, carried));
  }

  #iterator(dynamic: Block, field: 'key' | 'value', carried: Carried): void {
    for (const use of usesOfName(dynamic, iteratorOf(dynamic.syntax), dynamic.syntax))
      if (use.parent !== dynamic.attribute('iterator')) this.#takeSteps(use, stepsOf(use), within(field, carried));
  }

  #dynamicBlock(dynamic: Block): void {
    if (this.#isFirst(dynamic, 'repeats')) this.#leave(dynamic, dynamic.parent as Block, within(dynamic.type, ORDER));
  }

  /** The order goes into a block that we cannot see into, and comes back with the attribute that holds it. */
  #leave(at: Node, block: Block, inBlock: Carried): void {
    const top = block.top as Block;
    this.#useValue(at, inBlock);
    if (top.keyword === 'module') this.handovers.add(top);
    if (top.keyword !== 'resource' && top.keyword !== 'data') return;
    let carried = inBlock;
    for (let each = block; each !== top; each = each.parent as Block)
      if (each.keyword !== 'content') carried = within(each.type, within(ANY, carried));
    const [name, ...path] = carried.path;
    const isEchoed = top.type === 'terraform_data' && name === 'input';
    for (const each of isEchoed ? [carried, within('output', { ...carried, path })] : [carried])
      for (const reader of top.references())
        this.#read(at, reader, reader.rawSteps, repetitionOf(top) ? within(ANY, each) : each);
  }

  #output(output: Block, carried: Carried): void {
    const { module } = output;
    const calls = module.callers();
    const isRoot = module.analysis.roots.of(module.model).length > 0;
    if (isRoot || calls.length === 0 || whyLibrary(module) !== undefined) this.#useValue(output, carried);
    const inCall = within(output.name, carried);
    for (const call of calls)
      for (const reader of call.references())
        if ((reader.attribute ?? output.name) === output.name)
          this.#read(output, reader, reader.rawSteps, repetitionOf(call) ? within(ANY, inCall) : inCall);
  }
}
