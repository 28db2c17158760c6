import type { Block, Expression, Node, Refusal } from 'tf-codemod';
import {
  ANY,
  deepMarks,
  keysTimingOf,
  listed,
  notKnown,
  originsOf,
  textOf,
  timingOf,
  typeOf,
  fileAndLine,
} from '#analysis';
import { rootsBelowAws } from '../aws/aws-release.js';
import { kindOf } from '../aws/id-kinds.js';
import { misfiledUnder, REJECTED_DESTINATIONS, rejectedPair, TARGET_ARGUMENTS } from '../aws/route-targets.js';
import { type Argument, type Arguments, valueOf } from './arguments.js';
import { isBlank } from './blanks.js';
import type { Gate } from './gates.js';
import { isToOwnVpc, mayBeToOwnVpc } from './own-vpc.js';
import type { Route } from './routes.js';
import type { Study } from './study.js';
import type { Pass, Turn } from './turns.js';

/** A route that only names the one that AWS gives every table. `aws_route` cannot create that, and need not. */
export function isLocalRoute({ targets }: Arguments): boolean {
  return targets.length === 1 && targets[0]?.attribute?.value.literal === 'local';
}

/**
 * An `instance_id` that has no effect. From version 5 of the provider, a default table ignores it, an ordinary one
 * drops it from the objects of a list, and `aws_route` rejects it.
 */
export function ignoredInstanceId(table: Block, { targets }: Arguments): Argument | undefined {
  const argument = targets.find(({ name }) => name === 'instance_id');
  // A block of an ordinary table that has it is valid only before version 5.
  const showsOldProvider = table.type === 'aws_route_table' && argument?.attribute?.syntax.kind === 'attribute';
  return !argument || showsOldProvider || rootsBelowAws('5.0', table.module) === 'all' ? undefined : argument;
}

/** With OpenTofu's `destroy = false`, a table that leaves the code keeps its routes, while a route that leaves it goes. */
export function keptOnDestroy(table: Block): Refusal | undefined {
  const at = table.blocks('lifecycle').first()?.attribute('destroy');
  if (!at || at.value.literal === true) return undefined;
  return {
    code: 'kept-on-destroy',
    reason:
      'With destroy = false, this table keeps its routes when it is removed or disabled. Split routes would be destroyed then.',
    hint: 'Take that argument out and run again. Then put it back, and on each route that must outlive the table.',
    at,
  };
}

/** Why some route that this code makes cannot be an `aws_route`. */
export function inexpressible(
  table: Block,
  route: Route,
  args: Arguments,
  turns: readonly Turn[],
): Refusal | undefined {
  const at = route.node;
  const instanceId = ignoredInstanceId(table, args);
  const targets = args.targets.filter((each) => each !== instanceId);
  for (const turn of turns) {
    const isLocal = targets.some((each) => each.newName === 'gateway_id' && textOf(valueOf(each, turn)) === 'local');
    if (isLocal || isToOwnVpc(table, args, turn)) return localRoute(at);
    const [destinationsSet, targetsSet] = [surelySet(args.destinations, turn), surelySet(targets, turn)];
    if (destinationsSet.length > 1) return tooMany('destinations', destinationsSet, at);
    if (targetsSet.length > 1) return tooMany('targets', targetsSet, at);
    const [target = ''] = targetsSet;
    if (destinationsSet.some((name) => name === REJECTED_DESTINATIONS.get(target))) return rejectedPair(target, at);
    if (instanceId && surelySet(args.targets, turn).includes('instance_id')) return instanceTarget(instanceId, at);
  }
  // Where some roots still have version 4, it is a real target there, and no one aws_route suits them all.
  if (instanceId && (targets.length === 0 || rootsBelowAws('5.0', table.module) === 'some'))
    return instanceTarget(instanceId, at);
  return route.body ? undefined : misfiledInList(route);
}

/** Of some rivals, the names of those that a route sets. A value that is chosen by data which we lack shows nothing. */
function surelySet(rivals: readonly Argument[], turn: Turn): string[] {
  const isSet = (argument: Argument): boolean => {
    const value = valueOf(argument, turn);
    if (value.kind !== 'unknown' || rivals.length === 1) return !isBlank(value);
    const origins = originsOf([deepMarks(value)]);
    const isOpenChoice = argument.attribute
      ?.find('conditional')
      .some(({ children: [condition] }) =>
        timingOf(turn.instance.evaluate((condition as Expression).syntax, turn.bindings)),
      );
    return !turn.standsForAll && !isOpenChoice && origins.every(({ kind }) => /^(resource|given|default)$/.test(kind));
  };
  return rivals.filter(isSet).map(({ newName }) => newName);
}

