// What the code does with a list's items, which shows what they must be even while the list is empty.
import { isEquality } from '../../flow/any-input.js';
import { type DeclaredType, declaredTypeAt } from '../../flow/declared-types.js';
import { type Edge, outflowOf } from '../../flow/edges.js';
import { factsOf } from '../../flow/functions.js';
import { ANY, FLAT, type Path, type PathStep, pathStepOf } from '../../flow/paths.js';
import { mayBeSame } from '../../flow/uses.js';
import type { Attribute } from '../../tree/attribute.js';
import type { Block } from '../../tree/block.js';
import type { Expression } from '../../tree/expression.js';
import type { AnyNode, Node } from '../../tree/node.js';
import type { Call } from '../../tree/operations.js';
import type { TraversalStep } from '../../tree/steps.js';
import { type ListCode, stepsAround } from './list-code.js';
import { Visits } from './visits.js';
import { isPlural, stemOf } from './vocabulary.js';

/** One use of an item, or of the part of it at `path`. */
export interface ItemRead {
  readonly path: readonly string[];
  readonly at: Node;
  /** The code goes on if the part is missing, as under `try()`. */
  readonly allowsAbsence: boolean;
  /** The code tests for null. */
  readonly allowsNull?: boolean;
  /** What the use works for, where that is not everything. */
  readonly needs?: 'scalar' | 'collection';
  /** The argument or the property whose whole value it is. */
  readonly argument?: string;
  /** The type of the module input that it is passed to. */
  readonly type?: DeclaredType;
}

/** An expression has the part of an item that `path` leads to, at `within` in its own value. */
interface Held {
  readonly within: Path;
  readonly path: readonly string[];
  readonly allowsAbsence: boolean;
}

const MAX_DEPTH = 6;

/** Every use of the items of these lists, in their module and in the modules that they are passed to. */
export function itemReads(lists: readonly ListCode[]): ItemRead[] {
  const walk = new Walk();
  const named = new Set<string>();
  const start = (to: Expression, steps: readonly TraversalStep[]): void =>
    walk.cross({ to, steps, picks: [], wraps: [] }, { within: [ANY], path: [], allowsAbsence: false });
  for (const list of lists.filter(({ items }) => !items)) {
    const { node } = list;
    const [before, after] = stepsAround(list);
    const names = before.map(({ name }) => name);
    if (node.kind !== 'reference' || !/^(var|local)\./.test(node.address) || names.includes(undefined)) {
      start(node, after);
      continue;
    }
    // Thousands of blocks may name one list, whose readers are the same for all.
    const id = [node.module.path, node.address, ...names].join('\0');
    if (named.has(id)) continue;
    named.add(id);
    for (const reader of node.module.references(node.address))
      if (names.every((name, i) => reader.steps[i]?.name === name)) start(reader, reader.steps.slice(names.length));
  }
  return walk.run();
}

class Walk {
  readonly #reads: ItemRead[] = [];
  readonly #pending: [Edge, Held][] = [];
  readonly #visits = new Visits();

  cross(edge: Edge, held: Held): void {
    // A validation tests the items, and need not accept what it tests for.
    if (held.within.length + held.path.length > MAX_DEPTH || edge.to.top?.keyword === 'variable') return;
    if (this.#visits.isFirst(edge.to, [edge.picks, edge.wraps, held])) this.#pending.push([edge, held]);
  }

  run(): ItemRead[] {
    for (const [{ to, picks, wraps, steps }, before] of this.#pending) {
      const picked = this.#take(to, before, picks);
      const held = picked && this.#take(to, wrappedIn(wraps, picked), steps.map(pathStepOf));
      const splats = steps.filter(({ kind }) => kind === 'splat').map((): PathStep => ANY);
      if (held) this.#passOn(to.wrapped, wrappedIn(splats, held));
    }
    return this.#reads;
  }

  #record(at: Node, { path, allowsAbsence }: Held, use: Partial<ItemRead> = {}): void {
    this.#reads.push({ at, path, allowsAbsence, ...use });
  }

