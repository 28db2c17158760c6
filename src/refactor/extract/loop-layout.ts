// The layout for a block that each instance of its parent has any number of.
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { isNeverNull, orEmpty } from '../../flow/any-input.js';
import { Iteration } from '../../flow/iterations.js';
import { copyOf, type Substitute } from '../../tree/copy.js';
import type { Expression } from '../../tree/expression.js';
import { isMultiline } from '../../tree/expressions.js';
import { withOpenInputs } from '../../tree/modules.js';
import { typeOf } from '../../values/types.js';
import type { AnalyzedBlock } from './analyzed-block.js';
import type { Scope } from './argument-code.js';
import type { InstanceKeys } from './instance-keys.js';
import { acrossParents, filterOf, type InnerLoop, type Layout, loopVariable } from './layout.js';
import { type Loop, substitutesFor, type Use } from './nested-blocks.js';
import { ParentRepetition } from './parent-repetition.js';

/** A block with more arguments than this has its `for_each` in a local value. */
const FEW_ARGUMENTS = 4;

export function loopLayout(block: AnalyzedBlock, loop: Loop, keys: InstanceKeys): Layout {
  if (mayLoopOverNull(block, loop)) loop.collection.replaceWith(orEmpty(loop.collection));
  const newLoop = new NewLoop(block, loop, keys);
  return newLoop.needsOuterLoop ? newLoop.forSeveralParents() : newLoop.forOneParent();
}

/** The argument that lists the blocks may be null, and what a loop is given may not. */
export function mayLoopOverNull({ written }: AnalyzedBlock, { collection }: Loop): boolean {
  return !written.body && collection.wrapped.parent?.kind === 'attribute' && !isNeverNull(collection);
}

/** The loop that the `for_each` of the new resource is made by. */
class NewLoop {
  readonly #repetition: ParentRepetition;
  readonly #key: Fragment;
  readonly #value: Fragment;
  /** A switch on the parent cannot be the loop's `if`, because the loop has one, or its collection may fail where that is off. */
  readonly #needsGuard: boolean;
  /** What a conditional then gives in the place of the collection, if one can serve as that guard. */
  readonly #empty: Fragment | undefined;

  constructor(
    private readonly block: AnalyzedBlock,
    private readonly loop: Loop,
    private readonly keys: InstanceKeys,
  ) {
    this.#repetition = new ParentRepetition(block);
    this.#key = loopVariable(block, 'key');
    this.#value = loopVariable(block, this.#wordForElement);
    const isSwitched = this.#repetition.condition !== undefined;
    this.#needsGuard = isSwitched && (loop.filter !== undefined || this.#repetition.guards(loop.collection));
    this.#empty = this.#needsGuard && !loop.filter && !keys.collection ? emptyLike(loop.collection) : undefined;
  }

  /** A loop over the parent's instances also serves as a guard, since it has no iteration where the parent is off. */
  get needsOuterLoop(): boolean {
    const { forEach, count, condition } = this.#repetition;
    return condition ? this.#needsGuard && !this.#empty : forEach !== undefined || count !== undefined;
  }

  forSeveralParents(): Layout {
    const { block, loop } = this;
    const fields = [
      ...(this.#isInBody(loop.keyUses) ? [hcl`key = ${this.#key}`] : []),
      ...(this.#isInBody(loop.valueUses) || !block.written.body ? [hcl`${this.#value} = ${this.#value}`] : []),
    ];
    const layout = acrossParents(block, this.#repetition, fields, (outer) => [this.#innerLoop(outer)]);
    return { ...layout, ...this.#scope(layout.substitutes, hcl`each.value.key`, hcl`each.value.${this.#value}`) };
  }

  forOneParent(): Layout {
    const { loop, keys } = this;
    const { body, attributes } = this.block.written;
    const outer = substitutesFor(this.#repetition.keyUses, hcl`0`);
    const inner = this.#innerLoop(outer);
    const filter = (this.#empty ? undefined : this.#repetition.condition) ?? inner.filter;
    const holdsOldKey = keys.keyIn !== undefined && this.#isInBody(loop.keyUses) && keys.strings !== 'set';
    const common = {
      ...(holdsOldKey
        ? this.#scope(outer, hcl`each.value.key`, hcl`each.value.value`)
        : this.#scope(outer, hcl`each.key`, hcl`each.value`)),
      parent: this.#repetition.instanceAt(hcl`0`),
      isLong: isMultiline(loop.collection) || (!keys.keyIn && keys.collection !== undefined),
    };
    if (!filter && !holdsOldKey) {
      if (!keys.keyIn || (keys.strings === 'set' && !this.#empty)) return { ...common, forEach: this.#items };
      if (keys.strings) return { ...common, forEach: hcl`toset(${this.#guarded(loop.collection.toFragment())})` };
    }
    const entry = holdsOldKey ? hcl`{ key = ${this.#key}, value = ${this.#value} }` : this.#value;
    const line = hcl`for ${inner.header} : ${inner.key} => ${entry}${filterOf(filter)}`;
    const isShort = keys.areElements || (body && attributes.length <= FEW_ARGUMENTS);
    if (!common.isLong && isShort) return { ...common, forEach: hcl`{ ${line} }` };
    const forEach = hcl.body`{
        ${line}
      }`;
    return { ...common, forEach, isLong: true };
  }

  /** The author's own name for it, unless that is only the type of the block, or one that the new loops need. */
  get #wordForElement(): string {
    const { nested, noun, parentNoun, key } = this.block.split;
    const { name } = this.loop;
    if (name === nested) return this.keys.elementWord ?? (this.keys.strings ? key : noun);
    return ['key', 'index', parentNoun, `${parentNoun}_key`].includes(name) ? noun : name;
  }

  get #items(): Fragment {
    return this.#guarded(this.keys.collection?.((node) => node.toFragment()) ?? this.loop.collection.toFragment());
  }

  #guarded(items: Fragment): Fragment {
    return this.#empty ? hcl`${this.#repetition.condition} ? ${items} : ${this.#empty}` : items;
  }

  #innerLoop(outer: readonly Substitute[]): InnerLoop {
    const { loop, keys } = this;
    // The collection is moved and not copied, so that its comments go with it.
    for (const { node, span, code } of outer) if (span && loop.collection.contains(node)) node.replacePart(span, code);
    const scope = this.#scope(outer, this.#key, this.#value);
    const variables = !keys.keyIn || loop.keyUses.length > 0 ? [this.#key, this.#value] : this.#value;
    return {
      header: hcl`${variables} in ${this.#empty ? hcl`(${this.#items})` : this.#items}`,
      key: keys.keyIn?.(scope) ?? this.#key,
      filter: loop.filter && copyOf(loop.filter, scope.substitutes),
    };
  }

  #scope(outer: readonly Substitute[], key: Fragment, element: Fragment): Scope {
    const { keyUses, valueUses } = this.loop;
    return { element, substitutes: [...outer, ...substitutesFor(keyUses, key), ...substitutesFor(valueUses, element)] };
  }

  #isInBody(uses: readonly Use[]): boolean {
    return uses.some(({ node }) => this.block.written.body?.contains(node));
  }
}

/**
 * What a conditional can give in the place of a collection. Undefined unless that has one type of element for every
 * input, since a conditional would convert unlike elements.
 */
function emptyLike(collection: Expression): Fragment | undefined {
  const { kind } = typeOf(new Iteration(withOpenInputs(collection.module)).valueOf(collection));
  if (kind === 'map') return hcl`{}`;
  return kind === 'list' || kind === 'set' ? hcl`[]` : undefined;
}
