// The facts of the AWS provider that turn a table's `route` into an `aws_route`.
import { type Block, type Extraction, hcl } from 'tf-codemod';
import { rootsBelowAws } from '../aws/aws-release.js';
import { withRegion } from '../aws/provider.js';
import { DESTINATIONS, TARGET_ARGUMENTS } from '../aws/route-targets.js';
import { prepareRoute } from './checks.js';
import { namesForRoute, TARGET_WORDS } from './names.js';

export const TABLE_TYPES = ['aws_route_table', 'aws_default_route_table'];

/** A release that has each of the newer targets. `ignore_changes` rejects a name that the provider lacks. */
const NEWER_TARGETS: ReadonlyMap<string, string> = new Map([
  ['carrier_gateway_id', '4.0'],
  ['core_network_arn', '5.0'],
  ['local_gateway_id', '4.0'],
  ['vpc_endpoint_id', '4.0'],
]);

export function awsRoute(table: Block): Extraction {
  return {
    type: 'aws_route',
    parent: { route_table_id: 'id' },
    key: 'destination',
    oneOf: { destination: [...DESTINATIONS.keys()], target: [...TARGET_WORDS.keys()] },
    rename: Object.fromEntries(DESTINATIONS),
    inherit: ['region', 'timeouts'],
    // These put something of their own into a table, and have no use for its other routes.
    needOnlyParent: [
      ...TABLE_TYPES,
      'aws_ec2_tag',
      'aws_vpc_endpoint',
      'aws_vpc_endpoint_route_table_association',
      'aws_vpn_gateway_route_propagation',
    ],
    importId: (route) => withRegion(table, route, hcl.string`${route.parent('id')}_${route.value('destination')}`),
    prepare: prepareRoute,
    names: namesForRoute,
    // A failover may switch a route to any other kind of target.
    ignorable: () =>
      [...TARGET_ARGUMENTS, ...NEWER_TARGETS.keys()].filter((name) => {
        const since = NEWER_TARGETS.get(name);
        return since === undefined || rootsBelowAws(since, table.module) === 'none';
      }),
  };
}
