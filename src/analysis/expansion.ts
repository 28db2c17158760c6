import { unwrap } from '../model/body.js';
import type { Module } from '../model/module.js';
import { rootOf, targetOf } from '../model/references.js';
import type { Expression } from '../syntax/ast.js';
import type { InstanceKey } from '../values/address.js';
import { NUMBER, numberValue, STRING, stringValue, unknownValue } from '../values/construct.js';
import { textOf } from '../values/convert.js';
import { deepMarks, joinMarks, UNMARKED } from '../values/marks.js';
import { keysTimingOf } from '../values/unknowns.js';
import type { Marks, Timing, Value } from '../values/value.js';
import { type Bindings, isIterable, loopVariables, NO_BINDINGS } from './evaluator/evaluate.js';
import { unknownFrom } from './lazy.js';
import { MAX_INSTANCES } from './limits.js';

/** One instance of a block, with its `count` or `each`. */
export interface Repetition {
  readonly key: InstanceKey | undefined;
  readonly bindings: Bindings;
}

/** The instances of a resource or a module call. */
export interface Expansion {
  /** A single block has no key, and with OpenTofu's `lifecycle.enabled` may have no instance either. */
  readonly kind: 'single' | 'count' | 'for_each';
  /** When the keys are known, if not to us. `instances` is then one that stands for all, and has no key. */
  readonly timing: Timing | undefined;
  readonly instances: readonly Repetition[];
  /** What the keys rest on. */
  readonly marks: Marks;
}

export const SINGLE: Expansion = {
  kind: 'single',
  timing: undefined,
  instances: [{ key: undefined, bindings: NO_BINDINGS }],
  marks: UNMARKED,
};

function countBindings(index: Value): Bindings {
  return bindingOf('count', new Map<string, Value>().set('index', index));
}

function eachBindings(key: Value, value: Value): Bindings {
  return bindingOf('each', new Map<string, Value>().set('key', key).set('value', value));
}

function bindingOf(name: string, entries: ReadonlyMap<string, Value>): Bindings {
  return new Map<string, Value>().set(name, { kind: 'object', entries, marks: UNMARKED });
}

function invalid(problem: string, value: Value): Value {
  return unknownValue('plan', joinMarks(unknownFrom('plan', 'invalid', problem).marks, value.marks));
}

/** The instances of every `count` are alike, so they are made once. */
const POSITIONS: Repetition[] = [];

export function expandCount(address: string, count: Value): Expansion {
  if (count.kind === 'unknown') {
    const index = unknownValue(count.timing, count.marks, { type: NUMBER });
    return {
      kind: 'count',
      timing: count.timing,
      instances: [{ key: undefined, bindings: countBindings(index) }],
      marks: count.marks,
    };
  }
  const length = Number(textOf(count) || Number.NaN);
  if (!Number.isInteger(length) || length < 0)
    return expandCount(address, invalid(`the count of ${address}, which is not a whole number`, count));
  if (length > MAX_INSTANCES)
    return expandCount(
      address,
      invalid(`the count of ${address}, which is past the limit of ${MAX_INSTANCES} instances`, count),
    );
  for (let key = POSITIONS.length; key < length; key++)
    POSITIONS.push({ key, bindings: countBindings(numberValue(key)) });
  return { kind: 'count', timing: undefined, instances: POSITIONS.slice(0, length), marks: count.marks };
}

export function expandForEach(address: string, collection: Value): Expansion {
  if (collection.kind === 'unknown' && isIterable(collection)) {
    const timing = keysTimingOf(collection) ?? 'plan';
    const [{ key, value }] = loopVariables(collection) as [{ key: Value; value: Value }];
    const marks = joinMarks(collection.marks, key.marks);
    const bindings = eachBindings(unknownValue(timing, marks, { type: STRING }), value);
    return { kind: 'for_each', timing, instances: [{ key: undefined, bindings }], marks };
  }
  const isSet = collection.kind === 'set';
  const pairs = isSet || 'entries' in collection ? loopVariables(collection) : undefined;
  if (!pairs?.every(({ key }) => key.kind === 'string')) {
    return expandForEach(
      address,
      invalid(`the for_each of ${address}, which is not a map or a set of strings`, collection),
    );
  }
  if (pairs.length > MAX_INSTANCES) {
    return expandForEach(
      address,
      invalid(`the for_each of ${address}, which is past the limit of ${MAX_INSTANCES} instances`, collection),
    );
  }
  const instances = pairs.map(({ key, value }) => ({ key: textOf(key), bindings: eachBindings(key, value) }));
  return { kind: 'for_each', timing: undefined, instances, marks: isSet ? deepMarks(collection) : collection.marks };
}

export function expandEnabled(address: string, enabled: Value): Expansion {
  if (enabled.kind === 'unknown') return { ...SINGLE, timing: enabled.timing, marks: enabled.marks };
  const text = textOf(enabled) ?? '';
  if (/^(true|1)$/.test(text)) return { ...SINGLE, marks: enabled.marks };
  if (/^(false|0)$/.test(text)) return { ...SINGLE, instances: [], marks: enabled.marks };
  return expandEnabled(address, invalid(`the lifecycle.enabled of ${address}, which is not true or false`, enabled));
}

/** By the name of the argument that decides the instances. */
export function expandBy(argument: string, address: string, value: Value): Expansion {
  return (argument === 'count' ? expandCount : argument === 'for_each' ? expandForEach : expandEnabled)(address, value);
}

/** The same block with these keys, of which the code says nothing more than it says of every instance. */
export function withKeys(expansion: Expansion, keys: readonly InstanceKey[], marks: Marks): Expansion {
  if (expansion.kind === 'single') return { ...SINGLE, instances: keys.length > 0 ? SINGLE.instances : [], marks };
  const each = expansion.instances[0]?.bindings.get('each');
  const value =
    (each?.kind === 'object' ? each.entries.get('value') : undefined) ?? unknownValue('plan', expansion.marks);
  const instances = keys
    .toSorted((a, b) => (a < b ? -1 : 1))
    .map((key) => ({
      key,
      bindings:
        typeof key === 'number' ? countBindings(numberValue(key)) : eachBindings(stringValue(key, marks), value),
    }));
  return { kind: expansion.kind, timing: undefined, instances, marks };
}

/** Whether a `count` can only be 0 or 1. A local value that is just a number does not show that, since it may be raised. */
export function isSwitch(count: Expression, module: Module): boolean {
  const value = unwrap(count);
  const isLocal = value.kind === 'traversal' && rootOf(value) === 'local' && value.steps.length === 1;
  const [local, other] = isLocal ? module.declarations(targetOf('local', value.steps).address) : [];
  if (local?.syntax.kind !== 'attribute' || other) return isWrittenAsSwitch(value);
  return unwrap(local.syntax.value).kind === 'conditional' && isWrittenAsSwitch(local.syntax.value);
}

function isWrittenAsSwitch(count: Expression): boolean {
  const value = unwrap(count);
  if (value.kind === 'conditional') return isWrittenAsSwitch(value.whenTrue) && isWrittenAsSwitch(value.whenFalse);
  if (value.kind === 'template')
    return value.parts.length === 1 && value.parts[0]?.kind === 'text' && /^[01]$/.test(value.parts[0].value);
  return value.kind === 'number' && Number(value.text) <= 1;
}
