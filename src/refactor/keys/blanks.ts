// Which ids `compact()` leaves out, as conditions that are known while planning.
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { isZeroOrOne } from '../../flow/any-input.js';
import { listOutputOf } from '../../flow/list-outputs.js';
import { behindLocals } from '../../flow/locals.js';
import { FLAT } from '../../flow/paths.js';
import { expressionsBehind, type Source, sourcesOf } from '../../flow/sources.js';
import { isKnownAfterApply } from '../../flow/values.js';
import type { Expression } from '../../tree/expression.js';
import { isBlankLiteral } from '../../tree/expressions.js';
import type { Value } from '../../values/value.js';

/** `join()` and `one()` give a blank for an empty list, and a root's variable may be given one tomorrow. */
function mayGiveBlank(node: Expression): boolean {
  if (node.kind === 'reference') return node.address.startsWith('var.') && node.module.callers().length === 0;
  return isBlankLiteral(node) || node.name === 'join' || node.name === 'one';
}

/** An attribute of a resource is never empty, and nor is a text with some characters of its own. */
function isNeverBlank({ kind, at }: Source): boolean {
  if (kind !== 'unknown') return kind === 'resource' || kind === 'text';
  const node = at as Expression;
  if (node.kind === 'template') return node.parts.some((part) => part.kind === 'text');
  const call = node.kind === 'reference' ? node.module.block(node.address) : undefined;
  return call
    ? listOutputOf(call, (node.kind === 'reference' && node.attribute) || '') !== undefined
    : node.name === 'format';
}

/** Whether the value at `path`, or an element of it, is null or "" for some input. */
export function mayBeBlank(node: Expression, path: readonly string[] = []): boolean {
  const within = [...path, FLAT] as const;
  const blanks = expressionsBehind(node, within, mayGiveBlank, { entersRemote: true });
  return blanks.length > 0 || !sourcesOf(node, within).every(isNeverBlank);
}

/** An id that is there only for some inputs. */
export interface OptionalId {
  /** The code for it where it is there. */
  readonly id: Expression;
  /** A condition that is known while planning. */
  readonly isThere: Fragment;
}

/** Where an id stands. */
export interface Surroundings {
  valuesOf(node: Expression): readonly Value[];
  /** The code for a condition or a value, to be written into the new condition. */
  codeOf(node: Expression): Fragment;
}

/** Undefined if only the apply will show whether it is blank. */
export function optionalIdOf(element: Expression, around: Surroundings): OptionalId | undefined {
  const node = element.unwrapped;
  const [only, other] =
    node.kind === 'conditional' ? [node.whenTrue, node.whenFalse].filter((each) => !isBlankLiteral(each)) : [];
  const isThere = presenceOf(element, around, []);
  if (isThere === undefined) return undefined;
  return { id: only && !other ? only : element, isThere: typeof isThere === 'boolean' ? hcl`${isThere}` : isThere };
}

function presenceOf(
  element: Expression,
  around: Surroundings,
  outer: readonly Expression[],
): Fragment | boolean | undefined {
  const node = behindLocals(element);
  if (isBlankLiteral(node) || !mayBeBlank(node)) return !isBlankLiteral(node);
  const instances = instancesBehind(node);
  if (instances) return hcl`length(${instances}) > 0`;
  if (!around.valuesOf(element).some(isKnownAfterApply)) return hcl`length(compact([${around.codeOf(element)}])) > 0`;
  if (node.kind !== 'conditional' || outer.includes(node)) return undefined;
  const condition = around.codeOf(node.condition);
  const [whenTrue, whenFalse] = [node.whenTrue, node.whenFalse].map((each) =>
    presenceOf(each, around, [...outer, node]),
  );
  if (whenTrue === undefined || whenFalse === undefined) return undefined;
  if (whenTrue === true) return whenFalse === false ? condition : hcl`${condition} || ${whenFalse}`;
  if (whenTrue === false && whenFalse === true) return hcl`!${condition}`;
  return hcl`${condition} ? ${whenTrue} : ${whenFalse}`;
}

/** The `R` of `one(R[*].id)`, `join("", R[*].id)` or `try(R[0].id, "")`, which give a blank where it has no instance. */
function instancesBehind(node: Expression): Fragment | undefined {
  const [first, second, third] = Array.from(node.elements(), ({ unwrapped }) => unwrapped);
  const read = node.name === 'join' ? second : first;
  const block = read?.kind === 'reference' ? read.module.block(read.address) : undefined;
  const count = block?.keyword === 'resource' ? block.attribute('count')?.value : undefined;
  if (!block || !count || read?.kind !== 'reference' || third) return undefined;
  const [step, attribute, more] = read.steps;
  if (attribute?.kind !== 'attribute' || more) return undefined;
  const isSuch =
    step?.kind === 'splat'
      ? node.name === 'one' || (node.name === 'join' && isZeroOrOne(count))
      : node.name === 'try' && step?.kind === 'index' && step.literal === 0 && second && isBlankLiteral(second);
  return isSuch ? block.ref() : undefined;
}
