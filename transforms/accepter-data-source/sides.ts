// Which of a peering's two gateways a route or an association is on.
import { type Block, type Expression, hcl } from 'tf-codemod';
import {
  areWrittenAlike,
  argumentOf,
  compareValues,
  haveSameInstances,
  instanceCode,
  instancesAtSource,
  instancesOrOpen,
  isFixedKey,
  Iteration,
  iterationsPicked,
  mentions,
  type ModuleInstance,
  pickedBy,
  type ResourceSource,
  sharesSource,
  type Source,
  sourcesOf,
  type Value,
} from '#analysis';
import { filterValuesOf } from './existing-lookups.js';

export type Side = 'accepting' | 'requesting';

const GATEWAY = /^(data\.)?aws_ec2_transit_gateway$/;
const TABLE = /^(data\.)?aws_ec2_transit_gateway_(route|policy)_table$/;

/** Undefined unless the code shows it. `through` is the way from the requester to the consumer. */
export function sideOf(consumer: Block, requester: Block, through: Source['through']): Side | undefined {
  const table =
    argumentOf(consumer, 'transit_gateway_route_table_id') ?? argumentOf(consumer, 'transit_gateway_policy_table_id');
  const sources = table ? sourcesOf(table.value) : [];
  if (!sources.every((source) => source.kind === 'resource')) return undefined;
  const sides = new Set<Side | undefined>();
  for (const { withIdentities: instance } of instancesOrOpen(consumer.module)) {
    const requests = instancesAtSource(through, instance).flatMap((each) => iterationsPicked(requester, each));
    if (requests.length === 0) continue;
    const requesting = valuesIn(requests, argumentOf(requester, 'transit_gateway_id')?.value);
    const accepting = valuesIn(requests, argumentOf(requester, 'peer_transit_gateway_id')?.value);
    for (const source of sources) {
      for (const place of instancesAtSource(source.through, instance))
        sides.add(sideByValue(ownersOf(source, place), requesting, accepting) ?? sideAsWritten(source, requester));
    }
  }
  return sides.size === 1 ? [...sides][0] : undefined;
}

function valuesIn(iterations: readonly Iteration[], code: Expression | undefined): Value[] {
  return code ? iterations.map((each) => each.valueOf(code)) : [];
}

/** The table is on one of the two gateways, so it is enough that its owner has to do with just one of them. */
function sideByValue(owners: Value[], requesting: Value[], accepting: Value[]): Side | undefined {
  const isSame = (one: Value, other: Value): boolean => compareValues(one, other) === 'same';
  for (const matches of [isSame, sharesSource]) {
    const isOn = (gateways: Value[]): boolean => owners.some((owner) => gateways.some((each) => matches(owner, each)));
    if (isOn(accepting) !== isOn(requesting)) return isOn(accepting) ? 'accepting' : 'requesting';
    if (isOn(accepting)) return undefined;
  }
  return undefined;
}

/** The ids of the gateways that may own a table. */
function ownersOf({ at, type }: ResourceSource, instance: ModuleInstance): Value[] {
  const block = at.module.block(at.address);
  const picked = pickedBy(at, type);
  if (block && TABLE.test(type)) return valuesIn(iterationsPicked(block, instance, picked?.key), gatewayOfTable(block));
  if (!GATEWAY.test(type)) return [];
  const isOne = picked && isFixedKey(picked.key);
  const ids = isOne ? instanceCode(picked, 'id') : hcl`[for gateway in ${hcl.raw(at.address)} : gateway.id]`;
  const value = new Iteration(instance).valueOf(ids);
  return 'elements' in value ? [...value.elements] : [value];
}

function gatewayOfTable(table: Block): Expression | undefined {
  return (
    argumentOf(table, 'transit_gateway_id')?.value ?? filterValuesOf(table, 'transit-gateway-id')[0]?.elements().first()
  );
}

/** Where values cannot tell, as in a mesh or with no instances, the gateway may be written just as the requester has it. */
function sideAsWritten({ at, type }: ResourceSource, requester: Block): Side | undefined {
  const table = TABLE.test(type) ? at.module.block(at.address) : undefined;
  const written = GATEWAY.test(type) ? at : table && gatewayOfTable(table);
  if (!written || at.module !== requester.module) return undefined;
  if (mentions(written, ['each', 'count']) && !haveSameInstances(written.top, requester)) return undefined;
  const isWrittenIn = (name: string): boolean => {
    const gateway = requester.attribute(name)?.value;
    if (table) return areWrittenAlike(written, gateway);
    const [owner, named] = [pickedBy(written, type), pickedBy(gateway, type)];
    return owner !== undefined && owner.address === named?.address && owner.key === named.key;
  };
  if (isWrittenIn('peer_transit_gateway_id')) return 'accepting';
  return isWrittenIn('transit_gateway_id') ? 'requesting' : undefined;
}
