import { type Attribute, type Expression, type Fragment, hcl, type Refusal } from 'tf-codemod';
import {
  attributeOf,
  copyOf,
  deepMarks,
  isInside,
  isRefusal,
  listed,
  nullValue,
  originsOf,
  type Substitute,
  type Value,
} from '#analysis';
import { refileAtSource } from '../shared/passed-routes.js';
import { isUnset, routeTargetName } from '../shared/route-targets.js';
import { blanksIn, expectsBlankInput, isBlank, outcomesOf, withoutBlanks } from './blanks.js';
import { malformed, type Route } from './routes.js';
import type { Turn } from './turns.js';

/** The name that each destination has on `aws_route`. */
const DESTINATIONS: ReadonlyMap<string, string> = new Map([
  ['cidr_block', 'destination_cidr_block'],
  ['ipv6_cidr_block', 'destination_ipv6_cidr_block'],
  ['destination_prefix_list_id', 'destination_prefix_list_id'],
]);

/** Each target, with a word for it in a name. */
export const TARGETS: ReadonlyMap<string, string> = new Map([
  ['carrier_gateway_id', 'carrier'],
  ['core_network_arn', 'core_network'],
  ['egress_only_gateway_id', 'egress'],
  ['gateway_id', 'gateway'],
  ['instance_id', 'instance'],
  ['local_gateway_id', 'local_gateway'],
  ['nat_gateway_id', 'nat'],
  ['network_interface_id', 'interface'],
  ['odb_network_arn', 'odb'],
  ['transit_gateway_id', 'transit'],
  ['vpc_endpoint_id', 'endpoint'],
  ['vpc_peering_connection_id', 'peering'],
]);

/** An argument of a route that is not always unset. */
export interface Argument {
  /** As the inline route has it. */
  readonly name: string;
  /** As `aws_route` takes it. */
  readonly newName: string;
  /** Undefined in a list that is made elsewhere. */
  readonly attribute: Attribute | undefined;
  /** It may be "", which an inline route takes for unset and `aws_route` does not. */
  readonly mayBeBlank: boolean;
}

export interface Arguments {
  readonly destinations: readonly Argument[];
  readonly targets: readonly Argument[];
}

/** How a route's code is spelt in one place. */
export interface Scope {
  readonly substitutes: readonly Substitute[];
  /** The element of its loop. */
  readonly element?: Fragment;
}

export function routeArguments(route: Route, turns: readonly Turn[], samples: readonly Turn[]): Arguments | Refusal {
  const written = route.body
    ? route.attributes
        .filter((attribute) => !isUnset(attribute))
        .map((attribute) => ({ name: attribute.name, attribute }))
    : attributeNamesIn([...turns, ...samples]).map((name) => ({ name, attribute: undefined }));
  const all: Argument[] = [];
  for (const { name, attribute } of written) {
    if (!DESTINATIONS.has(name) && !TARGETS.has(name)) {
      return {
        code: 'unknown-argument',
        reason: `A route sets ${name}, and tf-codemod knows no such argument of aws_route.`,
        hint: 'Check its spelling. If the provider has added it, split this table by hand.',
        at: attribute ?? route.node,
      };
    }
    const newName = DESTINATIONS.get(name) ?? (attribute ? targetName(attribute) : name);
    if (isRefusal(newName)) return newName;
    all.push({ name, newName, attribute, mayBeBlank: false });
  }
  if (!route.body && all.length === 0) {
    return {
      code: 'unknown-arguments',
      reason: 'Nothing shows which arguments the routes in this list have.',
      hint: 'Give its variable an object type, or a value with --var-file, or write it as a dynamic "route" block.',
      at: route.node,
    };
  }
  const destinations = all.filter(({ name }) => DESTINATIONS.has(name));
  const targets = all.filter(({ name }) => TARGETS.has(name));
  if (destinations.length === 0 || targets.length === 0) {
    const wanted =
      destinations.length === 0 ? `destination (${listed(DESTINATIONS.keys())})` : 'target, such as gateway_id';
    return malformed(route.node, `A route sets no ${wanted}.`);
  }
  return { destinations: withBlanks(route, destinations, turns), targets: withBlanks(route, targets, turns) };
}

