import { UNMARKED } from './marks.js';
import type { Marks } from './value.js';

/** Terraform would fail here. The message quotes no value, so it cannot leak a sensitive one. */
export class EvaluationError extends Error {
  override readonly name = 'EvaluationError';
  /** What the failure rests on. It grows as the error leaves the conditions and loops that led to it. */
  marks: Marks;
  /** The function that rejected its arguments, if one did. */
  readonly failedFunction: string | undefined;

  constructor(message: string, marks: Marks = UNMARKED, failedFunction?: string) {
    // try() drops these by the thousand, and a stack trace is most of an error's cost.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = stackTraceLimit;
    this.marks = marks;
    this.failedFunction = failedFunction;
  }
}

/** A key of a new map, or of an instance, is null. */
export class NullKeyError extends EvaluationError {}

/** A value is too large, or too costly to compute. Terraform might succeed, so try() and can() do not catch this. */
export class LimitError extends Error {
  override readonly name = 'LimitError';
}

/** The result, or the error that Terraform would report in its place. */
export function attempt<T>(compute: () => T): T | EvaluationError {
  try {
    return compute();
  } catch (error) {
    if (error instanceof EvaluationError) return error;
    throw error;
  }
}
