import type { Block, Node, Refusal } from 'tf-codemod';
import { addTo, callOn, isRefusal, uneditable } from '#analysis';
import type { Conversion, Verdict } from './conversion.js';
import { replacementsOf } from './index-replacements.js';
import { tied } from './refusals.js';
import { isPartOf, sharesKey } from './same-keys.js';
import { blocksWithSameLoop, getsNewForEach, isDeployed } from './sites.js';

/**
 * Settles which sites convert, now that each has a verdict of its own. One that is tied to a block that keeps its
 * positions is refused, and a data source or an action that no converting block is tied to loses its verdict.
 */
export function settleTies(verdicts: Map<Block, Verdict>): void {
  for (let isSettled = false; !isSettled; ) {
    const converted = new Map<Block, Conversion>();
    for (const [block, verdict] of verdicts) if (!isRefusal(verdict)) converted.set(block, verdict);
    const along = convertingAlong(converted);
    const before = converted.size;
    for (const own of converted.values()) {
      const { block } = own.site;
      if (!isDeployed(block) && !along.has(block)) verdicts.delete(block);
      else {
        const refusal = tieRefusal(own, converted, verdicts);
        if (!refusal) continue;
        verdicts.set(block, refusal);
      }
      converted.delete(block);
    }
    isSettled = converted.size === before;
  }
}

/** The blocks whose keys a site takes, or whose instances it picks by its own key. */
function tiesOf(own: Conversion, converted: ReadonlyMap<Block, Conversion>): Conversion[] {
  const { site } = own;
  const picked = site.uses.flatMap((use) =>
    use.kind === 'sibling' && sharesKey(use, own, converted.get(use.sibling)) ? use.sibling : [],
  );
  const blocks = [
    ...picked,
    ...blocksWithSameLoop(site),
    site.positional?.chainedTo,
    replacementsOf(own, converted).follows,
  ];
  return blocks.flatMap((block) => (block && block !== site.block && converted.get(block)) || []);
}

/** The data sources and actions that convert along with a resource or a module call. */
function convertingAlong(converted: ReadonlyMap<Block, Conversion>): Set<Block> {
  if ([...converted.keys()].every(isDeployed)) return new Set();
  const neighbours = new Map<Conversion, Conversion[]>();
  for (const own of converted.values()) {
    for (const other of tiesOf(own, converted)) {
      addTo(neighbours, own, other);
      addTo(neighbours, other, own);
    }
  }
  const reached = new Set([...converted.values()].filter(({ site }) => isDeployed(site.block)));
  // A duplicate item breaks none of the covered blocks, unless it breaks a resource or a module call too.
  const covered = new Set(reached);
  for (const own of reached) {
    for (const other of neighbours.get(own) ?? []) {
      if (covered.has(own) && hasEveryKeyOf(own, other)) covered.add(other);
      if (covered.has(other) || takesDuplicates(other, converted)) reached.add(other);
    }
  }
  return new Set(Array.from(reached, ({ site }) => site.block));
}

function hasEveryKeyOf(own: Conversion, other: Conversion): boolean {
  const { block, positional } = own.site;
  const isChained =
    other.site.positional?.chainedTo === block ||
    (positional?.chainedTo === other.site.block && !positional.isFiltered);
  if (isChained || blocksWithSameLoop(own.site).includes(other.site.block)) return true;
  // A filter, its own or that of the block that it is chained to, may drop one of two equal items.
  return !positional?.isFiltered && !positional?.chainedTo && isPartOf(other.list, own.list);
}

/** Whether the instances for two equal items are alike and are not counted, so that `toset()` may make one of them. */
function takesDuplicates(own: Conversion, converted: ReadonlyMap<Block, Conversion>): boolean {
  const { block } = own.site;
  return (
    getsNewForEach(own.site) &&
    own.list.itemRule.kind === 'string' &&
    replacementsOf(own, converted).position.length === 0 &&
    !own.list.source?.keysFor &&
    !block.references().some((reference) => callOn(reference, 'length') !== undefined)
  );
}

function tieRefusal(
  own: Conversion,
  converted: ReadonlyMap<Block, Conversion>,
  verdicts: ReadonlyMap<Block, Verdict>,
): Refusal | undefined {
  const why = (other: Block): string => (converted.has(other) ? 'would get other keys' : 'keeps its positions');
  const { block, uses, positional, repeat } = own.site;
  const chainedTo = positional?.chainedTo;
  if (chainedTo && converted.get(chainedTo)?.list.id !== own.list.id) {
    const verdict = verdicts.get(chainedTo);
    return isRefusal(verdict) ? verdict : tied(repeat, [chainedTo.address], why(chainedTo));
  }
  const unlike = blocksWithSameLoop(own.site).find((other) => converted.get(other)?.list.id !== own.list.id);
  if (unlike) return tied(repeat, [unlike.address], why(unlike));

  for (const use of uses) {
    if (!isInTrigger(use.index)) continue;
    if (use.kind !== 'sibling') return uneditable(use.index, 'uses the position where only each.key can stand');
    if (!sharesKey(use, own, converted.get(use.sibling)))
      return tied(use.index, [use.sibling.address], why(use.sibling));
  }
  const unconverted = [...block.references()].find((reference) => {
    if (block.keyword !== 'action' && reference.role !== 'trigger') return false;
    const isByPosition = reference.steps.some((step) => step.kind === 'index' && step.key.kind === 'reference');
    // An action is named by the position of the block that triggers it, or else by a key that we cannot keep.
    if (!isByPosition) return block.keyword === 'action';
    return !converted.has(reference.top as Block);
  });
  return unconverted?.top && tied(unconverted, [unconverted.top.address], why(unconverted.top));
}

/** Whether a node is in `replace_triggered_by`, or in the `actions` of an `action_trigger`. */
function isInTrigger(node: Node): boolean {
  const name = node.closest('attribute')?.name;
  return name === 'replace_triggered_by' || (name === 'actions' && node.closest('block')?.keyword === 'action_trigger');
}
