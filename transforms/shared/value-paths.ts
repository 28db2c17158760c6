import type { Expression } from 'tf-codemod';
import type { ast, Value } from '#analysis';

/** Any one element or property. */
export const ANY = 0;
/** The elements at any depth of nested lists or, of anything but a list, the thing itself: what a splat or `flatten` reads. */
export const FLAT = 1;
/** Any key of a map, or element of a set. */
export const KEY = 2;

/** One step into a value. A string is a property's name or, in a list, an index. */
type Step = string | typeof ANY | typeof FLAT | typeof KEY;

/** The way from a value to the part of it that is wanted. */
export type Path = readonly Step[];

/** The step that a key takes. */
export function stepFor(key: Expression | undefined): Step {
  const literal = key?.literal;
  return typeof literal === 'string' || typeof literal === 'number' ? String(literal) : ANY;
}

/** The way from what a traversal starts with to the part of its result that `path` leads to. */
export function pathThrough(traversal: Expression, steps: readonly ast.Step[], path: Path): Path {
  const at = steps.findIndex(({ kind }) => kind === 'splat-step');
  const splat = steps[at];
  if (splat?.kind !== 'splat-step') {
    const own = steps.map((step) =>
      step.kind === 'attribute-step' ? step.name : stepFor(traversal.child((step as ast.IndexStep).key)),
    );
    return [...own, ...path];
  }
  const later = steps.slice(at + 1);
  const unmapped = splat.legacy ? later.findIndex((step) => step.kind === 'index-step' && !step.legacy) : -1;
  const end = unmapped < 0 ? later.length : unmapped;
  const inElement = withinElement(pathThrough(traversal, later.slice(end), path));
  return pathThrough(traversal, steps.slice(0, at), [FLAT, ...pathThrough(traversal, later.slice(0, end), inElement)]);
}

/** What is left of a path into a list once an element is picked. */
export function withinElement(path: Path): Path {
  return path[0] === FLAT ? path : path.slice(1);
}

/** The same for a map or an object: the step that picks a property, and what is left. */
export function withinProperty(path: Path): [Step | undefined, Path] {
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
