import type { Block, Expression } from 'tf-codemod';
import {
  type ast,
  ignoredArguments,
  type InstanceKey,
  joinAddress,
  keySuffix,
  literalKey,
  mark,
  type ModuleInstance,
  repetitionOf,
  textOf,
  type Value,
} from '#analysis';
import { isReference } from '../shared/expressions.js';
import { type KeyList, startsWith } from './key-lists.js';
import { leavesOf } from './layout.js';
import type { Site } from './sites.js';

/** A place in a resource's state that holds an item's key, perhaps with known text around it. */
export interface Holder {
  /** For a module call: the calls and the resource inside it. */
  readonly within: readonly Block[];
  /** An attribute, then keys and positions inside it. */
  readonly path: readonly (string | number)[];
  readonly before: readonly ast.TemplatePart[];
  readonly after: readonly ast.TemplatePart[];
}

/** The expressions in a block that give the current item, with the steps that follow the item in each. */
export function itemReads(site: Site, list: KeyList): { node: Expression; steps: readonly ast.Step[] }[] {
  const { source, itemRule, layout } = list;
  const isPadded = leavesOf(layout).some(({ kind }) => kind === 'padded');
  const subscripts = site.uses.flatMap((use) => {
    if (use.kind !== 'item' || !source || !startsWith(use.list, source, itemRule)) return [];
    // Past the end of the list, such a read gives something that is not the key.
    if (isPadded && use.list.id !== source.id) return [];
    const parent = use.node.parent as Expression;
    const node =
      use.wraps && parent.syntax.kind === 'traversal' && parent.syntax.source === use.node.syntax ? parent : use.node;
    return {
      node,
      steps: node.syntax.kind === 'traversal' ? node.syntax.steps.filter(({ start }) => start >= use.span.end) : [],
    };
  });
  const values = site.positional?.value === 'item' ? site.block.find('reference', { address: 'each.value' }) : [];
  return [...subscripts, ...Array.from(values, (node) => ({ node, steps: node.rawSteps }))];
}

export function holdersOf(site: Site, list: KeyList): Holder[] {
  const rule = list.itemRule;
  if (!list.source || rule.kind === 'pair' || (rule.kind === 'object' && (rule.attributes.length > 1 || rule.parts)))
    return [];
  const inItem = rule.kind === 'object' ? rule.attributes : [];
  return itemReads(site, list).flatMap(({ node, steps }) => holdersAbove(node, steps, inItem, []));
}

/**
 * Follows a key outwards, through one template and any objects, to the argument that it ends up in. `read` takes
 * `steps` into a value that has the key at `inside`.
 */
function holdersAbove(
  read: Expression,
  steps: readonly ast.Step[],
  inside: Holder['path'],
  within: readonly Block[],
): Holder[] {
  const names = steps.map((step) =>
    step.kind === 'attribute-step' ? step.name : step.kind === 'index-step' ? literalKey(step.key) : undefined,
  );
  if (names.some((name, i) => name === undefined || name !== inside[i])) return [];
  const path = inside.slice(names.length);
  let node = read.wrapped;
  const template = node.parent?.syntax.kind === 'template' ? node.parent.syntax : undefined;
  const at =
    template?.parts.findIndex((part) => part.kind === 'interpolation' && part.expression === node.syntax) ?? -1;
  const [before, after] = template && at >= 0 ? [template.parts.slice(0, at), template.parts.slice(at + 1)] : [[], []];
  if (at >= 0) node = (node.parent as Expression).wrapped;

  // A provider may hold a longer list as a set, in another order.
  if (node.parent?.syntax.kind === 'tuple' && node.parent.syntax.elements.length === 1) {
    path.unshift(0);
    node = (node.parent as Expression).wrapped;
  }
  for (let holder = node.parent; holder && 'value' in holder && holder.value === node; holder = node.parent) {
    path.unshift((holder as unknown as { name: string }).name);
    const { parent } = holder;
    if (parent === holder.top) return holdersIn(parent as Block, { within, path, before, after });
    if (parent?.syntax.kind !== 'object') break;
    node = (parent as Expression).wrapped;
    const call = node.parent as Expression;
    if (call.syntax.kind === 'call' && call.syntax.name === 'merge') node = call.wrapped;
  }
  return [];
}

function holdersIn(block: Block, holder: Holder): Holder[] {
  const { within, path, before, after } = holder;
  const ignored = ignoredArguments(block.syntax);
  const isInner = within.length > 0;
  if (ignored.includes('all') || ignored.includes(path[0] as string) || (isInner && repetitionOf(block))) return [];
  if (block.keyword !== 'module')
    return block.keyword === 'resource' ? [{ ...holder, within: isInner ? [...within, block] : [] }] : [];
  if (before.length + after.length > 0 || within.includes(block)) return [];
  const reads = block.module.callee(block)?.references(`var.${path[0]}`) ?? [];
  return [...reads].flatMap((read) =>
    isReference(read) ? holdersAbove(read, read.rawSteps, path.slice(1), [...within, block]) : [],
  );
}

/** The address of the resource instance that a holder is in, from the site's own instance on. */
export function innerAddress({ within }: Holder): string | undefined {
  return within.length === 0
    ? undefined
    : within
        .slice(1)
        .map(({ address }) => address)
        .join('.');
}

/** The type of the resource that a holder is in. */
export function typeOfHolder(site: Site, { within }: Holder): string {
  return (within.at(-1) ?? site.block).type ?? '';
}

function partOf(value: Value, step: string | number): Value | undefined {
  // What is garbled is unknown as a whole.
  if (value.kind === 'unknown') return value;
  const only = 'elements' in value && value.elements.length === 1 ? value.elements[Number(step)] : undefined;
  const part = typeof step === 'string' ? 'entries' in value && value.entries.get(step) : only;
  return part ? mark(part, value.marks) : undefined;
}

/** What state has in a holder for one instance of the site. */
export interface Held {
  readonly value: Value;
  /** The texts before and after the key, as the code gives them. */
  readonly around: readonly Value[];
  /** Undefined if the value is not known, or lacks those texts. */
  readonly key: string | undefined;
}

export function readHolder(site: Site, holder: Holder, instance: ModuleInstance, key: InstanceKey): Held | undefined {
  const { state } = instance;
  const address = joinAddress(instance.address ?? '', site.block.address);
  const inner = innerAddress(holder);
  const deployed =
    inner === undefined
      ? state?.resource(address).get(key)
      : state?.resource(`${address}${keySuffix(key)}.${inner}`).get(undefined);
  let value = deployed && state?.attribute(deployed, holder.path[0] as string);
  for (const step of holder.path.slice(1)) value = value && partOf(value, step);

  let scope: ModuleInstance | undefined = instance;
  for (const [depth, call] of holder.within.slice(0, -1).entries())
    scope = scope?.child(call.address, depth === 0 ? key : undefined);
  if (!value || !scope) return undefined;
  const around = [holder.before, holder.after].map((parts) =>
    scope.evaluate({
      kind: 'template',
      heredoc: false,
      start: 0,
      end: 0,
      parts: [{ kind: 'text', value: '', start: 0, end: 0 }, ...parts],
    }),
  );
  const [text, prefix, suffix] = [value, ...around].map((each) => textOf(each));
  if (text === undefined || prefix === undefined || suffix === undefined) return { value, around, key: undefined };
  const fits = text.length > prefix.length + suffix.length && text.startsWith(prefix) && text.endsWith(suffix);
  return { value, around, key: fits ? text.slice(prefix.length, text.length - suffix.length) : undefined };
}
