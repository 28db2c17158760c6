// The inline rules that no resource can stand for as they are.
import {
  type Block,
  type BlockValues,
  type Expression,
  inlineBlocks,
  type Refusal,
  resourcesAttachedTo,
} from 'tf-codemod';
import { reportedProtocol } from './protocols.js';
import { DIRECTIONS, type Direction, PORTS, SOURCES } from './rules.js';

const PASSES_ITEMS = /^(concat|compact|distinct|flatten|setunion|tolist|toset)$/;

/** Only a group of the default VPC can be named so. A group in another account has that account's number before its id. */
export function groupByName(group: Block): Refusal | undefined {
  const isName = (value: unknown): boolean => typeof value === 'string' && !/^(\d+\/)?sg-/.test(value);
  const rule = DIRECTIONS.flatMap((direction) => inlineBlocks(group, direction)).find(
    (block) =>
      readsGroupName(block.argument('security_groups')) ||
      block.values('security_groups').some(({ security_groups: groups }) => [groups].flat().some(isName)),
  );
  return (
    rule && {
      code: 'group-by-name',
      reason: 'A rule lists a security group by its name, and a rule of its own takes only an id.',
      hint: 'List the id of that group, apply, and run again.',
      at: rule.argument('security_groups') ?? rule.node,
    }
  );
}

/** A name that AWS makes up is not known here, and shows only in the code. Lists, calls and local values pass it on. */
function readsGroupName(list: Expression | undefined): boolean {
  const parts = new Set(list && [list.unwrapped]);
  for (const part of parts) {
    if (part.kind === 'conditional') parts.add(part.whenTrue.unwrapped).add(part.whenFalse.unwrapped);
    if (part.kind === 'tuple' || PASSES_ITEMS.test(part.name ?? ''))
      for (const each of part.elements()) parts.add(each.unwrapped);
    if (part.kind !== 'reference') continue;
    if (/^(data\.)?aws_security_group\./.test(part.address) && part.attribute === 'name') return true;
    if (part.declaration?.kind === 'attribute' && part.steps.length === 0) parts.add(part.declaration.value.unwrapped);
  }
  return false;
}

/** Two resources would own the one live rule, and the removal of either would revoke it. */
export function ruleDeclaredTwice(group: Block): Refusal | undefined {
  for (const direction of DIRECTIONS) {
    const types = ['aws_security_group_rule', `aws_vpc_security_group_${direction}_rule`];
    const others = resourcesAttachedTo(group, Object.fromEntries(types.map((type) => [type, 'security_group_id'])));
    if (others.length === 0) continue;
    const inline = new Set(inlineBlocks(group, direction).flatMap((block) => rulesOf(block, direction)));
    const twin = others.find((other) => rulesOf(other, direction).some((rule) => inline.has(rule)))?.node.top;
    if (!twin) continue;
    return {
      code: 'declared-standalone',
      reason: `${twin.address} declares a rule that the group also has inline, and only one resource can own it.`,
      hint: `Take that rule out of the group, or forget ${twin.address} with a removed block, and run again.`,
      at: twin,
    };
  }
  return undefined;
}

const SOURCE_ARGUMENTS = [...Object.entries(SOURCES).flat(), 'source_security_group_id'];

/** A text for each rule whose protocol, ports and source are known, whichever of the three forms it has. */
function rulesOf(block: BlockValues, direction: Direction): string[] {
  return block.values('type', 'protocol', 'ip_protocol', 'self', ...PORTS, ...SOURCE_ARGUMENTS).flatMap((values) => {
    const protocol = reportedProtocol(values.protocol ?? values.ip_protocol);
    const ports = protocol === '-1' ? [] : PORTS.map((name) => values[name]);
    if (protocol === undefined || ports.includes(undefined) || (values.type ?? direction) !== direction) return [];
    const sources = [...SOURCE_ARGUMENTS.flatMap((name) => values[name]), values.self === true && 'self'];
    return sources.flatMap((source) =>
      typeof source === 'string' ? [protocol, ...ports.map(Number), source].join(' ') : [],
    );
  });
}
