import type { Place } from '../syntax/source.js';
import { unknownValue } from '../values/construct.js';
import { EvaluationError, LimitError } from '../values/errors.js';
import { joinMarks, marksOf } from '../values/marks.js';
import type { OriginKind, Timing, Value } from '../values/value.js';

/** How many named values may wait for one another on the call stack. Longer chains are worked off from the far end. */
const STACKED = 48;

let depth = 0;

class TooDeep extends Error {
  constructor(readonly lazy: LazyValue) {
    super();
  }
}

export function isComputing(): boolean {
  return depth > 0;
}

export function unknownFrom(timing: Timing, kind: OriginKind, description: string, place?: Place): Value {
  return unknownValue(timing, marksOf(place ? { kind, description, place } : { kind, description }));
}

/** Gives what Terraform would reject, and what passes a limit, as an unknown value that says why. */
export function orInvalid(what: string, place: Place | undefined, compute: () => Value): Value {
  try {
    return compute();
  } catch (error) {
    if (!(error instanceof EvaluationError || error instanceof LimitError || error instanceof RangeError)) throw error;
    const description = `${what}, which cannot be evaluated (${error.message})`;
    const failedFunction = error instanceof EvaluationError ? error.failedFunction : undefined;
    const marks = marksOf({
      kind: 'invalid',
      description,
      ...(place && { place }),
      ...(failedFunction && { failedFunction }),
    });
    return unknownValue('plan', error instanceof EvaluationError ? joinMarks(marks, error.marks) : marks);
  }
}

/** A named value that is computed once, on demand, however long the chain or the cycle that it is part of. */
export class LazyValue {
  #value: Value | undefined;
  #underWay = false;

  constructor(
    private readonly what: string,
    private readonly place: Place | undefined,
    private readonly compute: () => Value,
  ) {}

  get(): Value {
    if (this.#value) return this.#value;
    if (this.#underWay) return unknownFrom('plan', 'invalid', `${this.what}, which is part of a cycle`, this.place);
    if (depth >= STACKED) throw new TooDeep(this);
    if (depth > 0) return this.#force();

    const waiting: LazyValue[] = [this];
    for (let next = waiting.pop(); next; next = waiting.pop()) {
      try {
        next.#force();
      } catch (error) {
        if (!(error instanceof TooDeep)) throw error;
        next.#underWay = true;
        waiting.push(next, error.lazy);
      }
    }
    return this.get();
  }

  #force(): Value {
    this.#underWay = true;
    depth++;
    try {
      this.#value = orInvalid(this.what, this.place, this.compute);
      return this.#value;
    } finally {
      depth--;
      this.#underWay = false;
    }
  }
}
