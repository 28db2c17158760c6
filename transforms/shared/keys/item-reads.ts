// What the code does with a list's items, which shows what they must be even while the list is empty.
import type { Attribute, Block, Expression, Node } from 'tf-codemod';
import { ANY, type ast, cached, type DeclaredType, declaredTypeAt, iteratorOf, literalKey } from '#analysis';
import { isReference } from '../expressions.js';
import { nameOfStep, stepsAfterAddress, stepsOf, usesOfName } from '../traversals.js';
import type { ListCode } from './item-origins.js';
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
  /** The type of the module input that it is handed to. */
  readonly type?: DeclaredType;
}

/** What an expression holds: the part of the items at `path`, inside `depth` collections. */
interface Held {
  readonly depth: number;
  readonly path: readonly string[];
  readonly allowsAbsence: boolean;
}

const WHOLE_LIST: Held = { depth: 1, path: [], allowsAbsence: false };
const MAX_DEPTH = 6;

const KEEPS_ELEMENTS = /^(tolist|toset|tomap|values|concat|slice|reverse|distinct|coalescelist|merge|setunion)$/;
const TAKES_STRINGS = /^(join|compact|sort)$/;
const TAKES_SCALARS =
  /^(tostring|tonumber|lower|upper|title|trim\w*|chomp|replace|split|substr|regex\w*|startswith|endswith|basename|dirname|file\w*|cidr\w+|md5|sha\d+)$/;

/** Every use of the items of these lists, in their module and in the modules that they are handed to. */
export function itemReads(lists: readonly ListCode[]): ItemRead[] {
  const walk = new Walk();
  const named = new Set<string>();
  for (const { node, syntax } of lists) {
    const start = node.syntax.kind === 'traversal' ? node.syntax.source : node.syntax;
    const own =
      syntax.kind === 'traversal' && syntax.source === start ? syntax.steps : syntax === start ? [] : undefined;
    if (!own) continue;
    const afterAddress = own.slice(stepsOf(node).length - stepsAfterAddress(node).length).map(nameOfStep);
    const isNamed = isReference(node) && /^(var|local)\./.test(node.address) && !afterAddress.includes(undefined);
    if (isNamed) {
      // Thousands of blocks may name one list, whose readers are the same for all.
      const name = [node.module.path, node.address, ...afterAddress].join('\0');
      if (named.has(name)) continue;
      named.add(name);
      for (const reader of node.module.references(node.address))
        if (afterAddress.every((name, i) => nameOfStep(reader.rawSteps[i]) === name))
          walk.add(reader, reader.rawSteps.slice(afterAddress.length), WHOLE_LIST);
    } else if (own.length <= stepsOf(node).length) walk.add(node, stepsOf(node).slice(own.length), WHOLE_LIST);
  }
  return walk.run();
}

class Walk {
  readonly #reads: ItemRead[] = [];
  readonly #pending: [Expression, readonly ast.Step[], Held][] = [];
  readonly #seen = new Map<Expression, Set<string>>();

  /** `held` is what `node` holds before these steps of it. */
  add(node: Expression, steps: readonly ast.Step[], held: Held): void {
    // A validation tests the items, and need not accept what it tests for.
    if (held.depth + held.path.length > MAX_DEPTH || node.top?.keyword === 'variable') return;
    const seen = cached(this.#seen, node, () => new Set<string>());
    const state = JSON.stringify(held);
    if (!seen.has(state)) this.#pending.push([node, steps, held]);
    seen.add(state);
  }

  run(): ItemRead[] {
    for (const [node, steps, held] of this.#pending) {
      const result = this.#afterSteps(node, steps, held);
      if (result) this.#passOn(node.wrapped, result);
    }
    return this.#reads;
  }

  #record(at: Node, { path, allowsAbsence }: Held, use: Partial<ItemRead> = {}): void {
    this.#reads.push({ at, path, allowsAbsence, ...use });
  }

