// Where in state an argument shows the key of its instance.
import type * as ast from '../../syntax/ast.js';
import { pathStepOf } from '../../flow/paths.js';
import { ignoredArguments } from '../../model/body.js';
import type { Block } from '../../tree/block.js';
import { repetitionOf } from '../../tree/blocks.js';
import type { Expression } from '../../tree/expression.js';
import type { TraversalStep } from '../../tree/steps.js';

/** A place in a resource's state that holds an instance's key, perhaps with other text around it. */
export interface KeyLocation {
  /** The block whose instances have the keys and, if that is a module call, the calls and the resource inside it. */
  readonly blocks: readonly Block[];
  /**
   * An attribute of the resource, then names and positions inside it. A provider may hold a list as a set, in another
   * order, so in state a position stands for any element.
   */
  readonly path: readonly (string | number)[];
  /** The name of the argument, which differs from the start of the path if it is in a nested block. */
  readonly argument: string;
  /** The parts of a text before and after the key. Undefined if the key is the whole value. */
  readonly around: readonly (readonly ast.TemplatePart[])[] | undefined;
}

export const NO_SPAN: ast.Span = { start: 0, end: 0 };

/**
 * Follows a key outwards, through one template or `format()` and any lists, objects and nested blocks, to the
 * arguments that it ends up in. `read` takes `steps` into a value that has the key at `inside`.
 */
export function keyLocationsOf(
  read: Expression,
  steps: readonly TraversalStep[],
  inside: KeyLocation['path'],
  calls: readonly Block[] = [],
): KeyLocation[] {
  if (steps.some((step, i) => pathStepOf(step) !== String(inside[i] ?? ''))) return [];
  const path = inside.slice(steps.length);
  let node = read.wrapped;
  const reader = node.parent;
  if (reader?.kind === 'traversal' && reader.operand === node) return keyLocationsOf(reader, reader.steps, path, calls);
  const parts =
    reader?.kind === 'template' ? reader.syntax.parts : reader?.kind === 'call' ? partsOf(reader.syntax) : [];
  const at = parts.findIndex((part) => part.kind === 'interpolation' && part.expression === node.syntax);
  const around = at < 0 ? undefined : [parts.slice(0, at), parts.slice(at + 1)];
  if (around) node = (reader as Expression).wrapped;

  for (let { parent } = node; ; { parent } = node) {
    if (parent?.kind === 'tuple') {
      path.unshift(parent.syntax.elements.indexOf(node.syntax));
      node = parent.wrapped;
    } else if (parent?.kind === 'property' && parent.value === node) {
      path.unshift(parent.name);
      node = (parent.parent as Expression).wrapped;
      if (node.parent?.kind === 'call' && node.parent.name === 'merge') node = node.parent.wrapped;
    } else break;
  }
  const { parent: argument, top } = node;
  const nested = argument?.kind === 'attribute' ? pathToBody(argument.parent as Block) : undefined;
  if (!top || !nested || argument?.kind !== 'attribute') return [];

  const whole = [...nested, argument.name, ...path];
  const ignored = ignoredArguments(top.syntax);
  if (ignored.includes('all') || ignored.includes(String(whole[0])) || (calls.length > 0 && repetitionOf(top)))
    return [];
  const blocks = [...calls, top];
  if (top.keyword === 'resource') return [{ blocks, path: whole, argument: argument.name, around }];
  if (top.keyword !== 'module' || around || calls.includes(top)) return [];
  const reads = top.module.callee(top)?.references(`var.${argument.name}`) ?? [];
  return [...reads].flatMap((inner) => keyLocationsOf(inner, inner.steps, path, blocks));
}

/** For a location within a module call: the address of its resource, from that call's instance on. */
export function innerAddress({ blocks: [, ...inner] }: KeyLocation): string | undefined {
  return inner.length === 0 ? undefined : inner.map(({ address }) => address).join('.');
}

/** A `format()` that only inserts its arguments, as the parts of a template; empty for any other call. */
function partsOf({ name, args: [format, ...values], expands }: ast.Call): ast.TemplatePart[] {
  const [only, another] = name === 'format' && !expands && format?.kind === 'template' ? format.parts : [];
  const texts = only?.kind === 'text' && !another ? only.value.split(/%[sd]/) : [];
  if (texts.length !== values.length + 1 || texts.some((text) => text.includes('%'))) return [];
  return texts.flatMap((value, i): ast.TemplatePart[] => {
    const [text, expression] = [{ ...NO_SPAN, kind: 'text' as const, value }, values[i]];
    return expression ? [text, { ...NO_SPAN, kind: 'interpolation', expression }] : [text];
  });
}

/**
 * The path from a top-level block to a body in it. A dynamic block may yield nothing, so it counts only where no other
 * block of its type could then be mistaken for it.
 */
function pathToBody(body: Block): KeyLocation['path'] | undefined {
  if (body === body.top) return [];
  if (body.keyword === 'dynamic') return undefined;
  const parent = body.parent as Block;
  const nested = parent.keyword === 'dynamic' ? parent : body;
  const outer = nested.parent as Block;
  const above = pathToBody(outer);
  if (!above) return undefined;
  const isAmongOthers = (block: Block): boolean =>
    block !== block.top &&
    ((block.parent as Block).blocks(block.type).length > 1 || isAmongOthers(block.parent as Block));
  return nested !== body && isAmongOthers(nested) ? undefined : [...above, nested.type, 0];
}
