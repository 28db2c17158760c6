// Writes the local values of pinned orders, and the code that reads them.
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { isSet, kindsOf, type Sorting } from '../../flow/order/sortings.js';
import { addTo, cached } from '../../model/groups.js';
import type { Attribute } from '../../tree/attribute.js';
import type { Change } from '../../tree/change.js';
import { copyOf, type Substitute } from '../../tree/copy.js';
import type { Expression } from '../../tree/expression.js';
import type { Module } from '../../tree/module.js';
import type { Node } from '../../tree/node.js';
import type { Reference } from '../../tree/reference.js';
import { isRefusal, type Refusal } from '../../tree/refusal.js';
import { multilineList } from '../lists.js';
import type { Key } from './deployed-keys.js';
import { LoopNames, subjectOf } from './names.js';
import { passesNull, placementOf } from './placement.js';
import { type PinnedCode, substitutesFor } from './rewrites.js';

const ONE_LINE = 60;
const EXPLANATION = '# The order in which these keys were deployed. New keys come after them.';

export function keyList(keys: readonly Key[]): Fragment {
  return keys.join('", "').length <= ONE_LINE ? hcl`[${keys}]` : multilineList(keys);
}

/** The local value or the top-level block that holds a node. */
function holderOf(node: Node): Node {
  return node.closest('local') ?? node.top ?? node;
}

/** The pinned keys that are still there, then the others. `pinAt` recognises this form. */
function pinnedKeys(
  order: Fragment,
  collection: Fragment,
  key: string,
  form: { isSet: boolean; isInPlace: boolean },
): Fragment {
  const name = hcl.raw(key);
  const keys = form.isSet ? collection : hcl`keys(${collection})`;
  const kept = hcl`[for ${name} in ${order} : ${name} if contains(${keys}, ${name})]`;
  const all = form.isSet ? hcl`tolist(${collection})` : keys;
  if (form.isInPlace) return hcl`distinct(concat(${kept}, ${all}))`;
  return hcl`distinct(concat(
      ${kept},
      ${all},
    ))`;
}

/** The code of an expression with some substitutes applied, one of which may be for all of it. */
function codeOf(expression: Expression, substitutes: readonly Substitute[]): Fragment {
  const whole = substitutes.find(({ node, span }) => node === expression && !span);
  return whole ? (whole.code as Fragment) : copyOf(expression, substitutes);
}

/** The edits in one module. */
export class ModulePins {
  /** The edits of existing code, by the local value or top-level block that holds it. */
  readonly #substitutes = new Map<Node, Substitute[]>();
  /** The new local values that go before each holder. */
  readonly #added = new Map<Node, Fragment[]>();
  /** The name of each local value's pinned copy. */
  readonly #copies = new Map<Node | undefined, string>();
  /** The references to the written lists of keys, by those keys. */
  readonly #orders = new Map<string, Fragment>();
  /** The pinned lists that are in local values, by the code of their collection. */
  readonly #shared = new Map<string, PinnedCode & { readonly mayBeNull: boolean }>();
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
    addTo(this.#substitutes, holderOf(reference), { node: reference, span: reference.upTo(0).span, code });
  }

  add(sorting: Sorting, keys: readonly Key[]): Refusal | undefined {
    const holder = holderOf(sorting.node);
    const { pinned, own } = this.#declare(sorting, holder, keys);
    const made = own ? [{ node: sorting.node, code: own }] : substitutesFor(sorting, pinned, this.#names);
    if (isRefusal(made)) return made;
    const replaced = sorting.kind === 'for' || sorting.kind === 'dynamic' ? sorting.collection : sorting.node;
    const earlier = (this.#substitutes.get(holder) ?? []).filter(({ node }) => !replaced.contains(node));
    this.#substitutes.set(holder, [...earlier, ...made]);
    return undefined;
  }

  /** Adds the local values that a sorting needs. If it is a whole local value itself, `own` is the new code of that. */
  #declare(sorting: Sorting, holder: Node, keys: readonly Key[]): { pinned: PinnedCode; own?: Fragment } {
    const { collection, node } = sorting;
    const addLocal = (suffix: string, value: Fragment, comment?: string): Fragment => {
      const name = hcl.raw(this.change.freshName('local', [subjectOf(sorting), suffix], this.module));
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
    const code = codeOf(collection.unwrapped, this.#substitutes.get(holder) ?? []);
    const ofSet = isSet(collection);
    const placement = placementOf(collection);
    const known = this.#shared.get(collection.unwrapped.source);
    const shared = placement === 'in-place' && (known?.mayBeNull || node.top?.keyword === 'data') ? undefined : known;
    if (shared) return { pinned: shared };

    const isInPlace = placement === 'in-place';
    // A name with steps is short enough to repeat.
    const isShort = collection.unwrapped.kind === 'reference' || collection.unwrapped.kind === 'name';
    const named = isInPlace || isShort ? code : addLocal(ofSet ? 'set' : 'map', code);
    const list = pinnedKeys(order, named, this.#names.fresh(collection), { isSet: ofSet, isInPlace });
    const mayBeNull = placement === 'unless-null' || passesNull(sorting);
    const guarded = mayBeNull ? hcl`${named} == null ? null : ${list}` : list;
    if (isInPlace) return { pinned: { collection: code, keys: guarded, isInPlace } };
    const isWholeLocal =
      sorting.kind === 'keys' && holder === sorting.node.wrapped.parent && !kindsOf(sorting.node).has('tuple');
    const pinned = {
      collection: named,
      keys: isWholeLocal
        ? hcl`local.${hcl.raw(this.#copies.get(holder) ?? (holder as Attribute).name)}`
        : addLocal('keys', guarded),
      isInPlace,
    };
    this.#shared.set(collection.unwrapped.source, { ...pinned, mayBeNull });
    return { pinned, ...(isWholeLocal && { own: list }) };
  }

  write(): void {
    for (const [holder, substitutes] of this.#substitutes) {
      const copy = this.#copies.get(holder);
      if (copy !== undefined) {
        addTo(this.#added, holder, hcl`${hcl.raw(copy)} = ${codeOf((holder as Attribute).value, substitutes)}`);
        continue;
      }
      for (const { node, span, code } of substitutes) {
        if (span) node.replacePart(span, code);
        else node.replaceWith(code);
      }
    }
    for (const [holder, locals] of this.#added) {
      const body = hcl.join(locals, '\n\n');
      if (holder.kind === 'attribute') holder.insertBefore(hcl`${body}\n\n`);
      else
        holder.insertBefore(hcl.body`locals {
            ${body}
          }`);
    }
  }
}
