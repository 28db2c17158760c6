// AWS gives every table a route for its VPC's own range. A table may retarget that route, and aws_route cannot create it.
import type { Block } from 'tf-codemod';
import { type ast, type Bindings, type ModuleInstance, rootOf, textOf, unwrap, type Value } from '#analysis';
import { type Arguments, destinationOf } from './arguments.js';
import type { Turn } from './turns.js';

/** Local values may form a cycle. */
const MAX_HOPS = 50;

export function isToOwnVpc(table: Block, args: Arguments, turn: Turn): boolean {
  const owner = (table.attribute('vpc_id') ?? table.attribute('default_route_table_id'))?.value;
  const destination = destinationOf(args, turn);
  return (owner ? rangesOf(turn.instance, owner.syntax, turn.bindings) : []).some((range) => {
    if (range.kind === 'string') return range.value === textOf(destination);
    // An attribute that we do not know is still the same value wherever it is read.
    return (
      range === destination ||
      (isRemoteOutput(range) && range.marks.origin?.description === destination.marks.origin?.description)
    );
  });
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
