import type { Decimal } from 'decimal.js';
import type { Place } from '../syntax/source.js';

/**
 * When Terraform learns a value that we do not know: while planning, after the apply, or we cannot tell which.
 * Ordered from best to worst: plan, unsure, apply.
 */
export type Timing = 'plan' | 'unsure' | 'apply';

export type OriginKind =
  /** A variable file, flag, environment variable or Terragrunt input. */
  | 'given'
  /** A root's default that nothing out of sight can override. */
  | 'default'
  /** A root's default that may be overridden out of sight. */
  | 'doubtful-default'
  /** A root's variable that has no value in reach. */
  | 'unset'
  /** An input of a module whose caller is not considered. */
  | 'caller'
  | 'workspace'
  | 'data'
  | 'resource'
  | 'remote-module'
  | 'undeclared'
  | 'state'
  /** An instance that the next apply replaces. The value is the deployed one, and the plan may not know it. */
  | 'tainted'
  /** A function or a case that the evaluator lacks. */
  | 'unsupported'
  /** Terraform would report an error here; a cycle and a passed limit count too. */
  | 'invalid';

/** One thing that a value rests on. */
export interface Origin {
  readonly kind: OriginKind;
  /** A noun phrase for reports, such as "the default of var.zones". It never holds a value. */
  readonly description: string;
  readonly place?: Place | undefined;
  /** For a value that is missing: the way to get it, as a sentence, where that is not to give state or variable files. */
  readonly hint?: string | undefined;
  /** For an `invalid` origin that is a file: why it cannot be read, as a sentence. */
  readonly whyUnreadable?: string;
  /** For an `invalid` origin: the function that rejects its arguments, if that is the error. */
  readonly failedFunction?: string | undefined;
  /** For a `given` origin: it is a flag or an environment variable, which is how secrets are kept out of files. */
  readonly isInNoFile?: boolean;
}

/** Where the characters of a text come from; see lineage.ts. Two texts from one source have the same lineage. */
export type Lineage = object | string;

/** A symbol, so that the lineage is copied with a value and is no part of what is compared or printed of it. */
export const LINEAGE: unique symbol = Symbol('lineage');

/** Sensitivity and origins. A graph, not a set, so that joining two costs nothing however many origins they hold. */
export interface Marks {
  readonly sensitive: boolean;
  readonly origin?: Origin;
  readonly parents?: readonly Marks[];
}

export type Type =
  | { readonly kind: 'any' | 'string' | 'number' | 'bool' }
  | { readonly kind: 'list' | 'set' | 'map'; readonly element: Type }
  | { readonly kind: 'tuple'; readonly elements: readonly Type[] }
  | {
      readonly kind: 'object';
      readonly attributes: ReadonlyMap<string, Type>;
      /** Only in a type constraint: the attributes that may be left out, each with its default, if any. */
      readonly optional?: ReadonlyMap<string, Value | undefined>;
    };

interface Marked {
  /** The marks of the value itself; for a collection, of its length, order and keys. Elements have their own. */
  readonly marks: Marks;
}

export interface NullValue extends Marked {
  readonly kind: 'null';
  readonly type: Type;
}

export interface StringValue extends Marked {
  readonly kind: 'string';
  readonly value: string;
  readonly [LINEAGE]?: Lineage | undefined;
}

export interface NumberValue extends Marked {
  readonly kind: 'number';
  readonly value: Decimal;
}

export interface BoolValue extends Marked {
  readonly kind: 'bool';
  readonly value: boolean;
}

/** A set's elements are distinct, wholly known and in Terraform's order. */
export interface Sequence extends Marked {
  readonly kind: 'tuple' | 'list' | 'set';
  readonly elements: readonly Value[];
  /** Absent for a tuple. */
  readonly elementType?: Type;
}

/** Its entries are in Terraform's key order. */
export interface Mapping extends Marked {
  readonly kind: 'object' | 'map';
  readonly entries: ReadonlyMap<string, Value>;
  /** Absent for an object. */
  readonly elementType?: Type;
}

/** A value that we do not know, with whatever we do know of its shape. */
export interface Unknown extends Marked {
  readonly kind: 'unknown';
  /** When the value itself is known; for a collection, its length and keys. */
  readonly timing: Timing;
  readonly type: Type;
  /** For a collection: what every element looks like. Without it, elements are as unknown as the collection. */
  readonly element?: Value;
  /** For a collection: what every key looks like, a string for a map or object and a number for a list or tuple. */
  readonly key?: Value;
  /** For an object read on demand, such as an instance of a resource or module. Undefined: no such attribute. */
  readonly attribute?: (name: string) => Value | undefined;
  /** With `attribute`: when all of the object is known, for readers that take it whole. */
  readonly wholeTiming?: Timing;
  /** With `attribute`: an attribute that it gives may yet be absent, as when this is one of several objects. */
  readonly partial?: boolean;
  /** For a number that Terraform rounds in binary: close enough to round up or down. */
  readonly near?: NumberValue;
  /** For a text that is known in part, or is one of a few: what it could be. See `outlinesOf`. */
  readonly outlines?: readonly string[];
  /** Whether null is among the values that it was chosen from. */
  readonly mayBeNull?: boolean;
  /** Which unknown this is. Only an evaluation that asks for identities gives one. */
  readonly identity?: Identity;
  readonly [LINEAGE]?: Lineage | undefined;
}

/** How an unknown came about. Two unknowns that come from one operation on equal operands are equal. */
export interface Identity {
  /** Such as `.id`, `upper()` or `+`. Where there are no operands, it names the source of the value. */
  readonly operation: string;
  readonly operands: readonly Value[];
}

export type Value = NullValue | StringValue | NumberValue | BoolValue | Sequence | Mapping | Unknown;
