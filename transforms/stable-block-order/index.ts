import { type Block, type Change, type Context, defineTransform, type Module, type Node } from 'tf-codemod';
import { addTo, cached, siteRefusal } from '#analysis';
import { companionsOf } from './companions.js';
import { missingFrom, turnsOf, unionOf } from './deployed-keys.js';
import { type Fault, faultsOf, refusalOf } from './faults.js';
import { extend, pin } from './pin.js';
import type { Pin } from './pinned-form.js';
import type { Options } from './schema.js';
import type { Walk } from './walks.js';

const collectionId = ({ collection }: Walk | Pin): string =>
  `${collection.module.path}\0${collection.unwrapped.source}`;

const walkers = new WeakMap<object, Map<string, Block[]>>();

/** The site's walks, with those of every site of its module that walks one of the same maps, so that they share a local. */
function gather(site: Block, change: Change, context: Context<Options>): (Walk | Pin)[] {
  const all = faultsOf(site.module, context);
  const byCollection = cached(walkers, all, () => {
    const index = new Map<string, Block[]>();
    for (const [block, { walks }] of all) for (const walk of walks) addTo(index, collectionId(walk), block);
    return index;
  });
  const collections = new Set<string>();
  const gathered = new Map<Node, Walk | Pin>();
  const blocks = new Set([site]);
  for (const block of blocks) {
    const fault = all.get(block) as Fault;
    if (block !== site && (!context.isAllowed(block) || siteRefusal(block) || refusalOf(block, fault))) continue;
    change.cover(block);
    for (const walk of fault.walks) {
      gathered.set(walk.node, walk);
      const id = collectionId(walk);
      if (collections.size < collections.add(id).size)
        for (const other of byCollection.get(id) ?? []) blocks.add(other);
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
      const turns = sharing.flatMap((each) => turnsOf(each).known);
      extend(first, missingFrom(first, turns));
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
