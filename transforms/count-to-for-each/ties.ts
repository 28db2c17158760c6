import type { Block, Refusal } from 'tf-codemod';
import { addTo, callOn, isRefusal } from '#analysis';
import { isInActionTrigger, referencesToAction } from './actions.js';
import { argumentOf, type Conversion, type Verdict } from './conversion.js';
import { tied, uneditable } from './refusals.js';
import { rolesOf } from './roles.js';
import { isPartOf, sharesKey } from './same-keys.js';
import { isDeployed, isRebuilt, twinsOf } from './sites.js';
import { staticKindOf } from './static-references.js';

/**
 * Settles which sites convert, now that each has a verdict of its own. One that is tied to a block that keeps its
 * positions is refused, and a data source or an action that no converting block is tied to loses its verdict.
 */
export function settleTies(verdicts: Map<Block, Verdict>): void {
  for (let isSettled = false; !isSettled; ) {
    const converted = new Map<Block, Conversion>();
    for (const [block, verdict] of verdicts) if (!isRefusal(verdict)) converted.set(block, verdict);
    const followers = followersAmong(converted);
    const before = converted.size;
    for (const own of converted.values()) {
      const { block } = own.site;
      if (!isDeployed(block) && !followers.has(block)) verdicts.delete(block);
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
  const blocks = [...picked, ...twinsOf(site), site.positional?.leader, rolesOf(own, converted).follows];
  return blocks.flatMap((block) => (block && block !== site.block && converted.get(block)) || []);
}

/** The data sources and actions that convert along with a resource or a module call. */
function followersAmong(converted: ReadonlyMap<Block, Conversion>): Set<Block> {
  if ([...converted.keys()].every(isDeployed)) return new Set();
  const neighbours = new Map<Conversion, Conversion[]>();
  for (const own of converted.values()) {
    for (const other of tiesOf(own, converted)) {
      addTo(neighbours, own, other);
      addTo(neighbours, other, own);
    }
  }
  const reached = new Set([...converted.values()].filter(({ site }) => isDeployed(site.block)));
  // Each of these has a duplicate key only where a resource or a module call has one.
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
    other.site.positional?.leader === block || (positional?.leader === other.site.block && !positional.isFiltered);
  if (isChained || twinsOf(own.site).includes(other.site.block)) return true;
  // A filter, its own or its leader's, may drop one of two equal items.
  return !positional?.isFiltered && !positional?.leader && isPartOf(other.list, own.list);
}

/** Whether the instances for two equal items are alike and are not counted, so that `toset()` may make one of them. */
function takesDuplicates(own: Conversion, converted: ReadonlyMap<Block, Conversion>): boolean {
  const { block } = own.site;
  return (
    isRebuilt(own.site) &&
    own.list.itemRule.kind === 'string' &&
    rolesOf(own, converted).position.length === 0 &&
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
  const leader = positional?.leader;
  if (leader && converted.get(leader)?.list.id !== own.list.id) {
    const verdict = verdicts.get(leader);
    return isRefusal(verdict) ? verdict : tied(repeat, [leader.address], why(leader));
  }
  const twin = twinsOf(own.site).find((other) => converted.get(other)?.list.id !== own.list.id);
  if (twin) return tied(repeat, [twin.address], why(twin));

  for (const use of uses) {
    if (argumentOf(use.index)?.name !== 'replace_triggered_by' && !isInActionTrigger(use.index)) continue;
    if (use.kind !== 'sibling') return uneditable(use.index, 'uses the position where only each.key can stand');
    if (!sharesKey(use, own, converted.get(use.sibling)))
      return tied(use.index, [use.sibling.address], why(use.sibling));
  }
  const triggers = block.keyword === 'action' ? referencesToAction(block) : [...block.references()];
  const unconverted = triggers.find((reference) => {
    if (block.keyword !== 'action' && staticKindOf(reference) !== 'trigger') return false;
    const isByPosition = reference.rawSteps.some((step) => step.kind === 'index-step' && step.key.kind === 'traversal');
    // An action is named by the position of the block that triggers it, or else by a key that we cannot keep.
    if (!isByPosition) return block.keyword === 'action';
    return !converted.has(reference.top as Block);
  });
  return unconverted?.top && tied(unconverted, [unconverted.top.address], why(unconverted.top));
}
