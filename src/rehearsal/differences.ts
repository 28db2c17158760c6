import { addTo } from '../model/groups.js';
import { nullValue } from '../values/construct.js';
import { compareValues, type Mismatch } from './compare.js';
import { differs, type Finding, isRefutation, undecided } from './findings.js';
import type { Stage } from './trial.js';
import type { NodePair } from './impact.js';
import type { PlannedObject } from './objects.js';

/** How many of the other side's objects are searched for the likeness of one that has no partner. */
const MAX_CANDIDATES = 100;

const ASPECTS = { value: 'another value', type: 'another type', sensitivity: 'another sensitivity' };

/** How the objects of the two sides differ. */
export function differencesBetween(
  old: readonly PlannedObject[],
  fresh: readonly PlannedObject[],
  { impact, isRoot }: Stage,
): Finding[] {
  const unclaimed = new Map<string, PlannedObject[]>();
  for (const object of fresh.toReversed()) addTo(unclaimed, object.label, object);
  const findings: Finding[] = [];
  const lone = new Map<string, { old: PlannedObject[]; new: PlannedObject[] }>();
  const keep = (object: PlannedObject, side: 'old' | 'new'): void => {
    if (!matters(object, side, isRoot)) return;
    if (!lone.has(object.unit)) lone.set(object.unit, { old: [], new: [] });
    lone.get(object.unit)?.[side].push(object);
  };
  for (const object of old) {
    const partner = unclaimed.get(object.label)?.pop();
    if (partner) findings.push(...argumentFindings(object, partner));
    else keep(object, 'old');
  }
  for (const objects of [...unclaimed.values()].reverse()) for (const object of objects) keep(object, 'new');

  // The ids of objects that could not be paired are unlike on the two sides, which shows nothing about their readers.
  const unpaired = new Set<NodePair>();
  const loneFindings = [...lone.values()].flatMap((unit) => {
    const found = findingsOfLone(unit.old, unit.new);
    if (!found.some(isRefutation)) for (const { pair } of [...unit.old, ...unit.new]) unpaired.add(pair);
    return found;
  });
  const all = [...loneFindings, ...findings];
  if (unpaired.size === 0) return all;
  return all.filter(
    (finding) => !isRefutation(finding) || !impact.upstreamOf(finding.pair).some((pair) => unpaired.has(pair)),
  );
}

/** Whether it is a difference that only one side has an object. What nothing manages matters only to its readers. */
function matters({ pair }: PlannedObject, side: 'old' | 'new', isRoot: boolean): boolean {
  const { node } = pair;
  if (node.isManaged || !pair.isOneSided) return true;
  if (node.keyword !== 'output' || node.path.call) return false;
  return side === 'old' || (isRoot && !node.declaration.isOneTime);
}

function mismatchesOf(old: PlannedObject, fresh: PlannedObject): [name: string, Mismatch][] {
  const names = new Set([...old.arguments.keys(), ...fresh.arguments.keys()]);
  return [...names].flatMap((name) => {
    const [before, after] = [old.arguments.get(name) ?? nullValue(), fresh.arguments.get(name) ?? nullValue()];
    const mismatch = compareValues(before, after, old.typing);
    return mismatch ? [[name, mismatch]] : [];
  });
}

function argumentFindings(old: PlannedObject, fresh: PlannedObject): Finding[] {
  return mismatchesOf(old, fresh).map(([name, { aspect, path }]) => {
    const { pair, address, label } = old;
    if (aspect === 'undecided')
      return undecided(pair, `${name} of ${pair.node.id} rests on values that are not known here`);
    const finding = differs(pair, `${address} would get ${ASPECTS[aspect]} for ${name}${path}`);
    return { ...finding, argument: `${label} ${name}`, involved: [fresh.pair] };
  });
}

/** For the objects of one unit that have no partner. */
function findingsOfLone(old: readonly PlannedObject[], fresh: readonly PlannedObject[]): Finding[] {
  const all = [...old, ...fresh];
  const firstOfEach = [...new Map(all.toReversed().map((object) => [object.pair, object])).values()].reverse();
  if (all.some(({ isCertain }) => !isCertain))
    return firstOfEach.map(({ pair }) => undecided(pair, `the instances of ${pair.node.id} are not known here`));

  return firstOfEach.flatMap((object) => {
    const isOld = old.includes(object);
    const [lost, gained] = object.pair.node.isManaged ? ['destroyed', 'created'] : ['removed', 'added'];
    if (!object.isKnownByArguments || (!object.pair.node.isManaged && (isOld ? fresh : old).length === 0))
      return differs(object.pair, `${object.address} would be ${isOld ? lost : gained}`);
    if (old.length !== fresh.length) {
      const surplus = (old.length > fresh.length ? old : fresh)[0] as PlannedObject;
      const text =
        old.length > fresh.length ? `the new code lacks ${surplus.address}` : `the new code adds ${surplus.address}`;
      return differs(object.pair, text);
    }
    const candidates = (isOld ? fresh : old).slice(0, MAX_CANDIDATES);
    const findings = candidates.map((other) =>
      isOld ? argumentFindings(object, other) : argumentFindings(other, object),
    );
    const distance = (found: readonly Finding[]): number => found.filter(isRefutation).length;
    const nearest = findings.reduce((best, found) => (distance(found) < distance(best) ? found : best));
    return nearest.length > 0
      ? nearest
      : undecided(object.pair, `the instances of ${object.pair.node.id} could not be paired`);
  });
}
