import {
  type Attribute,
  type Block,
  type Change,
  type Expression,
  type Fragment,
  hcl,
  type Module,
  type Node,
} from 'tf-codemod';
import { addTo, cached, copyOf, isInside, isRefusal, rootOf, type Substitute } from '#analysis';
import { branchesOf } from '../shared/expressions.js';
import { multilineList } from '../shared/lists.js';
import { loopName } from '../shared/loop-names.js';
import { nameOfStep, stepsOf } from '../shared/traversals.js';
import { kindsOf } from './collections.js';
import { holderOf } from './companions.js';
import { type Key, turnsOf, unionOf } from './deployed-keys.js';
import { standsAlone } from './guards.js';
import { type Pin, pinnedKeys } from './pinned-form.js';
import { type Ordered, substitutesFor } from './rewrites.js';
import type { Walk } from './walks.js';

const ONE_LINE = 60;
const EXPLANATION = '# The order in which these keys were deployed. New keys come after them.';

/** Adds keys at the end of a pinned order. */
export function extend({ order }: Pin, keys: readonly Key[]): void {
  const last = [...order.elements()].at(-1);
  if (last) for (const key of keys) last.insertAfter(hcl`${key}`);
  else order.replaceWith(keyList(keys));
}

function keyList(keys: readonly Key[]): Fragment {
  return keys.join('", "').length <= ONE_LINE ? hcl`[${keys}]` : multilineList(keys);
}

/** A word for a collection: the last name in the first reference that it makes. */
function subjectOf({ collection, node }: Walk): string {
  const inner = collection.unwrapped;
  const main = branchesOf(inner)?.[0] ?? inner;
  for (const part of [main, ...main.find('expression')]) {
    const names = stepsOf(part).flatMap((step) => nameOfStep(step) ?? []);
    const name = names.findLast((each) => !/^(value|key|this|main|id)$/.test(each)) ?? rootOf(part.syntax);
    if (name !== undefined && name !== 'each') return name;
  }
  return node.syntax.kind === 'block' ? (node as Block).type : (node.closest('attribute')?.name ?? 'pinned');
}

/** A name with steps, which is short enough to repeat. */
function isPlain({ unwrapped }: Expression): boolean {
  return rootOf(unwrapped.syntax) !== undefined;
}

/** A walk comes after those in its collection, and before those in its body. */
function position({ collection, node }: Walk): number {
  const content = node.syntax.kind === 'block' ? node.syntax.items.find(({ kind }) => kind === 'block') : undefined;
  return Math.min(collection.syntax.end, content?.start ?? Number.POSITIVE_INFINITY);
}

/** Makes some walks of one module follow a pinned order. Those that meet the same keys share one. */
export function pin(change: Change, module: Module, walks: readonly Walk[]): void {
  const substitutes = new Map<Node, Substitute[]>();
  const added = new Map<Node, Fragment[]>();
  const orders = new Map<string, Fragment>();
  const shared = new Map<string, Ordered>();

  const order = (walk: Walk, holder: Node): Ordered => {
    const { collection, node } = walk;
    const subject = subjectOf(walk);
    const addLocal = (suffix: string, value: Fragment, comment?: string): Fragment => {
      const name = hcl.raw(change.freshName('local', [subject, suffix], module));
      addTo(
        added,
        holder,
        hcl.body`${comment === undefined ? undefined : hcl.raw(comment)}
        ${name} = ${value}`,
      );
      return hcl`local.${name}`;
    };
    const keys = unionOf(turnsOf(walk).known);
    const list = cached(orders, JSON.stringify(keys), () =>
      addLocal('order', keyList(keys), added.has(holder) ? undefined : EXPLANATION),
    );
    const inner = (substitutes.get(holder) ?? []).filter((each) => isInside(each.node, collection));
    const whole = inner.find((each) => each.node === collection.unwrapped && !each.span)?.code as Fragment | undefined;
    const code = whole ?? copyOf(collection.unwrapped, inner);
    const isSet = kindsOf(collection).has('set');
    const isInPlace = !shared.has(collection.unwrapped.source) && !standsAlone(collection);
    const keysOf = (of: Fragment): Fragment => pinnedKeys(list, of, loopName('key', collection), { isSet, isInPlace });
    if (isInPlace) return { collection: code, keys: keysOf(code), isInPlace };
    return cached(shared, collection.unwrapped.source, () => {
      const named = isPlain(collection) ? code : addLocal(isSet ? 'set' : 'map', code);
      const isWholeLocal =
        walk.kind === 'keys' &&
        holder === (node as Expression).wrapped.parent &&
        !kindsOf(node as Expression).has('tuple');
      if (!isWholeLocal) return { collection: named, keys: addLocal('keys', keysOf(named)), isInPlace };
      addTo(substitutes, holder, { node, code: keysOf(named) });
      return { collection: named, keys: hcl`local.${hcl.raw((holder as Attribute).name)}`, isInPlace };
    });
  };

  for (const walk of walks.toSorted((a, b) => position(a) - position(b))) {
    const holder = holderOf(walk.node);
    const before = substitutes.get(holder)?.length ?? 0;
    const ordered = order(walk, holder);
    const earlier = substitutes.get(holder) ?? [];
    const made = earlier.length > before ? earlier.splice(before) : substitutesFor(walk, ordered);
    if (isRefusal(made)) return change.refuse(made);
    const replaced = walk.kind === 'for' || walk.kind === 'dynamic' ? walk.collection : walk.node;
    substitutes.set(holder, [...earlier.filter(({ node }) => !isInside(node, replaced)), ...made]);
  }
  for (const { node, span, code } of [...substitutes.values()].flat()) {
    if (span) node.replacePart(span, code);
    else node.replaceWith(code);
  }
  for (const [holder, locals] of added) {
    const body = hcl.join(locals, '\n\n');
    holder.insertBefore(
      holder.syntax.kind === 'attribute'
        ? hcl`${body}\n\n`
        : hcl.body`locals {
            ${body}
          }`,
    );
  }
}
