import type { Block, Expression } from 'tf-codemod';
import {
  argumentOf,
  type Bindings,
  forEachOf,
  type ModuleInstance,
  originsOf,
  type Source,
  sourcesOf,
  type Value,
} from '#analysis';
import { filterValuesOf } from './attempts.js';
import { bindingsOf, instancesToJudge, whereFrom } from './instances.js';
import { pickedBy } from './picks.js';

export type Side = 'accepting' | 'requesting';

const GATEWAY = /^(data\.)?aws_ec2_transit_gateway$/;
const TABLE = /^(data\.)?aws_ec2_transit_gateway_(route|policy)_table$/;

/** Stands for one gateway: its id, or what makes that id. */
type Token = string | object;

/** The gateway of a peering whose table a route or an association is in; undefined unless the tree shows it. */
export function sideOf(
  consumer: Block,
  requester: Block,
  locate: (consumer: ModuleInstance) => ModuleInstance[],
): Side | undefined {
  const table =
    argumentOf(consumer, 'transit_gateway_route_table_id') ?? argumentOf(consumer, 'transit_gateway_policy_table_id');
  const sources = table ? sourcesOf(table.value) : [];
  const sides = new Set<Side | undefined>();
  for (const instance of instancesToJudge(consumer.module)) {
    const places = locate(instance);
    if (places.length === 0) continue;
    const [requesting, accepting] = ['transit_gateway_id', 'peer_transit_gateway_id'].map((name) => {
      const value = argumentOf(requester, name)?.value;
      return new Set(places.flatMap((place) => tokensOf(value, place, bindingsOf(requester, place))));
    }) as [Set<Token>, Set<Token>];
    for (const source of sources) {
      for (const place of whereFrom(source.through, instance)) {
        const owners = ownersOf(source, place);
        const isOn = (gateways: Set<Token>): boolean => owners.some((owner) => gateways.has(owner));
        if (isOn(accepting) !== isOn(requesting)) sides.add(isOn(accepting) ? 'accepting' : 'requesting');
        else sides.add(sideAsWritten(source, requester));
      }
    }
  }
  return sides.size === 1 ? [...sides][0] : undefined;
}

/** The gateways that may own a table. */
function ownersOf(source: Source, instance: ModuleInstance): Token[] {
  if (source.kind !== 'resource') return [];
  const { at, type } = source;
  const block = at.module.block(at.address);
  const key = pickedBy(at, type)?.key;
  if (GATEWAY.test(type)) return idsIn(instance.valueOf(at.address), key).flatMap(tokensIn);
  return block && TABLE.test(type) ? tokensOf(gatewayOfTable(block), instance, bindingsOf(block, instance, key)) : [];
}

function gatewayOfTable(table: Block): Expression | undefined {
  return (
    argumentOf(table, 'transit_gateway_id')?.value ?? filterValuesOf(table, 'transit-gateway-id')[0]?.elements().first()
  );
}

/** Where values cannot tell, as in a mesh or with no instances, the gateway may be written just as the requester has it. */
function sideAsWritten(source: Source, requester: Block): Side | undefined {
  if (source.kind !== 'resource' || source.at.module !== requester.module) return undefined;
  const block = source.at.module.block(source.at.address);
  const written = GATEWAY.test(source.type)
    ? source.at.source.replace(/\w+$/, 'id')
    : block && TABLE.test(source.type) && gatewayOfTable(block)?.unwrapped.source;

  const holder = GATEWAY.test(source.type) ? source.at.top : block;
  if (!written || (/\b(each|count)\./.test(written) && forEachOf(holder)?.source !== forEachOf(requester)?.source))
    return undefined;
  if (written === requester.attribute('peer_transit_gateway_id')?.value.unwrapped.source) return 'accepting';
  return written === requester.attribute('transit_gateway_id')?.value.unwrapped.source ? 'requesting' : undefined;
}

function idsIn(value: Value, key: string | undefined): Value[] {
  if (value.kind === 'unknown')
    return [value.attribute?.('id') ?? (value.element ? idsIn(value.element, key) : value)].flat();
  const entries = 'entries' in value ? [...value.entries] : 'elements' in value ? [...value.elements.entries()] : [];
  const picked = entries.filter(([each]) => JSON.stringify(each) === key);
  return (picked.length > 0 ? picked : entries).flatMap(([, each]) => idsIn(each, undefined));
}

function tokensOf(
  id: Expression | undefined,
  instance: ModuleInstance,
  all: readonly (Bindings | undefined)[],
): Token[] {
  return id ? all.flatMap((bindings) => tokensIn(instance.evaluate(id.syntax, bindings))) : [];
}

/** The evaluator makes one origin for each attribute of each instance, which every reader of that attribute shares. */
function tokensIn(id: Value): Token[] {
  if (id.kind === 'string') return [id.value];
  return originsOf([id.marks]).flatMap((origin): Token[] => {
    if (origin.kind === 'resource' || origin.kind === 'data') return origin.description.endsWith('.id') ? [origin] : [];
    return ['unset', 'caller', 'undeclared', 'remote-module'].includes(origin.kind) ? [origin.description] : [];
  });
}
