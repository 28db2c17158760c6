import {
  type Attribute,
  type Change,
  type Expression,
  type Fragment,
  hcl,
  type Module,
  type Node,
  type Reference,
  type Refusal,
} from 'tf-codemod';
import { addTo, cached, copyOf, isInside, isRefusal, multilineList, rootOf, type Substitute } from '#analysis';
import { kindsOf } from './collections.js';
import type { Key } from './deployed-keys.js';
import { passesNull, placementOf } from './guards.js';
import { LoopNames, subjectOf } from './names.js';
import { ordersOf } from './orders.js';
import { type Pin, pinnedKeys } from './pinned-form.js';
import type { Reach } from './reach.js';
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

/** The local value or the top-level block that holds a node. */
function holderOf(node: Node): Node {
  return node.closest('local') ?? node.top ?? node;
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

/** Makes some walks follow a pinned order. */
export function pin(change: Change, reach: Reach): void {
  const orders = ordersOf(reach.walks);
  const modules = new Map<Module, ModulePins>();
  const pinsAt = ({ module }: Node): ModulePins => cached(modules, module, () => new ModulePins(change, module));
  for (const local of reach.copied) pinsAt(local).copy(local);
  for (const reference of reach.redirected) pinsAt(reference).redirect(reference);
  for (const walk of reach.walks.toSorted((a, b) => position(a) - position(b))) {
    const refusal = pinsAt(walk.node).add(walk, orders.get(walk) ?? []);
    if (refusal) return change.refuse(refusal);
  }
  for (const pins of modules.values()) pins.write();
}

/** The edits in one module. */
class ModulePins {
  /** By holder. */
  readonly #substitutes = new Map<Node, Substitute[]>();
  /** The new local values that go before each holder. */
  readonly #added = new Map<Node, Fragment[]>();
  /** The name of each local value's pinned copy. */
  readonly #copies = new Map<Node | undefined, string>();
  /** By their keys. */
  readonly #orders = new Map<string, Fragment>();
  /** By the code of the collection. */
  readonly #shared = new Map<string, Ordered & { readonly mayBeNull: boolean }>();
  readonly #names = new LoopNames();

  constructor(
    private readonly change: Change,
    private readonly module: Module,
  ) {}

  copy(local: Attribute): void {
    this.#copies.set(local, this.change.freshName('local', [local.name, 'pinned'], this.module));
  }

  redirect(reference: Reference): void {
    const code = hcl`local.${hcl.raw(this.#copies.get(reference.declaration) as string)}`;
    addTo(this.#substitutes, holderOf(reference), { node: reference, span: reference.addressSpan, code });
  }

  add(walk: Walk, keys: readonly Key[]): Refusal | undefined {
    const holder = holderOf(walk.node);
    const { ordered, own } = this.#order(walk, holder, keys);
    const made = own ? [{ node: walk.node, code: own }] : substitutesFor(walk, ordered, this.#names);
    if (isRefusal(made)) return made;
    const replaced = walk.kind === 'for' || walk.kind === 'dynamic' ? walk.collection : walk.node;
    const earlier = (this.#substitutes.get(holder) ?? []).filter(({ node }) => !isInside(node, replaced));
    this.#substitutes.set(holder, [...earlier, ...made]);
    return undefined;
  }

  /** `own` is the new code of a walk that is a whole local value, and so needs no other for its keys. */
  #order(walk: Walk, holder: Node, keys: readonly Key[]): { ordered: Ordered; own?: Fragment } {
    const { collection, node } = walk;
    const addLocal = (suffix: string, value: Fragment, comment?: string): Fragment => {
      const name = hcl.raw(this.change.freshName('local', [subjectOf(walk), suffix], this.module));
      addTo(
        this.#added,
        holder,
        hcl.body`${comment === undefined ? undefined : hcl.raw(comment)}
        ${name} = ${value}`,
      );
      return hcl`local.${name}`;
    };
    const order = cached(this.#orders, JSON.stringify(keys), () =>
      addLocal('order', keyList(keys), this.#added.has(holder) ? undefined : EXPLANATION),
    );
    const inner = (this.#substitutes.get(holder) ?? []).filter((each) => isInside(each.node, collection));
    const whole = inner.find((each) => each.node === collection.unwrapped && !each.span)?.code as Fragment | undefined;
    const code = whole ?? copyOf(collection.unwrapped, inner);
    const isSet = kindsOf(collection).has('set');
    const placement = placementOf(collection);
    const known = this.#shared.get(collection.unwrapped.source);
    const shared = placement === 'in-place' && (known?.mayBeNull || node.top?.keyword === 'data') ? undefined : known;
    if (shared) return { ordered: shared };

    const isInPlace = placement === 'in-place';
    const named = isInPlace || isPlain(collection) ? code : addLocal(isSet ? 'set' : 'map', code);
    const list = pinnedKeys(order, named, this.#names.fresh(collection), { isSet, isInPlace });
    const mayBeNull = placement === 'unless-null' || passesNull(walk);
    const guarded = mayBeNull ? hcl`${named} == null ? null : ${list}` : list;
    if (isInPlace) return { ordered: { collection: code, keys: guarded, isInPlace } };
    const isWholeLocal =
      walk.kind === 'keys' &&
      holder === (node as Expression).wrapped.parent &&
      !kindsOf(node as Expression).has('tuple');
    const ordered = {
      collection: named,
      keys: isWholeLocal
        ? hcl`local.${hcl.raw(this.#copies.get(holder) ?? (holder as Attribute).name)}`
        : addLocal('keys', guarded),
      isInPlace,
    };
    this.#shared.set(collection.unwrapped.source, { ...ordered, mayBeNull });
    return { ordered, ...(isWholeLocal && { own: list }) };
  }

  write(): void {
    for (const [holder, substitutes] of this.#substitutes) {
      const copy = this.#copies.get(holder);
      if (copy !== undefined) {
        const { value } = holder as Attribute;
        const whole = substitutes.find(({ node, span }) => node === value && !span)?.code as Fragment | undefined;
        addTo(this.#added, holder, hcl`${hcl.raw(copy)} = ${whole ?? copyOf(value, substitutes)}`);
        continue;
      }
      for (const { node, span, code } of substitutes) {
        if (span) node.replacePart(span, code);
        else node.replaceWith(code);
      }
    }
    for (const [holder, locals] of this.#added) {
      const body = hcl.join(locals, '\n\n');
      if (holder.syntax.kind === 'attribute') holder.insertBefore(hcl`${body}\n\n`);
      else
        holder.insertBefore(hcl.body`locals {
            ${body}
          }`);
    }
  }
}
