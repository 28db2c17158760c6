// How the resource for one item of a block is repeated: over the parent's instances, the block's loop and the item's list.
import type { Fragment } from '../../../edit/fragment.js';
import { hcl } from '../../../edit/hcl.js';
import { isNeverNull } from '../../../flow/any-input.js';
import { factsOf } from '../../../flow/functions.js';
import { copyOf, type Substitute } from '../../../tree/copy.js';
import type { Expression } from '../../../tree/expression.js';
import { isMultiline } from '../../../tree/expressions.js';
import type { Refusal } from '../../../tree/refusal.js';
import { singular } from '../../loop-names.js';
import type { AnalyzedBlock } from '../analyzed-block.js';
import type { Scope } from '../argument-code.js';
import { duplicateKey } from '../checks.js';
import { allOf, conditionOf } from '../existence.js';
import { acrossParents, type InnerLoop, type Layout, loopVariable, mapFrom } from '../layout.js';
import { loopLayout, mayLoopOverNull } from '../loop-layout.js';
import { type Loop, substitutesFor, type Use } from '../nested-blocks.js';
import { withMeanings } from '../origin.js';
import { ParentRepetition } from '../parent-repetition.js';
import { singleLayout } from '../single-layout.js';
import { movedCode } from '../terms.js';
import { repeatsItself } from './identities.js';
import { type ItemKeys, itemKeysOf } from './item-keys.js';
import { countedSplatOf, type Item, triedAttributeOf } from './items.js';
import { type LoopKeys, loopKeysOf } from './loop-keys.js';

/** `word` is the key of a part that only some positions of a counted parent have. */
export function spreadLayout(block: AnalyzedBlock, word: string): Layout | Refusal {
  const item = block.item as Item;
  const loop = block.isMany ? block.loop : undefined;
  if (!loop && item.kind !== 'list') return singleLayout(block, word);

  const itemKeys = item.kind === 'list' ? itemKeysOf(block, item) : undefined;
  const keepsRepeats = itemKeys !== undefined && itemKeys !== 'values';
  const keys = loop && loopKeysOf(block, loop, keepsRepeats);
  if ((keepsRepeats || (keys && !keys.mergesRepeats)) && repeatsItself(block)) return duplicateKey(block);
  // The instances of a counted resource come and go at the end in any case.
  if ((itemKeys === 'positions' && !countedSplatOf(item.node)) || keys?.arePositions) warnOfPositions(block, item);
  const isUnconditional = item.conditions.length === 0 && (item.node !== undefined || item.kind === 'element');
  if (loop && keys && !itemKeys && isUnconditional) return loopLayout(block, loop, keys);
  return new ItemLoops(block, item, itemKeys, loop && keys && { loop, keys }).layout;
}

function warnOfPositions({ split }: AnalyzedBlock, { argument }: Item): void {
  split.change.warn(
    `The ${split.nouns} for ${argument.name} are told apart by their positions, since the values cannot be keys. Add and remove items at the end of the list: any other edit gives the later ${split.nouns} other values.`,
  );
}

class ItemLoops {
  readonly #repetition: ParentRepetition;
  readonly #key: Fragment;
  readonly #element: Fragment;
  readonly #item: Fragment;

  constructor(
    private readonly block: AnalyzedBlock,
    private readonly item: Item,
    private readonly itemKeys: ItemKeys | undefined,
    private readonly outer: { readonly loop: Loop; readonly keys: LoopKeys } | undefined,
  ) {
    const { noun, nested, parentNoun } = block.split;
    const own = (outer?.loop.name === nested ? outer.keys.elementWord : outer?.loop.name) ?? nested;
    const itemWord = singular(item.argument.name) ?? 'item';
    const isTaken = [nested, 'key', 'index', 'position', parentNoun, `${parentNoun}_key`, itemWord].includes(own);
    this.#repetition = new ParentRepetition(block);
    this.#key = loopVariable(block, 'key');
    this.#element = loopVariable(block, isTaken ? noun : own);
    this.#item = loopVariable(block, itemWord);
  }

