// An argument that is made from an instance's key shows that key in state.
import type * as ast from '../../syntax/ast.js';
import type { ModuleInstance } from '../../analysis/module-instance.js';
import { pathStepOf } from '../../flow/paths.js';
import { ignoredArguments } from '../../model/body.js';
import type { Block } from '../../tree/block.js';
import { repetitionOf } from '../../tree/blocks.js';
import type { Expression } from '../../tree/expression.js';
import type { TraversalStep } from '../../tree/steps.js';
import { type InstanceKey, joinAddress, keySuffix } from '../../values/address.js';
import { textOf } from '../../values/convert.js';
import { mark } from '../../values/marks.js';
import type { Value } from '../../values/value.js';

/** A place in a resource's state that holds an instance's key, perhaps with known text around it. */
export interface KeyLocation {
  /** The block whose instances have the keys and, if that is a module call, the calls and the resource inside it. */
  readonly blocks: readonly Block[];
  /** An attribute of the resource, then keys and positions inside it. */
  readonly path: readonly (string | number)[];
  /** The parts of a template before and after the key. Undefined if the key is the whole value. */
  readonly around: readonly (readonly ast.TemplatePart[])[] | undefined;
}

/**
 * Follows a key outwards, through one template and any objects, to the arguments that it ends up in. `read` takes
 * `steps` into a value that has the key at `inside`.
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
  const parts = reader?.kind === 'template' ? reader.syntax.parts : [];
  const at = parts.findIndex((part) => part.kind === 'interpolation' && part.expression === node.syntax);
  const around = at < 0 ? undefined : [parts.slice(0, at), parts.slice(at + 1)];
  if (around) node = (reader as Expression).wrapped;

  // A provider may hold a longer list as a set, in another order.
  if (node.parent?.kind === 'tuple' && node.parent.elements().length === 1) {
    path.unshift(0);
    node = node.parent.wrapped;
  }
  while (node.parent?.kind === 'property' && node.parent.value === node) {
    path.unshift(node.parent.name);
    node = (node.parent.parent as Expression).wrapped;
    if (node.parent?.kind === 'call' && node.parent.name === 'merge') node = node.parent.wrapped;
  }
  const { parent: argument, top } = node;
  if (!top || argument?.kind !== 'attribute' || argument.parent !== top) return [];

  const ignored = ignoredArguments(top.syntax);
  if (ignored.includes('all') || ignored.includes(argument.name) || (calls.length > 0 && repetitionOf(top))) return [];
  const blocks = [...calls, top];
  if (top.keyword === 'resource') return [{ blocks, path: [argument.name, ...path], around }];
  if (top.keyword !== 'module' || around || calls.includes(top)) return [];
  const reads = top.module.callee(top)?.references(`var.${argument.name}`) ?? [];
  return [...reads].flatMap((inner) => keyLocationsOf(inner, inner.steps, path, blocks));
}

/** For a location within a module call: the address of its resource, from that call's instance on. */
export function innerAddress({ blocks: [, ...inner] }: KeyLocation): string | undefined {
  return inner.length === 0 ? undefined : inner.map(({ address }) => address).join('.');
}

function partOf(value: Value, step: string | number): Value | undefined {
  // What is garbled is unknown as a whole.
  if (value.kind === 'unknown') return value;
  const only = 'elements' in value && value.elements.length === 1 ? value.elements[Number(step)] : undefined;
  const part = typeof step === 'string' ? 'entries' in value && value.entries.get(step) : only;
  return part ? mark(part, value.marks) : undefined;
}

/** What state has at a location, for one instance. */
export interface StoredKey {
  readonly value: Value;
  /** The texts before and after the key, as the code gives them. */
  readonly around: readonly Value[];
  /** Undefined if the value is not known, or lacks those texts. */
  readonly key: string | undefined;
}

const NO_SPAN: ast.Span = { start: 0, end: 0 };

export function storedKeyAt(
  location: KeyLocation,
  instance: ModuleInstance,
  oldKey: InstanceKey,
): StoredKey | undefined {
  const { state } = instance;
  const { blocks, path } = location;
  const address = joinAddress(instance.address ?? '', (blocks[0] as Block).address);
  const inner = innerAddress(location);
  const deployed =
    inner === undefined
      ? state?.resource(address).get(oldKey)
      : state?.resource(`${address}${keySuffix(oldKey)}.${inner}`).get(undefined);
  let value = deployed && state?.attribute(deployed, path[0] as string);
  for (const step of path.slice(1)) value = value && partOf(value, step);

  let scope: ModuleInstance | undefined = instance;
  for (const [depth, call] of blocks.slice(0, -1).entries())
    scope = scope?.child(call.address, depth === 0 ? oldKey : undefined);
  if (!value || !scope) return undefined;
  // A template that starts with text gives a string, also of a lone interpolation.
  const empty: ast.Text = { ...NO_SPAN, kind: 'text', value: '' };
  const around = (location.around ?? [[], []]).map((parts) =>
    scope.evaluate({ ...NO_SPAN, kind: 'template', heredoc: false, parts: [empty, ...parts] }),
  );
  const [text, prefix, suffix] = [value, ...around].map((each) => textOf(each));
  if (text === undefined || prefix === undefined || suffix === undefined) return { value, around, key: undefined };
  const fits = text.length > prefix.length + suffix.length && text.startsWith(prefix) && text.endsWith(suffix);
  return { value, around, key: fits ? text.slice(prefix.length, text.length - suffix.length) : undefined };
}
