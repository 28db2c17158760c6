import type { Block, Expression, Fragment, Name, Reference, Traversal } from 'tf-codemod';
import {
  behindLocals,
  codeIdOf,
  dottedNameOf,
  draftOf,
  endOfSplat,
  evaluateIn,
  type ListCode,
  type ModuleInstance,
  type PositionKeys,
  repetitionOf,
  withOpenInputs,
} from '#analysis';
import type { Factor } from './products.js';

/** A list that gives or may give keys. `node` is the existing code that it is, is the start of, or is made from. */
export interface List extends ListCode {
  /** Equal for lists that are written alike. */
  readonly id: string;
  readonly code: Fragment;
  /** `code` as a node, which is a draft unless it is `node` itself. */
  readonly expression: Expression;
  /** The existing code that `code` holds, if that is more than `node`. */
  readonly carried?: readonly Expression[];
  /** For the items that pass a filter, the list that has them all. */
  readonly unfiltered?: List;
  /** For the elements of a set in order, that set. */
  readonly set?: List;
  /** For the combinations of several lists, those lists. */
  readonly factors?: readonly Factor[];
  /** For a list of keys, the list whose items they stand for. */
  readonly keysFor?: List;
  /** For keys that name what makes those items, how they were found. */
  readonly trace?: PositionKeys;
}

export function listAt({ unwrapped: node }: Expression): List {
  return { id: codeIdOf(node), code: node.toFragment(), expression: node, node };
}

/** A list that is no node of the existing code. */
export function listFrom(origin: ListCode, code: Fragment): List {
  const expression = draftOf(code, origin.node.module);
  return { id: codeIdOf(expression), code, expression, node: origin.node, steps: origin.steps, items: origin.items };
}

/** The start of a traversal, up to one of its steps. */
export function listBefore(node: Reference | Name | Traversal, steps: number): List {
  return listFrom({ node, steps }, node.upTo(steps).toFragment());
}

type TracedList = List & { readonly trace: PositionKeys };

/** The list, or those of its factors, whose keys were traced. */
export function tracedListsIn(list: List): TracedList[] {
  const lists = list.factors?.flatMap(({ keys }) => keys ?? []) ?? [list];
  return lists.filter((each): each is TracedList => each.trace !== undefined);
}

/** The `x` of a `length(x)` or `range(x)`, which may be behind local values. */
export function argumentTo(name: 'length' | 'range', expression: Expression | undefined): Expression | undefined {
  const call = expression && behindLocals(expression);
  return call?.kind === 'call' && call.name === name && call.args.length === 1 && !call.expands
    ? call.args[0]
    : undefined;
}

/** The lists that a `concat()` joins; none for any other list. */
export function concatenated({ expression: call }: List): Expression[] {
  return call.kind === 'call' && call.name === 'concat' && !call.expands ? call.args : [];
}

/** The block with `count` or `for_each` that an expression starts with. */
export function repeatedTarget(expression: Expression): Block | undefined {
  const block = expression.kind === 'reference' ? expression.module.block(expression.address) : undefined;
  return block && repetitionOf(block) ? block : undefined;
}

/** Whether it is `x` or `x[*].id`, and so has an element for each of `x`. */
export function isWholeOrSplat(expression: Expression): expression is Reference {
  return expression.kind === 'reference' && endOfSplat(expression.steps) === expression.steps.length;
}

/** The last name in a list's code, such as `zones`; undefined if it has none. */
export function nameOf(list: Expression): string | undefined {
  if (list.kind === 'call') return list.args.map(nameOf).find(Boolean);
  if (list.kind === 'for') return nameOf(list.collection);
  const step = 'steps' in list ? list.steps.findLast(({ kind }) => kind === 'attribute') : undefined;
  return step?.name ?? (list.kind === 'reference' ? list.address.split('.').at(-1) : undefined);
}

/** A list's name for a message. Code that is more than a name may hold the values themselves. */
export function describe(list: List | undefined): string {
  return (list && dottedNameOf(list.expression)) ?? 'the list';
}

/** What kind of collection a list is in some instance of its module; undefined if nothing shows. */
export function kindOf({ expression }: List): 'list' | 'set' | 'map' | 'other' | undefined {
  const kindIn = (instance: ModuleInstance): ReturnType<typeof kindOf> => {
    const value = evaluateIn(instance, expression);
    const kind = value.kind === 'unknown' || value.kind === 'null' ? value.type.kind : value.kind;
    if (kind === 'any')
      return value.kind === 'unknown' && value.key?.kind === 'unknown' && value.key.type.kind === 'string'
        ? 'map'
        : undefined;
    if (kind === 'tuple' || kind === 'list') return 'list';
    return kind === 'set' ? 'set' : kind === 'map' || kind === 'object' ? 'map' : 'other';
  };
  const { module } = expression;
  let kind = kindIn(withOpenInputs(module));
  for (const instance of kind ? [] : module.instances) kind ??= kindIn(instance.deployed ?? instance);
  return kind;
}
