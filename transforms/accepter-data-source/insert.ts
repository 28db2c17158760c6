import { type Block, type Change, type Fragment, hcl } from 'tf-codemod';
import {
  copyOf,
  describeSource,
  enabledOf,
  forEachOf,
  instanceCode,
  isSameCode,
  mayBePostponed,
  ownKeyOf,
  type PickedInstance,
  pickedBy,
  repetitionOf,
  unseenCallers,
} from '#analysis';
import type { GivenRequesterId } from './faults.js';
import { dataBeside, type Gateways, gatewaysOf, lookupBeside } from './lookup.js';
import { isIdOf, LOOKUP, REQUESTER } from './names.js';
import { PassedGateways } from './passed-gateways.js';
import { canTrigger, guardWith, guardWithStandIn } from './postponement.js';
import { isOneAccount } from './topology.js';

/** Puts a lookup between the requester's id and the accepter. */
export function insertLookup(accepter: Block, fault: GivenRequesterId, change: Change): void {
  const { id } = fault;
  const lookup = change.declare(`data.${LOOKUP}`, accepter.name, accepter.module);
  const requester = pickedBy(id, REQUESTER);
  const blocks: Fragment[] = [];
  const gateways = requester
    ? gatewaysOf(asNamedIn(accepter, requester))
    : gatewaysBehindId(accepter, fault, change, blocks);
  if (!gateways) return;
  blocks.push(lookupBeside(accepter, lookup.name, gateways, requester?.address));

  // A caller out of sight may put depends_on on its call, which postpones every lookup inside.
  const { module } = accepter;
  const needsGuard =
    unseenCallers(module, 'new arguments') !== undefined ||
    mayBePostponed(module, [id, repetitionOf(accepter) ?? enabledOf(accepter), accepter.attribute('region')]);
  if (canTrigger(requester)) guardWith(requester, accepter, change);
  else if (requester || needsGuard) blocks.push(guardWithStandIn(id, accepter, change));
  else
    change.note(
      'The lookup waits for the id that it is given. Do not add depends_on to it or to a call of this module.',
    );

  for (const block of blocks) accepter.insertBefore(block);
  id.unwrapped.replaceWith(instanceCode({ address: lookup.address, key: ownKeyOf(accepter) }, 'id'));
  change.expect('creates', accepter);
}

/** `each.value` is the shorter name where `for_each` is the requester itself. */
function asNamedIn(accepter: Block, requester: PickedInstance): PickedInstance {
  const forEach = forEachOf(accepter)?.unwrapped;
  const isEach = requester.key === 'each.key' && forEach && isSameCode(forEach, requester.address);
  return isEach ? { address: 'each.value', key: undefined } : requester;
}

/** The gateways of a requester that the accepter knows only by its id. Blocks that this takes are added to `blocks`. */
function gatewaysBehindId(
  accepter: Block,
  { id, requests, sources }: GivenRequesterId,
  change: Change,
  blocks: Fragment[],
): Gateways | undefined {
  if (!isOneAccount(accepter, requests)) {
    const object = new PassedGateways(change).besideId(id);
    return object && { accepting: hcl`${object}.accepting`, requesting: hcl`${object}.requesting` };
  }
  // This data source calls the accepting gateway its own, whichever end's id it is given. So it also serves callers
  // that peer across regions, or that pass the accepter's id already.
  const request = change.declare(`data.${REQUESTER}`, accepter.name, accepter.module);
  blocks.push(hcl.body`# Tells the two gateways of the peering, as soon as it is requested.
    ${dataBeside(accepter, REQUESTER, request.name, [hcl`id = ${copyOf(id)}`])}`);
  const others = sources.filter((source) => !isIdOf(REQUESTER, source) && source.kind !== 'unseen');
  if (others[0]) change.note(`The id may also come from ${describeSource(others[0])}, and is then looked up likewise.`);
  const picked = { address: request.address, key: ownKeyOf(accepter) };
  return {
    accepting: instanceCode(picked, 'transit_gateway_id'),
    requesting: instanceCode(picked, 'peer_transit_gateway_id'),
  };
}
