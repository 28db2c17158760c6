import { type AnyNode, type Block, type Change, type Expression, hcl, type Refusal } from 'tf-codemod';
import {
  addDependencies,
  ANY,
  areWrittenAlike,
  argumentAround,
  enabledOf,
  instanceCode,
  mayBePostponed,
  type PickedInstance,
  pickedBy,
  repetitionOf,
  sourcesOf,
} from '#analysis';
import { failsInSomeState, filterName, isExact, requesterThrough } from './existing-lookups.js';
import type { FaultyLookup } from './faults.js';
import { filterBlock, filterValues, type Gateways, gatewaysOf, WHY_LOOKUP } from './lookup.js';
import { redirectReaders } from './lookup-readers.js';
import { ATTACHMENT_ID, LOOKUP, REQUESTER } from './names.js';
import { gatewaysOnceRequested } from './passed-gateways.js';
import { canTrigger, guardWith } from './postponement.js';

const GUARD_ARGUMENTS = ['lifecycle.ignore_changes', 'lifecycle.replace_triggered_by'];
const KEPT_ARGUMENTS = ['count', 'for_each', 'provider', 'region', 'depends_on', 'timeouts'];

/** Makes an earlier lookup exact, in place, and wires its accepter. Returns the requester as the accepter names it. */
export function repairLookup(
  fault: FaultyLookup,
  accepter: Block | undefined,
  change: Change,
): PickedInstance | undefined {
  const { lookup, requester } = fault;
  const name = lookup.type === LOOKUP ? lookup.name : change.freshName(`data.${LOOKUP}`, lookup.name, lookup.module);
  const address = `data.${LOOKUP}.${name}`;
  const replaced = lookup.children.filter((item) => !isKept(item, false)).map(argumentAround);
  change.expect('updates', lookup, { arguments: [...replaced, 'filter', 'depends_on', 'lifecycle.postcondition'] });
  if (accepter) change.expect('updates', accepter, { arguments: [ATTACHMENT_ID, ...GUARD_ARGUMENTS] });
  if (lookup.type !== LOOKUP) lookup.retype(LOOKUP);
  if (name !== lookup.name) lookup.rename(name);
  if (accepter && accepter.module !== lookup.module) {
    waitForIdAlone(fault, change);
    redirectReaders(lookup, address, undefined, change);
    return undefined;
  }
  setFilters(fault, gatewaysOf(requester), true);
  addDependencies(lookup, [requester.address]);
  const id = accepter?.attribute(ATTACHMENT_ID)?.value;
  if (!accepter || !id) {
    change.warn('No accepter reads this lookup. Run again once one does, so that a tag edit cannot replace it.');
    return undefined;
  }
  const isUnused = lookup.references().length === 0;
  const read = isUnused ? { address, key: undefined } : readBy(id, lookup);
  const trigger = requesterThrough(lookup, requester, read);
  if (!read || !canTrigger(trigger)) {
    change.refuse(
      unclear(lookup, id, 'which of its instances the accepter reads, or for which requester, is not plain'),
    );
    return undefined;
  }
  const wanted = { address, key: read.key };
  if (lookup.type !== LOOKUP || isUnused) id.unwrapped.replaceWith(instanceCode(wanted, 'id'));
  if (isUnused) change.expect('creates', accepter);
  guardWith(trigger, accepter, change);
  redirectReaders(lookup, address, { accepter, id, key: read.key }, change);
  return trigger;
}

function readBy(id: Expression, lookup: Block): PickedInstance | undefined {
  if (sourcesOf(id).length > 1) return undefined;
  return repetitionOf(lookup) ? pickedBy(id, `data.${lookup.type}`) : { address: lookup.address, key: undefined };
}

/** For an accepter in another module, which cannot name the requester: the lookup waits for the id alone. */
function waitForIdAlone(fault: FaultyLookup, change: Change): void {
  const { lookup, requester } = fault;
  const enabled = enabledOf(lookup);
  if (repetitionOf(lookup) || mayBePostponed(lookup.module, [lookup.attribute('region'), enabled])) {
    const why = 'it is repeated or made to wait by its caller, while its accepter is in another module';
    return change.refuse(unclear(lookup, lookup, why));
  }
  const local = change.declare('local', [lookup.name, 'gateways'], lookup.module);
  const gateways = gatewaysOnceRequested(requester);
  lookup.insertAfter(hcl.body`locals {
      # Unknown only while the requester's id is, so that no other edit postpones the lookup.
      ${hcl.raw(local.name)} = ${enabled ? hcl`try(${gateways}, null)` : gateways}
    }`);
  setFilters(fault, { accepting: local.ref('accepting'), requesting: local.ref('requesting') }, false);
  lookup.attribute('depends_on')?.remove({ keepComments: true });
}

/** `keepsGateways`: a filter that already names the right gateway stays as it is written. */
function setFilters({ lookup, requester }: FaultyLookup, gateways: Gateways, keepsGateways: boolean): void {
  if (keepsGateways && isExact(lookup) && !failsInSomeState(lookup)) return;
  const missing = filterValues(gateways);
  const kept: Block[] = [];
  for (const item of lookup.children) {
    const block = item.kind === 'block' ? item : undefined;
    const name = block?.keyword === 'filter' ? (filterName(block) ?? '') : '';
    const [values, wanted] = [block?.attribute('values')?.value, missing.get(name)];
    if (block && values && wanted) {
      const isRight = keepsGateways && name === 'transit-gateway-id' && isPeerOf(requester, values);
      if (!isRight) values.replaceWith(wanted);
      missing.delete(name);
      kept.push(block);
    } else if (!isKept(item, keepsGateways)) {
      const enabled = enabledOf(lookup);
      const dropped = item === enabled?.parent ? item.children.filter((each) => each !== enabled) : [item];
      for (const each of dropped) each.remove({ keepComments: true });
    }
  }
  const added = [...missing].map(([name, values]) => filterBlock(name, values));
  const anchor = kept.findLast((filter) => filterName(filter) === 'transit-gateway-id') ?? kept.at(-1);
  for (const filter of added) {
    if (anchor) anchor.insertAfter(filter);
    else lookup.append(filter, { apart: true });
  }
  if (!anchor) lookup.insertBefore(WHY_LOOKUP);
}

function isKept(item: AnyNode, keepsConditions: boolean): boolean {
  const name = argumentAround(item);
  return KEPT_ARGUMENTS.includes(name) || (name === 'lifecycle' && keepsConditions);
}

function isPeerOf(requester: PickedInstance, values: Expression): boolean {
  const [only, another] = values.elements();
  const [source] = sourcesOf(values, [ANY]);
  const written = values.module.block(requester.address)?.attribute('peer_transit_gateway_id')?.value;
  const isAttribute =
    source?.kind === 'resource' && source.type === REQUESTER && source.attribute === 'peer_transit_gateway_id';
  return only !== undefined && !another && (isAttribute || areWrittenAlike(only, written));
}

function unclear(lookup: Block, at: Expression | Block, why: string): Refusal {
  return {
    code: 'unclear-requester',
    reason: `${lookup.address} needs repair, but ${why}.`,
    hint: "Give the accepter the requester's id in place of this lookup, and run again.",
    at,
  };
}
