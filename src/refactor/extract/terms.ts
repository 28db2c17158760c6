// Code for a value, with whatever its form shows of that value for every input.
import { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { render } from '../../edit/resolve.js';
import { commentsIn } from '../../edit/spans.js';
import { isNeverNull } from '../../flow/any-input.js';
import { factsOf } from '../../flow/functions.js';
import { behindLocals } from '../../flow/locals.js';
import { mayBeNull } from '../../flow/sources.js';
import { isKnownAfterApply, valuesOf } from '../../flow/values.js';
import { copyOf, isInside, type Substitute } from '../../tree/copy.js';
import type { Expression } from '../../tree/expression.js';
import { whyLibrary } from '../../tree/modules.js';
import { isBlank } from './blanks.js';

export type Literal = string | number | boolean | null;

export interface Term {
  readonly code: Fragment;
  /** Undefined unless it is written out. */
  readonly literal?: Literal | undefined;
  /** For a list or an object that is written out, the number of its elements. */
  readonly length?: number | undefined;
  /** For a condition, its negation, where that is simpler than a `!`. */
  readonly opposite?: Fragment | undefined;
  /** A simpler test of whether it differs from null or from `""`, where there is one. */
  differsFrom?(blank: null | ''): Term | undefined;
}

/** The attributes of resources and data sources that always hold some text. */
const ALWAYS_TEXT = /^(id|arn|json|minified_json|rendered)$/;

export function constant(literal: Literal): Term {
  return { code: hcl`${literal}`, literal };
}

/** A node's code in another place. It keeps its comments, and also the change's edits unless it needs substitutes. */
export function movedCode(node: Expression, substitutes: readonly Substitute[]): Fragment {
  if (!substitutes.some((each) => isInside(each.node, node))) return node.toFragment();
  const spells = commentsIn(node.file.model.source, node.syntax.start, node.syntax.end).filter(
    ({ start }) => !substitutes.some(({ node: { syntax } }) => syntax.start <= start && start < syntax.end),
  );
  return new Fragment({ kind: 'raw', text: render(copyOf(node, substitutes)), spells });
}

export function termOf(expression: Expression, substitutes: readonly Substitute[]): Term {
  const node = expression.unwrapped;
  const code = movedCode(node, substitutes);
  const test = (blank: null | ''): Term | undefined => {
    if (node.literal !== undefined) return constant(node.literal !== blank);
    // The condition may be known while planning though a result is not, so the test goes to the results.
    const choice = node.kind !== 'conditional' && isLate(node) ? behindLocals(node) : node;
    if (choice.kind !== 'conditional') return isAlwaysSet(node, blank) ? constant(true) : undefined;
    const [whenTrue, whenFalse] = [choice.whenTrue, choice.whenFalse].map((each) =>
      termOf(each, substitutes).differsFrom?.(blank),
    );
    return whenTrue && whenFalse && either({ code: copyOf(choice.condition, substitutes) }, whenTrue, whenFalse);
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
  if (!isLate(node)) return false;
  const passed = passedTo(node);
  if (passed) return passed.every((each) => each && termOf(each, []).differsFrom?.(blank)?.literal === true);
  return !valuesOf(node).some(isBlank) && !mayBeNull(node);
}

function isLate(node: Expression): boolean {
  return valuesOf(node).some((value) => value.kind === 'unknown' && isKnownAfterApply(value));
}

/** For a variable of a module whose callers are all in sight: what each passes. */
export function passedTo(node: Expression): (Expression | undefined)[] | undefined {
  const { module } = node;
  const variable = node.kind === 'reference' && node.steps.length === 0 ? module.block(node.address) : undefined;
  const calls = variable?.keyword === 'variable' && !whyLibrary(module) ? [...module.callers()] : [];
  return calls.length > 0 ? calls.map((call) => call.attribute(variable?.name as string)?.value) : undefined;
}

/** Whether it counts as set only because every caller sets it, since a test of its value could not be planned. */
export function isSetByCallers(expression: Expression): boolean {
  const node = behindLocals(expression);
  return passedTo(node) !== undefined && isAlwaysSet(node, '');
}

export function not({ code, literal, opposite }: Term): Term {
  return typeof literal === 'boolean' ? constant(!literal) : { code: opposite ?? hcl`!${code}`, opposite: code };
}

/** A conditional, or something simpler that has the same value. */
export function either(condition: Term, whenTrue: Term, whenFalse: Term): Term {
  if (condition.literal !== undefined) return String(condition.literal) === 'true' ? whenTrue : whenFalse;
  if (whenTrue.literal !== undefined && whenTrue.literal === whenFalse.literal) return whenTrue;
  if (whenTrue.literal === true && whenFalse.literal === false) return condition;
  if (whenTrue.literal === false && whenFalse.literal === true) return not(condition);
  return { code: hcl`${condition.code} ? ${whenTrue.code} : ${whenFalse.code}` };
}
