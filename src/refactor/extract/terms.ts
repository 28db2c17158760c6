// Code for a value, with whatever its form shows of that value for every input.
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { isNeverNull } from '../../flow/any-input.js';
import { factsOf } from '../../flow/functions.js';
import { behindLocals } from '../../flow/locals.js';
import { mayBeNull } from '../../flow/sources.js';
import { isKnownAfterApply, valuesOf } from '../../flow/values.js';
import { copyOf, isInside, type Substitute } from '../../tree/copy.js';
import type { Expression } from '../../tree/expression.js';
import { isBlank } from './blanks.js';

export type Literal = string | number | boolean | null;

export interface Term {
  readonly code: Fragment;
  /** Undefined unless it is written out. */
  readonly literal?: Literal | undefined;
  /** For a list or an object that is written out, the number of its elements. */
  readonly length?: number | undefined;
  /** A simpler test of whether it differs from null or from `""`, where there is one. */
  differsFrom?(blank: null | ''): Term | undefined;
}

/** The attributes of resources and data sources that always hold some text. */
const ALWAYS_TEXT = /^(id|arn|json|minified_json|rendered)$/;

export function constant(literal: Literal): Term {
  return { code: hcl`${literal}`, literal };
}

/** A node's code in another place. It keeps its comments and the change's edits unless it needs substitutes. */
export function movedCode(node: Expression, substitutes: readonly Substitute[]): Fragment {
  return substitutes.some((each) => isInside(each.node, node)) ? copyOf(node, substitutes) : node.toFragment();
}

export function termOf(expression: Expression, substitutes: readonly Substitute[]): Term {
  const node = expression.unwrapped;
  const code = movedCode(node, substitutes);
  const test = (blank: null | ''): Term | undefined => {
    if (node.literal !== undefined) return constant(node.literal !== blank);
    if (node.kind !== 'conditional') return isAlwaysSet(node, blank) ? constant(true) : undefined;
    // The condition may be known while planning though a result is not, so the test goes to the results.
    const [whenTrue, whenFalse] = [node.whenTrue, node.whenFalse].map((each) =>
      termOf(each, substitutes).differsFrom?.(blank),
    );
    return whenTrue && whenFalse && either({ code: copyOf(node.condition, substitutes) }, whenTrue, whenFalse);
  };
  const isWrittenOut = node.kind === 'tuple' || node.kind === 'object';
  return { code, literal: node.literal, length: isWrittenOut ? node.children.length : undefined, differsFrom: test };
}

function isAlwaysSet(expression: Expression, blank: null | ''): boolean {
  const node = behindLocals(expression);
  if (blank === null && isNeverNull(node)) return true;
  if (node.kind === 'template' && node.parts.some((part) => part.kind === 'text' && part.text !== '')) return true;
  if (factsOf(node).text === 'document') return true;
  const isOfObject =
    node.kind === 'reference' && /^(resource|data)$/.test(node.module.block(node.address)?.keyword ?? '');
  if (isOfObject && ALWAYS_TEXT.test(node.steps.at(-1)?.name ?? '')) return true;
  // A test of a value that comes with the apply could not be planned, so what the callers pass has to decide.
  const values = valuesOf(node);
  const isLate = values.some((value) => value.kind === 'unknown' && isKnownAfterApply(value));
  return isLate && !values.some(isBlank) && !mayBeNull(node);
}

export function not({ code, literal }: Term): Term {
  return typeof literal === 'boolean' ? constant(!literal) : { code: hcl`!${code}` };
}

/** A conditional, or something simpler that has the same value. */
export function either(condition: Term, whenTrue: Term, whenFalse: Term): Term {
  if (condition.literal !== undefined) return String(condition.literal) === 'true' ? whenTrue : whenFalse;
  if (whenTrue.literal !== undefined && whenTrue.literal === whenFalse.literal) return whenTrue;
  if (whenTrue.literal === true && whenFalse.literal === false) return condition;
  if (whenTrue.literal === false && whenFalse.literal === true) return not(condition);
  return { code: hcl`${condition.code} ? ${whenTrue.code} : ${whenFalse.code}` };
}
