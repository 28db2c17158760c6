// The keys that a map or a set has in each deployment.
import type { Deployment } from '../../analysis/deployment.js';
import type { ModuleInstance } from '../../analysis/module-instance.js';
import { gateOf } from '../../analysis/secrets/gate.js';
import type { KeyOrder } from '../../flow/order/pins.js';
import { isInvalid } from '../../flow/values.js';
import { describeOrigins, doubtful, notKnown, unreadableInputs } from '../../migrate/evidence.js';
import { forEachOf } from '../../tree/blocks.js';
import type { Expression } from '../../tree/expression.js';
import { isRefusal, type Refusal } from '../../tree/refusal.js';
import { compareText, stringValue, tupleValue, unknownValue } from '../../values/construct.js';
import { lineageOfKey } from '../../values/lineage.js';
import { deepMarks, mark, UNMARKED } from '../../values/marks.js';
import type { Marks, Value } from '../../values/value.js';
import { isGuarded } from './placement.js';

/** The deployments whose state holds just what the code gives, so that a doubtful value is the deployed one. */
export type Confirmed = ReadonlySet<Deployment | undefined>;

export type Key = string | number;

/** The keys of one value of a collection, in Terraform's order. */
interface KeyList {
  readonly instance: ModuleInstance;
  readonly keys: readonly Key[];
  readonly marks: Marks;
}

interface DeployedKeys {
  readonly known: readonly KeyList[];
  /** Why some are missing. */
  readonly refusal: Refusal | undefined;
}

const WHAT = 'the pinned order';

const SET_WITHOUT_KEYS: Refusal = {
  code: 'set-without-keys',
  reason: 'The elements of this set are not strings or whole numbers, so they have no keys to pin.',
  hint: 'Make it a list, in the order that is deployed, or a map, and run again.',
};

export function deployedKeysOf(order: KeyOrder): DeployedKeys {
  const { collection } = order;
  const { module } = collection;
  const known: KeyList[] = [];
  let refusal: Refusal | undefined;
  for (const instance of module.instances) {
    const planned = collection.valuesIn(instance);
    const needsState = planned.some((value) => value.kind === 'unknown' && value.timing === 'plan');
    for (const value of needsState && instance.deployed ? collection.valuesIn(instance.deployed) : planned) {
      const list = keyListOf(order, instance, keysInState(order, instance, value) ?? value);
      if (isRefusal(list)) refusal ??= { ...list, at: collection };
      else if (list) known.push(list);
    }
  }
  return { known, refusal };
}

/** What a pinned order would hold of a collection. */
function keysIn(value: Value): Value {
  if (value.kind === 'unknown') return unknownValue(value.timing, value.marks);
  if (!('entries' in value)) return value;
  return tupleValue(
    Array.from(value.entries.keys(), (key) => stringValue(key, UNMARKED, lineageOfKey(value, key))),
    value.marks,
  );
}

function keyListOf(order: KeyOrder, instance: ModuleInstance, value: Value): KeyList | Refusal | undefined {
  const { module } = order.collection;
  const marks = 'elements' in value ? deepMarks(value) : value.marks;
  const why = gateOf(module).whySecret(keysIn(value));
  if (why) {
    return {
      code: 'sensitive-keys',
      reason: `A key ${why}, and a pinned order would write it into the code.`,
      hint: 'If only the values are secret, keep the keys in a variable of their own that is not sensitive, and loop over that.',
    };
  }
  if (value.kind === 'unknown') {
    if (value.type.kind === 'set' && value.type.element.kind === 'object') return SET_WITHOUT_KEYS;
    const isHarmless = isInvalid(marks) && isGuarded(order.node);
    const isUndeployed = module.analysis.options.undeployed && describeOrigins(marks, 'caller', 'unset', 'workspace');
    if (isHarmless || isUndeployed) return undefined;
    const refusal = notKnown(module, instance, WHAT, value.timing, marks);
    if (refusal.code !== 'unseen-callers') return refusal;
    return {
      ...refusal,
      reason: `The keys come from ${describeOrigins(marks, 'caller')}, which callers out of sight set, so the order that they have deployed is not known.`,
    };
  }
  if ('entries' in value) return { instance, keys: [...value.entries.keys()], marks };
  if (!('elements' in value)) return undefined;
  if (value.kind !== 'set' && order.kind !== 'pinned' && order.kind !== 'sort') {
    return {
      code: 'mixed-types',
      reason: 'This is a list in one deployment, and a map or set in another.',
      hint: 'Give the variable a type, and run again.',
    };
  }
  const keys = value.elements.flatMap((element): Key[] => {
    if (element.kind === 'number' && Number.isSafeInteger(element.value.toNumber())) return [element.value.toNumber()];
    return element.kind === 'string' ? [element.value] : [];
  });
  if (keys.length === value.elements.length) return { instance, keys, marks };
  return SET_WITHOUT_KEYS;
}

/** The instances of a resource whose `for_each` is the same collection have its keys. */
function keysInState({ collection }: KeyOrder, instance: ModuleInstance, value: Value): Value | undefined {
  const { deployed } = instance;
  if (!deployed || value.kind !== 'unknown' || value.timing !== 'plan' || value.marks.sensitive) return undefined;
  const { source } = collection.unwrapped;
  const twin = collection.module
    .find('resource', (resource) => forEachOf(resource)?.unwrapped.source === source)
    .first();
  const expansion = twin && deployed.expand(twin.address);
  if (!expansion || expansion.instances.length === 0) return undefined;
  if (expansion.timing) return mark(value, expansion.marks);
  const keys = expansion.instances.map(({ key }) => String(key)).sort(compareKeys);
  return { kind: 'set', elements: keys.map((key) => stringValue(key)), marks: expansion.marks };
}

/** Why the keys may not be those that are deployed. */
export function doubtAboutKeys(order: KeyOrder, lists: readonly KeyList[], confirmed: Confirmed): Refusal | undefined {
  const { module } = order.collection;
  if (module.analysis.options.undeployed) return undefined;
  for (const list of lists) {
    const refusal = doubtful(list.instance, WHAT, list.marks);
    if (refusal && !confirmed.has(list.instance.deployment)) return { ...refusal, at: order.collection };
  }
  return unreadableInputs(module);
}

/** Terraform sorts numbers by value, and strings by their UTF-8 bytes, which is by code point. */
function compareKeys(a: Key, b: Key): number {
  if (typeof a === 'number' && typeof b === 'number') return a - b;
  return compareText(String(a), String(b));
}

/** Every deployment has its keys sorted, so the sorted union is the right order for each. */
export function unionOf(lists: readonly Pick<KeyList, 'keys'>[]): Key[] {
  return [...new Set(lists.flatMap(({ keys }) => keys))].sort(compareKeys);
}

/** The keys that a pinned order lacks. They follow it in sorted order, so adding them changes nothing. */
export function missingFrom(order: Expression, lists: readonly KeyList[]): Key[] {
  const pinned = new Set([...order.elements()].map(({ literal }) => String(literal)));
  return unionOf(lists).filter((key) => !pinned.has(String(key)));
}
