import type { Attribute, Expression, Node, Refusal } from 'tf-codemod';
import { arriving, isBlankLiteral, isRefusal, type Path, type Source, decidingSourcesOf } from '#analysis';
import { ID_KINDS, type IdKind, kindOf } from './id-kinds.js';
import { rightName } from './misfiled.js';

/** The argument of a route that takes each kind of id. AWS accepts some under another, and reports them under this. */
const ARGUMENTS = new Map<IdKind | undefined, string>([
  [ID_KINDS.internetGateway, 'gateway_id'],
  [ID_KINDS.vpnGateway, 'gateway_id'],
  [ID_KINDS.localRoute, 'gateway_id'],
  [ID_KINDS.natGateway, 'nat_gateway_id'],
  [ID_KINDS.egressOnlyGateway, 'egress_only_gateway_id'],
  [ID_KINDS.transitGateway, 'transit_gateway_id'],
  [ID_KINDS.peeringConnection, 'vpc_peering_connection_id'],
  [ID_KINDS.vpcEndpoint, 'vpc_endpoint_id'],
  [ID_KINDS.networkInterface, 'network_interface_id'],
  [ID_KINDS.carrierGateway, 'carrier_gateway_id'],
  [ID_KINDS.localGateway, 'local_gateway_id'],
]);

/** The arguments of a route whose kinds of id are known. */
export const TARGET_ARGUMENTS: ReadonlySet<string> = new Set(ARGUMENTS.values());

/** The name that each destination of an inline route has on `aws_route`. */
export const DESTINATIONS: ReadonlyMap<string, string> = new Map([
  ['cidr_block', 'destination_cidr_block'],
  ['ipv6_cidr_block', 'destination_ipv6_cidr_block'],
  ['destination_prefix_list_id', 'destination_prefix_list_id'],
]);

/** For some targets, the destination that `aws_route` rejects beside them. */
export const REJECTED_DESTINATIONS: ReadonlyMap<string, string> = new Map([
  ['vpc_endpoint_id', 'destination_prefix_list_id'],
  ['egress_only_gateway_id', 'destination_cidr_block'],
  ['carrier_gateway_id', 'destination_ipv6_cidr_block'],
]);

/** The refusal of a route that has one of those pairs. */
export function rejectedPair(target: string, at: Node): Refusal {
  if (target === 'vpc_endpoint_id') {
    return {
      code: 'endpoint-route',
      reason:
        'A route sends a prefix list to a VPC endpoint. Such a route belongs to the endpoint, and aws_route rejects it.',
      hint: 'Attach the endpoint with aws_vpc_endpoint_route_table_association, delete this route, and run again.',
      at,
    };
  }
  return {
    code: 'malformed-route',
    reason: `The target of a route belongs under ${target}, which aws_route rejects beside ${REJECTED_DESTINATIONS.get(target)}.`,
    hint: 'Give the route a destination of the other IP version, or another target, and run again.',
    at,
  };
}

export const argumentFor = (source: Source): string | undefined => ARGUMENTS.get(kindOf(source));

/** The ids at `path` in a value that get to the argument `name`, and belong under another. */
export function misfiledUnder(name: string, value: Expression, path: Path = []): readonly Source[] {
  const wrong = decidingSourcesOf(value, path).filter((source) => (argumentFor(source) ?? name) !== name);
  return arriving(value, path, wrong);
}

/**
 * The name that an argument of a route should have: its own if that is right, if the kind of its value is unknown, or if
 * it is no target. A neighbour that has the new name is then either renamed too or a literal null or "", and is the
 * caller's to drop or to give the old name.
 */
export function routeTargetName(attribute: Attribute): string | Refusal {
  const name = nameByValue(attribute);
  if (isRefusal(name) || name === attribute.name) return name;
  const rival = neighboursOf(attribute).find((other) => {
    const wanted = nameByValue(other);
    return (isRefusal(wanted) ? other.name : wanted) === name && !isUnset(other);
  });
  if (!rival) return name;
  return {
    code: 'two-targets',
    reason: `The value of ${attribute.name} belongs under ${name}, and ${rival.name} on line ${rival.line} is there for that too.`,
    hint: `Give the id to what ${rival.name} reads, or join the two into one ${name}.`,
    at: attribute,
  };
}

export function isUnset({ value }: Attribute): boolean {
  return isBlankLiteral(value);
}

/** The other arguments of the same block or object. */
export function neighboursOf(attribute: Attribute): Attribute[] {
  return (attribute.parent?.children ?? []).filter(
    (node): node is Attribute => node !== attribute && node.kind === attribute.kind,
  );
}

function nameByValue(attribute: Attribute): string | Refusal {
  return TARGET_ARGUMENTS.has(attribute.name) ? rightName(attribute, [], argumentFor) : attribute.name;
}
