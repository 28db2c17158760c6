import type { Block, Expression, Module } from 'tf-codemod';
import {
  addTo,
  argumentOf,
  cached,
  callsOn,
  type ResourceSource,
  sourcesOf,
  withCallees,
  withCallers,
} from '#analysis';
import { ACCEPTER, ATTACHMENT_ID, isIdOf, REQUESTER } from './names.js';
import type { Request } from './topology.js';

const CONSUMER_TYPES = ['route', 'route_table_association', 'prefix_list_reference', 'policy_table_association'].map(
  (name) => `aws_ec2_transit_gateway_${name}`,
);

/** A route or an association, with one of the attachments whose id it may get. */
export interface Consumer {
  readonly block: Block;
  readonly id: Expression;
  readonly source: ResourceSource;
}

const consumersIn = new WeakMap<Module, readonly Consumer[]>();
const consumersBelow = new WeakMap<Module, ReadonlyMap<string, readonly Consumer[]>>();

const keyOf = (module: Module, address: string): string => `${module.path}:${address}`;

/** The consumers of a requester or an accepter, in any module that is deployed with `accepter`. */
export function consumersOf(accepter: Block, attachment: Request): Consumer[] {
  const key = keyOf(attachment.module, attachment.address);
  const all = withCallers(accepter.module).flatMap((each) => indexBelow(each).get(key) ?? []);
  return [...new Set(all)].filter((consumer) => !isFromAnotherCall(consumer, attachment));
}

/** Each call of a requester's module makes a peering of its own. */
function isFromAnotherCall({ source }: Consumer, { through = [] }: Request): boolean {
  const [theirs, ours] = [source.through ?? [], through].map((way) => callsOn(way.filter((each) => each === each.top)));
  return (theirs ?? []).some((call, depth) => call.module === ours?.[depth]?.module && call !== ours[depth]);
}

/** The consumers in a module and in those that it calls, by the requester or accepter whose id they have. */
function indexBelow(top: Module): ReadonlyMap<string, readonly Consumer[]> {
  return cached(consumersBelow, top, () => {
    const index = new Map<string, Consumer[]>();
    for (const module of withCallees(top)) {
      for (const consumer of cached(consumersIn, module, () => declaredIn(module)))
        addTo(index, keyOf(consumer.source.at.module, consumer.source.at.address), consumer);
    }
    return index;
  });
}

function declaredIn(module: Module): Consumer[] {
  return [...module.find('resource', { type: CONSUMER_TYPES })].flatMap((block) => {
    const id = argumentOf(block, ATTACHMENT_ID)?.value;
    const sources = id ? sourcesOf(id).filter((each) => isIdOf(REQUESTER, each) || isIdOf(ACCEPTER, each)) : [];
    return sources.map((source) => ({ block, id: id as Expression, source: source as ResourceSource }));
  });
}
