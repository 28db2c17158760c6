// The lists that some widely used registry modules return, for where their code is not installed or does not show it.
// Each fact was read from the source of the releases named.

/** An output that holds one attribute of each instance of a resource, in the order of the instances. */
export interface ListOutput {
  /** The resource's address inside the module. */
  readonly resource: string;
  readonly attribute: string;
  /** Whether the attribute is known only after apply. If not, an argument of the call gives it. */
  readonly isGenerated: boolean;
  /**
   * The outputs whose elements at the same position, together, name an instance for every input. There are none where
   * the module counts the resource by a number, so that an instance has nothing but its position.
   */
  readonly namedBy: readonly string[];
  /** A word for such a name. */
  readonly noun: string;
}

export interface KnownModule {
  /** Its address in the registry, and its repository on GitHub. */
  readonly address: string;
  readonly repository: string;
  /** The arguments that decide which instances there are, and their names. */
  readonly decidedBy: RegExp;
  /** The arguments with which these facts do not hold. */
  readonly unless: RegExp;
  readonly outputs: ReadonlyMap<string, ListOutput>;
}

function made(resource: string, attribute: string, namedBy: readonly string[] = [], noun = 'index'): ListOutput {
  return { resource, attribute, isGenerated: true, namedBy, noun };
}

function given(resource: string, attribute: string): ListOutput {
  return { ...made(resource, attribute), isGenerated: false };
}

type Outputs = [name: string, output: ListOutput][];

/** A zone may hold several subnets of one tier, so it is the range that names a subnet. */
function vpcSubnets(tier: string): Outputs {
  const [resource, ranges] = [`aws_subnet.${tier}`, `${tier}_subnets_cidr_blocks`];
  return [
    [`${tier}_subnets`, made(resource, 'id', [ranges], 'cidr')],
    [`${tier}_subnet_arns`, made(resource, 'arn', [ranges], 'cidr')],
    [ranges, given(resource, 'cidr_block')],
  ];
}

const GOOGLE_SUBNET = 'module.subnets.google_compute_subnetwork.subnetwork';
const GOOGLE_NAMES = ['subnets_regions', 'subnets_names'];

const MODULES: readonly KnownModule[] = [
  // Releases 2 to 6. The route tables of the other tiers are left out, since those outputs may repeat the private ones.
  {
    address: 'terraform-aws-modules/vpc/aws',
    repository: 'terraform-aws-modules/terraform-aws-vpc',
    decidedBy: /^azs$|_subnets$|_ipv6_prefixes$|^create_|^(enable|single|one)_nat_gateway/,
    unless: /_ipv6_native$/,
    outputs: new Map([
      ...['public', 'private', 'database', 'elasticache', 'redshift', 'intra', 'outpost'].flatMap(vpcSubnets),
      ['public_route_table_ids', made('aws_route_table.public', 'id')],
      ['private_route_table_ids', made('aws_route_table.private', 'id')],
      ['intra_route_table_ids', made('aws_route_table.intra', 'id')],
      ['natgw_ids', made('aws_nat_gateway.this', 'id')],
    ]),
  },
  // Releases 2 to 18.
  {
    address: 'terraform-google-modules/network/google',
    repository: 'terraform-google-modules/terraform-google-network',
    decidedBy: /^subnets$/,
    unless: /^subnets_region$/,
    outputs: new Map([
      ['subnets_ids', made(GOOGLE_SUBNET, 'id', GOOGLE_NAMES, 'subnet')],
      ['subnets_self_links', made(GOOGLE_SUBNET, 'self_link', GOOGLE_NAMES, 'subnet')],
      ['subnets_regions', given(GOOGLE_SUBNET, 'region')],
      ['subnets_names', given(GOOGLE_SUBNET, 'name')],
    ]),
  },
];

/** The module that a `source` names as a whole, by its registry address or its repository. */
export function knownModuleAt(source: string): KnownModule | undefined {
  const address = source.replace(/^registry\.(terraform\.io|opentofu\.org)\//, '');
  const repository = /^(?:git::)?(?:\w+:\/\/)?(?:git@)?github\.com[/:]([^?]+?)(?:\.git)?(?:\?.*)?$/.exec(source)?.[1];
  return MODULES.find((each) => each.address === address || each.repository === repository);
}
