import { byContents, childrenOf, isCollection } from './contents.js';
import type { Marks, Origin, Value } from './value.js';

export const UNMARKED: Marks = { sensitive: false };
export const SENSITIVE: Marks = { sensitive: true };

export function marksOf(origin: Origin): Marks {
  return { sensitive: false, origin };
}

export function joinMarks(...marks: readonly Marks[]): Marks {
  return marks.reduce(joinTwo, UNMARKED);
}

function joinTwo(a: Marks, b: Marks): Marks {
  if (covers(a, b)) return a;
  return covers(b, a) ? b : { sensitive: a.sensitive || b.sensitive, parents: [a, b] };
}

/** Joins any number of marks, where spreading them into `joinMarks` could overflow the stack. */
export function joinAll(marks: Iterable<Marks>): Marks {
  let first = UNMARKED;
  let distinct: Set<Marks> | undefined;
  for (const next of marks) {
    if (next === UNMARKED || next === first) continue;
    if (first === UNMARKED) first = next;
    else (distinct ??= new Set<Marks>().add(first)).add(next);
  }
  if (!distinct) return first;
  const parents = [...distinct];
  return { sensitive: parents.some((parent) => parent.sensitive), parents };
}

function covers(marks: Marks, other: Marks): boolean {
  if (marks === other || other === UNMARKED) return true;
  if (other.sensitive && !marks.sensitive) return false;
  return other === SENSITIVE || marks.parents?.[0] === other || marks.parents?.[1] === other;
}

export function mark<T extends Value>(value: T, marks: Marks): T {
  const joined = joinTwo(value.marks, marks);
  if (joined === value.marks) return value;
  return value.kind === 'unknown' && value.near
    ? { ...value, marks: joined, near: mark(value.near, marks) }
    : { ...value, marks: joined };
}

/** The same origins, without the sensitivity. */
export function originsOnly(marks: Marks): Marks {
  return marks.sensitive ? { sensitive: false, parents: [marks] } : marks;
}

/** The same sensitivity, without the origins. */
export function sensitivityOnly(marks: Marks): Marks {
  return marks.sensitive ? SENSITIVE : UNMARKED;
}

const marksOfChildren = byContents((collection): Marks => joinAll(childrenOf(collection).map(deepMarks)));

/** The marks of a value and of everything in it. */
export function deepMarks(value: Value): Marks {
  if (isCollection(value)) return joinTwo(value.marks, marksOfChildren(value));
  if (value.kind !== 'unknown') return value.marks;
  return joinMarks(value.marks, value.element ? deepMarks(value.element) : UNMARKED, value.key?.marks ?? UNMARKED);
}

export function originsOf(marks: Iterable<Marks>): Origin[] {
  const origins = new Set<Origin>();
  // Iterating a set also reaches what is added meanwhile.
  const visited = new Set(marks);
  for (const { origin, parents } of visited) {
    if (origin) origins.add(origin);
    if (parents) for (const parent of parents) visited.add(parent);
  }
  return [...origins];
}
