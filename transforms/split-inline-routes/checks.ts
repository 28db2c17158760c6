// The inline routes that `aws_route` cannot stand for as they are.
import type { Refusal } from 'tf-codemod';
import { type AnalyzedBlock, ANY, fileAndLine, isRefusal } from '#analysis';
import { rootsBelowAws } from '../aws/aws-release.js';
import { kindOf } from '../aws/id-kinds.js';
import { refileAtSource } from '../aws/passed-routes.js';
import {
  misfiledUnder,
  REJECTED_DESTINATIONS,
  rejectedPair,
  routeTargetName,
  TARGET_ARGUMENTS,
} from '../aws/route-targets.js';
import { localRoute } from './local-route.js';

export function prepareRoute(route: AnalyzedBlock): Refusal | undefined {
  const misfiled = refileTargets(route);
  if (misfiled) return misfiled;
  const target = route.onlyArgumentIn('target');
  if (target?.attribute?.value.literal !== 'local')
    return localRoute(route) ?? omitInstanceId(route) ?? rejectedDestination(route) ?? misfiledInList(route);
  route.drop(target);
  route.split.change.note('The route to "local" is dropped: AWS keeps that route by itself.');
  return undefined;
}

/** Puts each target under the argument for its kind of id. One that is misfiled in the data is put right there. */
function refileTargets(route: AnalyzedBlock): Refusal | undefined {
  for (const target of route.argumentsIn('target')) {
    const name = target.attribute && routeTargetName(target.attribute);
    if (!target.attribute || name === target.name) continue;
    if (isRefusal(name)) {
      const refile = refileAtSource(target.attribute);
      if (!refile) return name;
      refile();
      route.refile(target);
    } else route.refile(target, name);
  }
  return undefined;
}

/** The objects of a list that is made elsewhere may have other readers, so their keys are not renamed here. */
function misfiledInList({ written: { loop, body, node } }: AnalyzedBlock): Refusal | undefined {
  if (body || !loop) return undefined;
  for (const name of TARGET_ARGUMENTS) {
    const [source] = misfiledUnder(name, loop.collection, [ANY, name]);
    if (!source) continue;
    return {
      code: 'misfiled-target',
      reason: `The list at ${fileAndLine(node)} gets ${kindOf(source)?.name} under ${name}, so its import would plan an update.`,
      hint: 'Give that route its own kind of argument where the list is made, and run again.',
      at: source.at,
    };
  }
  return undefined;
}

/**
 * From version 5 of the provider, a default table ignores `instance_id`, an ordinary one drops it from the objects of a
 * list, and `aws_route` rejects it. It is left out if no route needs it.
 */
function omitInstanceId(route: AnalyzedBlock): Refusal | undefined {
  const { parent: table, change } = route.split;
  const targets = route.argumentsIn('target');
  const instanceId = targets.find(({ name }) => name === 'instance_id');
  // A block of an ordinary table that has it is valid only before version 5.
  if (!instanceId || (table.type === 'aws_route_table' && instanceId.attribute?.kind === 'attribute')) return undefined;
  const oldRoots = rootsBelowAws('5.0', table.module);
  if (oldRoots === 'all') return undefined;
  const isSet = route.iterations().some((each) => route.surelySet('target', each).includes(instanceId));
  // Where some roots still have version 4, it is a real target there, and no one aws_route suits them all.
  if (isSet || targets.length === 1 || oldRoots === 'some') {
    return {
      code: 'instance-target',
      reason: 'A route has an instance_id, which aws_route does not take from version 5 of the provider.',
      hint: "Set network_interface_id to the instance's primary_network_interface_id, or hold the provider below 5.0 in every root, and run again.",
      at: instanceId.attribute ?? route.written.node,
    };
  }
  route.omit(instanceId);
  change.note('instance_id is dropped: from version 5 of the provider it has no effect.');
  return undefined;
}

/** A route with several targets or destinations is refused for that, so only the others are looked at. */
function rejectedDestination(route: AnalyzedBlock): Refusal | undefined {
  for (const iteration of route.iterations()) {
    const [target, destination] = ['target', 'destination'].map((group) => {
      const [only, other] = route.surelySet(group, iteration);
      return other ? undefined : only?.newName;
    });
    if (target && destination && REJECTED_DESTINATIONS.get(target) === destination)
      return rejectedPair(target, route.written.node);
  }
  return undefined;
}
