import { type Block, type Change, type Expression, type Fragment, hcl, type Node } from 'tf-codemod';
import { addTo, cached, isInside, isRefusal } from '#analysis';
import { callOn } from '../shared/expressions.js';
import type { Conversion, Verdict, Writer } from './conversion.js';
import { byPosition, inOrder } from './references.js';
import { rewriteBlock } from './rewrite-block.js';
import { type Roles, rolesOf, warningsOf } from './roles.js';
import { isRebuilt } from './sites.js';

type Converted = Exclude<Verdict, { code: string }>;

const groupings = new WeakMap<ReadonlyMap<Block, Verdict>, Map<Block, Converted[]>>();

/** The sites that convert together with one, in source order: those that share a list or refer to one another. */
export function groupOf(block: Block, plan: ReadonlyMap<Block, Verdict>): readonly Converted[] {
  const groups = cached(groupings, plan, () => {
    const all = [...plan.values()].filter((verdict): verdict is Converted => !isRefusal(verdict));
    const links = new Map<unknown, unknown[]>();
    for (const { site, list } of all) {
      const readers = Array.from(site.block.references(), ({ top }) => top as Block).filter(
        (top) => plan.has(top) && !isRefusal(plan.get(top)),
      );
      for (const other of [list.id, ...readers]) {
        addTo(links, site.block, other);
        addTo(links, other, site.block);
      }
    }
    const byBlock = new Map<Block, Converted[]>();
    for (const conversion of all) {
      if (!byBlock.has(conversion.site.block)) {
        const linked = new Set<unknown>([conversion.site.block]);
        for (const each of linked) for (const next of links.get(each) ?? []) linked.add(next);
        const group: Converted[] = [];
        for (const each of linked) byBlock.set(each as Block, group);
      }
      byBlock.get(conversion.site.block)?.push(conversion);
    }
    return byBlock;
  });
  return groups.get(block) ?? [];
}

export function rewriteGroup(group: readonly Converted[], change: Change): void {
  const converted = new Map(group.map((conversion) => [conversion.site.block, conversion]));
  const roles = new Map(group.map((conversion) => [conversion, rolesOf(conversion, converted)]));
  for (const [conversion, role] of roles) {
    const { site, moves, notes, warnings } = conversion;
    change.cover(site.block);
    for (const warning of warningsOf(conversion, role)) change.warn(warning, site.block);
    if (moves) change.addMoves(moves, site.block);
    for (const note of notes) change.note(note, site.block);
    for (const warning of warnings) change.warn(warning, site.block);
  }
  // The plan has already ruled out every obstacle to the edits.
  if (change.isTrial) change.omitsEdits = true;
  else editGroup(converted, roles, change);
}

function editGroup(
  converted: ReadonlyMap<Block, Converted>,
  roles: ReadonlyMap<Converted, Roles>,
  change: Change,
): void {
  const group = [...roles.keys()];
  const sharedKeys = new Set<Node>(
    [...roles.values()].flatMap(({ key }) => key.map(({ index }) => (callOn(index, 'tonumber') ?? index).wrapped)),
  );
  const byList = new Map<string, Converted[]>();
  for (const conversion of group) addTo(byList, conversion.list.id, conversion);
  const lists = new Map<string, Fragment>();
  const wholes = new Map<Conversion, Fragment>();
  const carried: Expression[] = [];

  const writer: Writer = {
    isSharedKey: (index) => sharedKeys.has(index),
    list: ({ list: { id } }) =>
      cached(lists, id, () => {
        const users = byList.get(id) as [Converted, ...Converted[]];
        const [first] = users;
        carried.push(...first.list.carried);
        const isUsedOnce = users.length === 1 && !first.references.some(({ readsList }) => readsList);
        const isSet = first.list.rule.kind === 'string' && roles.get(first)?.position.length === 0;
        return isShort(first) || (isUsedOnce && isSet && isRebuilt(first.site))
          ? first.list.code
          : nameList(first, change);
      }),
    whole: (conversion) =>
      cached(wholes, conversion, () => {
        const { block, positional } = conversion.site;
        const local = change.declare('local', positional ? [block.name, 'by_position'] : ['ordered', block.name]);
        block.insertAfter(hcl`locals {
          ${hcl.raw(local.name)} = ${positional ? byPosition(conversion, writer) : inOrder(conversion, writer)}
        }`);
        return local.ref();
      }),
  };

  for (const [conversion, role] of roles) rewriteBlock(conversion, role, writer);
  // A `count` that is written anew takes its references with it, and a follower's `for_each` is right as it is.
  const isSettled = (node: Node): boolean => {
    const site = node.top && converted.get(node.top)?.site;
    const isReplaced =
      site !== undefined && (isRebuilt(site) || site.positional?.leader !== undefined) && isInside(node, site.repeat);
    return isReplaced && !carried.some((kept) => isInside(node, kept));
  };
  for (const { references } of group) for (const edit of references) if (!isSettled(edit.at)) edit.apply(writer);
}

/** A name, or one function of a name, reads as well as a local value would. */
function isShort({ list: { syntax } }: Conversion): boolean {
  const inner = syntax.kind === 'call' && syntax.args.length === 1 ? syntax.args[0] : syntax;
  return inner?.kind === 'traversal' && inner.source.kind === 'variable';
}

function nameList({ site: { block }, list }: Conversion, change: Change): Fragment {
  const noun =
    block.keyword === 'module' || block.type === 'terraform_data' ? undefined : block.type.replace(/^[^_]*_/, '');
  const stem = [/^(this|main|default)$/.test(block.name) && noun ? undefined : block.name, noun]
    .filter(Boolean)
    .join('_');
  const isSource = list.holdsItems && list.source !== undefined;
  const names = [
    ...(isSource && list.isWhole ? [list.name] : []),
    `${stem}_${isSource && !list.name.includes(block.name) ? list.name : 'keys'}`,
  ];
  const local = change.declare('local', names.find((name) => change.isFree('local', name)) ?? (names.at(-1) as string));
  block.insertBefore(hcl`locals {
    ${hcl.raw(local.name)} = ${list.code}
  }`);
  return local.ref();
}
