import { type Block, type Change, type Expression, type Fragment, hcl, type Node } from 'tf-codemod';
import {
  addTo,
  cached,
  declarePlannedValues,
  isInDataSource,
  isRefusal,
  meansTheSameAnywhere,
  resourcesNamedIn,
  traversalsIn,
} from '#analysis';
import type { Conversion, Verdict, Writer } from './conversion.js';
import { asNumber } from './count-index-uses.js';
import { notesOf, type Replacements, replacementsOf } from './index-replacements.js';
import type { KeyList } from './key-lists.js';
import { leavesOf, listsOf } from './layout.js';
import { tracedListsIn } from './lists.js';
import { usesInLoop } from './loop-positions.js';
import { offsetsIn, sizesOf } from './offsets.js';
import { lookupOf } from './old-key-lookup.js';
import { type Pinning, pinningsOf } from './pinning.js';
import { rewriteBlock } from './rewrite-block.js';
import { readsOwnItem } from './same-keys.js';
import { getsNewForEach, type Site } from './sites.js';
import { writePins } from './write-pins.js';

const groupings = new WeakMap<ReadonlyMap<Block, Verdict>, Map<Block, Conversion[]>>();

/** The sites that convert together with one, in source order: those that share a list or refer to one another. */
export function groupOf(block: Block, plan: ReadonlyMap<Block, Verdict>): readonly Conversion[] {
  const groups = cached(groupings, plan, () => {
    const all = [...plan.values()].filter((verdict): verdict is Conversion => !isRefusal(verdict));
    const converts = (other: Block): boolean => plan.has(other) && !isRefusal(plan.get(other));
    const links = new Map<unknown, unknown[]>();
    for (const { site, list } of all) {
      const readers = Array.from(site.block.references(), ({ top }) => top as Block).filter(converts);
      const siblings = site.uses.flatMap((use) => (use.kind === 'sibling' && converts(use.sibling) ? use.sibling : []));
      for (const other of [list.id, ...readers, ...siblings, ...sizesSharedBy(site, list)]) {
        addTo(links, site.block, other);
        addTo(links, other, site.block);
      }
    }
    const byBlock = new Map<Block, Conversion[]>();
    for (const conversion of all) {
      if (!byBlock.has(conversion.site.block)) {
        const linked = new Set<unknown>([conversion.site.block]);
        for (const each of linked) for (const next of links.get(each) ?? []) linked.add(next);
        const group: Conversion[] = [];
        for (const each of linked) byBlock.set(each as Block, group);
      }
      byBlock.get(conversion.site.block)?.push(conversion);
    }
    return byBlock;
  });
  return groups.get(block) ?? [];
}

/** Blocks that compute something from a position share pins with the others over that list, and with those that count it. */
function sizesSharedBy(site: Site, list: KeyList): string[] {
  const uses = [...site.uses, ...usesInLoop(site)];
  if (uses.every((use) => use.kind === 'sibling' || readsOwnItem(use, list))) return [];
  return [...sizesOf(list), ...offsetsIn(site.block).flatMap(({ sizes }) => sizes)];
}

export function rewriteGroup(group: readonly Conversion[], change: Change, mayPin: boolean): void {
  const converted = new Map(group.map((conversion) => [conversion.site.block, conversion]));
  const { pinnings, unpinned } = pinningsOf(mayPin ? group : []);
  const pinned = new Map(pinnings.flatMap(({ uses }) => [...uses]));
  const replacements = new Map(group.map((each) => [each, replacementsOf(each, converted, pinned.get(each))]));
  for (const [block, why] of unpinned) change.warn(`Positions are not pinned: ${why}.`, block);
  for (const conversion of group) {
    const { site, moves, notes, warnings } = conversion;
    change.cover(site.block);
    if (moves) change.addMoves(moves, site.block);
    for (const note of [...notes, ...notesOf(conversion)]) change.note(note, site.block);
    for (const warning of warnings) change.warn(warning, site.block);
  }
  declareKeys(replacements, change);
  editGroup(replacements, pinnings, change);
}

/** Adds the local values, variables and outputs that bring traced keys to the blocks. */
function declareKeys(replacements: ReadonlyMap<Conversion, Replacements>, change: Change): void {
  const group = [...replacements.keys()];
  const lists = group.flatMap(({ list }) => listsOf(list.layout)).flatMap(tracedListsIn);
  for (const { premises, written } of new Set(lists.map(({ trace }) => trace))) {
    for (const node of premises) change.reliesOn(node);
    for (const list of written) change.expect('is-fixed', list);
  }
  const dropped = [...replacements].flatMap(([{ site }, { paired }]) =>
    getsNewForEach(site) && !paired?.forEach ? site.repeat : [],
  );
  for (const [node, code] of new Map(lists.flatMap(({ trace }) => [...trace.edits])))
    if (!dropped.some((repeat) => repeat.contains(node))) node.replaceWith(code);
  declarePlannedValues(
    change,
    lists.map(({ expression }) => expression),
  );
}

