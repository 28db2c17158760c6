import { type Block, type Context, defineTransform, type Refusal } from 'tf-codemod';
import {
  addTo,
  cached,
  collectionId,
  EXPRESSION_SYNTAX,
  isRefusal,
  pinOrder,
  type PinPlan,
  planPins,
  siteRefusal,
} from '#analysis';
import { type Fault, faultsOf, refusalOf } from './faults.js';
import type { Options } from './ordered.js';
import { evidenceInState } from './state.js';

type Sites = ReadonlyMap<Block, Fault>;

const indexes = new WeakMap<Sites, Map<string, Block[]>>();

/** A site, and the others of its module that can be pinned and order one of the same maps, so that they share a local value. */
function sitesPinnedWith(site: Block, context: Context<Options>): Sites {
  const all = faultsOf(site.module, context);
  const byCollection = cached(indexes, all, () => {
    const index = new Map<string, Block[]>();
    for (const [block, { orders }] of all) for (const order of orders) addTo(index, collectionId(order), block);
    return index;
  });
  const collections = new Set<string>();
  const sites = new Map<Block, Fault>();
  const candidates = new Set([site]);
  for (const block of candidates) {
    const fault = all.get(block) as Fault;
    if (block !== site && (!context.isAllowed(block) || siteRefusal(block) || refusalOf(block, fault))) continue;
    sites.set(block, fault);
    for (const id of fault.orders.map(collectionId)) {
      if (!collections.has(id)) for (const other of byCollection.get(id) ?? []) candidates.add(other);
      collections.add(id);
    }
  }
  return sites;
}

function planFor(sites: Sites): PinPlan | Refusal {
  const all = [...sites];
  const orders = new Map(all.flatMap(([, fault]) => fault.orders.map((order) => [order.node, order] as const)));
  const confirmed = new Set(all.flatMap(([site, { names }]) => [...evidenceInState(site, names).confirmed]));
  return planPins([...orders.values()], new Map(all.map(([site, { names }]) => [site, names])), confirmed);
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

    let sites = sitesPinnedWith(site, context);
    let plan = planFor(sites);
    // What keeps another site from being pinned need not hold this one back.
    if (isRefusal(plan) && sites.size > 1) {
      sites = new Map([[site, fault]]);
      plan = planFor(sites);
    }
    if (isRefusal(plan)) return change.refuse(plan);
    for (const block of sites.keys()) {
      change.cover(block);
      change.expect('reorders', block);
    }
    pinOrder(change, plan);
  },
});
