import type { Block } from 'tf-codemod';
import {
  type Bindings,
  type InstanceKey,
  loopVariables,
  type ModuleInstance,
  objectValue,
  type Value,
} from '#analysis';
import type { Loop, Route } from './routes.js';

/** One route as it is deployed, or one that stands for all those of a collection that we do not know. */
export interface Turn {
  readonly instance: ModuleInstance;
  readonly bindings: Bindings;
  readonly standsForAll?: boolean;
  readonly key?: Value;
  readonly value?: Value;
}

/** What a route's code makes in one instance of its table. */
export interface Pass {
  readonly instance: ModuleInstance;
  /** The key of the table's instance. */
  readonly key: InstanceKey | undefined;
  readonly bindings: Bindings;
  readonly collection: Value | undefined;
  /** The conditions that decide which routes there are. */
  readonly conditions: readonly Value[];
  readonly turns: readonly Turn[];
}

export function passesOf({ loop, branch }: Route, table: Block, instances: readonly ModuleInstance[]): Pass[] {
  return instances.flatMap((instance) =>
    instance.expand(table.address).instances.map(({ key, bindings }): Pass => {
      const collection = loop && iterable(loop, instance.evaluate(loop.collection.syntax, bindings));
      const all = loop && collection ? turnsOf(loop, collection, { instance, bindings }) : [{ instance, bindings }];
      const condition = branch?.condition ?? loop?.filter;
      const conditions = condition ? all.map((turn) => instance.evaluate(condition.syntax, turn.bindings)) : [];
      const isLeftOut = (value: Value | undefined): boolean =>
        value?.kind === 'bool' && value.value === (branch?.negated ?? false);
      return {
        instance,
        key,
        bindings,
        collection,
        conditions,
        turns: all.filter((_, index) => !isLeftOut(conditions[index])),
      };
    }),
  );
}

/** A set of objects has no known length while one id in it is unknown, but a `for` still visits each element. */
function iterable({ keyUses, valueUses }: Loop, collection: Value): Value {
  if (collection.kind !== 'unknown' || collection.type.kind !== 'set' || !collection.element) return collection;
  const { element } = collection.type;
  const isKeyedByContent = /^(object|map)$/.test(element.kind) && keyUses.length === 0 && valueUses.length > 0;
  return isKeyedByContent ? { ...collection, timing: 'plan', type: { kind: 'list', element } } : collection;
}

function turnsOf({ binder, name }: Loop, collection: Value, outer: Turn): Turn[] {
  const isUnknownCollection = collection.kind === 'unknown' && !/^(string|number|bool)$/.test(collection.type.kind);
  if (!isUnknownCollection && !('elements' in collection) && !('entries' in collection)) return [];
  return loopVariables(collection).map(({ key, value }) => {
    const bindings = new Map(outer.bindings);
    if (binder?.kind === 'block') bindings.set(name, objectValue(Object.entries({ key, value })));
    else if (binder) bindings.set(name, value);
    if (binder?.kind === 'for' && binder.keyVariable) bindings.set(binder.keyVariable.name, key);
    return { ...outer, bindings, key, value, standsForAll: isUnknownCollection };
  });
}
