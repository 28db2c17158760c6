import type { Attribute, Expression, Refusal } from 'tf-codemod';
import { isRefusal } from '#analysis';
import { isBlankLiteral } from './expressions.js';
import { ID_KINDS, type IdKind, kindOf } from './id-kinds.js';
import { arriving, rightName } from './misfiled.js';
import { type Source, sourcesOf } from './sources.js';
import type { Path } from './value-paths.js';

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

export const argumentFor = (source: Source): string | undefined => ARGUMENTS.get(kindOf(source));

/** The ids at `path` in a value that get to the argument `name`, and belong under another. */
export function misfiledUnder(name: string, value: Expression, path: Path = []): readonly Source[] {
  const wrong = sourcesOf(value, path).filter((source) => (argumentFor(source) ?? name) !== name);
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
    (node): node is Attribute => node !== attribute && node.syntax.kind === attribute.syntax.kind,
  );
}

function nameByValue(attribute: Attribute): string | Refusal {
  return TARGET_ARGUMENTS.has(attribute.name) ? rightName(attribute, [], argumentFor) : attribute.name;
}
