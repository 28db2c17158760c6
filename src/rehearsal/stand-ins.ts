import { unknownValue } from '../values/construct.js';
import { byContents, childrenOf, isCollection, isMapping } from '../values/contents.js';
import { attempt, EvaluationError } from '../values/errors.js';
import { callFunction } from '../values/functions/call.js';
import { UNMARKED } from '../values/marks.js';
import { unknownFrom } from '../values/unknowns.js';
import type { Marks, Value } from '../values/value.js';
import { digestOf, UNCOMPARABLE } from './fingerprints.js';

// An id is known only after apply, but code builds keys, sets and text from ids, and unknowns can do none of that. So
// each id gets a text that stands in for it: the same on both sides for the same object, and unlike any other.

const [OPEN, CLOSE] = ['⟦', '⟧'];
// One character beyond ASCII in a pattern's literal would reach the bundle, and double the size of its text.
const STAND_IN = new RegExp(`${OPEN}[^${CLOSE}]*${CLOSE}`, 'g');

export function standInFor(what: string): string {
  return OPEN + digestOf(what) + CLOSE;
}

export function holdsStandIn(text: string): boolean {
  return text.includes(OPEN);
}

/** A text for a report, which must not show our own inventions. */
export function withoutStandIns(text: string): string {
  return text.replace(STAND_IN, '(not known yet)').replace(/[!~]new-/g, 'new-');
}

/** Starts the text of a made-up input, so that it sorts before real names. */
export const MADE_UP = '!new-';

/** The same for one that sorts after them. */
export const MADE_UP_LAST = '~new-';

/** A text with each made-up name that sorts last spelt as the one that sorts first, in whatever case. */
export function asFirstSorting(text: string): string {
  return text.replace(/~(?=new-)/gi, '!');
}

/** A value that we do not know, and that is the same wherever it has this name. */
export function unknownNamed(name: string, marks: Marks = UNMARKED): Value {
  return unknownValue('plan', marks, { identity: { operation: name, operands: [] } });
}

/** A value that could not be computed, and so equals nothing. */
export const NOT_COMPUTED: Value = unknownNamed(UNCOMPARABLE);

/** A named value that is part of a cycle comes without an identity. */
export function orNotComputed(value: Value): Value {
  return value.kind === 'unknown' && !value.identity ? NOT_COMPUTED : value;
}

/** Functions that move, join or compare texts, and never look inside one. */
const TAKES_TEXT_WHOLE = new Set(
  (
    'alltrue anytrue chunklist coalesce coalescelist compact concat contains distinct element flatten format ' +
    'formatlist index issensitive join jsonencode keys length lookup matchkeys merge nonsensitive one reverse ' +
    'sensitive setintersection setproduct setsubtract setunion slice sort templatefile tolist tomap toset tostring ' +
    'transpose values yamlencode zipmap'
  ).split(' '),
);

function holding(test: (text: string) => boolean): (value: Value) => boolean {
  const inContents = byContents(
    (collection): boolean =>
      childrenOf(collection).some(holds) || (isMapping(collection) && [...collection.entries.keys()].some(test)),
  );
  function holds(value: Value): boolean {
    return value.kind === 'string' ? test(value.value) : isCollection(value) && inContents(value);
  }
  return holds;
}

export const hasStandIn: (value: Value) => boolean = holding(holdsStandIn);
const hasMadeUpText = holding((text) => text.includes(MADE_UP) || text.includes(MADE_UP_LAST));

/**
 * The result of a function where our inventions would mislead it, and otherwise undefined. What is inside an id is not
 * known. A made-up text may lack the form that a function wants, such as that of a CIDR range, which a real one has.
 */
export function callOnInventions(name: string, args: readonly Value[]): Value | undefined {
  if (TAKES_TEXT_WHOLE.has(name)) return undefined;
  if (args.some(hasStandIn)) return unknownFrom(args);
  if (name.startsWith('file') || !args.some(hasMadeUpText)) return undefined;
  const result = attempt(() => callFunction(name, args));
  return result instanceof EvaluationError ? unknownFrom(args) : result;
}
