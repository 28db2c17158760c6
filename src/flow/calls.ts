// The table of functions, read in both directions: from a call's result to its arguments, and from an argument to the result.
import type { Expression } from '../tree/expression.js';
import type { Call } from '../tree/operations.js';
import { factsOf } from './functions.js';
import { ANY, FLAT, KEY, type Path, type PathStep, stepFor, withinElement, withinProperty } from './paths.js';

/** An argument, and the way to a part of it. */
export type ArgumentPart = readonly [argument: Expression, path: Path];

/** Where a call takes the part of its result at `path` from; undefined if it computes that anew. */
export function argumentsBehind(call: Call, path: Path): ArgumentPart[] | undefined {
  const spread = call.expands ? call.args.at(-1) : undefined;
  return partsBehind(call, path)?.flatMap(([argument, within]): ArgumentPart[] =>
    argument ? [[argument, argument === spread ? [ANY, ...within] : within]] : [],
  );
}

function partsBehind(call: Call, path: Path): [Expression | undefined, Path][] | undefined {
  const { args } = call;
  const [first, second, third] = args;
  const inElement: Path = [ANY, ...withinElement(path)];
  switch (factsOf(call).passes) {
    case 'first':
      return [[first, path]];
    case 'any':
      return args.map((argument) => [argument, path]);
    case 'elements':
      return [[first, inElement]];
    case 'all-elements':
      return args.map((list) => [list, inElement]);
    case 'flattened':
      return [[first, [FLAT, ...path.slice(1)]]];
    case 'one-element':
      return [
        [first, [pickedBy(call), ...path]],
        [third, path],
      ];
    case 'arguments':
      return args.map((argument) => [argument, withinElement(path)]);
    case 'keys':
      return [[first, [KEY]]];
    case 'entries': {
      const [step, rest] = withinProperty(path);
      return [[step === KEY ? first : second, [ANY, ...rest]]];
    }
    case 'product': {
      const [, position, ...rest] = path;
      const lists = typeof position === 'string' ? [args[Number(position)]] : args;
      return position === undefined ? undefined : lists.map((list) => [list, [ANY, ...rest]]);
    }
    case 'chunks':
      return path.length < 2 ? undefined : [[first, [ANY, ...path.slice(2)]]];
    case 'joined':
      return args.slice(1).map((list) => [list, [ANY]]);
    case 'split':
      return [[second, []]];
    case undefined:
      return undefined;
  }
}

/** The step that `lookup`, `element` or `one` takes into its collection. */
export function pickedBy(call: Call): PathStep {
  const [collection, key] = call.args;
  const step = stepFor(key);
  if (call.name !== 'element' || step === '0') return step;
  // The index wraps around, so it picks that very element only of a list that is long enough.
  const isWithin = collection?.unwrapped.kind === 'tuple' && collection.elements().length > Number(step);
  return isWithin && Number(step) >= 0 ? step : ANY;
}

/** The part of a value that `picks` leads to is found at `wraps` in another. */
export interface Passage {
  readonly picks: Path;
  readonly wraps: Path;
}

const WHOLE: Passage = { picks: [], wraps: [] };
const ELEMENTS: Passage = { picks: [ANY], wraps: [ANY] };

/** What of an argument is in the result of its call, unchanged; undefined if nothing is. */
export function passageThrough(call: Call, argument: Expression): Passage | undefined {
  const position = call.args.indexOf(argument);
  const passage = passageAt(call, position);
  const isSpread = call.expands && position === call.args.length - 1;
  return passage && isSpread ? { ...passage, picks: [ANY, ...passage.picks] } : passage;
}

function passageAt(call: Call, position: number): Passage | undefined {
  const ifFirst = (passage: Passage): Passage | undefined => (position === 0 ? passage : undefined);
  switch (factsOf(call).passes) {
    case 'first':
      return ifFirst(WHOLE);
    case 'any':
      return call.name === 'merge' ? ELEMENTS : WHOLE;
    case 'elements':
      return ifFirst(ELEMENTS);
    case 'all-elements':
      return ELEMENTS;
    case 'flattened':
      return { picks: [FLAT], wraps: [ANY] };
    case 'one-element':
      return position === 2 ? WHOLE : ifFirst({ picks: [pickedBy(call)], wraps: [] });
    case 'arguments':
      return { picks: [], wraps: [ANY] };
    case 'entries':
      return position === 1 ? ELEMENTS : undefined;
    case 'product':
      return { picks: [ANY], wraps: [ANY, call.expands ? ANY : String(position)] };
    case 'chunks':
      return ifFirst({ picks: [ANY], wraps: [ANY, ANY] });
    default:
      return undefined;
  }
}
