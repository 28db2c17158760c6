// What the states of a root mark as sensitive. Its environments share their code, so a mark in one holds for all.
import { addTo, cached } from '../../model/groups.js';
import { type InstanceKey, joinAddress } from '../../values/address.js';
import { isMapping, isSequence } from '../../values/contents.js';
import { mark } from '../../values/marks.js';
import type { Value } from '../../values/value.js';
import type { AttributePath } from '../state-instance.js';
import type { ReachedInstance } from './reached-code.js';

interface MarkedPath {
  readonly path: AttributePath;
  /** The instances that have the mark. */
  readonly keys: Set<InstanceKey | undefined>;
  /** Some state has it on all instances of the block, as it does where the provider sets it. */
  isOnAll: boolean;
}

export class StateMarks {
  /** By the root's folder and the block's address without keys, and then by the path. */
  readonly #byBlock = new Map<string, Map<string, MarkedPath>>();

  /** Takes in the marks on the resources and data sources of one module instance. */
  add(reached: ReachedInstance): void {
    const { module, state, address: within } = reached.instance;
    if (!state || within === undefined) return;
    for (const { address } of [...module.blocks('resource'), ...module.blocks('data')]) {
      const instances = state.resource(joinAddress(within, address));
      const found = new Map<string, { key: InstanceKey | undefined; path: AttributePath }[]>();
      for (const [key, { sensitive }] of instances)
        for (const path of sensitive) addTo(found, JSON.stringify(path), { key, path });
      for (const [id, uses] of found) {
        const paths = cached(this.#byBlock, blockId(reached, address), () => new Map<string, MarkedPath>());
        const marked = cached(paths, id, () => ({ path: uses[0]?.path ?? [], keys: new Set(), isOnAll: false }));
        for (const { key } of uses) marked.keys.add(key);
        marked.isOnAll ||= uses.length >= instances.size;
      }
    }
  }

  /** The marked paths of a block, by the key of its instance; undefined if it has none. */
  of(reached: ReachedInstance, address: string): ((key: InstanceKey | undefined) => AttributePath[]) | undefined {
    const paths = this.#byBlock.get(blockId(reached, address));
    if (!paths) return undefined;
    const onAll: AttributePath[] = [];
    const byKey = new Map<InstanceKey | undefined, AttributePath[]>();
    for (const { path, keys, isOnAll } of paths.values()) {
      if (isOnAll) onAll.push(path);
      else for (const key of keys) addTo(byKey, key, path);
    }
    // An instance without a key may stand for any of them.
    return (key) => [...onAll, ...(key === undefined ? [...byKey.values()].flat() : (byKey.get(key) ?? []))];
  }
}

function blockId({ instance, path }: ReachedInstance, address: string): string {
  return `${instance.deployment?.root.module.dir}\0${joinAddress(path, address)}`;
}

/** The parts of a value at a path. A name leads through every element of a list, as into each of some nested blocks. */
export function valuesAt(value: Value, path: AttributePath): Value[] {
  const [step, ...rest] = path;
  if (step === undefined) return [value];
  const inside = (part: Value | undefined, steps: AttributePath): Value[] =>
    part ? valuesAt(mark(part, value.marks), steps) : [];
  if (isMapping(value)) return inside(value.entries.get(String(step)), rest);
  if (value.kind === 'unknown') return value.element ? inside(value.element, rest) : [value];
  if (!isSequence(value)) return [];
  return typeof step === 'number'
    ? inside(value.elements[step], rest)
    : value.elements.flatMap((each) => inside(each, path));
}
