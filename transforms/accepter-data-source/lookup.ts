import { type Block, type Fragment, hcl } from 'tf-codemod';
import { enabledOf, instanceCode, lifecycleWith, type PickedInstance, repetitionOf } from '#analysis';
import { LOOKUP } from './names.js';

/** Code for the ids of the two gateways of a peering. */
export interface Gateways {
  readonly accepting: Fragment;
  readonly requesting: Fragment;
}

/** A deleted attachment stays listed for a while, and one that is pending today is available tomorrow. */
const LIVE_STATES = ['pendingAcceptance', 'pending', 'available', 'modifying'];

export const WHY_LOOKUP = hcl.raw(
  '# Within one region the peer gateway has an attachment of its own, and only that can be accepted.',
);

export function gatewaysOf(requester: PickedInstance): Gateways {
  return {
    accepting: instanceCode(requester, 'peer_transit_gateway_id'),
    requesting: instanceCode(requester, 'transit_gateway_id'),
  };
}

/** The values of the filters that find the accepter's attachment and no other: two gateways can peer only once. */
export function filterValues({ accepting, requesting }: Gateways): Map<string, Fragment> {
  return new Map([
    ['transit-gateway-id', hcl`[${accepting}]`],
    ['resource-id', hcl`[${requesting}]`],
    ['resource-type', hcl`["peering"]`],
    ['state', hcl`[${LIVE_STATES}]`],
  ]);
}

export function filterBlock(name: string, values: Fragment): Fragment {
  return hcl.body`filter {
      name = ${name}
      values = ${values}
    }`;
}

/** The body of a block with the accepter's instances, and with these of its arguments. Each part is a paragraph. */
export function bodyBeside(
  accepter: Block,
  copied: readonly string[],
  parts: readonly (Fragment | undefined)[],
): Fragment {
  const copies = [repetitionOf(accepter), ...copied.map((name) => accepter.attribute(name))].flatMap((argument) =>
    argument ? hcl`${hcl.raw(argument.name)} = ${argument.value}` : [],
  );
  const enabled = enabledOf(accepter);
  const lifecycle = lifecycleWith(enabled && hcl`enabled = ${enabled.value}`);
  return hcl.join([copies.length > 0 ? hcl.body`${copies}` : undefined, ...parts, lifecycle], '\n\n');
}

export function dataBeside(accepter: Block, type: string, name: string, parts: (Fragment | undefined)[]): Fragment {
  return hcl.body`data ${type} ${name} {
      ${bodyBeside(accepter, ['provider', 'region'], parts)}
    }`;
}

export function lookupBeside(accepter: Block, name: string, gateways: Gateways, waitsFor?: string): Fragment {
  const filters = [...filterValues(gateways)].map(([filter, values]) => filterBlock(filter, values));
  const dependsOn = waitsFor === undefined ? undefined : hcl`depends_on = [${hcl.raw(waitsFor)}]`;
  return hcl.body`${WHY_LOOKUP}
    ${dataBeside(accepter, LOOKUP, name, [...filters, dependsOn])}`;
}
