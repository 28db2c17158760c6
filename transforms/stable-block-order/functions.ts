// What each function does with the order of a list, or with a position in it.
import type { Expression } from 'tf-codemod';
import { ANY, type ast, isPrimitiveType, typeOf, valuesOf } from '#analysis';

/** What a value holds of a walk's order, and in which part of it. */
export interface Carried {
  /** `order`: a list in that order. `position`: a position in such a list. `text`: such a list, written into a string. */
  readonly kind: 'order' | 'position' | 'text';
  readonly path: readonly (string | typeof ANY)[];
}

export const ORDER: Carried = { kind: 'order', path: [] };
export const POSITION: Carried = { kind: 'position', path: [] };
export const TEXT: Carried = { kind: 'text', path: [] };

export function within(step: string | typeof ANY, { kind, path }: Carried): Carried {
  return { kind, path: [step, ...path] };
}

export interface Effect {
  /** What the call's result holds. */
  readonly results: readonly Carried[];
  /** The lists that it pairs by position; empty if it picks by position in a way that no pin can keep. */
  readonly pairs?: readonly Expression[];
  /** The subscript with which it picks an element. */
  readonly index?: Expression | undefined;
  /** The argument is such a subscript. */
  readonly isIndex?: boolean;
  /** The result depends on the order, and is no list in that order. */
  readonly usesValue?: boolean;
  /** A template gets it. */
  readonly handsOver?: boolean;
}

const NONE: Effect = { results: [] };
const UNKNOWN: Effect = { results: [], pairs: [] };

const IGNORES_ALL = /^(length|can|keys|issensitive)$/;
const PASSES_ALL = /^(try|coalesce|sensitive|nonsensitive)$/;
const ENCODES = /^(jsonencode|yamlencode|format|join)$/;
const TEMPLATES = /^(templatefile|templatestring)$/;
const IGNORES_ORDER = /^(contains|toset|setunion|setintersection|setsubtract|sort|alltrue|anytrue|sum|min|max|one)$/;
const KEEPS_ORDER = /^(concat|distinct|compact|tolist|flatten|coalescelist|reverse|setproduct)$/;
const KEEPS_ELEMENTS =
  /^(concat|distinct|compact|tolist|toset|tomap|coalescelist|reverse|sort|slice|merge|setunion|setsubtract|setintersection)$/;
const KEEPS_NUMBER = /^(tostring|tonumber|floor|ceil|abs|min|max)$/;

/** What a call makes of what one of its arguments carries. */
export function effectOfCall(call: Expression, argument: Expression, given: Carried): Effect {
  const { name, expands } = call.syntax as ast.Call;
  const args = [...call.elements()];
  const isSpread = expands && argument === args.at(-1);
  // Of the maps in `merge(list...)`, the last wins.
  if (isSpread && given.path.length === 0 && name === 'merge') return { results: [], pairs: [argument] };
  const carried = isSpread && given.path.length > 0 ? { ...given, path: given.path.slice(1) } : given;
  if (IGNORES_ALL.test(name)) return NONE;
  if (PASSES_ALL.test(name) && !isSpread) return { results: [carried] };
  if (ENCODES.test(name) || TEMPLATES.test(name)) {
    const handsOver = TEMPLATES.test(name);
    return carried.kind === 'position' ? { results: [], usesValue: true } : { results: [TEXT], handsOver };
  }
  const position = args.indexOf(argument);
  if (carried.path.length > 0) return onElements(name, args, position, carried);
  if (carried.kind === 'order') return onList(name, args, position);
  if (carried.kind === 'text') return { results: [name === 'split' ? ORDER : TEXT] };
  if (/^(element|lookup|slice)$/.test(name) && position > 0) return { results: [], isIndex: true };
  return KEEPS_NUMBER.test(name) ? { results: [POSITION] } : { results: [], usesValue: true };
}

function onList(name: string, args: readonly Expression[], position: number): Effect {
  if (IGNORES_ORDER.test(name) && (name !== 'contains' || position === 0)) return NONE;
  if (KEEPS_ORDER.test(name)) return { results: [ORDER] };
  switch (name) {
    case 'chunklist':
      return { results: [ORDER, within(ANY, ORDER)] };
    case 'element':
      return { results: [], index: args[1] };
    case 'index':
      return { results: [POSITION] };
    case 'zipmap':
      return { results: [], pairs: args };
    case 'matchkeys':
      return position === 2 ? NONE : { results: [ORDER], pairs: args.slice(0, 2) };
    case 'formatlist': {
      const lists = args.filter((each) => !valuesOf(each).every((value) => isPrimitiveType(typeOf(value))));
      return { results: [ORDER], ...(lists.length > 1 && { pairs: lists }) };
    }
    default:
      return UNKNOWN;
  }
}

/** The order is not that of the argument, but is somewhere inside it. */
function onElements(name: string, args: readonly Expression[], position: number, carried: Carried): Effect {
  const [first, ...path] = carried.path;
  const element = { ...carried, path };
  if (KEEPS_ELEMENTS.test(name) || (name === 'zipmap' && position === 1)) return { results: [carried] };
  switch (name) {
    case 'values':
      return { results: [within(ANY, element)] };
    case 'flatten': {
      const depth = carried.path.findIndex((step) => step !== ANY);
      if (depth < 0) return { results: [carried.kind === 'order' ? ORDER : within(ANY, { ...carried, path: [] })] };
      return { results: [within(ANY, { ...carried, path: carried.path.slice(depth) })] };
    }
    case 'setproduct':
    case 'chunklist':
      return { results: [within(ANY, carried)] };
    case 'one':
    case 'element':
      return { results: [element] };
    case 'lookup': {
      const key = args[1]?.literal;
      if (position > 0) return { results: [carried] };
      return first === ANY || key === undefined || key === first ? { results: [element] } : NONE;
    }
    default:
      return UNKNOWN;
  }
}