  #afterSteps(node: Expression, steps: readonly ast.Step[], held: Held): Held | undefined {
    let { depth, path } = held;
    let splats = 0;
    for (const step of steps) {
      if (step.kind === 'splat-step' && depth > 0) splats++;
      if (depth > 0) {
        depth--;
        continue;
      }
      const name = step.kind === 'index-step' ? literalKey(step.key) : nameOfStep(step);
      if (name === undefined) {
        this.#record(node, { ...held, path }, { needs: 'collection' });
        return undefined;
      }
      path = [...path, String(name)];
    }
    return { ...held, depth: depth + splats, path };
  }

  #passOn(node: Expression, held: Held): void {
    const parent = node.parent as Expression | Attribute;
    const { syntax } = parent;
    const { depth } = held;
    if (syntax.kind === 'attribute' || syntax.kind === 'property') this.#argument(parent as Attribute, held);
    else if (syntax.kind === 'call' && !syntax.expands) this.#call(node, parent as Expression, syntax, held);
    else if (syntax.kind === 'for') this.#loop(node, parent as Expression, syntax, held);
    else if (syntax.kind === 'tuple') this.add(parent as Expression, [], { ...held, depth: depth + 1 });
    else if (syntax.kind === 'traversal' && syntax.source === node.syntax)
      this.add(parent as Expression, syntax.steps, held);
    else if (syntax.kind === 'conditional' && syntax.condition !== node.syntax)
      this.add(parent as Expression, [], held);
    else if (depth > 0) return;
    else if (syntax.kind === 'binary' && (syntax.operator === '==' || syntax.operator === '!=')) {
      const { literal } = (parent as Expression).child(syntax.left === node.syntax ? syntax.right : syntax.left);
      this.#record(
        node,
        held,
        literal === null ? { allowsNull: true } : literal === undefined ? {} : { needs: 'scalar' },
      );
    } else {
      const isLoopedOver = node.between.some(
        (each) => each.kind === 'for-directive' && each.collection === node.syntax,
      );
      this.#record(node, held, syntax.kind === 'call' || isLoopedOver ? { needs: 'collection' } : { needs: 'scalar' });
    }
  }

  #loop(node: Expression, loop: Expression, syntax: ast.For, held: Held): void {
    if (syntax.value === node.syntax) this.add(loop, [], { ...held, depth: held.depth + (syntax.groups ? 2 : 1) });
    else if (held.depth === 0)
      this.#record(node, held, { needs: syntax.collection === node.syntax ? 'collection' : 'scalar' });
    else if (syntax.collection === node.syntax) {
      for (const use of usesOfName(loop, syntax.valueVariable.name, syntax))
        this.add(use, stepsOf(use), { ...held, depth: held.depth - 1 });
    }
  }

  #call(node: Expression, call: Expression, { name, args }: ast.Call, held: Held): void {
    const { depth, path } = held;
    const position = args.indexOf(node.syntax);
    const isTried = name === 'can' || (name === 'try' && position < args.length - 1);
    const key = args[1] && literalKey(args[1]);
    if (name === 'try' || name === 'can') this.add(call, [], { ...held, allowsAbsence: held.allowsAbsence || isTried });
    else if (depth > 0) {
      if (KEEPS_ELEMENTS.test(name)) this.add(call, [], held);
      else if (name === 'flatten') this.add(call, [], { ...held, depth: 1 });
      else if (/^(element|one|lookup)$/.test(name) && position === 0) this.add(call, [], { ...held, depth: depth - 1 });
      else if (TAKES_STRINGS.test(name) && depth === 1) this.#record(node, held, { needs: 'scalar' });
    } else if (name === 'lookup' && position === 0 && key !== undefined)
      this.add(call, [], { depth, path: [...path, String(key)], allowsAbsence: args.length > 2 });
    else if (name === 'coalesce') {
      this.#record(node, held, { allowsNull: position < args.length - 1 });
      this.add(call, [], held);
    } else if (TAKES_SCALARS.test(name) || (/^(lookup|element)$/.test(name) && position === 1))
      this.#record(node, held, { needs: 'scalar' });
    else if (name === 'format') this.#record(node, held, formatsScalars(call) ? { needs: 'scalar' } : {});
    else
      this.#record(
        node,
        held,
        KEEPS_ELEMENTS.test(name) || (TAKES_STRINGS.test(name) && position === args.length - 1)
          ? { needs: 'collection' }
          : {},
      );
  }

  #argument(argument: Attribute, held: Held): void {
    const { name, module, parent, top } = argument;
    const { depth } = held;
    const element = { ...held, depth: depth - 1 };
    const callee = parent === top && top?.keyword === 'module' ? module.callee(top) : undefined;
    const variable = callee?.block(`var.${name}`);
    if (parent === top && top?.keyword === 'locals') {
      for (const use of module.references(`local.${name}`)) this.add(use, use.rawSteps, held);
    } else if (name === 'for_each' && depth === 0) this.#record(argument, held, { needs: 'collection' });
    else if (name === 'for_each' && parent === top) {
      for (const use of top?.find('reference', { address: 'each.value' }) ?? []) this.add(use, use.rawSteps, element);
    } else if (name === 'for_each' && parent?.syntax.kind === 'block') {
      for (const use of usesOfName(parent, iteratorOf(parent.syntax), parent.syntax))
        if (nameOfStep(stepsOf(use)[0]) === 'value') this.add(use, stepsOf(use).slice(1), element);
    } else if (variable) this.#input(argument, variable, held);
    else if (depth === 0) this.#record(argument, held, { argument: name });
    else if (depth === 1 && isPlural(name)) this.#record(argument, held, { argument: stemOf(name) });
  }

  #input(argument: Attribute, variable: Block, held: Held): void {
    const outer = Array.from({ length: held.depth }, () => ANY as typeof ANY);
    const type = declaredTypeAt(variable, outer);
    if (held.depth === 0) this.#record(argument, held, { argument: argument.name });
    if (type) this.#record(argument, held, { type });
    for (const name of type?.attributes ?? []) {
      const part = declaredTypeAt(variable, [...outer, name]);
      const allowsAbsence = part !== undefined && part.presence !== 'required';
      this.#record(argument, { ...held, path: [...held.path, name], allowsAbsence }, part && { type: part });
    }
    // The type may fill in what an item lacks, so only the type says what is required.
    const inner = { ...held, allowsAbsence: held.allowsAbsence || type?.kind === 'object' };
    for (const use of variable.references()) this.add(use, use.rawSteps, inner);
  }
}

/** `%v` takes any value, and the other verbs only strings and numbers. */
function formatsScalars(call: Expression): boolean {
  const format = call.elements().first()?.literal;
  return typeof format === 'string' && !/%[^a-z%]*v/.test(format);
}
