import type { AnyNode, Attribute, Block, Expression } from 'tf-codemod';
import { behindLocals, convertsTo, enabledOf, factsOf, repetitionOf } from '#analysis';
import { negated, type Test, testOf } from './input-tests.js';

/** What turns a block off unless a test holds. */
export interface Switch extends Test {
  /** The `count`, the `for_each` or OpenTofu's `enabled`. */
  readonly argument: Attribute;
  /** Its value, or that of the local which it names. */
  readonly value: Expression;
  /** The conditional, the `&&` or the loop that holds the test. */
  readonly guard: Expression;
  /** What is left of the guard where the test holds. Absent for a loop, which only loses its `if`, and for an `enabled` that is just the test. */
  readonly kept?: Expression;
}

type Guard = Omit<Switch, 'argument' | 'value'>;

/** The tests that could each be the block's switch. */
export function switchesOf(block: Block): Switch[] {
  const argument = repetitionOf(block) ?? enabledOf(block);
  if (!argument) return [];
  const value = behindLocals(argument.value);
  const guards = argument.name === 'enabled' ? guardsInCondition(value, { guard: value }) : guardsIn(value);
  return guards.map((guard) => ({ ...guard, argument, value }));
}

/** Whether a switch is an `enabled` that says nothing but its test. */
export function isBareTest({ argument, kept }: Switch): boolean {
  return argument.name === 'enabled' && !kept;
}

/** The code that goes with the test: all of the guard but what is kept, or a loop's condition. */
export function droppedWith({ guard, kept }: Switch): readonly AnyNode[] {
  if (kept) return guard.children.filter((child) => child !== kept);
  return [(guard.kind === 'for' && guard.condition) || guard];
}

/** Whether it is `0` or an empty collection. */
function isNothing({ unwrapped: node }: Expression): boolean {
  if (convertsTo(node)) return [...node.elements()].every(isNothing);
  return node.kind === 'tuple' || node.kind === 'object' ? node.children.length === 0 : String(node.literal) === '0';
}

function guardsIn({ unwrapped: node }: Expression): Guard[] {
  if (node.kind === 'call') {
    const [only, other] = node.args;
    return only && !other && (factsOf(node).keepsEmpty || node.name === 'length') ? guardsIn(only) : [];
  }
  if (node.kind === 'for')
    return [
      ...(node.condition ? guardsInCondition(node.condition, { guard: node }) : []),
      ...guardsIn(node.collection),
    ];
  if (node.kind !== 'conditional') return [];
  const { condition, whenTrue, whenFalse } = node;
  if (isNothing(whenFalse))
    return [...guardsInCondition(condition, { guard: node, kept: whenTrue }), ...guardsIn(whenTrue)];
  if (!isNothing(whenTrue)) return [];
  const test = testOf(condition);
  return [...(test ? [{ ...negated(test), guard: node, kept: whenFalse }] : []), ...guardsIn(whenFalse)];
}

/** `alone` is the guard for a condition that is nothing but a test. */
function guardsInCondition(condition: Expression, alone: Pick<Guard, 'guard' | 'kept'>): Guard[] {
  const test = testOf(condition);
  if (test) return [{ ...test, ...alone }];
  const guard = condition.unwrapped;
  if (guard.kind !== 'binary' || guard.operator !== '&&') return [];
  const { left, right } = guard;
  return [...guardsInCondition(left, { guard, kept: right }), ...guardsInCondition(right, { guard, kept: left })];
}
