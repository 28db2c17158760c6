import type { Attribute, Block, Call, Expression, Node, Reference } from 'tf-codemod';
import {
  ANY,
  argumentOf,
  argumentsBehind,
  type ast,
  behindLocals,
  cached,
  type Path,
  pathThrough,
  repetitionOf,
  rootOf,
  withinElement,
  withinProperty,
} from '#analysis';
import { isReference } from '../shared/expressions.js';
import { isSorted, isToggle, kindsOf } from './collections.js';
import { type Pin, pinAt } from './pinned-form.js';

/** A place where a map or a set is turned into a sequence. */
export interface Walk {
  /** `set`: a set is used as a list. `sort`: the code asks for a sorted order. `fixed`: a template's loop, which is not pinned. */
  readonly kind: 'keys' | 'values' | 'set' | 'for' | 'dynamic' | 'sort' | 'fixed';
  /** The call, the set, the loop or the dynamic block. */
  readonly node: Node;
  readonly collection: Expression;
}

/** The order of the part of a value at `path` counts. */
export interface Demand {
  readonly node: Expression;
  readonly path: Path;
  /** Whether that goes only for the part itself, for lists nested in it too, or for everything in it. */
  readonly depth: 'top' | 'lists' | 'all';
  /** Whether a set there would be made into a list. */
  readonly asList: boolean;
  /** Whether `flatten` does that to sets nested in it too. */
  readonly isFlat?: boolean;
}

type Found = Walk | Pin | Demand;

const MAX_PATH = 32;
const KEEPS_ORDER = /^(concat|distinct|compact|tolist|coalescelist|slice|formatlist|chunklist|join|split)$/;
const ENCODES = /^(jsonencode|yamlencode|base64encode|format|templatefile)$/;

/** The walks that decide an order, followed through locals, inputs and outputs. */
export function walksBehind(start: Demand, dynamic?: Block): (Walk | Pin)[] {
  if (dynamic && isToggle(start.node)) return [];
  const walks: (Walk | Pin)[] = [];
  const seen = new Map<Node, Set<string>>();
  const queue = dynamic ? iterating('dynamic', dynamic, start.node) : [start];
  for (const found of queue) {
    if ('kind' in found) {
      if (!isToggle(found.collection)) walks.push(found);
      continue;
    }
    const node = found.node.unwrapped;
    const asked = cached(seen, node, () => new Set<string>());
    const isNew = asked.size < asked.add(JSON.stringify([found.path, found.depth, found.asList, found.isFlat])).size;
    if (isNew && found.path.length <= MAX_PATH) for (const next of follow({ ...found, node })) queue.push(next);
  }
  return walks;
}

function iterating(kind: 'for' | 'dynamic', node: Node, collection: Expression): Found[] {
  return [
    isSorted(collection) ? { kind, node, collection } : { node: collection, path: [], depth: 'top', asList: true },
  ];
}

function follow(demand: Demand): Found[] {
  const { node, path, depth } = demand;
  const { syntax } = node;
  const isWhole = path.length === 0;
  const goesInside = !isWhole || depth !== 'top';
  const isFlat = demand.isFlat === true && syntax.kind !== 'object' && !(syntax.kind === 'for' && syntax.key);
  const isPart = syntax.kind !== 'conditional';
  const on = (inner: ast.Expression, within: Path = path): Demand => ({
    ...demand,
    node: node.child(inner),
    path: within,
    asList: depth === 'all' && isPart ? isFlat : demand.asList,
    isFlat,
  });
  if (isWhole && kindsOf(node).has('set')) return demand.asList ? [{ kind: 'set', node, collection: node }] : [];
  const [step, rest] = withinProperty(path);
  const entersObjects = step !== undefined || depth === 'all';
  switch (syntax.kind) {
    case 'conditional':
      return (testsForNone(syntax) ? [syntax.whenFalse] : [syntax.whenTrue, syntax.whenFalse]).map((each) => on(each));
    case 'tuple':
      return goesInside ? syntax.elements.map((element) => on(element, withinElement(path))) : [];
    case 'object':
      return [...node.properties()]
        .filter(({ name }) => entersObjects && (typeof step !== 'string' || name === step))
        .map(({ value }) => on(value.syntax, rest));
    case 'template':
      return depth === 'all' ? node.children.map((part) => on((part as Expression).syntax, [])) : [];
    case 'for': {
      const own = (): Found[] => iterating('for', node, node.child(syntax.collection));
      if (!syntax.key)
        return [...(isWhole ? own() : []), ...(goesInside ? [on(syntax.value, withinElement(path))] : [])];
      if (!entersObjects) return [];
      return syntax.groups && rest.length === 0 ? own() : [on(syntax.value, syntax.groups ? rest.slice(1) : rest)];
    }
    case 'call':
      return followCall(demand, syntax);
    case 'variable':
    case 'traversal':
      return followTraversal(demand);
    default:
      return [];
  }
}

/** `length(x) == 0 ? … : …`, whose first result has nothing to order. */
function testsForNone({ condition }: ast.Conditional): boolean {
  if (condition.kind !== 'binary' || condition.operator !== '==') return false;
  const { left, right } = condition;
  return left.kind === 'call' && left.name === 'length' && right.kind === 'number' && right.text === '0';
}

