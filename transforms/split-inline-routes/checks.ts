import type { Block, Node, Refusal } from 'tf-codemod';
import {
  type ast,
  attributeReads,
  type Bindings,
  deepMarks,
  keysTimingOf,
  type ModuleInstance,
  notKnown,
  originsOf,
  rootOf,
  textOf,
  timingOf,
  typeOf,
  type Value,
} from '#analysis';
import { kindOf } from '../shared/id-kinds.js';
import { misfiledUnder, TARGET_ARGUMENTS } from '../shared/route-targets.js';
import { ANY } from '../shared/value-paths.js';
import { fileAndLine } from '../shared/wording.js';
import { type Argument, type Arguments, destinationOf, valueOf } from './arguments.js';
import { isBlank } from './blanks.js';
import type { Gate } from './gates.js';
import { type Route, usesOf } from './routes.js';
import type { Pass, Turn } from './turns.js';

/** After the split a table learns of its routes only at the next refresh, so what reads them would be an apply behind. */
export function routesAreRead(table: Block): Refusal | undefined {
  const readers = [...table.references()].flatMap((each) => attributeReads(each).names.get('route') ?? []);
  const at = readers[0] ?? usesOf(table, 'self', 'route')[0]?.node;
  return (
    at && {
      code: 'routes-are-read',
      reason: `${at.top?.address ?? at.file.path} reads the routes of ${table.address}. After the split that attribute shows a change only at the next refresh, and nothing on a first apply.`,
      hint: 'Make it read the values that the routes are made from, and run again.',
      at,
    }
  );
}

/** A route that only names the one that AWS gives every table. `aws_route` cannot create that, and need not. */
export function isLocalRoute({ targets }: Arguments): boolean {
  return targets.length === 1 && targets[0]?.attribute?.value.literal === 'local';
}

/**
 * An `instance_id` that `aws_route` would reject and no route needs: a default table ignores it, and a list that is
 * made elsewhere may only carry it along, blank.
 */
export function ignoredInstanceId(table: Block, { targets }: Arguments, turns: readonly Turn[]): Argument | undefined {
  const argument = targets.find(({ name }) => name === 'instance_id');
  if (!argument || table.type === 'aws_default_route_table') return argument;
  const isUnused = !argument.attribute && turns.length > 0 && turns.every((turn) => isBlank(valueOf(argument, turn)));
  return isUnused ? argument : undefined;
}

/** Why some route that this code makes cannot be an `aws_route`. */
export function inexpressible(
  table: Block,
  route: Route,
  args: Arguments,
  turns: readonly Turn[],
): Refusal | undefined {
  const all = [...args.destinations, ...args.targets];
  const valueIn = (turn: Turn, name: string): Value | undefined => {
    const argument = all.find(({ newName }) => newName === name);
    const value = argument && valueOf(argument, turn);
    return value && !isBlank(value) ? value : undefined;
  };
  // A value that is chosen by data which we lack says nothing of what is set.
  const isSurelySet = (turn: Turn, name: string, rivals: readonly Argument[]): boolean => {
    const value = valueIn(turn, name);
    if (!value || value.kind !== 'unknown' || rivals.length === 1) return value !== undefined;
    return (
      !turn.standsForAll && originsOf([deepMarks(value)]).every(({ kind }) => /^(resource|given|default)$/.test(kind))
    );
  };
  const at = route.node;
  const instanceId = ignoredInstanceId(table, args, turns);
  for (const turn of turns) {
    const gateway = valueIn(turn, 'gateway_id');
    if ((gateway && textOf(gateway) === 'local') || isToOwnVpc(table, args, turn)) return localRoute(at);
    if (
      isSurelySet(turn, 'destination_prefix_list_id', args.destinations) &&
      isSurelySet(turn, 'vpc_endpoint_id', args.targets)
    ) {
      return {
        code: 'endpoint-route',
        reason:
          'A route sends a prefix list to a VPC endpoint. Such a route belongs to the endpoint, and aws_route rejects it.',
        hint: 'Attach the endpoint with aws_vpc_endpoint_route_table_association, delete this route, and run again.',
        at,
      };
    }
    if (
      instanceId &&
      valueIn(turn, 'instance_id') &&
      (args.targets.length === 1 || isSurelySet(turn, 'instance_id', args.targets))
    ) {
      return {
        code: 'instance-target',
        reason: 'A route has an instance_id, which aws_route does not take from version 5 of the provider.',
        hint: "Set network_interface_id to the instance's primary_network_interface_id, and run again.",
        at: instanceId.attribute ?? at,
      };
    }
  }
  return route.body ? undefined : misfiledInList(route);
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

function isToOwnVpc(table: Block, args: Arguments, turn: Turn): boolean {
  const owner = (table.attribute('vpc_id') ?? table.attribute('default_route_table_id'))?.value;
  const vpc = owner && vpcOf(turn.instance, owner.unwrapped.syntax, turn.bindings);
  if (!vpc) return false;
  const destination = destinationOf(args, turn);
  return ['cidr_block', 'ipv6_cidr_block'].some((name) => {
    const range = vpc(name);
    if (range.kind === 'string') return range.value === textOf(destination);
    // An attribute that we do not know is still the same value wherever it is read.
    return range === destination;
  });
}

/** The attributes of the VPC that an expression takes an id from, through the variables that pass it down. */
function vpcOf(
  instance: ModuleInstance,
  id: ast.Expression,
  bindings: Bindings,
): ((name: string) => Value) | undefined {
  const last = id.kind === 'traversal' ? id.steps.at(-1) : undefined;
  if (id.kind !== 'traversal' || last?.kind !== 'attribute-step') return undefined;
  const [first] = id.steps;
  const type = rootOf(id) === 'data' && first?.kind === 'attribute-step' ? first.name : rootOf(id);
  if (type === 'aws_vpc' || type === 'aws_default_vpc')
    return (name) => instance.evaluate({ ...id, steps: id.steps.with(-1, { ...last, name }) }, bindings);
  const { link } = instance;
  const passed =
    type === 'var' && first === last ? link?.parent.module.argument(link.call.address, last.name) : undefined;
  return passed && link && vpcOf(link.parent, passed.syntax.value, link.bindings);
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
