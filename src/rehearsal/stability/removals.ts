import { cached } from '../../model/groups.js';
import { fingerprintOf } from '../fingerprints.js';
import type { GraphNode } from '../graph.js';
import type { Instance } from '../instances.js';
import { type List, LONG, type Removal } from './lists.js';
import { lonePartnerOf, type Partner, partnersOf, removalOf } from './partners.js';
import type { World } from './scenario.js';
import { describeFailure, type Touched, touchedBy } from './touched.js';

/** The work that the removals of one deployment may take: some for any, and a multiple of what its evaluation took. */
const BUDGET = { fixed: 500_000, factor: 40 };

/** What removing the items of one list does. */
export interface Outcome {
  readonly partners: readonly Partner[];
  /** For each removal, the instances that it destroys. */
  readonly removals: readonly { readonly destroyed: ReadonlySet<Instance>; readonly isOneItem: boolean }[];
  /** What some removal does beyond that, by the block that it does it to. */
  readonly faults: ReadonlyMap<GraphNode, string>;
  /** The instances that change with the first item alone, and their arguments that do. */
  readonly changedWithFirst: ReadonlyMap<Instance, string>;
  /** The arguments that list the items. */
  readonly listings: ReadonlySet<string>;
}

interface Trial {
  readonly isOneItem: boolean;
  readonly takesFirst: boolean;
  readonly mayFail: boolean;
  readonly rehearse: () => Touched | undefined;
}

/** Rehearses the removal of the items of each list once, however many blocks it feeds. */
export class Removals {
  readonly #outcomes = new Map<List, Outcome | undefined>();
  #work = 0;

  constructor(readonly world: World) {}

  /** Undefined if that would take too long. */
  of(list: List): Outcome | undefined {
    return cached(this.#outcomes, list, () => this.#rehearseAll(list));
  }

  /** For the items that several lists hold, as under `distinct()`: each goes from all of them at once. */
  ofRepeatedItems(lists: readonly List[]): Outcome | undefined {
    const places = new Map<string, Map<List, Set<number>>>();
    for (const list of lists) {
      for (const [position, item] of list.items.entries()) {
        const removal = cached(places, fingerprintOf(item, 'converted'), () => new Map<List, Set<number>>());
        cached(removal, list, () => new Set()).add(position);
      }
    }
    const repeated = [...places.values()].filter(
      (removal) => [...removal.values()].flatMap((each) => [...each]).length > 1,
    );
    return this.#outcomeOf(
      [],
      repeated.map((removal) => ({
        isOneItem: true,
        takesFirst: false,
        mayFail: false,
        rehearse: () => this.#rehearse(removal),
      })),
    );
  }

  #rehearseAll(list: List): Outcome | undefined {
    const { partners, touched: first } = partnersOf(list, this.world, (removal) => this.#rehearse(removal));
    const lonePartners: Partner[] = [];
    const without = (positions: readonly number[], known: Touched | undefined): Touched | undefined => {
      const removal = removalOf(list, partners, positions);
      const touched = known ?? this.#rehearse(removal);
      const isOneOfSeveral = positions.length === 1 && list.size !== 1;
      const found =
        touched && isOneOfSeveral && lonePartnerOf(removal, touched, this.world, (each) => this.#rehearse(each));
      if (!found) return touched;
      lonePartners.push(found.partner);
      return found.touched;
    };
    const trials = positionsToRemove(list).map((positions, each) => ({
      isOneItem: positions.length === 1,
      takesFirst: positions.includes(0),
      // Code may need one item at least. Its only item then cannot go, and has no neighbour to harm.
      mayFail: list.size === 1,
      rehearse: () => without(positions, each === 0 ? first : undefined),
    }));
    const outcome = this.#outcomeOf(partners, trials);
    return outcome && { ...outcome, partners: [...partners, ...lonePartners] };
  }

  #outcomeOf(partners: readonly Partner[], trials: readonly Trial[]): Outcome | undefined {
    const removals: Outcome['removals'][number][] = [];
    const faults = new Map<GraphNode, string>();
    const listings = new Set<string>();
    const owned = new Set<Instance>();
    const changedWithFirst = new Map<Instance, string>();
    for (const { isOneItem, takesFirst, mayFail, rehearse } of trials) {
      const touched = rehearse();
      if (!touched) return undefined;
      const { destroyed, failures, sideEffects } = touched;
      removals.push({ destroyed, isOneItem });
      for (const failure of mayFail ? [] : failures.values())
        cached(faults, failure.node, () => describeFailure(failure));
      if (failures.size > 0) continue;
      for (const listing of touched.listings) listings.add(listing);
      for (const [instance, names] of touched.changed) {
        const what = `${names.join(' and ')} of ${instance.node.id}`;
        const isWithFirst = takesFirst && (isOneItem || changedWithFirst.has(instance));
        if (isWithFirst) changedWithFirst.set(instance, what);
        else cached(faults, instance.node, () => `would change ${what}`);
      }
      for (const [node, effect] of sideEffects) cached(faults, node, () => effect);
      for (const instance of isOneItem ? destroyed : []) {
        const { node } = instance;
        if (owned.has(instance) && node.isManaged)
          cached(faults, node, () => `would destroy an instance of ${node.id} that is not that item's own`);
        owned.add(instance);
      }
    }
    return { partners, removals, faults, listings, changedWithFirst };
  }

  #rehearse(removal: Removal): Touched | undefined {
    if (this.#work > BUDGET.fixed + BUDGET.factor * this.world.deployed.work) return undefined;
    const touched = touchedBy(this.world, removal);
    this.#work += touched.scenario.work;
    return touched;
  }
}

/**
 * Each item of a short list goes by itself. Of a long one the first does, which moves every other item, and the last.
 * Then halves go, which are so chosen that each item goes in one in which any given other item stays.
 */
function positionsToRemove({ size = 0, firsts, lasts }: List): number[][] {
  const all = Array.from({ length: size }, (_, position) => position);
  if (size <= LONG) return all.map((position) => [position]);
  const ends = firsts.size > 1 ? [[...firsts], [...lasts]] : [];
  // No code holds another, since all have as many bits set.
  let codes: number[] = [];
  let bits = 0;
  while (codes.length < size) {
    bits++;
    codes = Array.from({ length: 2 ** bits }, (_, code) => code).filter((code) => bitsSetIn(code) === bits >> 1);
  }
  const halves = Array.from({ length: bits }, (_, bit) => all.filter((each) => ((codes[each] as number) >> bit) & 1));
  return [[0], [size - 1], ...ends, ...halves.filter(({ length }) => length > 0)];
}

function bitsSetIn(code: number): number {
  return code.toString(2).replaceAll('0', '').length;
}