function editGroup(
  replacements: ReadonlyMap<Conversion, Replacements>,
  pinnings: readonly Pinning[],
  change: Change,
): void {
  const group = [...replacements.keys()];
  const byList = new Map<string, Conversion[]>();
  for (const conversion of group) addTo(byList, conversion.list.id, conversion);
  const namedLists = new Map<Conversion, Fragment>();
  const locals = new Map<Block, Fragment[]>();
  const carried = new Set<Node>();
  const dropped = new Set<Node>();
  const droppedReferences = new Set<Node>();

  const writer: Writer = {
    addLocal: (block, line) => addTo(locals, block, line),
    carry: (node) => {
      carried.add(node);
      return node;
    },
    drop: (node) => dropped.add(node),
    dropList: ({ node, steps }) => {
      const later = 'steps' in node && steps !== undefined ? node.steps.slice(steps) : [];
      const stays = (inner: Node): boolean => later.some((step) => step.kind === 'index' && step.key.contains(inner));
      for (const reference of traversalsIn(node)) if (!stays(reference)) droppedReferences.add(reference);
    },
    list: ({ list: { id } }, at) => {
      const users = byList.get(id) as [Conversion, ...Conversion[]];
      const [first] = users;
      for (const node of first.list.carried) carried.add(node);
      const { position, pinned, paired } = replacements.get(first) as Replacements;
      const isUsedOnce =
        users.length === 1 && pinned.length === 0 && !first.readers.some(({ needsLookup }) => needsLookup);
      const isSet = first.list.rule.kind === 'string' && position.length === 0 && !paired?.forEach;
      const isInline =
        (isShort(first.list.expression) && meansTheSameAt(first.list.expression, at)) ||
        (isUsedOnce && isSet && getsNewForEach(first.site));
      return isInline ? first.list.code : cached(namedLists, first, () => nameList(first, writer, change));
    },
  };

  const positions = writePins(pinnings, writer, change);
  const inLists = new Set(group.flatMap(({ list }) => list.carried.map(({ unwrapped }) => unwrapped)));
  for (const [conversion, replaced] of replacements)
    rewriteBlock(
      conversion,
      replaced,
      inLists.has(conversion.site.repeat.value.unwrapped),
      writer,
      positions.get(conversion),
    );

  // A reference in code that goes is edited only if that code is carried, and an edit may carry more.
  const isWithin = (nodes: ReadonlySet<Node>, node: Node | undefined): boolean =>
    node !== undefined && (nodes.has(node) || isWithin(nodes, node.parent));
  const isKept = (node: Node): boolean =>
    !(droppedReferences.has(node) || isWithin(dropped, node)) || isWithin(carried, node);
  const newKeys = new Set(
    [...replacements.values()].flatMap(({ key, paired }) => [
      ...key.map(({ index }) => asNumber(index).wrapped),
      ...(paired?.newKeys ?? []),
    ]),
  );
  const pending = new Map(
    group.flatMap((conversion) => {
      const lookup = lookupOf(conversion, writer, newKeys, change);
      return conversion.readers.map((edit) => [edit, lookup] as const);
    }),
  );
  for (let left = -1; left !== pending.size; ) {
    left = pending.size;
    for (const [edit, lookup] of pending) {
      if (!isKept(edit.at)) continue;
      pending.delete(edit);
      edit.apply(lookup);
    }
  }
  for (const [block, lines] of locals)
    block.insertBefore(hcl.body`locals {
      ${hcl.join(lines, '\n\n')}
    }`);
}

/** A name, or one function of a name, reads as well as a local value would. */
function isShort(list: Expression): boolean {
  return (list.kind === 'call' && list.args.length === 1 ? list.args[0] : list)?.kind === 'reference';
}

/** A loop variable may hide a name in the list's code, and a data source waits for each resource that it names. */
function meansTheSameAt(list: Expression, at: Node | undefined): boolean {
  return !at || (meansTheSameAnywhere(list, at) && !(isInDataSource(at) && resourcesNamedIn(list).length > 0));
}

function nameList({ site: { block }, list }: Conversion, writer: Writer, change: Change): Fragment {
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
  writer.addLocal(block, hcl`${hcl.raw(local.name)} = ${list.code}`);
  return local.ref();
}
