import type { Block, Expression, Fragment } from 'tf-codemod';
import {
  type ast,
  cached,
  excerptSpan,
  type ModuleInstance,
  repetitionOf,
  type Value,
  withOpenInputs,
} from '#analysis';
import { isReference } from '../shared/expressions.js';

/** A list as the code names it. It may be only the start of a traversal, as `var.zones` is of `var.zones[count.index]`. */
export interface List {
  /** Equal for lists that are written alike, whatever their spacing and comments. For a plain name, that name. */
  readonly id: string;
  readonly code: Fragment;
  readonly syntax: ast.Expression;
  /** The expression that it is, or is the start of. */
  readonly node: Expression;
  /** The existing code that `code` holds, if that is more than `node`. */
  readonly carried?: readonly Expression[];
  /** For the items that pass a filter, the list that has them all. */
  readonly unfiltered?: List;
  /** For the elements of a set in order, that set. */
  readonly set?: List;
}

const ids = new WeakMap<ast.Expression, string>();

export function idOf(syntax: ast.Expression): string {
  const isName =
    syntax.kind === 'traversal' &&
    syntax.source.kind === 'variable' &&
    syntax.steps.every(({ kind }) => kind === 'attribute-step');
  if (isName) return [syntax.source, ...syntax.steps].map((part) => (part as ast.AttributeStep).name).join('.');
  return cached(ids, syntax, () =>
    JSON.stringify(syntax, (key, value: unknown) => (key === 'start' || key === 'end' ? undefined : value)),
  );
}

export function listAt(expression: Expression): List {
  const node = expression.unwrapped;
  return { id: idOf(node.syntax), code: node.toFragment(), syntax: node.syntax, node };
}

/** The part of a traversal before one of its steps. */
export function listBefore(node: Expression, traversal: ast.Traversal, step: ast.Step): List {
  const steps = traversal.steps.slice(0, traversal.steps.indexOf(step));
  const end = steps.at(-1)?.end;
  const syntax = end === undefined ? traversal.source : { ...traversal, steps, end };
  return { id: idOf(syntax), code: excerptSpan(node.place.source, syntax), syntax, node };
}

/** The resource, data source or module call with `count` or `for_each` that an expression starts with. */
export function repeatedTarget(expression: Expression): Block | undefined {
  const block = isReference(expression) ? expression.module.block(expression.address) : undefined;
  return block && repetitionOf(block) ? block : undefined;
}

/** The last name in a list's code, such as `zones`; undefined if it has none. */
export function nameOf(syntax: ast.Expression): string | undefined {
  if (syntax.kind === 'call') return syntax.args.map(nameOf).find(Boolean);
  if (syntax.kind === 'for') return nameOf(syntax.collection);
  if (syntax.kind !== 'traversal') return undefined;
  return syntax.steps.findLast((step) => step.kind === 'attribute-step')?.name;
}

/** What kind of collection a list is in some instance of its module; undefined if nothing shows. */
export function kindOf({ syntax, node }: Pick<List, 'syntax' | 'node'>): 'list' | 'set' | 'map' | 'other' | undefined {
  const kindIn = (instance: ModuleInstance): ReturnType<typeof kindOf> => {
    const value: Value = instance.evaluate(syntax);
    const kind = value.kind === 'unknown' || value.kind === 'null' ? value.type.kind : value.kind;
    if (kind === 'any')
      return value.kind === 'unknown' && value.key?.kind === 'unknown' && value.key.type.kind === 'string'
        ? 'map'
        : undefined;
    if (kind === 'tuple' || kind === 'list') return 'list';
    return kind === 'set' ? 'set' : kind === 'map' || kind === 'object' ? 'map' : 'other';
  };
  const { module } = node;
  return (
    kindIn(withOpenInputs(module)) ??
    module.instances.map((instance) => kindIn(instance.deployed ?? instance)).find(Boolean)
  );
}
