// The objects of a plan, at the addresses that the code's `moved` blocks lead to.
import type { Analysis } from '../analysis/analysis.js';
import { statementsOf } from '../analysis/history.js';
import { followMoves } from '../analysis/moved-blocks.js';
import type { Root } from '../analysis/roots.js';
import type { StateInstance } from '../analysis/state-instance.js';
import { parseAddress } from '../migrate/address-moves.js';
import { blockAddress, withoutLastKey } from '../migrate/one-time-files.js';
import { lookUp } from '../migrate/undo/presence.js';
import { cached } from '../model/groups.js';
import type { Module } from '../model/module.js';
import { formatAddress, type Segment } from '../values/address.js';
import { damaged, type JsonObject, objectOf } from '../verify/json.js';
import type { Plan, ResourceChange } from '../verify/plan.js';
import { withUnknowns } from './arguments.js';

export type Address = readonly Segment[];

/** An object that the plan destroys, with the attributes that it has, or one that it creates, with those that it would get. */
export interface Candidate {
  readonly address: Address;
  /** Its provider and its resource type. */
  readonly type: string;
  readonly values: JsonObject;
  readonly change: ResourceChange;
}

export interface Objects {
  readonly destroyed: readonly Candidate[];
  readonly created: readonly Candidate[];
  /** Those that are no candidates. `to` is another address where Terraform implies a move, as when `count` is added. */
  readonly others: readonly { readonly from: Address; readonly to: Address }[];
}

/** Throws PlanError. */
export function objectsOf(analysis: Analysis, root: Root, plan: Plan): Objects {
  const destroyed: Candidate[] = [];
  const created: Candidate[] = [];
  const others: { from: Address; to: Address }[] = [];
  const planned = plan.resources
    .filter(({ deposed }) => deposed === undefined)
    .map((change) => ({ change, address: addressOf(change.address) }));
  const isRemoved = removedBlocks(analysis, root);
  for (const { change, address } of planned) {
    const type = `${change.provider} ${(address.at(-1) as Segment).name.split('.')[0]}`;
    if (change.action === 'create') {
      created.push({
        address,
        type,
        change,
        values: objectOf(withUnknowns(objectOf(change.after), change.afterUnknown)),
      });
      continue;
    }
    // The blocks may have been written since the plan was made.
    const moved = followMoves(analysis.project, root, address);
    const stored = change.previousAddress && followMoves(analysis.project, root, addressOf(change.previousAddress));
    const from = stored && isSame(withoutLastKey(stored), withoutLastKey(moved)) ? stored : moved;
    if (change.action === 'delete' && !isRemoved(from))
      destroyed.push({ address: from, type, change, values: objectOf(change.before) });
    else others.push({ from, to: moved });
  }

  const [old, fresh] = [destroyed, created].map((all) => new Set(all.map(({ address }) => formatAddress(address))));
  const isSettled = ({ address }: Candidate): boolean =>
    [old, fresh].every((each) => each?.has(formatAddress(address)));
  for (const { address } of destroyed.filter(isSettled)) others.push({ from: address, to: address });
  return {
    destroyed: destroyed.filter((each) => !isSettled(each)),
    created: created.filter((each) => !isSettled(each)),
    others,
  };
}

export function isSame(a: Address, b: Address): boolean {
  return a.length === b.length && a.every(({ name, key }, depth) => b[depth]?.name === name && b[depth].key === key);
}

/** What the states at hand hold at an address. */
export function storedAt(analysis: Analysis, root: Root, address: Address): StateInstance[] {
  const resource = formatAddress(withoutLastKey(address));
  return analysis.deploymentsOf(root).flatMap(({ state }) => state?.resource(resource).get(address.at(-1)?.key) ?? []);
}

function addressOf(text: string): Address {
  const address = parseAddress(text);
  if (!address) throw damaged();
  return address;
}

/** Whether a `removed` block asks for an object to be destroyed. */
function removedBlocks(analysis: Analysis, root: Root): (address: Address) => boolean {
  const byModule = new Map<Module, Set<string>>();
  const removedIn = (module: Module): Set<string> =>
    cached(
      byModule,
      module,
      () => new Set(statementsOf(module).flatMap(({ from, to }) => (to ? [] : blockAddress(from)))),
    );
  return (address) =>
    lookUp(analysis, root.dir, address, 0).modules.some((module, start) =>
      address.some((_, last) => removedIn(module).has(blockAddress(address.slice(start, last + 1)))),
    );
}
