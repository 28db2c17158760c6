// Whether two values are one, also where we know neither. Evaluate both below `instance.withIdentities`: any other
// unknown is the same only as that very value.
import { identifiedStep } from '../analysis/evaluator/identities.js';
import type { ModuleInstance } from '../analysis/module-instance.js';
import { NamedValue } from '../analysis/named-values.js';
import { cached } from '../model/groups.js';
import { childrenOf, isCollection } from '../values/contents.js';
import { equals } from '../values/equality.js';
import { deepMarks, originsOf } from '../values/marks.js';
import { attributeOf, timingOf } from '../values/unknowns.js';
import type { Identity, Value } from '../values/value.js';

/**
 * `same` if they are equal, or are computed alike from the same inputs and attributes. `different` only if both are
 * known, and neither rests on a default that may be overridden out of sight.
 */
export function compareValues(one: Value, other: Value): 'same' | 'different' | 'undecided' {
  if (isSame(one, other)) return 'same';
  return isCertain(one) && isCertain(other) ? 'different' : 'undecided';
}

/** Whether it is known, and rests on no default that may be overridden out of sight. */
export function isCertain(value: Value): boolean {
  return (
    timingOf(value) === undefined && !originsOf([deepMarks(value)]).some(({ kind }) => kind === 'doubtful-default')
  );
}

function isSame(one: Value, other: Value): boolean {
  const pairs: [Value, Value][] = [[one, other]];
  const seen = new Map<Value, Set<Value>>();
  for (const [a, b] of pairs) {
    const partners = cached(seen, a, () => new Set<Value>());
    if (a === b || partners.has(b) || (identityIn(a) && identityIn(a) === identityIn(b))) continue;
    partners.add(b);
    const [ours, theirs] = [operandsOf(a), operandsOf(b)];
    // A function without arguments, such as `uuid()`, need not give the same twice.
    if (ours.length === 0 && !equals(a, b)) return false;
    if (ours.length !== theirs.length || operationOf(a) !== operationOf(b)) return false;
    for (const [index, operand] of ours.entries()) pairs.push([operand, theirs[index] as Value]);
  }
  return true;
}

function identityIn(value: Value): Identity | undefined {
  return value.kind === 'unknown' ? value.identity : undefined;
}

/** What a value is made of: a collection of its elements, and an unknown of the operands that gave it. */
function operandsOf(value: Value): readonly Value[] {
  return isCollection(value) ? childrenOf(value) : (identityIn(value)?.operands ?? []);
}

function operationOf(value: Value): string {
  if ('entries' in value) return JSON.stringify([value.kind, ...value.entries.keys()]);
  return identityIn(value)?.operation ?? value.kind;
}

/** Whether one input that has no value, or one instance of a block, goes into both, and not by two different attributes. */
export function sharesSource(one: Value, other: Value): boolean {
  const theirs = namedValuesIn(other);
  return namedValuesIn(one).some(([named, step]) =>
    theirs.some(([each, its]) => each === named && (step === its || step === undefined || its === undefined)),
  );
}

/** Each comes with the last step, such as `.id`, on its way into the value. */
function namedValuesIn(value: Value): [NamedValue, string | undefined][] {
  const found: [NamedValue, string | undefined][] = [];
  const parts = new Map<Value, string | undefined>([[value, undefined]]);
  for (const [part, later] of parts) {
    const identity = identityIn(part);
    if (identity instanceof NamedValue) found.push([identity, later]);
    const step = later ?? (identity?.operation.startsWith('.') ? identity.operation : undefined);
    for (const operand of operandsOf(part)) if (!parts.has(operand)) parts.set(operand, step);
  }
  return found;
}

/** An attribute of a resource or a data source, or an output of a remote module. */
export interface ReadAttribute {
  readonly instance: ModuleInstance;
  /** The address of the block in that module instance, without a key. */
  readonly address: string;
  readonly attribute: string;
  /** The block's instance, from which `attributeBeside` reads the other attributes. */
  readonly object: Value;
}

/** The attribute that an unknown is, however many local values, variables and outputs have passed it on. */
export function attributeBehind(value: Value): ReadAttribute | undefined {
  const step = identityIn(value);
  const object = step?.operation.startsWith('.') ? step.operands[0] : undefined;
  const owner = object && identityIn(object);
  if (!step || !object || !(owner instanceof NamedValue)) return undefined;
  return { instance: owner.instance, address: owner.operation, attribute: step.operation.slice(1), object };
}

/** Another attribute of the same instance, as code that names it would get it. */
export function attributeBeside({ object }: ReadAttribute, name: string): Value | undefined {
  const value = attributeOf(object, name);
  return value && identifiedStep(value, object, name);
}
