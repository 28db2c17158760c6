import { cached } from '../../model/groups.js';
import { deepMarks, joinAll, UNMARKED } from '../../values/marks.js';
import type { Marks, Value } from '../../values/value.js';
import type { GraphNode } from '../graph.js';
import { EXPANDING_PARTS } from '../parts.js';
import { holdsValue } from './downstream.js';
import type { List, Removal } from './lists.js';
import { countOf, findsTheSame, hasOtherIndexes, type Lookup, outcomeOf } from './lookups.js';
import type { World } from './scenario.js';
import type { Touched } from './touched.js';

/** A list that is edited together with another. The item at `offset` belongs to the other's first. */
export interface Partner {
  readonly list: List;
  readonly offset: number;
}

/** Something that goes out of step when an item is removed alone, and the lists that may be its partners there. */
interface Misalignment {
  readonly id: string;
  readonly candidates: readonly Partner[];
  isCuredIn(touched: Touched, by: Partner): boolean;
}

/** With more misalignments than this, one trial tries a candidate for each of them. */
const MAX_ONE_BY_ONE = 64;

export function removalOf(list: List, partners: readonly Partner[], positions: readonly number[]): Removal {
  const all = [{ list, offset: 0 }, ...partners];
  return new Map(all.map(({ list, offset }) => [list, new Set(positions.map((position) => position + offset))]));
}

/**
 * Finds the lists that are parallel to one, by removing its first item. Another list is a partner if a position that
 * the removal moves is looked up in it, and removing its item too brings that lookup back in step. So is a list of the
 * same length, or a number, without whose edit the plan fails or a block does not get smaller.
 */
export function partnersOf(
  list: List,
  world: World,
  rehearse: (removal: Removal) => Touched | undefined,
): { partners: Partner[]; touched: Touched | undefined } {
  const partners: Partner[] = [];
  const tried = new Set<string>();
  const isFree = ({ list: other }: Partner): boolean =>
    other.home.isEditable && !other.overlaps(list) && partners.every((partner) => partner.list !== other);
  // Many lookups propose the same list, and one trial answers them all.
  const trials = new Map<string, Touched | undefined>();
  const trialWith = (all: readonly Partner[]): Touched | undefined =>
    cached(trials, all.map(idOf).join(), () => rehearse(removalOf(list, all, [0])));
  const found = new Map<Touched, Misalignment[]>();
  for (;;) {
    const touched = trialWith(partners);
    const misalignments = touched ? cached(found, touched, () => misalignmentsIn(touched, list, world)) : [];
    const proposals = misalignments.flatMap((misalignment) => {
      const idWith = (partner: Partner): string => `${misalignment.id} ${idOf(partner)}`;
      const partner = misalignment.candidates.find((each) => !tried.has(idWith(each)) && isFree(each));
      return partner ? [{ misalignment, partner, id: idWith(partner) }] : [];
    });
    if (proposals.length === 0) return { partners, touched };
    const chosen = proposals.length > MAX_ONE_BY_ONE ? proposals : proposals.slice(0, 1);
    for (const { id } of chosen) tried.add(id);
    const trial = trialWith([...partners, ...chosen.map(({ partner }) => partner)]);
    if (!trial) return { partners, touched: undefined };
    const cures = chosen.filter(({ misalignment, partner }) => misalignment.isCuredIn(trial, partner));
    for (const partner of new Map(cures.map(({ partner }) => [partner.list, partner])).values()) partners.push(partner);
  }
}

/**
 * Keys that are written out in one list may name ids that are joined from several. If a `for_each` fails without one key,
 * this finds the list of one id whose removal gets the plan through and changes no other instance.
 */
export function lonePartnerOf(
  removal: Removal,
  { failures }: Touched,
  world: World,
  rehearse: (removal: Removal) => Touched | undefined,
): { partner: Partner; touched: Touched } | undefined {
  const candidates = [...failures.values()]
    .filter(({ part }) => part === 'for_each')
    .flatMap(({ node, part }) => world.lists.behind(marksOfPart(world, node, part)));
  for (const list of new Set(candidates)) {
    const isFree = list.home.isEditable && [...removal.keys()].every((other) => !other.overlaps(list));
    if (list.kind !== 'sequence' || list.size !== 1 || !isFree) continue;
    const touched = rehearse(new Map([...removal, [list, new Set([0])]]));
    if (touched?.failures.size === 0 && touched.changed.size === 0) return { partner: { list, offset: 0 }, touched };
  }
  return undefined;
}

