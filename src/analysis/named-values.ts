// The identities with which unknowns start in a module instance that `withIdentities` made.
import type { Identity, Value } from '../values/value.js';
import { identified } from './evaluator/identities.js';
import { isSwitch } from './expansion.js';
import type { ModuleInstance } from './module-instance.js';

/** The identity of an input that has no value, or of a block's instance. Each is made once, so it equals only itself. */
export class NamedValue implements Identity {
  readonly operands = [];

  constructor(
    readonly instance: ModuleInstance,
    /** Its address in that module instance, without a key. */
    readonly operation: string,
  ) {}
}

/** Gives an identity to what an address stands for, or to one instance of it, unless it has one. */
export function named(value: Value, instance: ModuleInstance, address: string): Value {
  if (!instance.identifiesUnknowns) return value;
  if (value.kind !== 'unknown') return identified(value, address, []);
  if (value.identity) return value;
  const identity = new NamedValue(instance, address);
  const count = instance.module.argument(address, 'count')?.syntax.value;
  // One element that stands for several would make them all the same.
  const hasOneAtMost = count !== undefined && isSwitch(count, instance.module);
  return { ...value, identity, element: hasOneAtMost ? value.element : undefined, key: undefined };
}
