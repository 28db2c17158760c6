// A table that ignores changes to its routes may hold other routes than its code says.
import { type Block, type Fragment, hcl, type Refusal } from 'tf-codemod';
import { attributeOf, joinAddress, multilineList, textOf, type Value, whereIs } from '#analysis';
import { rootsBelowAws } from '../aws/aws-release.js';
import { TARGET_ARGUMENTS } from '../aws/route-targets.js';
import { type Arguments, destinationOf } from './arguments.js';
import type { Study } from './study.js';
import { passesOf } from './turns.js';

/** A release that has each of the newer targets. `ignore_changes` rejects a name that the provider lacks. */
const NEWER_TARGETS: ReadonlyMap<string, string> = new Map([
  ['carrier_gateway_id', '4.0'],
  ['core_network_arn', '5.0'],
  ['local_gateway_id', '4.0'],
  ['vpc_endpoint_id', '4.0'],
]);

/**
 * The `ignore_changes` that leaves a route's target alone. It names every target, since a failover may switch to another
 * kind. `all` would also keep the route from following a table that is replaced.
 */
export function ignoringTargets(table: Block, { targets }: Arguments): Fragment {
  const available = [...TARGET_ARGUMENTS, ...NEWER_TARGETS.keys()].filter((name) => {
    const since = NEWER_TARGETS.get(name);
    return since === undefined || rootsBelowAws(since, table.module) === 'none';
  });
  const names = [...new Set([...available, ...targets.map(({ newName }) => newName)])].sort();
  return hcl`ignore_changes = ${multilineList(names.map((name) => hcl.raw(name)))}`;
}

/** A route that came into the code after the table was made was never created, so its import would fail. */
export function neverCreated(table: Block, { route, args }: Study): Refusal | undefined {
  const deployed = table.module.instances.flatMap((instance) => instance.deployed ?? []);
  for (const { instance, key, turns } of passesOf(route, table, deployed)) {
    const state = instance.deployment?.state;
    const stored = state?.resource(joinAddress(instance.address ?? '', table.address)).get(key);
    const routes = stored && state?.attribute(stored, 'route');
    if (!routes || !('elements' in routes)) continue;
    const textsIn = (each: Value): (string | undefined)[] =>
      args.destinations.map(({ name }) => textOf(attributeOf(each, name) ?? each));
    const present = new Set(routes.elements.flatMap(textsIn));
    // One IPv6 range has many spellings, so a text that state lacks shows nothing.
    const isMissing = (text: string | undefined): boolean =>
      text !== undefined && !text.includes(':') && !present.has(text);
    if (!turns.some((turn) => isMissing(textOf(destinationOf(args, turn))))) continue;
    return {
      code: 'state-disagrees',
      reason: `The table ignores changes to its routes, and its state${whereIs(instance)} lacks one that this code makes, so there is nothing to import.`,
      hint: 'Take that route out of the code, run again, and add it as an aws_route afterwards.',
      at: route.node,
    };
  }
  return undefined;
}
