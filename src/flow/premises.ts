// What must hold for a value to take one way through the code. Two ways whose premises contradict each other are never
// taken together, which is how an id stays with the tag beside it.
import { cached } from '../model/groups.js';
import type { Value } from '../values/value.js';
import { KEY, type Path, withinElement, withinProperty } from './paths.js';

/** That something is, or is not, a constant: the entry that is picked from a map, the caller, or the value of a variable. */
export type Premise = readonly [subject: string, constant: string, equal: boolean];

interface Way {
  readonly premises?: readonly Premise[] | undefined;
}

const ids = new WeakMap<object, string>();
let lastId = 0;

/** A name for a node or a value, to stand in a premise. */
export function idOf(thing: object): string {
  return cached(ids, thing, () => `#${++lastId}`);
}

/** The premise that `option` is the one that is picked from a collection, or from the callers of a module. */
export function picked(from: object, option: string | number): Premise {
  return [idOf(from), String(option), true];
}

/** A premise that contradicts none, and shows that two values are read from the same object. */
export function within(object: object): Premise {
  return [`in ${idOf(object)}`, '', true];
}

function contradict([subject, constant, equal]: Premise, other: Premise): boolean {
  if (subject !== other[0]) return false;
  return constant === other[1] ? equal !== other[2] : equal && other[2];
}

function isAmong(premise: Premise, premises: readonly Premise[]): boolean {
  return premises.some((other) => other.every((part, index) => part === premise[index]));
}

export function areCompatible({ premises: ours = [] }: Way, { premises: theirs = [] }: Way): boolean {
  return !ours.some((premise) => theirs.some((other) => contradict(premise, other)));
}

/** The way with some more premises; none if they contradict those that it has. */
export function assuming<Some extends Way>(way: Some, added: readonly Premise[] = []): Some[] {
  const { premises = [] } = way;
  if (!areCompatible(way, { premises: added })) return [];
  return [{ ...way, premises: [...premises, ...added.filter((premise) => !isAmong(premise, premises))] }];
}

/** How many premises two ways share. Values that are written side by side share the most. */
export function closeness({ premises: ours = [] }: Way, { premises: theirs = [] }: Way): number {
  return ours.filter((premise) => isAmong(premise, theirs)).length;
}

/** As `partsOf`, with the premises under which each part is picked. */
export function pickedParts(
  value: Value,
  path: Path,
  premises: readonly Premise[],
): [Value | string, readonly Premise[]][] {
  if ('elements' in value && path.length > 0) {
    return value.elements.flatMap((element, index) => {
      if (typeof path[0] !== 'string')
        return pickedParts(element, withinElement(path), [...premises, picked(value, index)]);
      return Number(path[0]) === index ? pickedParts(element, withinElement(path), premises) : [];
    });
  }
  const [step, rest] = withinProperty(path);
  if (!('entries' in value) || step === undefined) return [[value, premises]];
  return [...value.entries].flatMap(([key, entry]): [Value | string, readonly Premise[]][] => {
    if (typeof step === 'string') return key === step ? pickedParts(entry, rest, premises) : [];
    const own = [...premises, picked(value, key)];
    return step === KEY ? [[key, own]] : pickedParts(entry, rest, own);
  });
}