  get layout(): Layout {
    const repetition = this.#repetition;
    const isRepeated = repetition.forEach ?? repetition.count ?? repetition.enabled;
    if (!this.outer && (!isRepeated || repetition.condition)) return this.#overListAlone();

    const { keyUses = [], valueUses = [] } = this.outer?.loop ?? {};
    const fields = [
      ...(this.#isInBody(keyUses) ? [hcl`key = ${this.#key}`] : []),
      ...(this.#isInBody(valueUses) || !this.block.written.body ? [hcl`${this.#element} = ${this.#element}`] : []),
      ...(this.itemKeys ? [hcl`${this.#item} = ${this.#item}`] : []),
    ];
    const layout: Layout = isRepeated
      ? acrossParents(this.block, repetition, fields, (outer) => this.#loops(outer))
      : {
          forEach: mapFrom(this.#loops([]), hcl`{ ${fields} }`),
          isLong: true,
          parent: repetition.parent.ref(),
          substitutes: [],
        };
    const scope = this.#scope(layout.substitutes, hcl`each.value.key`, hcl`each.value.${this.#element}`);
    return { ...layout, ...scope, item: hcl`each.value.${this.#item}` };
  }

  /** With one parent at most and one block, the list is all that is looped over. */
  #overListAlone(): Layout {
    const { block, itemKeys, item } = this;
    const { condition: isOn, keyUses } = this.#repetition;
    const substitutes = withMeanings(block, substitutesFor(keyUses, hcl`0`));
    const conditions = [
      ...(isOn ? [conditionOf([], () => isOn)] : []),
      ...this.#repetition.notImplied(block.conditions),
    ];
    const condition = allOf(conditions)?.code(substitutes);
    const common = { parent: this.#repetition.instanceAt(hcl`0`), substitutes };
    if (itemKeys !== 'positions') {
      const isLong = [item.node ?? [], item.joined ?? []].flat().some(isMultiline);
      return {
        ...common,
        forEach: this.#keyedItems(common, condition),
        isLong,
        item: hcl`each.value`,
      };
    }
    const splat = countedSplatOf(item.node);
    const size = hcl`length(${splat?.list ?? this.#list(common)})`;
    return {
      ...common,
      count: condition ? hcl`${condition} ? ${size} : 0` : size,
      item: splat
        ? hcl`${splat.list}[count.index].${splat.attribute}`
        : hcl`${item.node && copyOf(item.node, substitutes)}[count.index]`,
    };
  }

  #loops(parents: readonly Substitute[]): InnerLoop[] {
    const { block, item, itemKeys, outer } = this;
    const scope = this.#scope(parents, this.#key, this.#element);
    const isOn = item.kind === 'switch' && !item.node ? hcl`coalesce(${this.#argument(scope)}, false)` : undefined;
    const condition = isOn ?? allOf(this.#repetition.notImplied(block.conditions))?.code(scope.substitutes);
    const ofBlock = outer ? this.#blockLoops(outer.loop, outer.keys, scope, itemKeys ? undefined : condition) : [];
    if (!itemKeys) return ofBlock;
    if (itemKeys === 'values')
      return [...ofBlock, { header: hcl`${this.#item} in ${this.#keyedItems(scope, condition)}`, key: this.#item }];
    const key = loopVariable(block, itemKeys === 'positions' ? 'position' : 'item_name');
    return [
      ...ofBlock,
      { header: hcl`${key}, ${this.#item} in ${inHeader(this.#keyedItems(scope, condition), condition)}`, key },
    ];
  }

  #blockLoops(loop: Loop, keys: LoopKeys, scope: Scope, condition: Fragment | undefined): InnerLoop[] {
    const moved = (node: Expression): Fragment => {
      const code = movedCode(node, scope.substitutes);
      return node === loop.collection && mayLoopOverNull(this.block, loop) ? hcl`coalesce(${code}, [])` : code;
    };
    if (keys.groupIn) {
      const [kind, alike] = [loopVariable(this.block, 'kind'), loopVariable(this.block, 'alike')];
      const groups = hcl`{ for ${this.#element} in ${moved(loop.collection)} : ${keys.groupIn(scope)} => ${this.#element}... }`;
      return [
        { header: hcl`${kind}, ${alike} in ${groups}`, key: kind },
        { header: hcl`${this.#key}, ${this.#element} in ${alike}`, key: this.#key },
      ];
    }
    const hasOwnKeys = !keys.keyIn && !keys.isUnneeded;
    const variables = hasOwnKeys || loop.keyUses.length > 0 ? [this.#key, this.#element] : this.#element;
    const own = loop.filter && copyOf(loop.filter, scope.substitutes);
    return [
      {
        header: hcl`${variables} in ${keys.collection?.(moved) ?? moved(loop.collection)}`,
        key: hasOwnKeys ? this.#key : keys.keyIn?.(scope),
        filter: own && condition ? hcl`${own} ? ${condition} : false` : (own ?? condition),
      },
    ];
  }

  /** The collection to loop over, which is empty unless the condition holds. */
  #keyedItems(scope: Scope, condition: Fragment | undefined): Fragment {
    const { itemKeys, item } = this;
    if (typeof itemKeys === 'function') {
      const map = itemKeys((node) => movedCode(node, scope.substitutes));
      return condition ? hcl`${condition} ? ${map} : {}` : map;
    }
    const list = condition ? hcl`${condition} ? ${this.#list(scope)} : []` : this.#list(scope);
    const isSet = item.joined?.length || (item.node && isNeverNull(item.node) && factsOf(item.node).gives === 'set');
    return itemKeys === 'positions' || (isSet && !condition) ? list : hcl`toset(${list})`;
  }

  /** An argument may be null, and what a loop is given may not. */
  #list(scope: Scope): Fragment {
    const { node, joined = [], skipsBlanks } = this.item;
    const list = this.#argument(scope);
    if (skipsBlanks) return hcl`compact(${list})`;
    const orEmpty = (code: Fragment, of: Expression | undefined): Fragment =>
      of && isNeverNull(of) ? code : hcl`coalesce(${code}, [])`;
    const others = joined.map((each) => orEmpty(movedCode(each, scope.substitutes), each));
    return others.length > 0 ? hcl`setunion(${[orEmpty(list, node), ...others]})` : orEmpty(list, node);
  }

  #argument({ substitutes, element }: Scope): Fragment {
    const { node, argument } = this.item;
    const tried = element && triedAttributeOf(this.block, this.item);
    if (tried) return hcl`lookup(${element}, ${tried.name}, ${movedCode(tried.fallback, substitutes)})`;
    return node ? movedCode(node, substitutes) : hcl`${element}.${hcl.raw(argument.name)}`;
  }

  #scope(parents: readonly Substitute[], key: Fragment, element: Fragment): Scope {
    const { keyUses = [], valueUses = [] } = this.outer?.loop ?? {};
    const ofLoop = [...substitutesFor(keyUses, key), ...substitutesFor(valueUses, element)];
    return { element, substitutes: [...withMeanings(this.block, parents), ...ofLoop] };
  }

  #isInBody(uses: readonly Use[]): boolean {
    return uses.some(({ node }) => !this.block.loopCode.some((code) => code.contains(node)));
  }
}

/** A conditional reads better in parentheses there. */
function inHeader(collection: Fragment, condition: Fragment | undefined): Fragment {
  return condition ? hcl`(${collection})` : collection;
}
