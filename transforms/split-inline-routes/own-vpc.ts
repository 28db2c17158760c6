// AWS gives every table a route for its VPC's own range. A table may retarget that route, and aws_route cannot create it.
import type { Block } from 'tf-codemod';
import { type ast, type Bindings, type ModuleInstance, rootOf, textOf, unwrap, type Value } from '#analysis';
import { type Arguments, destinationOf, valueOf } from './arguments.js';
import { isBlank } from './blanks.js';
import type { Turn } from './turns.js';

/** Local values may form a cycle. */
const MAX_HOPS = 50;

/** A private range of a size that a VPC can have. */
const VPC_RANGE =
  /^(10|172\.(1[6-9]|2\d|3[01])|192\.168|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\.[\d.]+\/(1[6-9]|2[0-8])$/;

/** The only kinds of target that AWS lets the local route have. */
const LOCAL_TARGETS = ['network_interface_id', 'vpc_endpoint_id', 'nat_gateway_id'];

export function isToOwnVpc(table: Block, args: Arguments, turn: Turn): boolean {
  const destination = destinationOf(args, turn);
  return rangesOfTable(table, turn).some((range) => {
    if (range.kind === 'string') return range.value === textOf(destination);
    // An attribute that we do not know is still the same value wherever it is read.
    return (
      range === destination ||
      (isRemoteOutput(range) && range.marks.origin?.description === destination.marks.origin?.description)
    );
  });
}

/** Whether a route looks like a retargeted local one, in a table whose VPC the tree does not show. */
export function mayBeToOwnVpc(table: Block, args: Arguments, turn: Turn): boolean {
  return (
    VPC_RANGE.test(textOf(destinationOf(args, turn)) ?? '') &&
    args.targets.some((each) => LOCAL_TARGETS.includes(each.newName) && !isBlank(valueOf(each, turn))) &&
    rangesOfTable(table, turn).length === 0
  );
}

function rangesOfTable(table: Block, { instance, bindings }: Turn): Value[] {
  const owner = (table.attribute('vpc_id') ?? table.attribute('default_route_table_id'))?.value;
  return owner ? rangesOf(instance, owner.syntax, bindings) : [];
}

function isRemoteOutput({ marks }: Value): boolean {
  return marks.origin?.kind === 'remote-module';
}

/** The ranges of the VPC that an expression takes an id from, through local values, variables and outputs. */
function rangesOf(instance: ModuleInstance, code: ast.Expression, bindings?: Bindings, hops: number = 0): Value[] {
  const id = unwrap(code);
  const last = id.kind === 'traversal' ? id.steps.at(-1) : undefined;
  if (id.kind !== 'traversal' || last?.kind !== 'attribute-step' || hops > MAX_HOPS) return [];
  const siblings = (...names: string[]): Value[] =>
    names.map((name) => instance.evaluate({ ...id, steps: id.steps.with(-1, { ...last, name }) }, bindings));
  const [first] = id.steps;
  const name = first?.kind === 'attribute-step' ? first.name : '';
  const { link, module } = instance;
  switch (rootOf(id) === 'data' ? name : rootOf(id)) {
    case 'aws_vpc':
    case 'aws_default_vpc':
      return siblings('cidr_block', 'ipv6_cidr_block');
    case 'local': {
      const local = first === last ? module.declarations(`local.${name}`).at(-1)?.syntax : undefined;
      return local?.kind === 'attribute' ? rangesOf(instance, local.value, undefined, hops + 1) : [];
    }
    case 'var': {
      const passed = first === last ? link?.parent.module.argument(link.call.address, name) : undefined;
      return passed && link ? rangesOf(link.parent, passed.syntax.value, link.bindings, hops + 1) : [];
    }
    case 'module': {
      const [child, other] = instance.children(`module.${name}`);
      // These are the names that the registry's VPC module gives them.
      if (!child) return last.name === 'vpc_id' ? siblings('vpc_cidr_block', 'vpc_ipv6_cidr_block') : [];
      const output = other ? undefined : child.module.argument(`output.${last.name}`, 'value');
      return output ? rangesOf(child, output.syntax.value, undefined, hops + 1) : [];
    }
    default:
      return [];
  }
}
