// The local values that give each item its position, and the code that reads them.
import { type Block, type Change, type Fragment, hcl } from 'tf-codemod';
import { cached, dependenciesOf, keyOf, listed, loopName, PinSupply, singular } from '#analysis';
import type { Conversion, Writer } from './conversion.js';
import { leavesOf, listsOf } from './layout.js';
import { SHARED_KEY } from './list-code.js';
import type { Pinning } from './pinning.js';
import { isPartOf } from './same-keys.js';

/** Writes the pins of a group. It gives the code for each block's map from keys to positions. */
export function writePins(pinnings: readonly Pinning[], writer: Writer, change: Change): Map<Conversion, Fragment> {
  const supply = new PinSupply(change);
  const positions = new Map<Conversion, Fragment>();
  for (const pinning of pinnings) {
    const { wanted, hasConstantKeys } = pinning;
    const readers = [...pinning.uses.keys()];
    const [{ site, list }] = readers as [Conversion];
    const lists = listsOf(list.layout).map((each) => (each.keysFor ?? each).expression);
    const keys = list.source ? list.unguarded[0] : list.keys;
    const pins = supply.supply({ block: site.block, list: lists, name: list.name, wanted, hasConstantKeys, keys });
    if (pins.local) writer.addLocal(site.block, pins.local);

    const byList = new Map<string, Fragment>();
    for (const own of readers) {
      const { block } = own.site;
      const widest = widestList(own, readers);
      const byKey = cached(byList, widest.list.id, () => declarePositions(widest, pins.code, block, writer, change));
      positions.set(own, byKey);
      change.expect('pins-positions', block, { pins: pins.address });
      change.note(`Positions are pinned in ${pins.address}.`, block);
      if (pins.gaps.length > 0) change.warn(`Positions are not pinned everywhere: ${listed(pins.gaps)}.`, block);
    }
    widenOffsets(pinning, [...byList.values()], writer, change);
  }
  supply.write();
  return positions;
}

/** The block whose keys start with those of `own` for every input, so that the two can share their positions. */
function widestList(own: Conversion, all: readonly Conversion[]): Conversion {
  const covers = (other: Conversion, narrower: Conversion): boolean =>
    isPartOf(narrower.list, other.list) &&
    !isPartOf(other.list, narrower.list) &&
    !dependenciesOf(other.list.expression).has(own.site.block.address);
  const distinct = new Map(all.map((each) => [each.list.id, each]));
  return [...distinct.values()].reduce((widest, other) => (covers(other, widest) ? other : widest), own);
}

function declarePositions(own: Conversion, pins: Fragment, before: Block, writer: Writer, change: Change): Fragment {
  const { name, rule, itemName, layout } = own.list;
  const items = writer.list(own);
  const unpinned = change.declare('local', ['unpinned', name]);
  const positions = change.declare('local', [singular(name) ?? name, 'positions']);
  const item = hcl.raw(loopName(itemName, own.site.repeat));
  const isText = rule.kind !== 'primitive' && (rule.kind !== 'object' || rule.attributes.length > 1);
  const key = isText ? keyOf(rule, item) : hcl`tostring(${keyOf(rule, item)})`;
  const shared = leavesOf(layout).some(({ kind }) => kind === 'shared')
    ? hcl`, { ${hcl.raw(SHARED_KEY)} = 0 }`
    : undefined;
  writer.addLocal(
    before,
    hcl.body`# An item keeps its pinned position. Those without a pin follow the highest one.
      ${hcl.raw(unpinned.name)} = [for ${item} in ${items} : ${keyOf(rule, item)} if !contains(keys(${pins}), ${key})]
      ${hcl.raw(positions.name)} = merge(${pins}, {
        for i, key in ${unpinned.ref()} : key => max(-1, values(${pins})...) + 1 + i
      }${shared})`,
  );
  return positions.ref();
}

/** Positions that start after those of a list must start after its highest pin, and stay there when an item goes. */
function widenOffsets(
  { uses, offsets }: Pinning,
  positions: readonly Fragment[],
  writer: Writer,
  change: Change,
): void {
  const [first] = uses.keys();
  if (!first || offsets.length === 0) return;
  const { name } = first.list;
  const slots = change.declare('local', [singular(name) ?? name, 'slots']);
  const all = positions.length > 1 ? hcl`merge(${positions})` : positions;
  writer.addLocal(first.site.block, hcl`${hcl.raw(slots.name)} = max(-1, values(${all})...) + 1`);
  const readers = new Map(Array.from(uses.keys(), (each) => [each.site.block, each]));
  const isAlwaysWhole = [...uses.keys()].some(({ list }) => list.layout.kind === 'all');
  for (const operand of offsets) {
    // Where a switch leaves the list without instances, it has no positions, but still its length.
    const hasPositions = isAlwaysWhole || readers.has(operand.top as Block);
    if (hasPositions) writer.drop(operand);
    operand.replaceWith(hasPositions ? slots.ref() : hcl`max(${operand}, ${slots.ref()})`);
  }
}
