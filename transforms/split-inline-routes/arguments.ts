import { type Attribute, type Expression, type Fragment, hcl, type Refusal } from 'tf-codemod';
import { attributeOf, copyOf, isInside, isRefusal, listed, nullValue, type Substitute, type Value } from '#analysis';
import { refileAtSource } from '../aws/passed-routes.js';
import { DESTINATIONS, isUnset, routeTargetName } from '../aws/route-targets.js';
import { blanksIn, dataIn, isBlank, mayBeEmptyText, withoutBlanks } from './blanks.js';
import { malformed, type Route } from './routes.js';
import type { Turn } from './turns.js';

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

/** `samples` are the routes that the code makes with its inputs unknown. */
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
  return { destinations: withBlanks(destinations, samples), targets: withBlanks(targets, samples) };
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
    const orNull = (data: Expression | undefined): Fragment => {
      const code = plainCode(argument, scope, data?.unwrapped);
      return hcl`${code} != "" ? ${code} : null`;
    };
    const parts = value ? dataIn(value) : [];
    if (!value || parts[0] === value) return orNull(value);
    const others = [...scope.substitutes, ...nullsFor(value)].filter(
      ({ node }) => !parts.some((part) => isInside(node, part)),
    );
    return copyOf(value, [...others, ...parts.map((node) => ({ node, code: hcl`(${orNull(node)})` }))]);
  }
  const isKept = value && blanksIn(value).length === 0 && !scope.substitutes.some(({ node }) => isInside(node, value));
  return isKept ? undefined : plainCode(argument, scope, value);
}

function plainCode({ name }: Argument, { substitutes, element }: Scope, value: Expression | undefined): Fragment {
  if (!value) return hcl`${element}.${hcl.raw(name)}`;
  return copyOf(value, [...substitutes, ...nullsFor(value)]);
}

function nullsFor(value: Expression): Substitute[] {
  return blanksIn(value).map((node) => ({ node, code: 'null' }));
}

/** Data that is an input, or that leaves one of these rivals blank, may leave any of them so. One with no rival is always set. */
function withBlanks(rivals: readonly Argument[], samples: readonly Turn[]): readonly Argument[] {
  const valuesIn = (argument: Argument, turn: Turn): Value[] =>
    argument.attribute
      ? dataIn(argument.attribute.value).map(({ syntax }) =>
          turn.instance.evaluate(withoutBlanks(syntax), turn.bindings),
        )
      : [valueOf(argument, turn)];
  const shows = (argument: Argument): boolean => samples.some((turn) => valuesIn(argument, turn).some(mayBeEmptyText));
  if (rivals.length < 2 || !rivals.some(shows)) return rivals;
  return rivals.map((each) => ({ ...each, mayBeBlank: !each.attribute || dataIn(each.attribute.value).length > 0 }));
}

/** The attributes that the elements of a list of routes have. */
function attributeNamesIn(turns: readonly Turn[]): string[] {
  const names = turns.flatMap(({ value }) => {
    if (value && 'entries' in value) return [...value.entries.keys()];
    return value?.kind === 'unknown' && value.type.kind === 'object' ? [...value.type.attributes.keys()] : [];
  });
  return [...new Set(names)];
}
