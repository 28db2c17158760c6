// How the code makes a list's items: what its values alone cannot show, because they are those of today's inputs.
import { argumentsBehind } from '../../flow/calls.js';
import { type DeclaredType, declaredTypeAt } from '../../flow/declared-types.js';
import { factsOf } from '../../flow/functions.js';
import { localOf } from '../../flow/locals.js';
import {
  ANY,
  FLAT,
  KEY,
  type Path,
  type PathStep,
  pathStepOf,
  withinElement,
  withinProperty,
} from '../../flow/paths.js';
import type { Attribute } from '../../tree/attribute.js';
import type { Block } from '../../tree/block.js';
import { argumentOf, forEachOf } from '../../tree/blocks.js';
import type { Expression } from '../../tree/expression.js';
import { traversalsIn } from '../../tree/expressions.js';
import type { For } from '../../tree/for.js';
import type { Call } from '../../tree/operations.js';
import type { Reference } from '../../tree/reference.js';
import type { TraversalStep } from '../../tree/steps.js';
import type { Name, Traversal } from '../../tree/traversal.js';
import { type ListCode, stepsAround } from './list-code.js';
import { Visits } from './visits.js';

/** A read of the variable of a loop that makes the items. */
export interface LoopRead {
  readonly at: Expression;
  readonly loop: For;
  readonly isKey: boolean;
  /** The steps that it takes from the variable. */
  readonly path: Path;
  /** Whether that is the value itself, and not only something that the value is computed from. */
  readonly isExact: boolean;
}

/** A read of a resource or a data source, with the steps from its address. */
export interface ResourceRead {
  readonly reference: Reference;
  readonly path: Path;
}

/** Where one part of every item comes from. */
export interface ItemOrigins {
  /** The expressions that compute it, rather than pass it on. */
  readonly makers: Expression[];
  /** The names that it has on its way, and those of the values that it is computed from. */
  readonly names: string[];
  /** What the variables on its way declare it to be. */
  readonly types: DeclaredType[];
  /** The `for` expressions that make an item in each iteration, the outer ones first. */
  readonly loops: Set<For>;
  readonly loopReads: LoopRead[];
  /** The resources whose attribute it is. */
  readonly resources: ResourceRead[];
  /** The arguments that pass it to a module with several instances, each of which returns it in an output. */
  readonly echoes: Attribute[];
  /** Whether the code can give null. */
  mayBeNull: boolean;
}

/** `filtered`: a null would not get through. `derived`: the value is only an operand of what the item holds. */
type Role = 'exact' | 'filtered' | 'derived';

/** A step to one element that we cannot name. `ANY` is kept for the steps that take every element. */
export const PICKED = '?';
const MAX_PATH = 16;

/** Follows the part of the items at `path`, through locals, loops, functions, inputs and outputs. */
export function itemOrigins(lists: readonly ListCode[], path: readonly string[]): ItemOrigins {
  const walk = new Walk();
  for (const list of lists) {
    const { node, items = [ANY] } = list;
    if ('steps' in node) walk.traversal(node, stepsAround(list)[0], [...items, ...path], 'exact');
    else walk.add(node, [...items, ...path], 'exact');
  }
  return walk.run();
}

function pathOf(steps: readonly TraversalStep[], rest: Path): Path {
  const own = steps.map((step) => (step.kind === 'splat' ? FLAT : picked(pathStepOf(step))));
  return [...own, ...(own.includes(FLAT) ? withinElement(rest) : rest)];
}

function picked(step: PathStep): PathStep {
  return step === ANY ? PICKED : step;
}

function filtered(role: Role): Role {
  return role === 'exact' ? 'filtered' : role;
}

function takesEach(step: PathStep | undefined): boolean {
  return typeof step === 'number';
}

