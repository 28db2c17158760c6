// How the code makes a list's items: what its values alone cannot show, because they are those of today's inputs.
import type { Attribute, Block, Call, Expression, Reference } from 'tf-codemod';
import {
  ANY,
  argumentOf,
  argumentsBehind,
  type ast,
  cached,
  type DeclaredType,
  declaredTypeAt,
  FLAT,
  isInside,
  KEY,
  literalKey,
  localOf,
  type Path,
  rootOf,
  traversalsIn,
  withinElement,
  withinProperty,
} from '#analysis';
import { isReference } from '../expressions.js';
import { nameOfStep, stepsOf } from '../traversals.js';

/** A list in the code. Its `syntax` is that of `node`, or takes fewer or more steps from the same start. */
export interface ListCode {
  readonly node: Expression;
  readonly syntax: ast.Expression;
}

/** A read of the variable of a loop that makes the items. */
export interface LoopRead {
  readonly at: Expression;
  readonly loop: Expression;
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
  /** The expressions that compute it. */
  readonly makers: Expression[];
  /** The names that it has on its way, and those of the values that it is computed from. */
  readonly names: string[];
  /** What the variables on its way declare it to be. */
  readonly types: DeclaredType[];
  /** The `for` expressions that make an item in each iteration, the outer ones first. */
  readonly loops: Set<Expression>;
  readonly loopReads: LoopRead[];
  /** The resources whose attribute it is. */
  readonly resources: ResourceRead[];
  /** The arguments that hand it to a module with several instances, each of which gives it back. */
  readonly echoes: Attribute[];
  /** Whether the code can give null. */
  mayBeNull: boolean;
}

/** `filtered`: a null would not get through. `derived`: the value is only an operand of what the item holds. */
type Role = 'exact' | 'filtered' | 'derived';

/** A step to one element that we cannot name. `ANY` is kept for the steps that take every element. */
export const PICKED = '?';
const PICKS_ONE = /^(lookup|element|one)$/;
const DROPS_NULL = /^(compact|coalesce)$/;
const CHANGES_TEXT = /^(join|split)$/;
const MAX_PATH = 16;

/** Follows the part of the items at `path`, through locals, loops, functions, inputs and outputs. */
export function itemOrigins(
  lists: readonly ListCode[],
  path: readonly string[],
  form: 'list' | 'flattened' = 'list',
): ItemOrigins {
  const walk = new Walk();
  const inItems: Path = [form === 'list' ? ANY : FLAT, ...path];
  for (const { node, syntax } of lists) {
    const start = node.syntax.kind === 'traversal' ? node.syntax.source : node.syntax;
    if (syntax === start && start !== node.syntax) walk.traversal(node, [], inItems, 'exact');
    else if (syntax !== node.syntax && syntax.kind === 'traversal' && syntax.source === start)
      walk.traversal(node, syntax.steps, inItems, 'exact');
    else if (syntax !== node.syntax && syntax.kind === 'call' && syntax.name === 'keys') walk.add(node, [KEY], 'exact');
    else walk.add(node, inItems, 'exact');
  }
  return walk.run();
}

function pathOf(steps: readonly ast.Step[], rest: Path): Path {
  const own = steps.map((step): Path[number] => {
    if (step.kind === 'splat-step') return FLAT;
    return step.kind === 'attribute-step' ? step.name : String(literalKey(step.key) ?? PICKED);
  });
  return [...own, ...(own.includes(FLAT) ? withinElement(rest) : rest)];
}

