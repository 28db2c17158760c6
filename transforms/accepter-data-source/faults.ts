import type { Block, Context, Expression, Module, Refusal } from 'tf-codemod';
import {
  argumentOf,
  cached,
  haveSameInstances,
  mayBePostponed,
  type PickedInstance,
  pickedBy,
  repetitionOf,
  type ResourceSource,
  type Source,
  sourcesOf,
} from '#analysis';
import { LOOKUP_TYPES, failsInSomeState, isExact, requesterOf, statesOf } from './existing-lookups.js';
import { ATTACHMENT_ID, isIdOf, REQUESTER } from './names.js';
import { isGuarded } from './postponement.js';
import { isPlacedAlike, type Request, topologyOf } from './topology.js';

/** The accepter is given the requester's id. */
export interface GivenRequesterId {
  readonly kind: 'requester-id';
  readonly id: Expression;
  readonly requests: readonly Request[];
  /** All that the argument may be: besides requesters, ids that the tree does not explain. */
  readonly sources: readonly Source[];
}

/** A lookup that fails sooner or later, or that endangers its accepter. */
export interface FaultyLookup {
  readonly kind: 'faulty-lookup';
  readonly lookup: Block;
  /** As the lookup's block names it. */
  readonly requester: PickedInstance;
}

export type Fault = GivenRequesterId | FaultyLookup | Refusal;

const unreadLookups = new WeakMap<Module, readonly Block[]>();

export function faultOfAccepter(accepter: Block, context: Context<object>): Fault | undefined {
  const id = argumentOf(accepter, ATTACHMENT_ID)?.value;
  const sources = id ? sourcesOf(id) : [];
  const requests = sources.filter((source) => isIdOf(REQUESTER, source)).map((source) => requestOf(source, id));
  if (id && requests.length > 0) {
    const topology = topologyOf(accepter, requests);
    if (topology === 'misplaced') return misplaced(accepter);
    if (topology !== 'one-region' && !(topology === 'unknown' && context.isNamed(accepter))) return undefined;
    const unused = requests.length === sources.length ? unusedLookup(accepter, id) : undefined;
    return unused ?? { kind: 'requester-id', id, requests, sources };
  }
  for (const source of sources) {
    if (source.kind !== 'resource' || !LOOKUP_TYPES.some((type) => source.type === `data.${type}`)) continue;
    const lookup = source.at.module.block(source.at.address);
    const fault = lookup ? faultOfLookup(lookup, accepter, context) : undeclared(source, accepter);
    if (fault) return fault;
  }
  return undefined;
}

/** A lookup for a pending peering that nothing reads, as in a fragment, is repaired by itself. */
export function faultOfLoneLookup(lookup: Block, context: Context<object>): Fault | undefined {
  const isForAccepting = statesOf(lookup).flat().includes('pendingAcceptance');
  if (!isForAccepting || lookup.references().length > 0 || !requesterOf(lookup)) return undefined;
  return faultOfLookup(lookup, undefined, context);
}

function requestOf({ at, through }: ResourceSource, id: Expression | undefined): Request {
  const key = (at.module === id?.module ? pickedBy(id, REQUESTER) : undefined)?.key ?? pickedBy(at, REQUESTER)?.key;
  return { module: at.module, address: at.address, key, through };
}

function faultOfLookup(lookup: Block, accepter: Block | undefined, context: Context<object>): Fault | undefined {
  const isBroken = failsInSomeState(lookup);
  const postpones = lookup.has('depends_on') || mayBePostponed(lookup.module, [lookup]);
  const endangers = accepter !== undefined && postpones && !isGuarded(accepter);
  if (!isBroken && !endangers && isExact(lookup)) return undefined;
  const requester = requesterOf(lookup);
  if (!requester) return isBroken || (endangers && isOrdered(lookup)) ? noRequester(lookup, isBroken) : undefined;
  // A lookup that only matches in one state fails in any region, and its cure is right in any.
  if (!isBroken) {
    const topology = topologyOf(lookup, [{ ...requester, module: lookup.module }]);
    if (topology !== 'one-region' && !(topology === 'unknown' && context.isNamed(accepter ?? lookup))) return undefined;
  }
  return { kind: 'faulty-lookup', lookup, requester };
}

/** Whether a lookup, or a call of its module, is made to wait. */
function isOrdered(lookup: Block): boolean {
  return lookup.has('depends_on') || mayBePostponed(lookup.module, []);
}

/** A lookup for the same requester that was written and never put to use. */
function unusedLookup(accepter: Block, id: Expression): FaultyLookup | undefined {
  const requester = pickedBy(id, REQUESTER);
  if (!requester || repetitionOf(accepter)) return undefined;
  const { module } = accepter;
  const unread = cached(unreadLookups, module, () =>
    [...module.find('data', { type: LOOKUP_TYPES })].filter((each) => each.references().length === 0),
  );
  const lookup = unread.find((each) => {
    const meant = requesterOf(each);
    return (
      meant?.address === requester.address &&
      meant.key === requester.key &&
      haveSameInstances(each, accepter) &&
      isPlacedAlike(each, accepter)
    );
  });
  return lookup && { kind: 'faulty-lookup', lookup, requester };
}

function misplaced(accepter: Block): Refusal {
  return {
    code: 'wrong-region',
    reason:
      "The accepter acts in the requester's region, but peer_region names another, so it is offered the requester's end.",
    hint: 'Give the accepter a provider or a region for peer_region, which needs no lookup; or correct peer_region, and run again.',
    at: accepter,
  };
}

function undeclared({ at }: ResourceSource, accepter: Block): Refusal | undefined {
  if (isGuarded(accepter)) return undefined;
  return {
    code: 'undeclared',
    reason: `The accepter reads ${at.address}, which the module does not declare, so that lookup cannot be checked.`,
    hint: 'Add the missing declaration, or run on the whole module.',
    at,
  };
}

function noRequester(lookup: Block, isBroken: boolean): Refusal {
  const fault = isBroken
    ? 'does not match both before and after the peering is accepted'
    : 'can be postponed, which replaces the accepter and deletes the peering';
  return {
    code: 'unclear-requester',
    reason: `${lookup.address} ${fault}, and nothing shows which instance of which requester in its module it looks for.`,
    hint: "Give the accepter the requester's id in place of this lookup, and run again. If the requester is in another configuration, write the lookup that `tf-codemod list accepter-data-source` shows, with the two gateways' ids.",
    at: lookup,
  };
}