  /** Some steps lead first to the item, and then into it. Undefined if they lead elsewhere, or to no one part of it. */
  #take(at: Node, held: Held, steps: Path): Held | undefined {
    let { within, path } = held;
    for (const step of steps) {
      if (within.length > 0) {
        if (!mayBeSame(within[0] as PathStep, step)) return undefined;
        within = step === FLAT ? within.filter((each) => each !== ANY) : within.slice(1);
      } else if (typeof step === 'string') path = [...path, step];
      else {
        this.#record(at, { ...held, path }, { needs: 'collection' });
        return undefined;
      }
    }
    return { within, path, allowsAbsence: held.allowsAbsence };
  }

  #passOn(node: Expression, held: Held): void {
    const { reader, edges } = outflowOf(node);
    const isItem = held.within.length === 0;
    let allowsAbsence = held.allowsAbsence;
    if (reader.kind === 'attribute' || reader.kind === 'property') {
      const variable = variableSetBy(reader);
      const isPassedOn =
        reader.kind === 'attribute' && (reader.name === 'for_each' || reader.top?.keyword === 'locals');
      if (!isPassedOn && isItem) this.#record(reader, held, { argument: reader.name });
      // The type may fill in what an item lacks, so only the type says what is required.
      if (variable) allowsAbsence = this.#input(reader, variable, held) === 'object' || allowsAbsence;
      else if (!isPassedOn) {
        if (held.within.length === 1 && isPlural(reader.name))
          this.#record(reader, held, { argument: stemOf(reader.name) });
        return;
      }
    } else if (reader.kind === 'call') {
      const facts = factsOf(reader);
      const isLast = reader.args.at(-1) === node;
      const hasDefault = isItem && facts.passes === 'one-element' && reader.args.length > 2 && !isLast;
      allowsAbsence ||= hasDefault || reader.name === 'can' || (reader.name === 'try' && !isLast);
      if (held.within.length === 1 && facts.takes === 'strings') this.#record(node, held, { needs: 'scalar' });
      const needs = isItem ? neededBy(reader, node) : undefined;
      if (isItem && (needs || edges.length === 0))
        return this.#record(node, { ...held, allowsAbsence }, needs && { needs });
      if (isItem && facts.nulls === 'drops') this.#record(node, held, { allowsNull: !isLast });
    } else if (isItem && edges.length === 0) this.#record(node, held, operandUse(reader, node));
    for (const edge of edges) this.cross(edge, { within: held.within, path: held.path, allowsAbsence });
  }

  /** Records what the type of a module's input says of the item, and gives the kind of that type. */
  #input(argument: Attribute, variable: Block, held: Held): string | undefined {
    const type = declaredTypeAt(variable, held.within);
    if (type) this.#record(argument, held, { type });
    for (const name of type?.attributes ?? []) {
      const part = declaredTypeAt(variable, [...held.within, name]);
      const allowsAbsence = part !== undefined && part.presence !== 'required';
      this.#record(argument, { ...held, path: [...held.path, name], allowsAbsence }, part && { type: part });
    }
    return type?.kind;
  }
}

function wrappedIn(wraps: Path, { within, path, allowsAbsence }: Held): Held {
  return { within: [...wraps, ...within], path, allowsAbsence };
}

function variableSetBy({ name, module, parent, top }: Attribute): Block | undefined {
  return parent === top && top?.keyword === 'module' ? module.callee(top)?.block(`var.${name}`) : undefined;
}

/** What an operator, a template, a subscript or a loop shows of one of its operands. */
function operandUse(reader: AnyNode, operand: Expression): Partial<ItemRead> {
  if (reader.kind === 'binary' && isEquality(reader)) {
    const { literal } = reader.left === operand ? reader.right : reader.left;
    return literal === null ? { allowsNull: true } : literal === undefined ? {} : { needs: 'scalar' };
  }
  const loops = [reader.syntax, ...operand.between].filter((each) => 'collection' in each);
  return { needs: loops.some(({ collection }) => collection === operand.syntax) ? 'collection' : 'scalar' };
}

/** What a function needs one of its arguments to be. */
function neededBy(call: Call, argument: Expression): ItemRead['needs'] {
  const { takes, passes, keepsEmpty, gives } = factsOf(call);
  const { args } = call;
  if (call.expands && args.at(-1) === argument) return 'collection';
  if (takes === 'scalars' || (passes === 'one-element' && args[1] === argument)) return 'scalar';
  if (takes === 'strings') return args.at(-1) === argument ? 'collection' : undefined;
  // `%v` takes any value, and the other verbs only strings and numbers.
  const format = call.name === 'format' ? args[0]?.literal : undefined;
  if (typeof format === 'string' && !/%[^a-z%]*v/.test(format)) return 'scalar';
  return keepsEmpty && gives ? 'collection' : undefined;
}