function takesEach(step: Path[number] | undefined): boolean {
  return step === ANY || step === FLAT || step === KEY;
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
  readonly #seen = new Map<Expression, Set<string>>();

  add(expression: Expression | undefined, path: Path, role: Role): void {
    if (!expression || path.length > MAX_PATH) return;
    const node = expression.unwrapped;
    const seen = cached(this.#seen, node, () => new Set<string>());
    const state = JSON.stringify([role, path]);
    if (!seen.has(state)) this.#pending.push([node, path, role]);
    seen.add(state);
  }

  run(): ItemOrigins {
    for (const [node, path, role] of this.#pending) this.#visit(node, path, role);
    return this.#found;
  }

  #visit(node: Expression, path: Path, role: Role): void {
    const { syntax } = node;
    if (syntax.kind === 'variable' || syntax.kind === 'traversal') this.traversal(node, stepsOf(node), path, role);
    else if (syntax.kind === 'conditional') {
      const testsForNull =
        node.child(syntax.condition).find('expression', ({ literal }) => literal === null).length > 0;
      for (const branch of [node.child(syntax.whenTrue), node.child(syntax.whenFalse)])
        this.add(branch, path, testsForNull && role === 'exact' && branch.literal !== null ? 'filtered' : role);
      if (path.length === 0) this.#loopOperands(node.child(syntax.condition));
    } else if (syntax.kind === 'call') this.#call(node, syntax, path, role);
    else if (path.length === 0) this.#maker(node, role);
    else if (syntax.kind === 'for') this.#loop(node, syntax, path, role);
    else if (syntax.kind === 'object') this.#object(node, path, role);
    else if (syntax.kind === 'tuple') {
      const elements = [...node.elements()];
      const isLiteralIndex = typeof path[0] === 'string' && path[0] !== PICKED;
      for (const element of isLiteralIndex ? [elements[Number(path[0])]] : elements)
        this.add(element, withinElement(path), role);
    } else if (path.every((step) => step === FLAT)) this.#maker(node, role);
  }

  #maker(node: Expression, role: Role): void {
    if (role === 'exact' && node.literal === null) this.#found.mayBeNull = true;
    if (role !== 'derived') this.#found.makers.push(node);
    if (node.syntax.kind === 'object') return;
    for (const operand of traversalsIn(node)) {
      const { rawBinder: binder } = operand;
      if (!binder || (binder.kind === 'for' && !isInside(node.file.descend(binder), node)))
        this.add(operand, [], 'derived');
    }
  }

  /** A condition or a subscript passes on no name, but it does make the value depend on the loops that it reads. */
  #loopOperands(node: Expression): void {
    for (const operand of traversalsIn(node)) if (operand.rawBinder) this.add(operand, [], 'derived');
  }

  #loop(node: Expression, loop: ast.For, path: Path, outer: Role): void {
    const [step, rest] = loop.key ? withinProperty(path) : [path[0], withinElement(path)];
    const role = loop.condition && outer === 'exact' && rest.every(takesEach) ? 'filtered' : outer;
    if (takesEach(step)) this.#found.loops.add(node);
    if (loop.key && step === KEY) this.add(node.child(loop.key), [], role);
    else if (step !== KEY) this.add(node.child(loop.value), loop.groups ? withinElement(rest) : rest, role);
    else this.add(node.child(loop.value), [], role);
  }

  #object(node: Expression, path: Path, role: Role): void {
    const [step, rest] = withinProperty(path);
    if (step === undefined) return this.#maker(node, role);
    if (step === KEY) return;
    for (const property of node.properties())
      if (typeof step !== 'string' || step === PICKED || property.name === step) this.add(property.value, rest, role);
  }

  #call(node: Expression, { name }: ast.Call, path: Path, outer: Role): void {
    const args = [...node.elements()];
    const passed = CHANGES_TEXT.test(name) ? undefined : argumentsBehind(node as Call, path);
    const role = outer === 'exact' && DROPS_NULL.test(name) ? 'filtered' : outer;
    if (name === 'setproduct' && path.length > 1) return this.add(args[Number(path[1])], [ANY, ...path.slice(2)], role);
    if (!passed) return path.every(takesEach) ? this.#maker(node, role) : undefined;
    const picksOne = PICKS_ONE.test(name);
    if (picksOne && args[1]) this.#loopOperands(args[1]);
    for (const [argument, within] of passed) {
      const inner = picksOne && argument === args[0] && within[0] === ANY ? [PICKED, ...within.slice(1)] : within;
      this.add(argument, inner, role);
    }
  }

  traversal(node: Expression, steps: readonly ast.Step[], rest: Path, role: Role): void {
    const { syntax, rawBinder: binder } = node;
    const name = steps.map(nameOfStep).findLast((each) => each !== undefined);
    if (name !== undefined && rest.every((step) => step === ANY || step === FLAT)) this.#found.names.push(name);
    for (const step of steps) if (step.kind === 'index-step') this.#loopOperands(node.child(step.key));
    if (isReference(node)) {
      const afterAddress = steps.slice(stepsOf(node).length - node.rawSteps.length);
      return this.#reference(node, pathOf(afterAddress, rest), role);
    }
    const path = pathOf(steps, rest);
    if (binder?.kind === 'for') this.#loopVariable(node, binder, path, role);
    else if (binder?.kind === 'block') {
      const forEach = node.file.descend<Block>(binder).attribute('for_each');
      if (path[0] === 'value') this.add(forEach?.value, [PICKED, ...path.slice(1)], role);
    } else if (syntax.kind === 'traversal' && syntax.source.kind !== 'variable')
      this.add(node.child(syntax.source), path, role);
    else if (rootOf(syntax) === undefined) this.add(node, path, role);
  }

  #loopVariable(node: Expression, binder: ast.For, path: Path, role: Role): void {
    const loop = node.file.descend<Expression>(binder);
    const isKey = binder.keyVariable?.name === rootOf(node.syntax);
    const makesItems = this.#found.loops.has(loop);
    if (makesItems)
      this.#found.loopReads.push({
        at: node,
        loop,
        isKey,
        path: path.filter((step) => step !== FLAT),
        isExact: role !== 'derived',
      });
    const isFiltered = binder.condition !== undefined && role === 'exact';
    if (isKey && !makesItems) return;
    this.add(
      loop.child(binder.collection),
      isKey ? [KEY] : [makesItems ? ANY : PICKED, ...path],
      isKey ? 'derived' : isFiltered && path.length === 0 ? 'filtered' : role,
    );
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
      const output = typeof name === 'string' ? module.callee(block)?.block(`output.${name}`) : undefined;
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
