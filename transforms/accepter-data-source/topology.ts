import type { Block, Module } from 'tf-codemod';
import { argumentOf, type ModuleInstance, type Source } from '#analysis';
import { bindingsOf, instancesToJudge, whereFrom } from './instances.js';
import { configurationOf, providerOf, type Region, regionNamedBy, regionOf, sharesAccount } from './placement.js';

/** A requester, and the way from it to the module that accepts. */
export interface Request {
  readonly module: Module;
  readonly address: string;
  readonly key: string | undefined;
  readonly through?: Source['through'];
}

/**
 * `one-region` if any deployment has both ends in one; `across` if all are shown to have two. `misplaced`: the accepter
 * acts in the requester's region, and the peer gateway is in another.
 */
type Topology = 'one-region' | 'misplaced' | 'unknown' | 'across';

const BY_WEIGHT: readonly Topology[] = ['one-region', 'misplaced', 'unknown', 'across'];

/** `accepter` is the block that acts at the accepting end: the accepter, or a lookup. */
export function topologyOf(accepter: Block, requests: readonly Request[]): Topology {
  const found = new Set(
    endsOf(accepter, requests).flatMap(([request, here, there]) => {
      const requester = request.module.block(request.address);
      const peer = requester && argumentOf(requester, 'peer_region')?.value;
      const regions = bindingsOf(accepter, here).map((bindings) => regionOf(accepter, accepter.module, here, bindings));
      const [first] = regions;
      const accepting = regions.every(({ id }) => id === first?.id) ? first : undefined;
      const isAlike = here === there && isPlacedAlike(accepter, requester);
      return bindingsOf(requester, there, request.key).map((bindings) => {
        const requesting = regionOf(requester, request.module, there, bindings);
        return judge(requesting, isAlike ? requesting : accepting, peer && regionNamedBy(peer, there, bindings));
      });
    }),
  );
  return BY_WEIGHT.find((topology) => found.has(topology)) ?? 'unknown';
}

/** Whether the accepter's credentials are the requester's in every deployment, and so can read its attachment. */
export function isOneAccount(accepter: Block, requests: readonly Request[]): boolean {
  return endsOf(accepter, requests).every(([{ module, address }, here, there]) =>
    sharesAccount(
      configurationOf(providerOf(accepter), accepter.module, here),
      configurationOf(providerOf(module.block(address)), module, there),
    ),
  );
}

/** A request, with one instance of the accepter's module and one of the requester's that it reads. */
type Ends = [request: Request, here: ModuleInstance, there: ModuleInstance];

function endsOf(accepter: Block, requests: readonly Request[]): Ends[] {
  return instancesToJudge(accepter.module).flatMap((here) =>
    requests.flatMap((request) => whereFrom(request.through, here).map((there): Ends => [request, here, there])),
  );
}

function isPlacedAlike(accepter: Block, requester: Block | undefined): boolean {
  const [one, other] = [accepter, requester].map((block) => block?.attribute('region')?.value.unwrapped.source);
  return providerOf(accepter) === providerOf(requester) && one === other;
}

function judge(requesting: Region, accepting: Region | undefined, peer: Region | undefined): Topology {
  const differs = (other: Region | undefined): boolean =>
    requesting.isNamed && other?.isNamed === true && other.id !== requesting.id;
  if (accepting?.id === requesting.id) return differs(peer) ? 'misplaced' : 'one-region';
  if (differs(accepting) || differs(peer)) return 'across';
  return peer?.id === requesting.id ? 'one-region' : 'unknown';
}