function followCall(demand: Demand, call: ast.Call): Found[] {
  const { node, path, depth } = demand;
  const args = [...node.elements()];
  const [first] = args;
  if (!first) return [];
  const spread = (argument: Expression): Found[] =>
    call.expands && argument === args.at(-1)
      ? [
          { ...demand, node: argument, depth: 'top' },
          { ...demand, node: argument, path: [ANY] },
        ]
      : [{ ...demand, node: argument, asList: true }];
  if (path.length === 0) {
    const pin = pinAt(node);
    if (pin) return [pin];
    if (call.name === 'keys') return [{ kind: 'keys', node, collection: first }];
    if (call.name === 'values') {
      const inner: Found[] = depth === 'top' ? [] : [{ ...demand, node: first, path: [ANY] }];
      return [{ kind: 'values', node, collection: first }, ...inner];
    }
    if (call.name === 'tolist' && kindsOf(first).has('set')) return [{ kind: 'set', node, collection: first }];
    if (call.name === 'sort') return sorting(node, first);
    // A loop over the positions of a list follows that list's order.
    const counted = call.name === 'range' && first.name === 'length' ? first.elements().first() : undefined;
    if (counted) return [{ node: counted, path, depth: 'top', asList: false }];
    if (call.name === 'flatten')
      return [{ node: first, path, depth: depth === 'all' ? depth : 'lists', asList: true, isFlat: true }];
    if (KEEPS_ORDER.test(call.name)) return args.flatMap(spread);
    if (ENCODES.test(call.name)) return depth === 'all' ? args.map((each) => ({ ...demand, node: each })) : [];
    // In a reversed list, a key that is added at the end comes first.
    if (call.name === 'reverse' || call.name === 'zipmap') return [];
  }
  return (argumentsBehind(node as Call, path) ?? []).map(([argument, within]) => ({
    ...demand,
    node: argument,
    path: within,
  }));
}

/** The map of `keys(map)`, written in place or in a local value. */
export function sortedKeysIn(argument: Expression): Expression | undefined {
  const list = behindLocals(argument);
  return list.name === 'keys' ? list.elements().first() : undefined;
}

function sorting(call: Expression, argument: Expression): Found[] {
  const isWalked = walksBehind({ node: argument, path: [], depth: 'top', asList: true }).length > 0;
  return isWalked ? [{ kind: 'sort', node: call, collection: sortedKeysIn(argument) ?? argument }] : [];
}

function followTraversal(demand: Demand): Found[] {
  const { node, path, depth } = demand;
  const steps = 'steps' in node ? node.steps : [];
  const from = (within: Path, reach: Demand['depth']): Demand[] =>
    startsOf(node, within).map(([start, rest]) => ({ ...demand, node: start, path: rest, depth: reach }));
  const splat = steps.findIndex(({ kind }) => kind === 'splat');
  if (splat < 0 || path.length > 0) return from(pathThrough(steps, path), depth);
  // A splat over a set would have to be rewritten together with its steps, so only lists are followed.
  const own = from(pathThrough(steps.slice(0, splat), []), 'top').map((each) => ({ ...each, asList: false }));
  return depth === 'top' ? own : [...own, ...from(pathThrough(steps, [ANY]), depth)];
}

type Start = [Expression, Path];

/** What a traversal starts from, with the way from there. */
function startsOf(node: Expression, path: Path): Start[] {
  if (isReference(node)) return declaredValues(node, path);
  const { rawBinder: binder, syntax } = node;
  if (binder?.kind === 'block')
    return path[0] === 'value'
      ? valueOf(node.file.descend<Block>(binder).attribute('for_each'), [ANY, ...path.slice(1)])
      : [];
  if (binder)
    return binder.valueVariable.name === rootOf(syntax) ? [[node.file.descend(binder.collection), [ANY, ...path]]] : [];
  return syntax.kind === 'traversal' && syntax.source.kind !== 'variable' ? [[node.child(syntax.source), path]] : [];
}

function valueOf(attribute: Attribute | undefined, path: Path): Start[] {
  return attribute ? [[attribute.value, path]] : [];
}

function declaredValues({ address, module, top }: Reference, path: Path): Start[] {
  if (address === 'each.value') return valueOf(top && argumentOf(top, 'for_each'), [ANY, ...path]);
  if (address.startsWith('local.')) {
    const local = module.model.declarations(address).at(-1);
    return valueOf(local && module.nodeOf<Attribute>(local), path);
  }
  const block = module.block(address);
  if (block?.keyword === 'variable')
    return [...module.callers()].flatMap((call) => valueOf(argumentOf(call, block.name), path));
  if (block?.keyword !== 'module') return [];
  const [name, rest] = withinProperty(repetitionOf(block) ? path.slice(1) : path);
  const output = typeof name === 'string' ? module.callee(block)?.block(`output.${name}`) : undefined;
  return valueOf(output && argumentOf(output, 'value'), rest);
}
