// AWS gives every table a route for its VPC's own range. A table may name that route or give it another target, and
// `aws_route` cannot create it.
import type { Refusal } from 'tf-codemod';
import {
  type AnalyzedBlock,
  attributeBehind,
  attributeBeside,
  compareValues,
  type Iteration,
  textOf,
  type Value,
  onlyFlag,
} from '#analysis';
import { DEFAULT_ROUTES } from './names.js';

/** The attributes that hold a VPC's ids and its ranges, by the kind of block that has them. */
const VPC_ATTRIBUTES = [
  {
    address: /^(data\.)?aws_(default_)?vpc\./,
    ids: ['id', 'default_route_table_id', 'main_route_table_id'],
    ranges: ['cidr_block', 'ipv6_cidr_block'],
  },
  // These are the names that the registry's VPC module gives them.
  { address: /^module\./, ids: ['vpc_id'], ranges: ['vpc_cidr_block', 'vpc_ipv6_cidr_block'] },
];

/** A private range of a size that a VPC can have. */
const VPC_RANGE =
  /^(10|172\.(1[6-9]|2\d|3[01])|192\.168|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\.[\d.]+\/(1[6-9]|2[0-8])$/;

/** The only kinds of target that AWS lets the local route have. */
const LOCAL_TARGETS = ['network_interface_id', 'vpc_endpoint_id', 'nat_gateway_id'];

export function localRoute(route: AnalyzedBlock): Refusal | undefined {
  const { parent: table, change } = route.split;
  if (DEFAULT_ROUTES.has(route.onlyArgumentIn('destination')?.attribute?.value.literal)) return undefined;
  const iterations = route.iterations(table.module.instances.map((instance) => instance.withIdentities));
  const verdicts = iterations.map((iteration) => isLocal(route, iteration));
  const at = route.written.node;
  if (verdicts.includes('yes')) {
    return {
      code: 'local-route',
      reason:
        "A route is the table's local route, for the VPC's own range. aws_route cannot create that, so a new deployment would fail.",
      hint: 'If its target is "local", take it out: AWS keeps it by itself. If it has another target, leave this table inline.',
      at,
    };
  }
  // Only the user can tell the range of a VPC that is made elsewhere.
  if (!verdicts.includes('perhaps') || change.isNamed(table)) return undefined;
  return {
    code: 'local-route',
    reason:
      "A route may be the table's local route with another target, and the tree does not show the range of its VPC. aws_route cannot create that route, so a new deployment would fail.",
    hint: `If its destination is not the VPC's own range, pass --only ${table.address}. If it is, leave this table inline.`,
    flag: onlyFlag(table),
    at,
  };
}

function isLocal(route: AnalyzedBlock, iteration: Iteration): 'yes' | 'no' | 'perhaps' {
  const { parent: table } = route.split;
  const owner = (table.attribute('vpc_id') ?? table.attribute('default_route_table_id'))?.value;
  const destination = route.keyIn(iteration);
  const targets = route.argumentsIn('target').filter((target) => !route.isBlank(target, iteration));
  if (targets.some((target) => textOf(route.valueOf(target, iteration)) === 'local')) return 'yes';
  const ranges = owner && rangesOfVpc(iteration.valueOf(owner), destination);
  if (ranges) return ranges.some((range) => compareValues(range, destination) === 'same') ? 'yes' : 'no';
  const looksLocal =
    VPC_RANGE.test(textOf(destination) ?? '') && targets.some(({ newName }) => LOCAL_TARGETS.includes(newName));
  return looksLocal ? 'perhaps' : 'no';
}

/** The id of a VPC that is looked up may be a plain text, and then only a destination that is read from it leads there. */
function rangesOfVpc(id: Value, destination: Value): Value[] | undefined {
  for (const read of [id, destination].flatMap((value) => attributeBehind(value) ?? [])) {
    const vpc = VPC_ATTRIBUTES.find(({ address }) => address.test(read.address));
    const valuesOf = (names: readonly string[]): Value[] => names.flatMap((name) => attributeBeside(read, name) ?? []);
    if (vpc && valuesOf(vpc.ids).some((each) => compareValues(each, id) === 'same')) return valuesOf(vpc.ranges);
  }
  return undefined;
}
