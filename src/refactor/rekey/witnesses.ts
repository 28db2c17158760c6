// A state script checks, before each move, that the instance holds a value which was made from its item.
import { comparableArguments } from '../../analysis/agreement.js';
import type { Bindings } from '../../analysis/evaluator/evaluate.js';
import type { ModuleInstance } from '../../analysis/module-instance.js';
import { isRecognisable } from '../../analysis/normalised-attributes.js';
import { type Gate, gateOf } from '../../analysis/secrets/gate.js';
import type { Block } from '../../tree/block.js';
import type { Witness } from '../../tree/state-changes.js';
import { type InstanceKey, keySuffix } from '../../values/address.js';
import { stringValue } from '../../values/construct.js';
import { textOf } from '../../values/convert.js';
import { lineageOfKey } from '../../values/lineage.js';
import { joinMarks, UNMARKED } from '../../values/marks.js';
import { attributeOf } from '../../values/unknowns.js';
import type { Marks, Value } from '../../values/value.js';
import { storedKeyAt } from './key-in-state.js';
import { innerAddress, type KeyLocation } from './key-locations.js';
import type { KeyPair } from './rekeying.js';

/** For each pair, a value in its instance that shows which item that was made from. */
export function witnessesOf(
  block: Block,
  instance: ModuleInstance,
  pairs: readonly KeyPair[],
  locations: readonly KeyLocation[],
): (Witness | undefined)[] {
  const gate = gateOf(block.module);
  const repetitions = new Map(instance.expand(block.address).instances.map((each) => [each.key, each]));
  return pairs.map(({ from, to }) => {
    const repetition = repetitions.get(from);
    const child = block.keyword === 'module' ? instance.child(block.address, from) : undefined;
    const computed = child
      ? witnessInModule(gate, child, to)
      : repetition && witnessIn(gate, instance, block.address, repetition.bindings, to);
    return computed ?? locations.map((location) => witnessInState(gate, location, instance, from, to)).find(Boolean);
  });
}

function witnessInState(
  gate: Gate,
  location: KeyLocation,
  instance: ModuleInstance,
  from: InstanceKey,
  key: string,
): Witness | undefined {
  const held = storedKeyAt(location, instance, from);
  const reading = held?.readings.find((each) => each.key === key);
  if (!reading || held?.around.some((text) => gate.hashable(text) === undefined)) return undefined;
  const value = gate.hashable(reading.value, UNMARKED, key);
  const within = innerAddress(location);
  return value === undefined ? undefined : { path: reading.path, value, ...(within && { within }) };
}

function witnessInModule(gate: Gate, child: ModuleInstance, key: string): Witness | undefined {
  for (const { address } of child.module.blocks('resource')) {
    const [first] = child.expand(address).instances;
    const each = first?.bindings.get('each');
    const ownKey = each && attributeOf(each, 'key');
    if (ownKey && gate.hashable(ownKey, UNMARKED, key) === undefined) continue;
    const witness = first && witnessIn(gate, child, address, first.bindings, key);
    if (witness) return { ...witness, within: address + keySuffix(first.key) };
  }
  return undefined;
}

function witnessIn(
  gate: Gate,
  instance: ModuleInstance,
  address: string,
  bindings: Bindings,
  key: string,
): Witness | undefined {
  const block = instance.module.block(address)?.syntax;
  const search = (value: Value, path: Witness['path'], around: Marks): Witness[] => {
    const marks = joinMarks(around, value.marks);
    if ('entries' in value) {
      // The script spells out the path.
      const named = [...value.entries].filter(([name]) =>
        gate.hashable(stringValue(name, UNMARKED, lineageOfKey(value, name)), marks, key),
      );
      return named.flatMap(([name, entry]) => search(entry, [...path, name], marks));
    }
    // A provider may hold a longer list as a set, in another order.
    if ('elements' in value)
      return value.elements.length === 1 ? search(value.elements[0] as Value, [...path, 0], marks) : [];
    const text = textOf(value) ?? '';
    const showsItem = key.split('/').some((part) => part !== '' && text.includes(part)) && !/^\s*[{[]|\n/.test(text);
    const isUsable = showsItem && isRecognisable(block?.labels[0]?.value ?? '', String(path[0]), text);
    const hashable = isUsable ? gate.hashable(value, around, key) : undefined;
    return hashable === undefined ? [] : [{ path, value: hashable }];
  };
  const found = (block ? comparableArguments(block) : []).flatMap(({ name, value }) =>
    search(instance.evaluate(value, bindings), [name], UNMARKED),
  );
  return found.find(({ value }) => value === key) ?? found.find(({ value }) => value.includes(key)) ?? found[0];
}
