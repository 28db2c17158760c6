// Environments that share a folder, and differ in nothing that a script can see but their states, are told apart by a
// few values that each script expects in its own state. No script needs to know anything of another environment.
import { foldedForScripts } from '../../analysis/normalised-attributes.js';
import type { Move } from '../../tree/state-changes.js';
import { addTo, cached } from '../../model/groups.js';
import { joinAddress } from '../../values/address.js';
import type { Effect } from '../effects.js';
import type { PlainArgument } from './plain-arguments.js';

export interface Fingerprint {
  /** What the state must hold, beyond what the moves check. */
  readonly expected: readonly PlainArgument[];
  /** The checks would also pass in an environment that needs other commands, so the script has to ask. */
  readonly isAmbiguous: boolean;
}

export interface Environment {
  readonly commands: Effect['commands'];
  readonly arguments: readonly PlainArgument[];
}

/** The environments whose states we expect to hold the same. */
interface Group {
  /** By place: an argument of an instance, or the set of instances of a moved block. */
  readonly values: ReadonlyMap<string, string>;
  /** The places that its moves check anyway. */
  readonly checked: readonly string[];
  readonly arguments: ReadonlyMap<string, PlainArgument>;
  /** The different lists of commands that its environments need. */
  readonly commands: Set<string>;
}

const INSTANCES_OF = 'instances of ';

/** One for each environment, in their order. The work grows with their number, and not with the number of pairs. */
export function fingerprintsOf(environments: readonly Environment[]): Fingerprint[] {
  const bySignature = new Map<string, Group>();
  const groups = environments.map((environment) => {
    const own = groupOf(environment);
    const group = cached(bySignature, JSON.stringify([[...own.values], own.checked]), () => own);
    group.commands.add(JSON.stringify(environment.commands));
    return group;
  });
  const everyGroup = new GroupSet([...bySignature.values()]);
  const fingerprints = new Map<Group, Fingerprint>();
  return groups.map((group) => cached(fingerprints, group, () => fingerprintOf(group, everyGroup)));
}

function placeOf(address: string, path: PlainArgument['path']): string {
  return [address, ...path].join('\0');
}

function groupOf({ commands, arguments: plain }: Environment): Group {
  const byPlace = new Map(plain.map((argument) => [placeOf(argument.address, argument.path), argument]));
  const values = new Map(Array.from(byPlace, ([place, { value }]) => [place, foldedForScripts(value)]));
  const checked: string[] = [];
  const byBlock = new Map<string, Move[]>();
  for (const move of commands.moves) {
    const { from, witness } = move;
    addTo(byBlock, from.replace(/\[(\d+|"(?:[^"\\]|\\.)*")\]$/, ''), move);
    if (!witness) continue;
    const place = placeOf(witness.within ? joinAddress(from, witness.within) : from, witness.path);
    values.set(place, foldedForScripts(witness.value));
    checked.push(place);
  }
  for (const [block, moves] of byBlock) {
    values.set(INSTANCES_OF + block, JSON.stringify(moves.map(({ from }) => from).sort()));
    // A script lets a whole block be absent, and a module instance in which it looks for nothing.
    const isModule = /(^|\.)module\.[^.]+$/.test(block);
    if (moves.every(({ from, witness }) => witness || (from !== block && !isModule)))
      checked.push(INSTANCES_OF + block);
  }
  return { values, checked, arguments: byPlace, commands: new Set() };
}

/** Whether a check of `own` at a place fails in the state of `other`. One that moves nothing of a block has other instances. */
function tellsApart(place: string, own: Group, other: Group): boolean {
  const theirs = other.values.get(place);
  return theirs === undefined ? place.startsWith(INSTANCES_OF) : theirs !== own.values.get(place);
}

/** The groups that have a value at one place. */
interface GroupsAtPlace {
  count: number;
  readonly byValue: Map<string, Group[]>;
}

/** Some groups that the checks so far do not tell apart. Scripts that make the same checks share one such set. */
class GroupSet {
  #byPlace: Map<string, GroupsAtPlace> | undefined;
  #needsSeveralScripts: boolean | undefined;
  readonly #subsets = new Map<readonly Group[], GroupSet>();

  constructor(readonly all: readonly Group[]) {}

  /** Whether its environments need different commands. */
  get needsSeveralScripts(): boolean {
    return (this.#needsSeveralScripts ??= new Set(this.all.flatMap(({ commands }) => [...commands])).size > 1);
  }

  /** In how many groups a check of `own` at a place fails. */
  countFailing(place: string, own: Group): number {
    const known = place.startsWith(INSTANCES_OF) ? this.all.length : (this.#at(place)?.count ?? 0);
    return known - this.#withSameValue(place, own).length;
  }

  /** The groups in which it passes. */
  passing(place: string, own: Group): GroupSet {
    const same = this.#withSameValue(place, own);
    const isKnownForAll = this.countFailing(place, own) + same.length === this.all.length;
    if (isKnownForAll) return cached(this.#subsets, same, () => new GroupSet(same));
    return new GroupSet(this.all.filter((other) => !tellsApart(place, own, other)));
  }

  #withSameValue(place: string, own: Group): readonly Group[] {
    return this.#at(place)?.byValue.get(own.values.get(place) as string) ?? [];
  }

  #at(place: string): GroupsAtPlace | undefined {
    return (this.#byPlace ??= indexByPlace(this.all)).get(place);
  }
}

function indexByPlace(groups: readonly Group[]): Map<string, GroupsAtPlace> {
  const byPlace = new Map<string, GroupsAtPlace>();
  for (const group of groups) {
    for (const [place, value] of group.values) {
      const entry = cached(byPlace, place, () => ({ count: 0, byValue: new Map<string, Group[]>() }));
      entry.count++;
      addTo(entry.byValue, value, group);
    }
  }
  return byPlace;
}

/** Takes the checks that the moves make, and then, one at a time, the argument that rules out most of the rest. */
function fingerprintOf(own: Group, everyGroup: GroupSet): Fingerprint {
  let rivals = everyGroup;
  const narrow = (places: readonly string[]): string[] => {
    const taken: string[] = [];
    let useful = places;
    while (rivals.all.length > 1) {
      const counts = useful
        .map((place) => ({ place, count: rivals.countFailing(place, own) }))
        .filter(({ count }) => count > 0);
      if (counts.length === 0) break;
      const { place: best } = counts.reduce((a, b) => (b.count > a.count ? b : a));
      rivals = rivals.passing(best, own);
      useful = counts.map(({ place }) => place);
      taken.push(best);
    }
    return taken;
  };
  narrow(own.checked);
  const expected = narrow([...own.arguments.keys()]).map((place) => own.arguments.get(place) as PlainArgument);
  return { expected, isAmbiguous: rivals.needsSeveralScripts };
}
