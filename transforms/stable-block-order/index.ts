import {
  type Block,
  type Change,
  type Context,
  defineTransform,
  type Module,
  type Node,
  type Refusal,
} from 'tf-codemod';
import { addTo, cached, siteRefusal } from '#analysis';
import { companionsOf } from './companions.js';
import { doubtAbout, missingFrom, turnsOf, unionOf } from './deployed-keys.js';
import { candidatesIn, sinksOf } from './ordered.js';
import { extend, pin } from './pin.js';
import type { Pin } from './pinned-form.js';
import type { Options } from './schema.js';
import { testimonyOf } from './state.js';
import { type Walk, walksBehind } from './walks.js';

/** The walks that would reshuffle a block, and the names of its arguments and nested blocks that they feed. */
interface Fault {
  readonly walks: readonly (Walk | Pin)[];
  readonly names: ReadonlySet<string>;
}

/** With no keys there is nothing to keep. A pinned order is at fault only once we see keys that it lacks. */
function needsPin(walk: Walk | Pin): boolean {
  if (walk.kind === 'sort') return true;
  const { known, refusal } = turnsOf(walk);
  if (walk.kind === 'pinned') return missingFrom(walk, known).length > 0;
  return refusal !== undefined || known.some(({ keys }) => keys.length > 0);
}

const faults = new WeakMap<object, Map<Module, Map<Block, Fault>>>();

function faultsOf(module: Module, context: Context<Options>): Map<Block, Fault> {
  const byModule = cached(faults, context, () => new Map<Module, Map<Block, Fault>>());
  return cached(byModule, module, () => {
    const found = new Map<Block, Fault>();
    for (const block of candidatesIn(module, context)) {
      const walks = new Map<Node, Walk | Pin>();
      const names = new Set<string>();
      for (const { name, demand, dynamic } of sinksOf(block, context)) {
        for (const walk of walksBehind(demand, dynamic).filter(needsPin)) {
          walks.set(walk.node, walk);
          names.add(name);
        }
      }
      if (walks.size > 0) found.set(block, { walks: [...walks.values()], names });
    }
    return found;
  });
}

function refusalOf(site: Block, { walks, names }: Fault): Refusal | undefined {
  const { confirmed, contradiction } = testimonyOf(site, names);
  for (const walk of walks) {
    if (walk.kind === 'sort') {
      return {
        code: 'sorted-again',
        reason: 'sort() reorders the list after the map is walked, so a pinned order of its keys would have no effect.',
        hint: 'Write the list out in the order that is deployed, or key the map by the values that are sorted and drop sort().',
        at: walk.node,
      };
    }
    const { known, refusal } = turnsOf(walk);
    const doubt =
      siteRefusal(walk.node) ??
      refusal ??
      doubtAbout(walk, known, ({ instance }) => confirmed.has(instance.deployment));
    if (doubt) return doubt;
  }
  if (contradiction === undefined) return undefined;
  return {
    code: 'state-disagrees',
    reason: `State holds another number of items in ${contradiction} than the code gives, so the code's keys are not the deployed ones.`,
    hint: 'If the order is pinned already, apply first. If not, take back the edit that is not applied, run again, and then redo it.',
  };
}

const subjectOf = ({ collection }: Walk | Pin): string => `${collection.module.path}\0${collection.unwrapped.source}`;

const walkers = new WeakMap<object, Map<string, Block[]>>();

/** The site's walks, with those of every site of its module that walks one of the same maps, so that they share a local. */
function gather(site: Block, change: Change, context: Context<Options>): (Walk | Pin)[] {
  const all = faultsOf(site.module, context);
  const bySubject = cached(walkers, all, () => {
    const index = new Map<string, Block[]>();
    for (const [block, { walks }] of all) for (const walk of walks) addTo(index, subjectOf(walk), block);
    return index;
  });
  const subjects = new Set<string>();
  const gathered = new Map<Node, Walk | Pin>();
  const blocks = new Set([site]);
  for (const block of blocks) {
    const fault = all.get(block) as Fault;
    if (block !== site && (!context.isAllowed(block) || siteRefusal(block) || refusalOf(block, fault))) continue;
    change.cover(block);
    for (const walk of fault.walks) {
      gathered.set(walk.node, walk);
      const subject = subjectOf(walk);
      if (subjects.size < subjects.add(subject).size)
        for (const other of bySubject.get(subject) ?? []) blocks.add(other);
    }
  }
  return [...gathered.values()];
}

export const stableBlockOrder = defineTransform<Block, Options>({
  name: 'stable-block-order',
  summary: 'Pin the order of blocks and lists that follow the keys of a map',
  options: {
    schema: {
      type: 'string',
      description: 'The output of `terraform providers schema -json`, to tell which order counts',
    },
  },
  afterwards:
    'Run stable-block-order again once an added key is applied. Keys that are not pinned yet are sorted among themselves, so the next addition could displace them.',

  select: (module, context) => faultsOf(module, context).keys(),

  rewrite(site, change, context) {
    const refusal = refusalOf(site, faultsOf(site.module, context).get(site) as Fault);
    if (refusal) return change.refuse(refusal);

    const fresh = new Map<Module, Walk[]>();
    const pins = new Map<Node, Pin[]>();
    for (const walk of gather(site, change, context)) {
      if (walk.kind === 'pinned') addTo(pins, walk.order, walk);
      else addTo(fresh, walk.node.module, walk);
    }
    for (const sharing of pins.values()) {
      const first = sharing[0] as Pin;
      extend(
        first,
        missingFrom(
          first,
          sharing.flatMap((each) => turnsOf(each).known),
        ),
      );
    }
    for (const [module, walks] of fresh) pin(change, module, [...walks, ...companionsOf(module, walks)]);

    const differs = [...fresh.values()].flat().some((walk) => {
      const { known } = turnsOf(walk);
      const { length } = unionOf(known);
      return known.some(({ keys }) => keys.length > 0 && keys.length < length);
    });
    if (differs)
      change.warn(
        'Several sets of keys share this order. A key that one of them takes over from another goes to its pinned place, not to the end.',
      );
  },
});
