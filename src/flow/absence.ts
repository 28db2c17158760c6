// What code gives where a block that it reads has no instance.
import { enabledOf } from '../tree/blocks.js';
import type { Expression } from '../tree/expression.js';
import { isBlankLiteral } from '../tree/expressions.js';
import type { AnyNode, Node } from '../tree/node.js';
import type { Reference } from '../tree/reference.js';
import type { TraversalStep } from '../tree/steps.js';
import { type Absence, factsOf } from './functions.js';
import { localValue } from './locals.js';
import { endOfSplat } from './paths.js';

/** The reference, and each expression around it that has nothing to give either, from the inside out. */
export function absencesAround(reference: Reference): Map<Expression, Absence> {
  const absences = new Map<Expression, Absence>([
    [reference.wrapped, isNullWhenOff(reference) ? 'blank' : afterSteps(reference.steps)],
  ]);
  for (const [node, absence] of absences) {
    const reader = onlyReaderOf(node);
    const next = reader ? absence : inParent(node, absence);
    const outer = next && (reader ?? (node.parent as Expression)).wrapped;
    if (next && outer && !absences.has(outer)) absences.set(outer, next);
  }
  return absences;
}

function isNullWhenOff({ steps, module, address }: Reference): boolean {
  return steps.length === 0 && enabledOf(module.block(address)) !== undefined;
}

/** What some steps make of an empty collection. */
function afterSteps(steps: readonly TraversalStep[]): Absence {
  if (steps.length === 0) return 'empty';
  return steps[0]?.kind === 'splat' ? afterSteps(steps.slice(endOfSplat(steps))) : 'error';
}

function inParent(node: Expression, absence: Absence): Absence | undefined {
  const { parent } = node;
  if (parent?.kind === 'call' && parent.expands) return undefined;
  const [first, second, third] = parent?.kind === 'call' ? parent.args : [];
  const { skips, keepsEmpty, passes } = factsOf(parent);
  if (absence === 'error')
    return skips === 'error' && first === node && second && !third && isBlankLiteral(second) ? 'blank' : undefined;
  if (absence === 'blank') return undefined;
  if (parent?.kind === 'traversal') return parent.operand === node ? afterSteps(parent.steps) : undefined;
  if (parent?.kind === 'for') return parent.collection === node ? 'empty' : undefined;
  const takesOnlyElement = passes === 'one-element' && !second;
  if (takesOnlyElement || (passes === 'joined' && second === node && !third)) return 'blank';
  return keepsEmpty ? 'empty' : undefined;
}

/** Whether a call, or a list that a call takes, gives the same without an operand that is absent in this way. */
export function skipsOperand(parent: AnyNode | undefined, absence: Absence): boolean {
  if (parent?.kind === 'tuple') return factsOf(parent.wrapped.parent).skipsElements === absence;
  return parent?.kind === 'call' && !parent.expands && factsOf(parent).skips === absence;
}

/** Whether a reference picks one instance, and nothing within `outer` catches the error where that is missing. */
export function failsWithoutInstance(reference: Reference, outer?: Node): boolean {
  return afterSteps(reference.steps) === 'error' && !isErrorCaught(reference, outer);
}

/** Whether a `try()` or a `can()` holds a node, anywhere or within `outer`. */
export function isErrorCaught(node: Node, outer?: Node): boolean {
  const call = node.closest('call', { name: ['try', 'can'] });
  return call !== undefined && (!outer || outer.contains(call));
}

/** The block that a condition such as `length(R) > 0` or `R != null` finds to have instances, or to have none. */
export function instanceTestIn({ unwrapped: test }: Expression): { tested: Reference; isAbsent: boolean } | undefined {
  if (test.kind !== 'binary' || !['>', '!=', '=='].includes(test.operator)) return undefined;
  const { left, right } = test;
  const isNullTest = right.literal === null && left.kind === 'reference' && isNullWhenOff(left);
  const counted = left.name === 'length' && right.literal === 0 ? left.elements().first() : undefined;
  const tested = isNullTest ? left : counted;
  if (tested?.kind !== 'reference' || tested.steps.length > 0) return undefined;
  return { tested, isAbsent: test.operator === '==' };
}

/** An expression or, if it is the only reader of a local value, that value. */
export function behindPrivateLocal(expression: Expression): Expression {
  const value = localValue(expression.unwrapped);
  return value && onlyReaderOf(value.wrapped) ? value : expression;
}

/** The one reference to the local value that an expression is the whole of. */
function onlyReaderOf(value: Expression): Reference | undefined {
  const local = value.closest('local');
  const [reader, other] = local?.value === value ? value.module.references(`local.${local.name}`) : [];
  return other || reader?.steps.length !== 0 ? undefined : reader;
}
