import { type Block, type Expression, hcl } from 'tf-codemod';
import { behindLocals, codeIdOf, factsOf, forEachOf, KEY, type ModuleInstance } from '#analysis';
import { indexedLists } from './count-index-uses.js';
import { ruleFor } from './key-rules.js';
import { kindOf, type List, listAt, listFrom, repeatedTarget } from './lists.js';
import { factorIndexOf, productOf } from './products.js';
import { type Site, sitesOf } from './sites.js';

/**
 * For a collection that a block counts, a list of the same length that has the items in the order of the positions:
 * `sort(x)` or `keys(x)` where it counts `x` and indexes that.
 */
export function inOrderOfPositions(site: Site, list: List, instances: readonly ModuleInstance[]): List {
  const { factors } = list;
  if (factors) {
    const indexes = site.uses.flatMap((use) => factorIndexOf(use, factors) ?? []);
    return productOf(
      factors.map((factor, i) => {
        const uses = indexes.filter(({ position }) => position === i).map(({ use }) => use);
        return { ...factor, list: inOrderOfPositions({ ...site, uses }, factor.list, instances) };
      }),
    );
  }
  const kind = kindOf(list);
  const isIndexable = kind !== 'map' && kind !== 'set';
  if (isIndexable && site.positional?.isRange === false) return list;

  const isReordering = (code: Expression): boolean => {
    const call = behindLocals(code);
    return (
      factsOf(call).listsAll === true &&
      call.elements().some((each) => codeIdOf(each) === list.id || isReordering(each))
    );
  };
  const siblings = site.uses.flatMap((use) =>
    use.kind === 'sibling' ? (sitesOf(site.block.module).get(use.sibling) ?? []) : [],
  );
  for (const { uses, positional } of [site, ...siblings]) {
    const indexed = indexedLists(uses);
    if (isIndexable && (positional?.value === 'item' || indexed.some(({ id }) => id === list.id))) return list;
    const reordered = indexed.find(({ expression }) => isReordering(expression));
    // sort() makes strings of numbers, which the set itself still holds.
    const isSetOfStrings = reordered && kind === 'set' && ruleFor([list], [], instances).kind === 'string';
    if (reordered) return isSetOfStrings ? { ...reordered, set: list } : reordered;
  }

  // A sibling that was converted earlier is read through the list that it was made from.
  const sibling = repeatedTarget(list.node);
  const origin = sibling && listBehind(sibling);
  for (const use of site.uses) if (use.kind === 'item' && use.list.id === origin?.id) return use.list;

  if (isIndexable) return list;
  if (kind === 'map') return listFrom({ ...list, items: [KEY] }, hcl`keys(${list.code})`);
  return { ...listFrom(list, hcl`tolist(${list.code})`), set: list };
}

/** The list for each of whose items a `for_each` makes one instance. */
function listBehind(block: Block, seen: ReadonlySet<Block> = new Set()): List | undefined {
  const forEach = forEachOf(block)?.unwrapped;
  if (!forEach || seen.has(block)) return undefined;
  const chained = forEach.kind === 'reference' && forEach.steps.length === 0 ? repeatedTarget(forEach) : undefined;
  if (chained) return listBehind(chained, new Set(seen).add(block));
  if (forEach.kind === 'for') return forEach.condition || forEach.groups ? undefined : listAt(forEach.collection);
  const argument = forEach.name === 'toset' ? forEach.elements().first() : undefined;
  return argument && listAt(argument);
}
