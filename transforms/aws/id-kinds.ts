import type { Source } from '#analysis';

/** One kind of AWS id. */
export interface IdKind {
  /** For a sentence: "a NAT gateway's id". */
  readonly name: string;
  /** What a literal of this kind looks like. */
  readonly literal?: RegExp;
  /**
   * `TYPE.ATTRIBUTE` for each attribute that holds one, of a resource and of the data source of the same type, or after
   * `data.` of that alone. `aws_*` stands for every type, where the provider gives the attribute one meaning throughout.
   */
  readonly madeBy: readonly string[];
}

export const ID_KINDS = {
  internetGateway: {
    name: "an internet gateway's id",
    literal: /^igw-/,
    madeBy: [
      'aws_internet_gateway.id',
      'aws_internet_gateway.internet_gateway_id',
      'aws_internet_gateway_attachment.internet_gateway_id',
    ],
  },
  vpnGateway: {
    name: "a VPN gateway's id",
    literal: /^vgw-/,
    madeBy: ['aws_vpn_gateway.id', 'aws_vpn_gateway_attachment.vpn_gateway_id'],
  },
  localRoute: { name: 'the target "local"', literal: /^local$/, madeBy: [] },
  natGateway: {
    name: "a NAT gateway's id",
    literal: /^nat-/,
    madeBy: ['aws_nat_gateway.id', 'aws_nat_gateways.ids', 'aws_*.nat_gateway_id'],
  },
  egressOnlyGateway: {
    name: "an egress-only gateway's id",
    literal: /^eigw-/,
    madeBy: ['aws_egress_only_internet_gateway.id'],
  },
  transitGateway: {
    name: "a transit gateway's id",
    literal: /^tgw-(?!attach-|rtb-)/,
    madeBy: ['aws_ec2_transit_gateway.id', 'aws_*.transit_gateway_id', 'aws_*.peer_transit_gateway_id'],
  },
  peeringConnection: {
    name: "a VPC peering connection's id",
    literal: /^pcx-/,
    madeBy: [
      'aws_vpc_peering_connection.id',
      'aws_vpc_peering_connections.ids',
      'aws_vpc_peering_connection_accepter.id',
      'aws_*.vpc_peering_connection_id',
    ],
  },
  vpcEndpoint: {
    name: "a VPC endpoint's id",
    literal: /^vpce-(?!svc-)/,
    madeBy: [
      'aws_vpc_endpoint.id',
      'aws_*.vpc_endpoint_id',
      'aws_networkfirewall_firewall.firewall_status.sync_states.attachment.endpoint_id',
    ],
  },
  networkInterface: {
    name: "a network interface's id",
    literal: /^eni-/,
    madeBy: [
      'aws_network_interface.id',
      'aws_network_interfaces.ids',
      'aws_*.primary_network_interface_id',
      'aws_*.network_interface_id',
    ],
  },
  carrierGateway: { name: "a carrier gateway's id", literal: /^cagw-/, madeBy: ['aws_ec2_carrier_gateway.id'] },
  localGateway: {
    name: "a local gateway's id",
    literal: /^lgw-(?!rtb-|vif-)/,
    madeBy: ['aws_ec2_local_gateway.id', 'aws_ec2_local_gateways.ids'],
  },
  securityGroup: {
    name: "a security group's id",
    // AWS forbids a group's name to start like this.
    literal: /^sg-/,
    madeBy: [
      'aws_security_group.id',
      'aws_security_groups.ids',
      'aws_default_security_group.id',
      'aws_vpc.default_security_group_id',
      'aws_default_vpc.default_security_group_id',
      'aws_*.security_group_id',
      'aws_*.vpc_security_group_ids',
      'aws_eks_cluster.vpc_config.cluster_security_group_id',
    ],
  },
  securityGroupName: {
    name: "a security group's name",
    madeBy: ['aws_security_group.name', 'aws_default_security_group.name'],
  },
  kmsKeyId: {
    name: "a KMS key's id",
    literal: /^(mrk-[\da-f]{32}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})$/,
    madeBy: ['aws_kms_key', 'aws_kms_replica_key', 'aws_kms_external_key', 'aws_kms_replica_external_key']
      .flatMap((type) => [`${type}.id`, `${type}.key_id`])
      .concat('aws_kms_alias.target_key_id'),
  },
  kmsAlias: {
    name: 'a KMS alias',
    literal: /^(arn:[\w-]+:kms:[^:]*:\d*:)?alias\//,
    madeBy: ['aws_kms_alias.arn', 'aws_kms_alias.id', 'aws_kms_alias.name'],
  },
  defaultEbsKey: {
    name: "the account's default key, which may be an alias,",
    // The resource of this type holds the ARN that it is given.
    madeBy: ['data.aws_ebs_default_kms_key.key_arn'],
  },
} as const satisfies Record<string, IdKind>;

const ALL: readonly IdKind[] = Object.values(ID_KINDS);
const BY_MAKER = new Map(ALL.flatMap((kind) => kind.madeBy.map((maker) => [maker, kind] as const)));

/** Undefined if the source does not show it. A name that users chose never counts: only what makes the id, or how it starts. */
export function kindOf(source: Source): IdKind | undefined {
  if (source.kind === 'text') return ALL.find(({ literal }) => literal?.test(source.text));
  if (source.kind !== 'resource') return undefined;
  const type = source.type.replace(/^data\./, '');
  const makers = type.startsWith('aws_') ? [source.type, type, 'aws_*'] : [];
  return makers.map((maker) => BY_MAKER.get(`${maker}.${source.attribute}`)).find(Boolean);
}
