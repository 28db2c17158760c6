// What a call does with the order of a list, or with a position in it, as the table of functions tells.
import type { Expression } from '../../tree/expression.js';
import type { Call } from '../../tree/operations.js';
import { isPrimitiveType, typeOf } from '../../values/types.js';
import { passageThrough } from '../calls.js';
import { factsOf } from '../functions.js';
import { ANY, type Path, type PathStep } from '../paths.js';
import { afterEdge } from '../uses.js';
import { valuesOf } from '../values.js';

/** What a value holds of a followed order, and in which part of it. */
export interface Carried {
  /** `order`: a list in that order. `position`: a position in such a list. `text`: such a list, written into a string. */
  readonly kind: 'order' | 'position' | 'text';
  readonly path: Path;
}

export const ORDER: Carried = { kind: 'order', path: [] };
export const POSITION: Carried = { kind: 'position', path: [] };
export const TEXT: Carried = { kind: 'text', path: [] };

export function within(step: PathStep, { kind, path }: Carried): Carried {
  return { kind, path: [step, ...path] };
}

export interface Effect {
  /** What the call's result holds. */
  readonly results?: readonly Carried[];
  /** The lists that it pairs by position; empty if it uses positions in a way that no pin can keep. */
  readonly pairs?: readonly Expression[];
  /** The subscript with which it picks an element of the argument. */
  readonly index?: Expression | undefined;
  /** The argument is such a subscript. */
  readonly isIndex?: boolean;
  /** It uses a position as a plain value. */
  readonly usesPosition?: boolean;
}

const UNKNOWN: Effect = { pairs: [] };

/** What a call makes of what one of its arguments carries. */
export function effectOfCall(call: Call, argument: Expression, given: Carried): Effect {
  const { passes, order, gives, readsNoElement } = factsOf(call);
  const position = call.args.indexOf(argument);
  const isSpread = call.expands && position === call.args.length - 1;
  const carried = isSpread ? { ...given, path: given.path.slice(1) } : given;
  if (readsNoElement) return {};
  if (order === 'prints') return carried.kind === 'position' ? { usesPosition: true } : { results: [TEXT] };
  if (passes === 'first' || passes === 'any') {
    // With `list...`, the order decides which element wins: the last map for `merge`, and the first value for the others.
    if (isSpread && given.path.length === 0) return gives === undefined ? UNKNOWN : { pairs: [argument] };
    return { results: [carried] };
  }
  if (carried.path.length > 0) return onElements(call, argument, given);
  if (carried.kind === 'order') return onList(call, argument);
  if (carried.kind === 'text') return { results: [passes === 'split' ? ORDER : TEXT] };
  if (gives === 'number' && order !== 'picks') return { results: [POSITION] };
  const picksElements = passes === 'one-element' || (passes === 'elements' && order === 'picks');
  return picksElements && position > 0 ? { isIndex: true } : { usesPosition: true };
}

function onList(call: Call, list: Expression): Effect {
  const { args } = call;
  const { passes, order, gives } = factsOf(call);
  switch (order) {
    case 'ignores':
      // The second argument of `contains` is compared as a whole.
      return gives === 'bool' && list !== args[0] ? UNKNOWN : {};
    case 'keeps':
      return { results: passes === 'chunks' ? [ORDER, within(ANY, ORDER)] : [ORDER] };
    case 'picks':
      if (passes === 'one-element') return { index: args[1] };
      return gives === 'number' ? { results: [POSITION] } : UNKNOWN;
    case 'pairs': {
      // `zipmap` and `matchkeys` pair their first two arguments, and `formatlist` all that are lists.
      const lists = passes ? args.slice(0, 2) : args.filter(mayBeCollection);
      if (passes && !lists.includes(list)) return {};
      return { results: gives === 'list' ? [ORDER] : [], ...(lists.length > 1 && { pairs: lists }) };
    }
    default:
      return UNKNOWN;
  }
}

function mayBeCollection(node: Expression): boolean {
  return valuesOf(node).some((value) => !isPrimitiveType(typeOf(value)));
}

/** The order is not that of the argument, but is somewhere inside it. */
function onElements(call: Call, argument: Expression, { kind, path }: Carried): Effect {
  const isMerged = factsOf(call).passes === 'flattened' && kind === 'order' && path.every((step) => step === ANY);
  if (isMerged) return { results: [ORDER] };
  const passage = passageThrough(call, argument);
  if (!passage) return UNKNOWN;
  // A splat or `flatten` may come next, and those open only a step that stands for any element.
  const after = afterEdge(path, { picks: passage.picks, wraps: passage.wraps.map(() => ANY), to: call, steps: [] });
  if (!after) return {};
  return 'path' in after ? { results: [{ kind, path: after.path }] } : UNKNOWN;
}
