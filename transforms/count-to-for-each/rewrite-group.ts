import { type Block, type Change, type Fragment, hcl, type Node } from 'tf-codemod';
import { addTo, type ast, binderOf, cached, callOn, forEachReference, isRefusal } from '#analysis';
import type { Conversion, Verdict, Writer } from './conversion.js';
import { isInDataSource, resourcesNamedIn } from './dependencies.js';
import { allInstances } from './instances.js';
import { leavesOf } from './layout.js';
import { rewriteBlock } from './rewrite-block.js';
import { notesOf, type Roles, rolesOf, warningsOf } from './roles.js';
import { isRebuilt } from './sites.js';

type Converted = Exclude<Verdict, { code: string }>;

const groupings = new WeakMap<ReadonlyMap<Block, Verdict>, Map<Block, Converted[]>>();

/** The sites that convert together with one, in source order: those that share a list or refer to one another. */
export function groupOf(block: Block, plan: ReadonlyMap<Block, Verdict>): readonly Converted[] {
  const groups = cached(groupings, plan, () => {
    const all = [...plan.values()].filter((verdict): verdict is Converted => !isRefusal(verdict));
    const converts = (other: Block): boolean => plan.has(other) && !isRefusal(plan.get(other));
    const links = new Map<unknown, unknown[]>();
    for (const { site, list } of all) {
      const readers = Array.from(site.block.references(), ({ top }) => top as Block).filter(converts);
      const siblings = site.uses.flatMap((use) => (use.kind === 'sibling' && converts(use.sibling) ? use.sibling : []));
      for (const other of [list.id, ...readers, ...siblings]) {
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
    for (const note of [...notes, ...notesOf(conversion)]) change.note(note, site.block);
    for (const warning of warnings) change.warn(warning, site.block);
  }
  editGroup(roles, change);
}

function editGroup(roles: ReadonlyMap<Converted, Roles>, change: Change): void {
  const group = [...roles.keys()];
  const sharedKeys = new Set<Node>(
    [...roles.values()].flatMap(({ key }) => key.map(({ index }) => (callOn(index, 'tonumber') ?? index).wrapped)),
  );
  const byList = new Map<string, Converted[]>();
  for (const conversion of group) addTo(byList, conversion.list.id, conversion);
  const namedLists = new Map<Conversion, Fragment>();
  const wholes = new Map<Conversion, Fragment>();
  const carried = new Set<Node>();
  const dropped = new Set<ast.Node>();
  const droppedReferences = new Set<ast.Node>();

  const writer: Writer = {
    isSharedKey: (index) => sharedKeys.has(index),
    carry: (node) => {
      carried.add(node);
      return node;
    },
    drop: ({ syntax }) => dropped.add(syntax),
    dropList: ({ node, syntax }) => {
      // The start of a traversal has no node of its own, so the whole traversal stands for the reference that it begins with.
      forEachReference(syntax, (reference) => droppedReferences.add(reference === syntax ? node.syntax : reference));
    },
    list: ({ list: { id } }, at) => {
      const users = byList.get(id) as [Converted, ...Converted[]];
      const [first] = users;
      for (const node of first.list.carried) carried.add(node);
      const isUsedOnce = users.length === 1 && !first.references.some(({ readsList }) => readsList);
      const isSet = first.list.rule.kind === 'string' && roles.get(first)?.position.length === 0;
      const isInline = (isShort(first) && meansTheSameAt(first, at)) || (isUsedOnce && isSet && isRebuilt(first.site));
      return isInline ? first.list.code : cached(namedLists, first, () => nameList(first, change));
    },
    whole: (conversion) =>
      cached(wholes, conversion, () => {
        const { block, positional } = conversion.site;
        const local = change.declare('local', positional ? [block.name, 'by_position'] : ['ordered', block.name]);
        block.insertAfter(hcl`locals {
          ${hcl.raw(local.name)} = ${allInstances(conversion, writer)}
        }`);
        return local.ref();
      }),
  };

  const inLists = new Set(group.flatMap(({ list }) => list.carried.map(({ unwrapped }) => unwrapped)));
  for (const [conversion, role] of roles)
    rewriteBlock(conversion, role, inLists.has(conversion.site.repeat.value.unwrapped), writer);

  // A reference in code that goes is edited only if that code is carried, and an edit may carry more.
  const isKept = (node: Node): boolean =>
    !(droppedReferences.has(node.syntax) || node.syntaxPath.some((syntax) => dropped.has(syntax))) || isCarried(node);
  const isCarried = (node: Node | undefined): boolean =>
    node !== undefined && (carried.has(node) || isCarried(node.parent));
  const pending = new Set(group.flatMap(({ references }) => references));
  for (let left = -1; left !== pending.size; ) {
    left = pending.size;
    for (const edit of pending) {
      if (!isKept(edit.at)) continue;
      pending.delete(edit);
      edit.apply(writer);
    }
  }
}

/** A name, or one function of a name, reads as well as a local value would. */
function isShort({ list: { syntax } }: Conversion): boolean {
  const inner = syntax.kind === 'call' && syntax.args.length === 1 ? syntax.args[0] : syntax;
  return inner?.kind === 'traversal' && inner.source.kind === 'variable';
}

/** A loop variable may hide a name in the list's code, and a data source waits for each resource that it names. */
function meansTheSameAt({ list: { syntax }, site }: Conversion, at: Node | undefined): boolean {
  if (!at) return true;
  let isHidden = false;
  forEachReference(syntax, (_, root) => {
    isHidden ||= binderOf(root, at.syntaxPath) !== undefined;
  });
  return !isHidden && !(isInDataSource(at) && resourcesNamedIn(site.block.module, syntax).length > 0);
}

function nameList({ site: { block }, list }: Conversion, change: Change): Fragment {
  const noun =
    block.keyword === 'module' || block.type === 'terraform_data' ? undefined : block.type.replace(/^[^_]*_/, '');
  const stem = [/^(this|main|default)$/.test(block.name) && noun ? undefined : block.name, noun]
    .filter(Boolean)
    .join('_');
  const isSource = list.holdsItems && list.source !== undefined;
  const isWhole = leavesOf(list.layout).every(({ kind }) => kind === 'all' || kind === 'empty');
  const names = [
    ...(isSource && isWhole ? [list.name] : []),
    `${stem}_${isSource && !list.name.includes(block.name) ? list.name : 'keys'}`,
  ];
  const local = change.declare('local', names.find((name) => change.isFree('local', name)) ?? (names.at(-1) as string));
  block.insertBefore(hcl`locals {
    ${hcl.raw(local.name)} = ${list.code}
  }`);
  return local.ref();
}
