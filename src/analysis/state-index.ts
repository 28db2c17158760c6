import { cached } from '../model/groups.js';
import type { Project } from '../model/project.js';
import { formatAddress, type InstanceKey, joinAddress, type Segment } from '../values/address.js';
import { followMoves, movedBlocksOf, topModulesOf } from './moved-blocks.js';
import type { Root } from './roots.js';
import type { StateInstance } from './state-instance.js';

const NONE: ReadonlyMap<never, never> = new Map<never, never>();

/** About what indexing an instance takes in the heap, if it is the only one of its resource. */
const BYTES_PER_ENTRY = 400;

/** The first `module.NAME`, `TYPE.NAME` or `data.TYPE.NAME` of an address. */
const TOP_BLOCK = /^(data\.)?[^.]+\.[^.[]+/;

const topBlockOf = ({ resource }: StateInstance): string => (resource.modules[0] ?? resource).name;

/** The instances of each state, sorted by their block in the root. Every round of a run shares this. */
const sorted = new WeakMap<readonly StateInstance[], readonly StateInstance[]>();
const unready = new WeakMap<readonly StateInstance[], readonly StateInstance[]>();

/**
 * A state's instances, at the addresses that the tree's `moved` blocks lead to. A run makes one for each round and each
 * environment that the state may belong to, so what lies below a block of the root is indexed only once it is asked for.
 */
export class StateIndex {
  readonly #resources = new Map<string, Map<InstanceKey | undefined, StateInstance>>();
  readonly #calls = new Map<string, Set<InstanceKey | undefined>>();
  readonly #indexed = new Set<string>();

  constructor(
    private readonly project: Project,
    private readonly root: Root,
    private readonly instances: readonly StateInstance[],
  ) {}

  /** The instances of a resource, by its absolute address without the last key. */
  resource(address: string): ReadonlyMap<InstanceKey | undefined, StateInstance> {
    this.#prepare(address);
    return this.#resources.get(address) ?? NONE;
  }

  /** The keys of a resource or a module call. */
  keys(address: string): (InstanceKey | undefined)[] {
    const resource = this.resource(address);
    return [...(this.#calls.get(address) ?? resource.keys())];
  }

  /** The instances that the next apply makes anew, by their absolute addresses: each is tainted, or has only a deposed object. */
  replaced(): Map<string, StateInstance> {
    const replaced = new Map<string, StateInstance>();
    for (const instance of cached(unready, this.instances, () =>
      this.instances.filter(({ status }) => status !== 'ready'),
    )) {
      const segments = followMoves(this.project, this.root, instance.segments);
      const { name, key } = segments.at(-1) as Segment;
      const hasCurrent = (): boolean => this.resource(formatAddress(segments.with(-1, { name }))).has(key);
      if (instance.status === 'tainted' || !hasCurrent()) replaced.set(formatAddress(segments), instance);
    }
    return replaced;
  }

  #prepare(address: string): void {
    // Only a move in the root can take an instance from one of its blocks to another.
    if (this.#indexed.size === 0) {
      for (const module of topModulesOf(this.project, this.root))
        for (const { from } of movedBlocksOf(module).values()) this.#index(from[0]?.name ?? '');
    }
    this.#index(TOP_BLOCK.exec(address)?.[0] ?? '');
  }

  #index(block: string): void {
    if (this.#indexed.has(block)) return;
    this.#indexed.add(block);
    for (const instance of this.#storedBelow(block)) {
      if (instance.status === 'deposed') continue;
      const segments = followMoves(this.project, this.root, instance.segments);
      instance.requireRoom(BYTES_PER_ENTRY);
      let module = '';
      for (const [i, segment] of segments.entries()) {
        const address = joinAddress(module, segment.name);
        if (i === segments.length - 1) cached(this.#resources, address, () => new Map()).set(segment.key, instance);
        else cached(this.#calls, address, () => new Set()).add(segment.key);
        module = joinAddress(module, formatAddress([segment]));
      }
    }
  }

  *#storedBelow(block: string): Generator<StateInstance> {
    const all = cached(sorted, this.instances, () =>
      this.instances.toSorted((a, b) => (topBlockOf(a) < topBlockOf(b) ? -1 : topBlockOf(a) > topBlockOf(b) ? 1 : 0)),
    );
    let first = 0;
    for (let end = all.length; first < end; ) {
      const middle = (first + end) >> 1;
      if (topBlockOf(all[middle] as StateInstance) < block) first = middle + 1;
      else end = middle;
    }
    for (let at = first; at < all.length && topBlockOf(all[at] as StateInstance) === block; at++)
      yield all[at] as StateInstance;
  }
}
