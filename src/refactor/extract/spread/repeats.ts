// A parent holds an item once, however often its code lists it. Where it can be done, such items get one resource.
import { isSameCode } from '../../../tree/same-code.js';
import { AnalyzedBlock, type Argument } from '../analyzed-block.js';
import { repeatAmong } from './identities.js';
import { givesKeys, type Item } from './items.js';

type Parts = ReadonlyMap<AnalyzedBlock, readonly AnalyzedBlock[]>;

/** The parts of each block, with those that make the same object merged into the first of them. */
export function withRepeatsMerged(parts: Parts): Parts {
  const replaced = new Map<AnalyzedBlock, AnalyzedBlock | undefined>();
  for (const group of groupsOfAlike(parts)) {
    const members = group.map(({ part }) => part);
    if (members.length < 2 || !repeatAmong(members)) continue;
    for (const [part, successor] of asOneList(group) ?? withoutSameElements(group)) replaced.set(part, successor);
  }
  const successorOf = (part: AnalyzedBlock): AnalyzedBlock | [] =>
    replaced.has(part) ? (replaced.get(part) ?? []) : part;
  return new Map(Array.from(parts, ([block, own]) => [block, own.flatMap(successorOf)]));
}

interface Member {
  readonly block: AnalyzedBlock;
  readonly part: AnalyzedBlock;
  /** The whole argument that the part's item is in. */
  readonly list: Argument;
}

/** Each part with what takes its place, if anything does. */
type Successors = [AnalyzedBlock, AnalyzedBlock | undefined][];

/** The parts that differ in their items alone: those of one list, and of that list in blocks that are otherwise equal. */
function groupsOfAlike(parts: Parts): Member[][] {
  const groups: [Member, ...Member[]][] = [];
  for (const [block, own] of parts) {
    for (const part of own) {
      const list = block.arguments.find(({ name }) => name === part.item?.argument.name);
      if (!list?.attribute) continue;
      const group = groups.find(([first]) => first.list.name === list.name && areOtherwiseEqual(first.block, block));
      if (group) group.push({ block, part, list });
      else groups.push([{ block, part, list }]);
    }
  }
  return groups;
}

function areOtherwiseEqual(one: AnalyzedBlock, other: AnalyzedBlock): boolean {
  if (one === other) return true;
  if ([one, other].some(({ written }) => written.loop ?? written.branch)) return false;
  const sharedIn = (block: AnalyzedBlock): Argument[] =>
    block.arguments.filter(({ name }) => !block.split.spreadOf(name));
  const [ofOne, ofOther] = [sharedIn(one), sharedIn(other)];
  const isInOther = ({ name, code }: Argument): boolean =>
    ofOther.some((each) => each.name === name && isSameCode(each.code, code));
  return ofOne.length === ofOther.length && ofOne.every(isInOther);
}

/** Lists whose values can be keys become one set, which also merges what other inputs repeat. */
function asOneList(group: readonly Member[]): Successors | undefined {
  const [first, ...others] = group as [Member, ...Member[]];
  if (!group.every(({ block, part, list }) => part.item?.kind !== 'switch' && givesKeys(block, list))) return undefined;
  const lists = [...new Set(group.flatMap(({ list }) => list.attribute ?? []))];
  const [node, ...joined] = lists.map(({ value }) => value.unwrapped);
  const item: Item = { kind: 'list', argument: first.list, node, joined, repeats: lists.slice(1), conditions: [] };
  return [[first.part, partWith(first, item)], ...others.map(({ part }): Successors[number] => [part, undefined])];
}

/** An id that comes with the apply, or a switch, is a repeat for every input only if it is written alike. */
function withoutSameElements(group: readonly Member[]): Successors {
  const itemOf = ({ part }: Member): Item => part.item as Item;
  const single = group.filter((each) => itemOf(each).kind !== 'list' && itemOf(each).conditions.length === 0);
  return single.map((member) => {
    const item = itemOf(member);
    const [first, ...others] = single.filter((each) => isSameCode(itemOf(each).node, item.node));
    const repeats = others.flatMap((each) => (item.kind === 'switch' ? each.list.attribute : itemOf(each).node) ?? []);
    return [member.part, first === member ? partWith(member, { ...item, repeats }) : undefined];
  });
}

function partWith({ block }: Member, item: Item): AnalyzedBlock {
  return new AnalyzedBlock(block.split, block.written, item, block);
}