/** A target that is misfiled in the data is put right there, and the argument then keeps its name. */
function targetName(attribute: Attribute): string | Refusal {
  const name = routeTargetName(attribute);
  const refile = isRefusal(name) ? refileAtSource(attribute) : undefined;
  refile?.();
  return refile ? attribute.name : name;
}

/** Its value once a `""` that the code falls back on is null. */
export function valueOf({ name, attribute }: Argument, { instance, bindings, value }: Turn): Value {
  if (attribute) return instance.evaluate(withoutBlanks(attribute.value.syntax), bindings);
  return (value && attributeOf(value, name)) ?? nullValue();
}

/** The destination that a turn sets: the first that is not blank, as `coalesce` has it. */
export function destinationOf({ destinations }: Arguments, turn: Turn): Value {
  return destinations.map((each) => valueOf(each, turn)).find((value) => !isBlank(value)) ?? nullValue();
}

export function destinationCode({ destinations }: Arguments, scope: Scope): Fragment {
  const codes = destinations.map((each) => plainCode(each, scope, each.attribute?.value.unwrapped));
  return codes.length === 1 ? (codes[0] as Fragment) : hcl`coalesce(${codes})`;
}

/** The value for `aws_route`; undefined if it is the code as written. */
export function newValue(argument: Argument, scope: Scope): Fragment | undefined {
  const value = argument.attribute?.value;
  if (argument.mayBeBlank) {
    const code = plainCode(argument, scope, value?.unwrapped);
    const grouped = value?.unwrapped.syntax.kind === 'conditional' ? hcl`(${code})` : code;
    return hcl`${grouped} != "" ? ${grouped} : null`;
  }
  const isKept = value && blanksIn(value).length === 0 && !scope.substitutes.some(({ node }) => isInside(node, value));
  return isKept ? undefined : plainCode(argument, scope, value);
}

function plainCode({ name }: Argument, { substitutes, element }: Scope, value: Expression | undefined): Fragment {
  if (!value) return hcl`${element}.${hcl.raw(name)}`;
  return copyOf(value, [...substitutes, ...blanksIn(value).map((node) => ({ node, code: 'null' }))]);
}

/** Data that leaves one of these rivals blank may leave any of them so. An argument with no rival is always set. */
function withBlanks(route: Route, rivals: readonly Argument[], turns: readonly Turn[]): readonly Argument[] {
  const mayBeBlank = (value: Value): boolean =>
    (value.kind === 'string' && value.value === '') ||
    originsOf([deepMarks(value)]).some(
      ({ kind }) =>
        kind === 'doubtful-default' || (value.kind === 'unknown' && !/^(resource|given|default)$/.test(kind)),
    );
  const shows = (argument: Argument): boolean =>
    expectsBlankInput(route, argument.attribute) ||
    turns.some((turn) => turn.standsForAll || mayBeBlank(valueOf(argument, turn)));
  if (rivals.length < 2 || !rivals.some(shows)) return rivals;
  const readsData = (value: Expression): boolean => {
    const outcomes = value.name === 'lookup' ? [] : outcomesOf(value.syntax);
    if (outcomes.length > 0) return outcomes.some((outcome) => readsData(value.child(outcome)));
    const { syntax, literal } = value.unwrapped;
    const head = syntax.kind === 'traversal' ? syntax.source : undefined;
    return literal === undefined && !(head?.kind === 'variable' && head.name.startsWith('aws_'));
  };
  return rivals.map((each) => ({ ...each, mayBeBlank: !each.attribute || readsData(each.attribute.value) }));
}

/** The attributes that the elements of a list of routes have. */
function attributeNamesIn(turns: readonly Turn[]): string[] {
  const names = turns.flatMap(({ value }) => {
    if (value && 'entries' in value) return [...value.entries.keys()];
    return value?.kind === 'unknown' && value.type.kind === 'object' ? [...value.type.attributes.keys()] : [];
  });
  return [...new Set(names)];
}