class Walk {
  readonly #found: ItemOrigins = {
    makers: [],
    names: [],
    types: [],
    loops: new Set(),
    loopReads: [],
    resources: [],
    echoes: [],
    mayBeNull: false,
  };
  /** The calls of which every instance is read. */
  readonly #iteratedCalls = new Set<Block>();
  readonly #pending: [Expression, Path, Role][] = [];
  readonly #visits = new Visits();

  add(expression: Expression | undefined, path: Path, role: Role): void {
    if (!expression || path.length > MAX_PATH) return;
    const node = expression.unwrapped;
    if (this.#visits.isFirst(node, [role, path])) this.#pending.push([node, path, role]);
  }

  run(): ItemOrigins {
    for (const [node, path, role] of this.#pending) this.#visit(node, path, role);
    return this.#found;
  }

  #visit(node: Expression, path: Path, role: Role): void {
    if ('steps' in node) this.traversal(node, node.steps, path, role);
    else if (node.kind === 'conditional') {
      const testsForNull = node.condition.find('expression', ({ literal }) => literal === null).length > 0;
      for (const branch of [node.whenTrue, node.whenFalse])
        this.add(branch, path, testsForNull && branch.literal !== null ? filtered(role) : role);
      if (path.length === 0) this.#loopOperands(node.condition);
    } else if (node.kind === 'call') this.#call(node, path, role);
    else if (path.length === 0) this.#maker(node, role);
    else if (node.kind === 'for') this.#loop(node, path, role);
    else if (node.kind === 'object') this.#object(node, path, role);
    else if (node.kind === 'tuple') {
      const elements = [...node.elements()];
      const isLiteralIndex = typeof path[0] === 'string' && path[0] !== PICKED;
      for (const element of isLiteralIndex ? [elements[Number(path[0])]] : elements)
        this.add(element, withinElement(path), role);
    } else if (path.every((step) => step === FLAT)) this.#maker(node, role);
  }

  #maker(node: Expression, role: Role): void {
    if (role === 'exact' && node.literal === null) this.#found.mayBeNull = true;
    if (role !== 'derived') this.#found.makers.push(node);
    if (node.kind === 'object') return;
    for (const operand of traversalsIn(node)) {
      const binder = operand.kind === 'name' ? operand.binder : undefined;
      if (!binder || (binder.kind === 'for' && !node.contains(binder))) this.add(operand, [], 'derived');
    }
  }

  /** A condition or a subscript passes on no name, but it does make the value depend on the loops that it reads. */
  #loopOperands(node: Expression): void {
    for (const operand of traversalsIn(node)) if (operand.kind === 'name') this.add(operand, [], 'derived');
  }

  #loop(loop: For, path: Path, outer: Role): void {
    const [step, rest] = loop.key ? withinProperty(path) : [path[0], withinElement(path)];
    const role = loop.condition && rest.every(takesEach) ? filtered(outer) : outer;
    if (takesEach(step)) this.#found.loops.add(loop);
    if (step === KEY) this.add(loop.key ?? loop.value, [], role);
    else this.add(loop.value, loop.groups ? withinElement(rest) : rest, role);
  }

  #object(node: Expression, path: Path, role: Role): void {
    const [step, rest] = withinProperty(path);
    if (step === undefined) return this.#maker(node, role);
    if (step === KEY) return;
    for (const property of node.properties())
      if (typeof step !== 'string' || step === PICKED || property.name === step) this.add(property.value, rest, role);
  }

  #call(call: Call, path: Path, outer: Role): void {
    const { passes, nulls } = factsOf(call);
    const [collection, key] = call.args;
    const passed = passes === 'joined' || passes === 'split' ? undefined : argumentsBehind(call, path);
    const role = nulls === 'drops' ? filtered(outer) : outer;
    if (!passed) return path.every(takesEach) ? this.#maker(call, role) : undefined;
    if (passes === 'one-element' && key) this.#loopOperands(key);
    for (const [argument, within] of passed) {
      const isPicked = passes === 'one-element' && argument === collection && within[0] === ANY;
      this.add(argument, isPicked ? [PICKED, ...within.slice(1)] : within, role);
    }
  }

  traversal(node: Reference | Name | Traversal, steps: readonly TraversalStep[], rest: Path, role: Role): void {
    const ownName = node.kind === 'reference' ? node.address.split('.').at(-1) : undefined;
    const name = steps.findLast((step) => step.name !== undefined)?.name ?? ownName;
    if (name !== undefined && rest.every((step) => step === ANY || step === FLAT)) this.#found.names.push(name);
    for (const step of steps) if (step.kind === 'index') this.#loopOperands(step.key);
    const path = pathOf(steps, rest);
    if (node.kind === 'reference') return this.#reference(node, path, role);
    if (node.kind === 'traversal') return this.add(node.operand, path, role);
    const { binder } = node;
    if (binder?.kind === 'for') this.#loopVariable(node, binder, path, role);
    else if (binder?.kind === 'block' && path[0] === 'value')
      this.add(forEachOf(binder), [PICKED, ...path.slice(1)], role);
  }

  #loopVariable(at: Name, loop: For, path: Path, role: Role): void {
    const isKey = loop.keyName === at.root;
    const makesItems = this.#found.loops.has(loop);
    const read = { at, loop, isKey, path: path.filter((step) => step !== FLAT), isExact: role !== 'derived' };
    if (makesItems) this.#found.loopReads.push(read);
    if (isKey && makesItems) this.add(loop.collection, [KEY], 'derived');
    if (isKey) return;
    const isFiltered = loop.condition !== undefined && path.length === 0;
    this.add(loop.collection, [makesItems ? ANY : PICKED, ...path], isFiltered ? filtered(role) : role);
  }

  #reference(reference: Reference, path: Path, role: Role): void {
    const { address, module, top } = reference;
    const block = module.block(address);
    if (address === 'each.value') this.add(top && argumentOf(top, 'for_each')?.value, [PICKED, ...path], role);
    else if (address.startsWith('local.')) this.add(localOf(reference)?.value, path, role);
    else if (block?.keyword === 'variable') this.#variable(block, path, role);
    else if (block?.keyword === 'module') {
      const [name, rest] = withinProperty(module.model.repetition(address) ? path.slice(1) : path);
      if (module.model.repetition(address) && takesEach(path[0])) this.#iteratedCalls.add(block);
      const output = typeof name === 'string' ? module.calleeToRead(block)?.block(`output.${name}`) : undefined;
      this.add(output && argumentOf(output, 'value')?.value, rest, role);
    } else if (role !== 'derived' && path.every((step) => step !== KEY)) {
      this.#found.makers.push(reference);
      if (block) this.#found.resources.push({ reference, path });
    }
  }

  #variable(variable: Block, path: Path, role: Role): void {
    const type = role === 'derived' || path.includes(KEY) ? undefined : declaredTypeAt(variable, path);
    if (type) this.#found.types.push(role === 'filtered' ? { ...type, presence: 'required' } : type);
    this.add(argumentOf(variable, 'default')?.value, path, role);
    for (const call of variable.module.callers()) {
      const argument = argumentOf(call, variable.name);
      this.add(argument?.value, path, role);
      if (argument && role !== 'derived' && this.#iteratedCalls.has(call)) this.#found.echoes.push(argument);
    }
  }
}
