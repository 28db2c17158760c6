// The keys of the items in one list of a block.
import { gateOf } from '../../../analysis/secrets/gate.js';
import { hcl } from '../../../edit/hcl.js';
import { areDistinctKeys, hasKeysKnownAfterApply, isKnownAfterApply, itemsOf } from '../../../flow/values.js';
import type { Expression } from '../../../tree/expression.js';
import type { For } from '../../../tree/for.js';
import { isMappingType, isPrimitiveType, isSequenceType, typeOf } from '../../../values/types.js';
import type { Value } from '../../../values/value.js';
import { loopName } from '../../loop-names.js';
import type { AnalyzedBlock } from '../analyzed-block.js';
import { byOrigin, type InstanceKeys } from '../instance-keys.js';
import { filterOf } from '../layout.js';
import type { Item } from './items.js';

/** Code for a map with a name for each item. */
type NamedItems = NonNullable<InstanceKeys['collection']>;

/** A list's items are keyed by their values, by the names in a map that is made of it, or by their positions. */
export type ItemKeys = 'values' | NamedItems | 'positions';

export function itemKeysOf(block: AnalyzedBlock, { node, lacksKeys }: Item): ItemKeys {
  if (!lacksKeys) return 'values';
  if (!node) return 'positions';
  const inPlace = node.kind === 'for' ? byLoopVariable(block, node) : byMapInPlace(block, node);
  return inPlace ?? byOrigin(block, { collection: node, keyUses: [] })?.collection ?? 'positions';
}

/** A `for` over a map, or over a list of names, makes a map with those keys in the place of the list. */
function byLoopVariable(block: AnalyzedBlock, loop: For): NamedItems | undefined {
  const collections = valuesIn(block, loop.collection);
  const gate = gateOf(loop.module);
  const hasNames = (list: Value): boolean =>
    isSequenceType(typeOf(list)) &&
    !isKnownAfterApply(list) &&
    gate.whySecret(list) === undefined &&
    areDistinctKeys(itemsOf(list)) &&
    itemsOf(list).every((item) => isPrimitiveType(typeOf(item)));
  const isMap = collections.every(hasOwnKeys);
  const isOfNames = collections.every(hasNames) && collections.some((list) => itemsOf(list).length > 0);
  if (loop.key || collections.length === 0 || !(isMap || isOfNames)) return undefined;
  const keyName = loop.keyName ?? (isMap ? loopName('key', loop) : undefined);
  const variables = [keyName ?? [], loop.valueName].flat().map(hcl.raw);
  const key = isMap ? variables[0] : variables.at(-1);
  return (moved) =>
    hcl`{ for ${variables} in ${moved(loop.collection)} : ${key} => ${moved(loop.value)}${filterOf(loop.condition && moved(loop.condition))} }`;
}

/** The `m` of `values(m)`. */
function byMapInPlace(block: AnalyzedBlock, list: Expression): NamedItems | undefined {
  const map = list.name === 'values' ? list.elements().first() : undefined;
  const values = map ? valuesIn(block, map) : [];
  return map && values.length > 0 && values.every(hasOwnKeys) ? (moved) => moved(map) : undefined;
}

function hasOwnKeys(value: Value): boolean {
  return isMappingType(typeOf(value)) && !hasKeysKnownAfterApply(value) && !value.marks.sensitive;
}

function valuesIn({ inParents }: AnalyzedBlock, code: Expression): Value[] {
  return inParents.flatMap(({ iterations }) => iterations.map((iteration) => iteration.valueOf(code)));
}
