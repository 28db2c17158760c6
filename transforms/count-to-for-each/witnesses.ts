// A state script checks, before each move, that the instance holds a value which was made from its item.
import {
  attributeOf,
  type Bindings,
  comparableArguments,
  type Gate,
  gateOf,
  type InstanceKey,
  isRecognisable,
  joinMarks,
  keySuffix,
  lineageOfKey,
  type Marks,
  type ModuleInstance,
  stringValue,
  textOf,
  UNMARKED,
  type Value,
  type Witness,
} from '#analysis';
import type { Listed } from './deployed.js';
import { type Holder, holdersOf, innerAddress, readHolder } from './holders.js';
import type { Pair } from './keys.js';
import type { Site } from './sites.js';

/** For each pair, a value in its instance that shows which item that was made from. */
export function witnessesOf(
  { site, list }: Listed,
  instance: ModuleInstance,
  pairs: readonly Pair[],
): (Witness | undefined)[] {
  const { block } = site;
  const gate = gateOf(block.module);
  const repetitions = new Map(instance.expand(block.address).instances.map((each) => [each.key, each]));
  const holders = holdersOf(site, list);
  return pairs.map(({ from, to }) => {
    const repetition = repetitions.get(from);
    const child = block.keyword === 'module' ? instance.child(block.address, from) : undefined;
    const computed = child
      ? witnessInModule(gate, child, to)
      : repetition && witnessIn(gate, instance, block.address, repetition.bindings, to);
    return computed ?? holders.map((holder) => witnessInState(site, holder, instance, from, to)).find(Boolean);
  });
}

function witnessInState(
  site: Site,
  holder: Holder,
  instance: ModuleInstance,
  from: InstanceKey,
  key: string,
): Witness | undefined {
  const gate = gateOf(site.block.module);
  const held = readHolder(site, holder, instance, from);
  if (held?.key !== key || held.around.some((text) => gate.hashable(text) === undefined)) return undefined;
  const value = gate.hashable(held.value, UNMARKED, key);
  const within = innerAddress(holder);
  return value === undefined ? undefined : { path: holder.path, value, ...(within && { within }) };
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
