import type { Block, Module } from 'tf-codemod';
import {
  areWrittenAlike,
  argumentAround,
  argumentOf,
  type Configuration,
  configurationOf,
  instancesAtSource,
  instancesOrOpen,
  itemsByName,
  iterationsPicked,
  type ModuleInstance,
  shapeOf,
  type Source,
} from '#analysis';
import { compareRegions, providerIn, type Region, regionNamedBy, regionOf } from './regions.js';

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

const CREDENTIALS = /^(profile|access_key|assume_role\w*|shared_\w+|allowed_account_ids)$/;
const BY_WEIGHT: readonly Topology[] = ['one-region', 'misplaced', 'unknown', 'across'];

/** `accepter` is the block that acts at the accepting end: the accepter, or a lookup. */
export function topologyOf(accepter: Block, requests: readonly Request[]): Topology {
  const found = new Set(
    endsOf(accepter, requests).flatMap(([request, here, there]) => {
      const requester = request.module.block(request.address);
      const peer = requester && argumentOf(requester, 'peer_region')?.value;
      const [first, ...others] = iterationsPicked(accepter, here).map((each) =>
        regionOf(accepter, accepter.module, each),
      );
      const accepting = others.every((each) => compareRegions(each, first) === 'same') ? first : undefined;
      const isAlike = here === there && isPlacedAlike(accepter, requester);
      return iterationsPicked(requester, there, request.key).map((each) => {
        const requesting = regionOf(requester, request.module, each);
        return judge(
          requesting,
          isAlike ? requesting : accepting,
          peer && regionNamedBy(each.valueOf(peer), peer.module),
        );
      });
    }),
  );
  const topology = BY_WEIGHT.find((each) => found.has(each)) ?? 'unknown';
  if (topology === 'unknown') accepter.module.lacksValue();
  return topology;
}

/** Whether the accepter's credentials are the requester's in every deployment, and so can read its attachment. */
export function isOneAccount(accepter: Block, requests: readonly Request[]): boolean {
  return endsOf(accepter, requests).every(([{ module, address }, here, there]) =>
    sharesAccount(providerIn(accepter, accepter.module, here), providerIn(module.block(address), module, there)),
  );
}

function sharesAccount(one: Configuration, other: Configuration): boolean {
  if (one === other) return true;
  if (!one.block || !other.block || one.instance !== other.instance) return false;
  const credentials = (block: Block): string =>
    itemsByName(block)
      .flatMap((item) => (CREDENTIALS.test(argumentAround(item)) ? shapeOf(item) : []))
      .join();
  return credentials(one.block) === credentials(other.block);
}

/** A request, with one instance of the accepter's module and one of the requester's that it reads. */
type Ends = [request: Request, here: ModuleInstance, there: ModuleInstance];

function endsOf(accepter: Block, requests: readonly Request[]): Ends[] {
  return instancesOrOpen(accepter.module).flatMap(({ withIdentities: here }) =>
    requests.flatMap((request) =>
      instancesAtSource(request.through, here).map((there): Ends => [request, here, there]),
    ),
  );
}

/** Whether two blocks of a module name the same provider configuration and the same region. */
export function isPlacedAlike(block: Block, other: Block | undefined): boolean {
  return (
    configurationOf(block) === (other ? configurationOf(other) : 'aws') &&
    areWrittenAlike(block.attribute('region')?.value, other?.attribute('region')?.value)
  );
}

function judge(requesting: Region, accepting: Region | undefined, peer: Region | undefined): Topology {
  const [byAccepter, byPeer] = [compareRegions(requesting, accepting), compareRegions(requesting, peer)];
  if (byAccepter === 'same') return byPeer === 'different' ? 'misplaced' : 'one-region';
  if (byAccepter === 'different' || byPeer === 'different') return 'across';
  return byPeer === 'same' ? 'one-region' : 'unknown';
}
