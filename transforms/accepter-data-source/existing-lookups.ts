// What the lookups that are in the code already search for, and whether they are sound.
import type { Block, Expression } from 'tf-codemod';
import {
  ANY,
  areWrittenAlike,
  haveSameInstances,
  instancesIn,
  isFixedKey,
  ownKeyOf,
  type PickedInstance,
  pickedBy,
  repetitionOf,
  sourcesOf,
} from '#analysis';
import { ACCEPTER, LOOKUP, REQUESTER } from './names.js';

/** The data sources with which people look for the accepter's attachment. */
export const LOOKUP_TYPES: readonly string[] = [REQUESTER, `${REQUESTER}s`, LOOKUP, `${LOOKUP}s`];

export function filterName(filter: Block): string | undefined {
  const name = filter.attribute('name')?.value.literal;
  return typeof name === 'string' ? name : undefined;
}

export function filterValuesOf(lookup: Block, name: string): Expression[] {
  return [...lookup.blocks('filter')].flatMap((filter) =>
    filterName(filter) === name ? (filter.attribute('values')?.value ?? []) : [],
  );
}

/** Whether a lookup stops matching once the peering is accepted, or never matches before. */
export function failsInSomeState(lookup: Block): boolean {
  // What a `_` block holds is no fallback: it is sent along with the rest.
  if (lookup.find('block', { keyword: '_' }).length > 0) return true;
  return statesOf(lookup).some(
    (states) => !states.includes(undefined) && !(states.includes('available') && states.includes('pendingAcceptance')),
  );
}

/** For each filter on the state, its values. One that is no text is undefined. */
export function statesOf(lookup: Block): (string | undefined)[][] {
  return filterValuesOf(lookup, 'state').map((values) =>
    sourcesOf(values, [ANY]).map((source) => (source.kind === 'text' ? source.text : undefined)),
  );
}

/** Whether a lookup names both gateways and a state, and so finds one attachment whatever else the hub has or had. */
export function isExact(lookup: Block): boolean {
  const has = (name: string): boolean => filterValuesOf(lookup, name).length > 0;
  return lookup.type === LOOKUP && has('transit-gateway-id') && has('resource-id') && has('state');
}

/** The requester that a lookup is meant for, as the lookup's own block would name its instance. */
export function requesterOf(lookup: Block): PickedInstance | undefined {
  const named = new Set<string>();
  for (const node of lookup.find('expression')) {
    const holder = node.closest('attribute')?.name;
    const picked =
      holder === 'depends_on' || holder === 'for_each' || holder === 'count' ? undefined : pickedBy(node, REQUESTER);
    if (picked) return picked;
    if (node.kind === 'reference' && node.address.startsWith(`${REQUESTER}.`)) named.add(node.address);
  }
  const candidates = named.size > 0 ? [...named] : byGateway(lookup).map(({ address }) => address);
  const [address, another] = candidates;
  return address === undefined || another !== undefined ? undefined : counterpart(lookup, address);
}

/**
 * The requesters that nothing accepts and whose peer gateway is written as the lookup's is. A lookup that is narrowed in
 * any other way may be for a request from elsewhere.
 */
function byGateway(lookup: Block): Block[] {
  const { module } = lookup;
  const [gateway] = filterValuesOf(lookup, 'transit-gateway-id').flatMap((values) => [...values.elements()]);
  const isNarrowed =
    lookup.has('id') ||
    lookup.has('tags') ||
    lookup
      .blocks('filter')
      .some((filter) => !/^(state|transit-gateway-id|resource-type)$/.test(filterName(filter) ?? ''));
  const isMeant = (requester: Block): boolean =>
    areWrittenAlike(requester.attribute('peer_transit_gateway_id')?.value, gateway) &&
    !requester.references().some(({ top }) => top !== undefined && [ACCEPTER, ...LOOKUP_TYPES].includes(top.type));
  return gateway && !isNarrowed ? [...module.find('resource', { type: REQUESTER }).filter(isMeant)] : [];
}

/** The instance of a requester that goes with each instance of a block. */
function counterpart(block: Block, address: string): PickedInstance | undefined {
  const requester = block.module.block(address);
  const [theirs, own] = [requester, block].map((each) => each && repetitionOf(each));
  if (!theirs) return { address, key: undefined };
  const isOverRequester = own?.name === theirs.name && instancesIn(own.value, REQUESTER)?.address === address;
  const isParallel = isOverRequester || haveSameInstances(block, requester);
  return isParallel ? { address, key: ownKeyOf(block) } : undefined;
}

/** The requester as the accepter would name it, given the instance of the lookup that the accepter reads. */
export function requesterThrough(
  lookup: Block,
  requester: PickedInstance,
  read: PickedInstance | undefined,
): PickedInstance | undefined {
  if (isFixedKey(requester.key)) return requester;
  return read && requester.key === ownKeyOf(lookup) ? { ...requester, key: read.key } : undefined;
}
