import { type Key, turnsOf, unionOf } from './deployed-keys.js';
import { areRelated } from './related.js';
import type { Walk } from './walks.js';

/** The keys to pin for each walk. Related walks with a key in common get one list, so that they stay in step. */
export function ordersOf(walks: readonly Walk[]): Map<Walk, readonly Key[]> {
  const turns = new Map(walks.map((walk) => [walk, turnsOf(walk).known]));
  const keysOf = (group: Iterable<Walk>): Key[] => unionOf([...group].flatMap((walk) => turns.get(walk) ?? []));
  const own = new Map(walks.map((walk) => [walk, new Set(keysOf([walk]))]));
  const overlap = (one: Walk, other: Walk): boolean =>
    [...(own.get(one) ?? [])].some((key) => own.get(other)?.has(key));
  const orders = new Map<Walk, readonly Key[]>();
  for (const walk of walks) {
    if (orders.has(walk)) continue;
    const group = new Set([walk]);
    for (const member of group)
      for (const other of walks)
        if (!group.has(other) && overlap(member, other) && areRelated(member, other)) group.add(other);
    const keys = keysOf(group);
    for (const member of group) orders.set(member, keys);
  }
  return orders;
}
