import { type Block, hcl } from 'tf-codemod';
import { type ast, expressionOf, forEachOf, type ModuleInstance } from '#analysis';
import { isReference } from '../shared/expressions.js';
import { ruleFor } from './key-rules.js';
import { idOf, kindOf, type List, listAt, repeatedTarget } from './lists.js';
import { type Site, sitesOf } from './sites.js';

/**
 * For a collection that a block counts, a list of the same length that has the items in the order of the positions:
 * `sort(x)` or `keys(x)` where it counts `x` and indexes that.
 */
export function inOrderOfPositions(site: Site, list: List, instances: readonly ModuleInstance[]): List {
  const kind = kindOf(list);
  const isIndexable = kind !== 'map' && kind !== 'set';
  if (isIndexable && site.positional?.isRange === false) return list;

  const isReordering = (syntax: ast.Expression): boolean =>
    syntax.kind === 'call' &&
    /^(sort|reverse|tolist|keys)$/.test(syntax.name) &&
    syntax.args.some((argument) => idOf(argument) === list.id || isReordering(argument));
  const siblings = site.uses.flatMap((use) =>
    use.kind === 'sibling' ? (sitesOf(site.block.module).get(use.sibling) ?? []) : [],
  );
  for (const { uses, positional } of [site, ...siblings]) {
    const indexed = uses.flatMap((use) => (use.kind === 'item' ? use.list : []));
    if (isIndexable && (positional?.value === 'item' || indexed.some(({ id }) => id === list.id))) return list;
    const reordered = indexed.find(({ syntax }) => isReordering(syntax));
    // sort() makes strings of numbers, which the set itself still holds.
    const isSetOfStrings = reordered && kind === 'set' && ruleFor([list], [], instances).kind === 'string';
    if (reordered) return isSetOfStrings ? { ...reordered, set: list } : reordered;
  }

  // A sibling that was converted earlier is read through the list that it was made from.
  const sibling = repeatedTarget(list.node);
  const origin = sibling && listBehind(sibling);
  for (const use of site.uses) if (use.kind === 'item' && use.list.id === origin?.id) return use.list;

  if (isIndexable) return list;
  const code = kind === 'map' ? hcl`keys(${list.code})` : hcl`tolist(${list.code})`;
  const syntax = expressionOf(code);
  return { id: idOf(syntax), code, syntax, node: list.node, ...(kind === 'set' && { set: list }) };
}

/** The list for each of whose items a `for_each` makes one instance. */
function listBehind(block: Block, seen: ReadonlySet<Block> = new Set()): List | undefined {
  const forEach = forEachOf(block)?.unwrapped;
  if (!forEach || seen.has(block)) return undefined;
  const { syntax } = forEach;
  const leader = isReference(forEach) && forEach.rawSteps.length === 0 ? repeatedTarget(forEach) : undefined;
  if (leader) return listBehind(leader, new Set(seen).add(block));
  const argument = forEach.name === 'toset' ? forEach.elements().first() : undefined;
  if (argument) return listAt(argument);
  return syntax.kind === 'for' && !syntax.condition && !syntax.groups
    ? listAt(forEach.child(syntax.collection))
    : undefined;
}
