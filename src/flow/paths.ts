// The way from a value to a part of it.
import type { Expression } from '../tree/expression.js';
import type { IndexStep, TraversalStep } from '../tree/steps.js';
import type { Value } from '../values/value.js';

/** Any one element or property. */
export const ANY = 0;
/** The elements at any depth of nested lists or, of anything but a list, the thing itself: what a splat or `flatten` reads. */
export const FLAT = 1;
/** Any key of a map, or element of a set. */
export const KEY = 2;

/** One step into a value. A string is a property's name or, in a list, an index. */
export type PathStep = string | typeof ANY | typeof FLAT | typeof KEY;

export type Path = readonly PathStep[];

/** The step that a key takes. */
export function stepFor(key: Expression | undefined): PathStep {
  const literal = key?.literal;
  return typeof literal === 'string' || typeof literal === 'number' ? String(literal) : ANY;
}

/** The step that a `.name` or a `[key]` takes. A splat takes every element. */
export function pathStepOf(step: TraversalStep): PathStep {
  if (step.kind === 'splat') return ANY;
  return step.kind === 'attribute' ? step.name : stepFor(step.key);
}

/** Where the steps end that the splat at `at` applies to each element. The older `.*` takes only those written with a dot. */
export function endOfSplat(steps: readonly TraversalStep[], at: number = 0): number {
  const splat = steps[at];
  if (splat?.kind !== 'splat') return at;
  const isDotted = (step: TraversalStep): boolean =>
    step.kind === 'attribute' || (step.kind === 'index' && step.isLegacy);
  const end = splat.isLegacy ? steps.findIndex((step, index) => index > at && !isDotted(step)) : -1;
  return end < 0 ? steps.length : end;
}

/** The way from what some steps start with to the part of their result that `path` leads to. */
export function pathThrough(steps: readonly TraversalStep[], path: Path): Path {
  const at = steps.findIndex(({ kind }) => kind === 'splat');
  if (at < 0) return [...steps.map(pathStepOf), ...path];
  const end = endOfSplat(steps, at);
  const inElement = withinElement(pathThrough(steps.slice(end), path));
  return pathThrough(steps.slice(0, at), [FLAT, ...pathThrough(steps.slice(at + 1, end), inElement)]);
}

/** What is left of a path into a list once an element is picked. */
export function withinElement(path: Path): Path {
  return path[0] === FLAT ? path : path.slice(1);
}

/** The same for a map or an object: the step that picks a property, and what is left. */
export function withinProperty(path: Path): [PathStep | undefined, Path] {
  const at = path.findIndex((step) => step !== FLAT);
  return at < 0 ? [undefined, []] : [path[at], path.slice(at + 1)];
}

/** The parts of a value that a path leads to; a key is given as its text. */
export function partsOf(value: Value, path: Path): (Value | string)[] {
  if ('elements' in value && path.length > 0) {
    const picked = typeof path[0] === 'string' ? value.elements.slice(Number(path[0])).slice(0, 1) : value.elements;
    return picked.flatMap((element) => partsOf(element, withinElement(path)));
  }
  const [step, rest] = withinProperty(path);
  if (!('entries' in value) || step === undefined) return [value];
  if (step === KEY) return [...value.entries.keys()];
  const picked = typeof step === 'string' ? [value.entries.get(step) ?? []].flat() : [...value.entries.values()];
  return picked.flatMap((entry) => partsOf(entry, rest));
}

/** The step that picks one instance of a block: in `x[0].id` or `x.*.id[0]`. */
export function instanceStepIn(steps: readonly TraversalStep[]): IndexStep | undefined {
  const step = steps[endOfSplat(steps)];
  return step?.kind === 'index' ? step : undefined;
}
