import type { Words } from 'tf-codemod';
import { type AnalyzedBlock, gateOf } from '#analysis';
import { joined } from '../aws/words.js';

/** Each target of a route, with a word for it in a name. */
export const TARGET_WORDS: ReadonlyMap<string, string> = new Map([
  ['gateway_id', 'gateway'],
  ['nat_gateway_id', 'nat'],
  ['transit_gateway_id', 'transit'],
  ['carrier_gateway_id', 'carrier'],
  ['core_network_arn', 'core_network'],
  ['egress_only_gateway_id', 'egress'],
  ['instance_id', 'instance'],
  ['local_gateway_id', 'local_gateway'],
  ['network_interface_id', 'interface'],
  ['odb_network_arn', 'odb'],
  ['vpc_endpoint_id', 'endpoint'],
  ['vpc_peering_connection_id', 'peering'],
]);

export const DEFAULT_ROUTES: ReadonlyMap<unknown, string> = new Map([
  ['0.0.0.0/0', 'default'],
  ['::/0', 'default_ipv6'],
]);

/** A route is named after where it leads, or else after what it goes through. */
export function namesForRoute(words: Words): (string | undefined)[] {
  const route = words.block;
  const destination = route.onlyArgumentIn('destination');
  const literal = destination?.attribute?.value.literal;
  const targetKind = TARGET_WORDS.get(route.onlyArgumentIn('target')?.newName ?? '');
  const [to, through] = [words.ofValue('destination'), words.ofValue('target')];
  const withFamily = (word: string | undefined): (string | undefined)[] =>
    destination?.name === 'ipv6_cidr_block' ? [word, joined(word, 'ipv6')] : [word];

  if (route.isMany) return [DEFAULT_ROUTES.get(literal), ...withFamily(words.ofCollection), through, targetKind];
  const asDefault = DEFAULT_ROUTES.get(literal ?? fixedDestination(route));
  if (asDefault) return [asDefault, joined(asDefault, targetKind), joined(asDefault, through)];
  return [
    ...withFamily(to),
    ...withFamily(through),
    targetKind,
    words.ofLiteral('destination'),
    joined(to, targetKind),
  ];
}

/** The one destination that a route has in every deployment, if it is no secret. */
function fixedDestination(route: AnalyzedBlock): string | undefined {
  const gate = gateOf(route.split.parent.module);
  const iterations = route.inParents.flatMap((each) => each.iterations);
  const [text, ...others] = new Set(iterations.map((iteration) => gate.textOf(route.keyIn(iteration))));
  return others.length === 0 ? text : undefined;
}
