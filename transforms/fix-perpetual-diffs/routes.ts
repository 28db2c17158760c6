import type { Attribute, Block, Change, Expression, Refusal } from 'tf-codemod';
import {
  carryIgnoring,
  describeSource,
  expectUpdateAt,
  expressionsBehind,
  factsOf,
  FLAT,
  ignoresWhole,
  isRefusal,
  localValue,
  type Source,
  textOf,
  type Value,
  valuesOf,
} from '#analysis';
import { kindOf } from '../aws/id-kinds.js';
import { refileAtSource } from '../aws/passed-routes.js';
import {
  argumentFor,
  DESTINATIONS,
  isUnset,
  misfiledUnder,
  neighboursOf,
  REJECTED_DESTINATIONS,
  rejectedPair,
  routeTargetName,
  TARGET_ARGUMENTS,
} from '../aws/route-targets.js';
import { combined, type Finding, isIgnored, isOwnArgument, redirectReaders } from './finding.js';

export const ROUTE_TABLES: readonly string[] = ['aws_route_table', 'aws_default_route_table'];
const NOT_IN_DEFAULT_TABLE = ['carrier_gateway_id', 'local_gateway_id'];

/** AWS rejects an id of this kind under another argument, so `ignore_changes` is no cure. */
const NEVER_REFILED = 'network_interface_id';

/** One target of an `aws_route` or of a block. A diff shows under both the wrong name and the right one. */
export function routeTarget(target: Attribute): Finding | undefined {
  const isHidden = (source: Source): boolean => {
    const name = argumentFor(source) as string;
    return name !== NEVER_REFILED && isIgnored(target, name);
  };
  return isIgnored(target) && misfiledUnder(target.name, target.value).every(isHidden) ? undefined : misfiled(target);
}

function misfiled(target: Attribute): Finding | undefined {
  const name = routeTargetName(target);
  if (name === target.name) return undefined;
  const rejected = rejectedDestination(target);
  if (rejected) return rejected;
  if (isRefusal(name)) return refileAtSource(target) ?? name;
  if (target.top?.type === 'aws_default_route_table' && NOT_IN_DEFAULT_TABLE.includes(name)) {
    return {
      code: 'no-such-argument',
      reason: `The value of ${target.name} belongs under ${name}, which a route of aws_default_route_table does not have.`,
      hint: 'Move the routes of this table to aws_route resources.',
      at: target,
    };
  }
  return (change) => refile(target, name, change);
}

/** Under its right name, a target may be one that the provider rejects beside the route's destination. */
function rejectedDestination(target: Attribute): Refusal | undefined {
  const names = new Set(misfiledUnder(target.name, target.value).flatMap((source) => argumentFor(source) ?? []));
  for (const name of [...names].filter((each) => REJECTED_DESTINATIONS.has(each))) {
    const destination = neighboursOf(target).find(
      (other) => (DESTINATIONS.get(other.name) ?? other.name) === REJECTED_DESTINATIONS.get(name) && !isUnset(other),
    );
    if (!destination) continue;
    const [destinations, targets] = [valuesOf(destination.value), valuesOf(target.value)];
    const isSet = (value: Value | undefined): boolean => value?.kind !== 'null' && (!value || textOf(value) !== '');
    if (destinations.length === 0 || destinations.some((value, position) => isSet(value) && isSet(targets[position])))
      return rejectedPair(name, target);
  }
  return undefined;
}

/** The objects of `route = [...]`. */
export function routeObjects({ value, top }: Attribute): Finding | undefined {
  const isRejected = (name: string): boolean =>
    misfiledUnder(name, value, [FLAT, name]).some((source) => argumentFor(source) === NEVER_REFILED);
  if (ignoresWhole(top as Block, ['route']) && ![...TARGET_ARGUMENTS].some(isRejected)) return undefined;
  const parts = expressionsBehind(value, [FLAT], (node) => !passesRoutesOn(node)).map(([part]) => part);
  const findings = [...new Set(parts)].flatMap((part) =>
    part.kind === 'object'
      ? [...part.properties()].flatMap((property) => misfiled(property) ?? [])
      : (builtElsewhere(part) ?? []),
  );
  return findings.length > 0 ? combined(findings) : undefined;
}

function refile(target: Attribute, name: string, change: Change): void {
  target.rename(name);
  // An object must keep every attribute, so the unset one that had the name takes the name that is now free.
  const neighbours = neighboursOf(target);
  const displaced = neighbours.find((other) => other.name === name && isUnset(other));
  if (displaced) displaced.rename(freedName(target, neighbours));
  const resource = change.site as Block;
  // A list of routes in a local value is cured for every table that has it.
  const local = target.closest('local');
  for (const reader of local ? local.module.references(`local.${local.name}`) : [])
    if (reader.top?.keyword === 'resource') expectUpdateAt(reader, change);
  if (isOwnArgument(target)) {
    // The old name stays ignored too, since a failover may have put an id there.
    carryIgnoring(resource, target.name, name, 'beside');
    redirectReaders(resource, target.name, name, change);
  }
  if (name !== NEVER_REFILED) return;
  change.expect('creates', resource);
  change.warn(`AWS rejects a network interface under ${target.name}, so the next plan may create this route.`);
}

/** The name that nothing takes over, at the start of the chain of renames that ends with this one. */
function freedName(target: Attribute, neighbours: readonly Attribute[]): string {
  const successor = neighbours.find((other) => other !== target && routeTargetName(other) === target.name);
  return successor ? freedName(successor, neighbours) : target.name;
}

/** Whether an expression only hands route objects on to route tables, so that their keys can be renamed where they are written. */
function passesRoutesOn(node: Expression): boolean {
  if (node.kind === 'tuple' || node.kind === 'conditional') return true;
  if (node.kind === 'for') return !node.key;
  if (node.kind !== 'reference') {
    const { passes, keepsEmpty, order } = factsOf(node);
    return passes === 'all-elements' || (keepsEmpty === true && order !== undefined);
  }
  const isRouteList = ({ wrapped, top }: Expression): boolean =>
    wrapped.parent === top?.attribute('route') && ROUTE_TABLES.includes(top?.type ?? '');
  const others = localValue(node) && node.module.references(node.address).filter((other) => other !== node);
  return others !== undefined && [...others].every(isRouteList);
}

function builtElsewhere(routes: Expression): Refusal | undefined {
  for (const name of TARGET_ARGUMENTS) {
    const [fault] = misfiledUnder(name, routes, [FLAT, name]);
    if (!fault) continue;
    return {
      code: 'shared-value',
      reason: `${name} gets ${kindOf(fault)?.name} from ${describeSource(fault)}, in an object that is built elsewhere and may have other readers.`,
      hint: `Move the id to ${argumentFor(fault)} there, and set ${name} to null.`,
      at: fault.at,
    };
  }
  return undefined;
}