function idOf({ list, offset }: Partner): string {
  return `${list.kind} ${list.home.id} ${list.path} ${offset}`;
}

function misalignmentsIn(touched: Touched, list: List, world: World): Misalignment[] {
  const behind = (node: GraphNode, part: string, isAlike: (other: List) => boolean): Partner[] =>
    world.lists
      .behind(marksOfPart(world, node, part))
      .filter((other) => other.kind !== 'mapping' && isAlike(other))
      .map((other) => ({ list: other, offset: 0 }));
  const failures = Array.from(touched.failures, ([id, { node, part }]) => ({
    id,
    candidates:
      holdsValue(node) || EXPANDING_PARTS.includes(part) ? behind(node, part, ({ size }) => size === list.size) : [],
    isCuredIn: ({ failures }: Touched) => !failures.has(id),
  }));
  // Any list of the right length may get the plan through. The partner is rather the one that leaves all else as it was.
  const choices = failures
    .filter(({ candidates }) => candidates.length > 1)
    .map(({ id, candidates, isCuredIn }) => ({
      id: `${id} without changes`,
      candidates,
      isCuredIn: (trial: Touched) => isCuredIn(trial) && trial.changed.size === 0,
    }));
  const rekeyed = touched.rekeyed.map((node) => ({
    id: node.id,
    candidates: behind(node, 'for_each', ({ size }) => size === world.deployed.evaluation.instancesOf(node).length),
    isCuredIn: ({ rekeyed }: Touched) => !rekeyed.includes(node),
  }));
  const lookups = [...touched.scenario.lookups.byPlace.keys()].flatMap(
    (place) => lookupMisalignment(place, touched, list, world) ?? [],
  );
  return [...choices, ...failures, ...lookups, ...rekeyed];
}

function lookupMisalignment(place: string, touched: Touched, list: List, world: World): Misalignment | undefined {
  const lookupIn = ({ scenario }: Touched): Lookup => scenario.lookups.byPlace.get(place) ?? new Map();
  const before: Lookup = world.deployed.lookups.byPlace.get(place) ?? new Map();
  const after = lookupIn(touched);
  const moved = [...after].find(([reader, readings]) => {
    const old = before.get(reader);
    return old && (hasOtherIndexes(old, readings) || !findsTheSame(old, readings));
  });
  const [reading] = (moved && before.get(moved[0])) ?? [];
  if (!reading?.result) return undefined;

  // Where the list is a later part of a concat(), its first item is not at position 0.
  const [own] = [...before].find(([reader]) => !after.has(reader))?.[1] ?? [];
  const offsets = [...new Set([0, own?.index ?? 0])];
  const lists = world.lists.behind(joinAll([reading.result.marks, reading.repeated?.marks ?? UNMARKED]));
  return {
    id: place,
    candidates: offsets.flatMap((offset) =>
      lists.flatMap((other) =>
        other.kind === 'sequence' && (other.size ?? Infinity) > offset ? { list: other, offset } : [],
      ),
    ),
    isCuredIn(trial, partner) {
      const cured = lookupIn(trial);
      // A list that switches the readers off leaves no lookup out of step either, and is no partner.
      const share = Math.ceil(countOf(before) / Math.max(list.size ?? 1, partner.list.size ?? 1));
      if (countOf(cured) < Math.min(countOf(before) - share, countOf(after))) return false;
      if (outcomeOf(cured) === outcomeOf(after)) return false;
      return [...cured].every(([reader, readings]) => findsTheSame(before.get(reader), readings));
    },
  };
}

/** The marks that a value or a block's `count` or `for_each` has with the deployed inputs. */
function marksOfPart({ deployed: { evaluation } }: World, node: GraphNode, part: string): Marks {
  const values = evaluation
    .modulesAt(node.path)
    .flatMap((module): Value | [] =>
      EXPANDING_PARTS.includes(part)
        ? (module.instancesOf(node).repeated ?? [])
        : holdsValue(node)
          ? module.valueOf(node.address)
          : [],
    );
  return joinAll(values.map(deepMarks));
}
