import type { FilePattern } from '../../model/folder-watch.js';
import type { Expression, Step, Traversal, Variable } from '../../syntax/ast.js';
import { EvaluationError } from '../../values/errors.js';
import { joinMarks } from '../../values/marks.js';
import type { Marks, Value } from '../../values/value.js';

/** The values of the names that loops, `count` and `for_each` declare. */
export type Bindings = ReadonlyMap<string, Value>;

export const NO_BINDINGS: Bindings = new Map();

/** The files in a folder. */
export interface Listing {
  /** Their relative paths, at any depth. */
  readonly files: readonly string[];
  /** Whether a deployment may have seen files that a checkout lacks, among those that `matches` takes. `sample` is one such path. */
  mayLack(sample: string, matches: (path: string) => boolean): boolean;
}

/** An expression that is about to be evaluated. */
export interface Interception {
  readonly node: Expression;
  readonly bindings: Bindings;
  /** The values of the expressions in it, once `evaluate` has returned or failed. */
  readonly operands: readonly Value[];
  evaluate(): Value;
}

/** Everything outside the expression. */
export interface Context {
  /** Resolves a name that no loop binds, and says how many of the leading steps that took. */
  reference(node: Variable | Traversal, root: string, steps: readonly Step[]): { value: Value; used: number };
  /** Undefined means that the contents are not known. */
  readFile?(path: string): string | undefined;
  /** Undefined means that the files are not known. `wanted` picks those that the result will depend on. */
  listFiles?(dir: string, wanted?: FilePattern): Listing | undefined;
  /** Asked before Terraform's own functions. */
  call?(name: string, args: readonly Value[]): Value | undefined;
  /** Whether each unknown gets an identity. Those that `reference` gives must then have one already. */
  readonly identifiesUnknowns?: boolean;
  /** With `identifiesUnknowns`: evaluates each expression, so that it can watch the value or give another. */
  readonly intercept?: ((interception: Interception) => Value) | undefined;
  /** Whether `true && null` fails, as it does before Terraform 1.12, and is not false. */
  readonly rejectsNullOperands?: boolean;
}

/** The state of one evaluation. */
export interface Scope {
  readonly context: Context;
  bindings: Bindings;
  /** Counts the operations on unknowns that might fail in Terraform. try() and can() watch it. */
  doubts: number;
  evaluate(expression: Expression): Value;
  evaluateAll(expressions: readonly Expression[]): Value[];
  /** The result of an operation, with an identity for each unknown in it if the context asks for those. */
  identify(result: Value, operation: string, operands: readonly Value[]): Value;
  /** A scope that sees nothing of this one, but draws on the same budget of work. */
  open(context: Context, bindings: Bindings): Scope;
}

/** Computes something that is only reached because of a value with these marks, so that a failure carries them too. */
export function reachedBy<T>(marks: Marks, compute: () => T): T {
  try {
    return compute();
  } catch (error) {
    if (error instanceof EvaluationError) error.marks = joinMarks(error.marks, marks);
    throw error;
  }
}
