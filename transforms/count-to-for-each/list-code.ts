import { type Expression, type Fragment, hcl } from 'tf-codemod';
import { behindLocals, draftOf, evaluateIn, keyOf, type KeyRule, loopName, withOpenInputs } from '#analysis';
import type { ItemKeys, Layout } from './layout.js';
import type { List } from './lists.js';

/** The key of an instance that serves all the items. */
export const SHARED_KEY = 'shared';

/**
 * What a list holds: the `items` themselves or only their `keys`. A conditional gives both of its lists one type, which
 * may alter or reject items whose types differ. Those are `picked` by position, with the conditions on their number.
 */
export type Form = 'items' | 'picked' | 'keys';

export interface ListStyle {
  readonly form: Form;
  readonly itemRule: KeyRule;
  readonly itemName: string;
  /** Whether an item's key may be a number, which the key of a further instance must then not look like. */
  readonly hasNumberKeys: boolean;
}

type Counted = Exclude<ItemKeys, { kind: 'all' }>;

/** Code for a list with an entry for each position of a layout, with the existing code that it holds. */
export function listCode(
  layout: Layout,
  source: List,
  { form, itemRule, itemName, hasNumberKeys }: ListStyle,
): { code: Fragment; carried: Expression[] } {
  const carried: Expression[] = [];
  const carry = (node: Expression): Expression => {
    carried.push(node);
    return node.unwrapped;
  };
  const carryList = (list: List): Fragment => {
    carried.push(...(list.carried ?? [list.node]));
    return list.code;
  };
  const position = hcl.raw(loopName('i', source.node));
  const keepsItems = form !== 'keys' || itemRule.kind === 'string';
  const entryFor = (item: Fragment): Fragment => {
    if (keepsItems) return item;
    return itemRule.kind === 'primitive' ? hcl`tostring(${item})` : keyOf(itemRule, item);
  };
  const entriesOf = (list: Fragment): Fragment => {
    const item = hcl.raw(loopName(itemName, source.node));
    return keepsItems ? list : hcl`[for ${item} in ${list} : ${entryFor(item)}]`;
  };
  const forPositions = (count: Fragment | Expression, entry: Fragment): Fragment =>
    hcl`[for ${position} in range(${count}) : ${entry}]`;
  const entryAt = (list: List): Fragment => entryFor(hcl`${carryList(list)}[${position}]`);

  const conditional = (condition: Expression, parts: readonly Fragment[]): Fragment => {
    const [whenTrue, whenFalse] = parts.map((code) =>
      draftOf(code, condition.module).kind === 'conditional' ? hcl`(${code})` : code,
    );
    return hcl`${carry(condition)} ? ${whenTrue} : ${whenFalse}`;
  };

  const entries = (part: Layout): Fragment => {
    switch (part.kind) {
      case 'empty':
        return hcl`[]`;
      case 'shared':
        return hcl`[${SHARED_KEY}]`;
      case 'numbered':
        return forPositions(carry(part.count), hcl`tostring(${position})`);
      case 'all':
        return entriesOf(carryList(part.list));
      case 'first':
        return canSlice(part)
          ? entriesOf(hcl`slice(${carryList(part.list)}, 0, ${carry(part.count)})`)
          : forPositions(carry(part.count), entryAt(part.list));
      case 'padded': {
        const further = hasNumberKeys ? hcl.string`extra-${position}` : hcl`tostring(${position})`;
        return forPositions(carry(part.count), hcl`try(${entryAt(part.list)}, ${further})`);
      }
      case 'scaled':
        return hcl`${carry(part.count)} > 0 ? ${entries(part.part)} : []`;
      case 'choice':
        return conditional(part.condition, part.parts.map(entries));
    }
  };

  const length = (part: Layout): Fragment => {
    if ('count' in part) return carry(part.count).toFragment();
    if (part.kind === 'choice') return conditional(part.condition, part.parts.map(length));
    return part.kind === 'all' ? hcl`length(${carryList(part.list)})` : hcl`${part.kind === 'shared' ? 1 : 0}`;
  };

  return { code: form === 'picked' ? forPositions(length(layout), entryAt(source)) : entries(layout), carried };
}

/** `slice()` fails on a null list even for a count of 0, where the old code did not look at the list. */
function canSlice({ list, count, origin }: Counted): boolean {
  if (origin === 'max' || origin === 'min' || behindLocals(count).literal !== undefined) return true;
  return 'elements' in evaluateIn(withOpenInputs(count.module), list.expression);
}
