// Where the order of a list comes from.
import { cached } from '../../model/groups.js';
import type { Block } from '../../tree/block.js';
import type { Expression } from '../../tree/expression.js';
import type { For } from '../../tree/for.js';
import type { Call, Conditional } from '../../tree/operations.js';
import { factsOf } from '../functions.js';
import { ANY, KEY, type Path, withinProperty } from '../paths.js';
import { expressionsBehind, type Stop } from '../sources.js';
import { type KeyOrder, pinAt } from './pins.js';
import { isSet, isToggle, sortingsAt, takesLists } from './sortings.js';

/** The order of the part of a value at `path` counts. */
export interface OrderRequirement {
  readonly node: Expression;
  readonly path: Path;
  /** A set there would be made into a list. */
  readonly asList: boolean;
  /** So does every order inside that part. */
  readonly isDeep?: boolean;
  /** It is given to `flatten`, so the orders of the lists and sets nested in it count too. */
  readonly isFlattened?: boolean;
}

type Found = KeyOrder | OrderRequirement;

const MAX_PATH = 32;

/** The sortings and pins that decide a required order, or that of the blocks which a dynamic block makes. */
export function ordersBehind(start: OrderRequirement | Block): KeyOrder[] {
  const orders: KeyOrder[] = [];
  const seen = new Map<Expression, Set<string>>();
  const queue = 'kind' in start ? ofIterations(start) : [start];
  for (const found of queue) {
    if ('kind' in found) {
      if (!isToggle(found.collection)) orders.push(found);
      continue;
    }
    const node = found.node.unwrapped;
    const asked = cached(seen, node, () => new Set<string>());
    const state = JSON.stringify([found.path, found.asList, !found.isDeep, !found.isFlattened]);
    if (asked.has(state) || found.path.length > MAX_PATH) continue;
    asked.add(state);
    for (const next of follow({ ...found, node })) queue.push(next);
  }
  return orders;
}

function ofList(node: Expression, asList: boolean = true): OrderRequirement {
  return { node, path: [], asList };
}

/** A loop sorts a map or a set itself, and follows the order of a list. */
function ofIterations(loop: For | Block): Found[] {
  const collection = loop.kind === 'for' ? loop.collection : loop.attribute('for_each')?.value;
  if (!collection || (loop.kind === 'block' && isToggle(collection))) return [];
  const own = sortingsAt(loop);
  return own.length > 0 ? own : [ofList(collection)];
}

/** Whether a path leads to one of the lists that a loop with `...` makes, whose order is that of its iterations. */
function isGroupAt(node: Expression, path: Path): node is For {
  return node.kind === 'for' && node.groups && path.length > 0 && withinProperty(path)[1].length === 0;
}

/** The same requirement on the nearest expressions that give the part whole. `steps` leaves a traversal's later steps out. */
function behind(requirement: OrderRequirement, steps?: number): OrderRequirement[] {
  const { node: start, path: startPath } = requirement;
  const stopsAt: Stop = (node, path) =>
    node !== start && (path.length === 0 || path[0] === KEY || isGroupAt(node, path));
  return (
    expressionsBehind(start, startPath, stopsAt, { steps })
      // A key has no order, and a variable's default cannot read a pinned one.
      .filter(([node, path]) => path[0] !== KEY && node.top?.keyword !== 'variable')
      .map(([node, path]) => ({ ...requirement, node, path }))
  );
}

function follow(requirement: OrderRequirement): Found[] {
  const { node, path, asList, isDeep, isFlattened = false } = requirement;
  if (path.length > 0) return isGroupAt(node, path) ? ofIterations(node) : behind(requirement);
  if (isSet(node)) return asList ? [{ kind: 'set', node, collection: node }] : [];
  const inElements: Found[] = isDeep || isFlattened ? [{ ...requirement, path: [ANY], asList: isFlattened }] : [];
  const inProperties: Found[] = isDeep ? [{ node, path: [ANY], asList: false, isDeep }] : [];
  switch (node.kind) {
    case 'conditional':
      return (testsForEmpty(node) ? [node.whenFalse] : [node.whenTrue, node.whenFalse]).map((branch) => ({
        ...requirement,
        node: branch,
      }));
    case 'tuple':
      return inElements;
    case 'object':
      return inProperties;
    case 'for':
      return node.key ? inProperties : [...ofIterations(node), ...inElements];
    case 'template':
      return isDeep ? (node.children as Expression[]).map((part) => ({ ...ofList(part, false), isDeep })) : [];
    case 'call':
      return [...followCall(requirement, node), ...(node.name === 'values' ? inElements : [])];
    case 'reference':
    case 'name':
    case 'traversal': {
      const splat = node.steps.findIndex(({ kind }) => kind === 'splat');
      // A splat over a set would have to be rewritten together with its steps, so only lists are followed.
      return splat < 0 ? behind(requirement) : [...behind(ofList(node, false), splat), ...inElements];
    }
    default:
      return [];
  }
}

/** `length(x) == 0 ? … : …`, whose first result has nothing to order. */
function testsForEmpty({ condition }: Conditional): boolean {
  if (condition.kind !== 'binary' || condition.operator !== '==') return false;
  return condition.left.name === 'length' && condition.right.literal === 0;
}

function followCall(requirement: OrderRequirement, call: Call): Found[] {
  const { args, name } = call;
  const [first] = args;
  // In a reversed list, a key that is added at the end comes first.
  if (!first || name === 'reverse') return [];
  const own = pinAt(call) ?? sortingsAt(call)[0];
  if (own) return own.kind === 'sort' && ordersBehind(ofList(first)).length === 0 ? [] : [own];
  // A loop over the positions of a list follows that list's order.
  if (name === 'range' && first.name === 'length') return Array.from(first.elements(), (list) => ofList(list, false));

  const { passes, order, gives } = factsOf(call);
  if (passes === 'flattened') return [{ ...requirement, node: first, asList: true, isFlattened: true }];
  if (passes === 'joined' || passes === 'split' || (takesLists(call) && gives === 'list')) {
    return args.flatMap((node) =>
      call.expands && node === args.at(-1)
        ? [ofList(node, requirement.asList), { ...requirement, node, path: [ANY] }]
        : [{ ...requirement, node, asList: true }],
    );
  }
  if (order === 'prints') return requirement.isDeep ? args.map((node) => ({ ...requirement, node })) : [];
  return order === 'pairs' ? [] : behind(requirement);
}