function tooMany(what: 'destinations' | 'targets', names: readonly string[], at: Node): Refusal {
  return {
    code: what === 'targets' ? 'two-targets' : 'two-destinations',
    reason: `A route has several ${what}, which would be ${listed(names)}, and aws_route takes just one. The live route has only one of them.`,
    hint:
      what === 'targets'
        ? 'Keep the target that the live route has, and run again.'
        : 'Give each destination a route of its own, apply, and run again.',
    at,
  };
}

function instanceTarget({ attribute }: Argument, route: Node): Refusal {
  return {
    code: 'instance-target',
    reason: 'A route has an instance_id, which aws_route does not take from version 5 of the provider.',
    hint: "Set network_interface_id to the instance's primary_network_interface_id, or hold the provider below 5.0 in every root, and run again.",
    at: attribute ?? route,
  };
}

/** State records which attributes are sensitive, and Terraform plans an update when that alone changes. */
export function sensitiveRoute(
  { node }: Route,
  { destinations, targets }: Arguments,
  passes: readonly Pass[],
): Refusal | undefined {
  const isSensitive = ({ collection, conditions, turns }: Pass): boolean =>
    [collection, ...conditions].some((value) => value?.marks.sensitive) ||
    turns.some((turn) => [...destinations, ...targets].some((each) => deepMarks(valueOf(each, turn)).sensitive));
  if (!passes.some(isSensitive)) return undefined;
  return {
    code: 'sensitive-route',
    reason:
      'A route holds a sensitive value. The plan would update the table and the imported route, since state marks other attributes as sensitive afterwards.',
    hint: 'If the value is no secret, wrap it in nonsensitive(), apply that, and run again.',
    at: node,
  };
}

/** Two routes that are always there and have one destination would import one object twice. */
export function duplicateDestination(at: Node): Refusal {
  return {
    code: 'duplicate-destination',
    reason: 'The table has two routes to one destination, and only one aws_route can own it.',
    hint: 'Remove one of them, and run again.',
    at,
  };
}

/** Only the user can tell the range of a VPC that is made elsewhere. */
export function possiblyLocal(table: Block, { route, args, passes }: Study): Refusal | undefined {
  if (!passes.some(({ turns }) => turns.some((turn) => mayBeToOwnVpc(table, args, turn)))) return undefined;
  return {
    code: 'local-route',
    reason:
      "A route may be the table's local route with another target, and the tree does not show the range of its VPC. aws_route cannot create that route, so a new deployment would fail.",
    hint: `If its destination is not the VPC's own range, pass --only ${table.address}. If it is, leave this table inline.`,
    at: route.node,
  };
}

function localRoute(at: Node): Refusal {
  return {
    code: 'local-route',
    reason:
      "A route is the table's local route, for the VPC's own range. aws_route cannot create that, so a new deployment would fail.",
    hint: 'If its target is "local", take it out: AWS keeps it by itself. If it has another target, leave this table inline.',
    at,
  };
}

/** The objects of a list that is made elsewhere may have other readers, so their keys are not renamed here. */
function misfiledInList({ loop, node }: Route): Refusal | undefined {
  for (const name of TARGET_ARGUMENTS) {
    const [source] = loop ? misfiledUnder(name, loop.collection, [ANY, name]) : [];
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

/** A dynamic block may wait for the apply to learn which routes there are, and a resource may not. */
export function unplannable(
  table: Block,
  { node, loop }: Route,
  gate: Gate | undefined,
  passes: readonly Pass[],
): Refusal | undefined {
  // A gate around one written element rests on its condition alone, also if that element makes a set unknown.
  const isWritten = loop && gate && gate.test?.node !== loop.collection.unwrapped;
  for (const { instance, bindings, collection, conditions } of passes) {
    const own = isWritten ? gate.test && instance.evaluate(gate.test.node.syntax, bindings) : collection;
    for (const value of [...(own ? [own] : []), ...conditions]) {
      const timing = value === collection ? keysTimingOf(value) : timingOf(value);
      const marks = typeOf(value).kind === 'set' || value.kind === 'unknown' ? deepMarks(value) : value.marks;
      if (timing && timing !== 'plan')
        return { ...notKnown(table.module, instance, 'the set of routes', timing, marks), at: node };
    }
  }
  return undefined;
}
