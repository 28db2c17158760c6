import { type Block, type Context, defineTransform, type Node, type Refusal } from 'tf-codemod';
import { EXPRESSION_SYNTAX, addTo, cached, isRefusal, siteRefusal } from '#analysis';
import { missingFrom, turnsOf, unionOf } from './deployed-keys.js';
import { doubtAboutPin, type Fault, faultsOf, refusalOf } from './faults.js';
import { extend, pin } from './pin.js';
import type { Pin } from './pinned-form.js';
import { type Reach, reachOf, type Sinks } from './reach.js';
import { relativesOf } from './related.js';
import type { Options } from './schema.js';
import { testimonyOf } from './state.js';
import type { Walk } from './walks.js';

const collectionId = ({ collection }: Walk | Pin): string =>
  `${collection.module.path}\0${collection.unwrapped.source}`;

const walkers = new WeakMap<object, Map<string, Block[]>>();

/** The site's walks, with those of every site of its module that walks one of the same maps, so that they share a local. */
function gather(site: Block, context: Context<Options>): { walks: (Walk | Pin)[]; sinks: Sinks } {
  const all = faultsOf(site.module, context);
  const byCollection = cached(walkers, all, () => {
    const index = new Map<string, Block[]>();
    for (const [block, { walks }] of all) for (const walk of walks) addTo(index, collectionId(walk), block);
    return index;
  });
  const collections = new Set<string>();
  const gathered = new Map<Node, Walk | Pin>();
  const sinks = new Map<Block, ReadonlySet<string>>();
  const blocks = new Set([site]);
  for (const block of blocks) {
    const fault = all.get(block) as Fault;
    if (block !== site && (!context.isAllowed(block) || siteRefusal(block) || refusalOf(block, fault))) continue;
    sinks.set(block, fault.names);
    for (const walk of fault.walks) {
      gathered.set(walk.node, walk);
      const id = collectionId(walk);
      if (!collections.has(id)) for (const other of byCollection.get(id) ?? []) blocks.add(other);
      collections.add(id);
    }
  }
  return { walks: [...gathered.values()], sinks };
}

/** Appends the applied keys to some pinned orders, and to those that must stay in step with them. */
function extendAll(pins: readonly Pin[]): void {
  const byOrder = new Map<Node, Pin[]>();
  for (const each of [...pins, ...relativesOf(pins)]) if (each.kind === 'pinned') addTo(byOrder, each.order, each);
  for (const sharing of byOrder.values()) {
    const first = sharing[0] as Pin;
    const missing = missingFrom(
      first,
      sharing.flatMap((each) => turnsOf(each).known),
    );
    if (missing.length > 0) extend(first, missing);
  }
}

/** The walks that are pinned along with the sites' own need known keys too. */
function checkedReachOf(walks: readonly Walk[], sinks: Sinks): Reach | Refusal {
  const reach = reachOf(walks, sinks);
  if (isRefusal(reach)) return reach;
  const confirmed = new Set([...sinks].flatMap(([site, names]) => [...testimonyOf(site, names).confirmed]));
  const others = reach.walks.filter((walk) => !walks.includes(walk));
  return others.map((walk) => doubtAboutPin(walk, confirmed)).find(Boolean) ?? reach;
}

export const stableBlockOrder = defineTransform<Block, Options>({
  name: 'stable-block-order',
  summary: 'Pin the order of blocks and lists that follow the keys of a map',
  keepsPlan: true,
  keepsToVersions: { always: EXPRESSION_SYNTAX },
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
    const fault = faultsOf(site.module, context).get(site) as Fault;
    const refusal = refusalOf(site, fault);
    if (refusal) return change.refuse(refusal);

    const freshOf = (all: readonly (Walk | Pin)[]): Walk[] => all.filter((walk) => walk.kind !== 'pinned');
    let { walks, sinks } = gather(site, context);
    let reach = checkedReachOf(freshOf(walks), sinks);
    // What keeps another site from being pinned need not hold this one back.
    if (isRefusal(reach) && sinks.size > 1) {
      [walks, sinks] = [[...fault.walks], new Map([[site, fault.names]])];
      reach = checkedReachOf(freshOf(walks), sinks);
    }
    if (isRefusal(reach)) return change.refuse(reach);
    for (const block of sinks.keys()) {
      change.cover(block);
      change.expect('reorders', block);
    }
    extendAll(walks.filter((walk) => walk.kind === 'pinned'));
    pin(change, reach);

    const differs = freshOf(walks).some((walk) => {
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
