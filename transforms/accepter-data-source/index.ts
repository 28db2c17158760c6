import { type Block, type Context, defineTransform } from 'tf-codemod';
import { EXPRESSION_SYNTAX, isRefusal, pickedBy, siteRefusal } from '#analysis';
import { type Fault, faultOfAccepter, faultOfLoneLookup } from './faults.js';
import { insertLookup } from './insert.js';
import { ACCEPTER, REQUESTER } from './names.js';
import { providerTooOld } from './provider-version.js';
import { repairLookup } from './repair.js';
import { rewireConsumers } from './rewiring.js';

export const accepterDataSource = defineTransform<Block>({
  name: 'accepter-data-source',
  summary: "Look up the accepter's end of a transit gateway peering within one region",
  keepsPlan: true,
  keepsToVersions: { always: EXPRESSION_SYNTAX },
  afterwards:
    "The next plan creates each accepter that was given the requester's id, since it never could exist, and whatever waited for it.",

  select(module, context) {
    const candidates = [...module.find('resource', { type: ACCEPTER }), ...module.find('data', { type: REQUESTER })];
    // A lookup that is repaired with its accepter is no site of its own.
    const claimed = new Set<Block>();
    return candidates.filter((block) => {
      const fault = claimed.has(block) ? undefined : faultOf(block, context);
      if (fault && 'lookup' in fault) claimed.add(fault.lookup);
      return fault !== undefined;
    });
  },

  rewrite(site, change, context) {
    const fault = faultOf(site, context) as Fault;
    if (isRefusal(fault)) return change.refuse(fault);
    const obstacle =
      providerTooOld(site.module) ?? (fault.kind === 'faulty-lookup' ? siteRefusal(fault.lookup) : undefined);
    if (obstacle) return change.refuse(obstacle);

    if (fault.kind === 'requester-id') {
      const { id, requests } = fault;
      insertLookup(site, fault, change);
      rewireConsumers({ accepter: site, requests, requester: pickedBy(id, REQUESTER), given: id }, change);
      return;
    }
    const accepter = site.type === ACCEPTER ? site : undefined;
    const requester = repairLookup(fault, accepter, change);
    if (!accepter) return;
    const requests = [{ ...(requester ?? fault.requester), module: fault.lookup.module }];
    rewireConsumers({ accepter, requests, requester, given: undefined }, change);
  },
});

function faultOf(block: Block, context: Context<object>): Fault | undefined {
  return block.type === ACCEPTER ? faultOfAccepter(block, context) : faultOfLoneLookup(block, context);
}
