import type { AnyNode, Attribute, Block, Expression } from 'tf-codemod';
import {
  behindLocals,
  convertsTo,
  enabledOf,
  factsOf,
  type Input,
  inputBehind,
  isEquality,
  isIdentifier,
  quote,
  repetitionOf,
} from '#analysis';

/** An input as a test reads it. */
export interface TestedInput extends Input {
  /** What a test takes it to be where the attribute is missing. */
  readonly fallback?: string;
  /** The function that a test applies to it first, such as `lower`. */
  readonly through?: string;
}

/** A test of an input against one string. */
interface Test {
  readonly input: TestedInput;
  readonly text: string;
  /** Whether it holds where the two are equal, or where they are not. */
  readonly equal: boolean;
}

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

/** The code for what a test compares, starting from the variable or from another name for its value. */
export function readingOf(
  { variable, path, fallback, through }: TestedInput,
  start: string = `var.${variable}`,
): string {
  const plain = start + path.map((name) => (isIdentifier(name) ? `.${name}` : `[${quote(name)}]`)).join('');
  const found = fallback === undefined ? plain : `try(${plain}, ${quote(fallback)})`;
  return through === undefined ? found : `${through}(${found})`;
}

export function holds({ text, equal }: Test, value: string): boolean {
  return (value === text) === equal;
}

/** The input that a test compares: as it is, or after a function of one text such as `lower()`. */
function testedInput(side: Expression): TestedInput | undefined {
  const node = behindLocals(side);
  const [text, more] = node.elements();
  const { takes, gives } = factsOf(node);
  if (!text || more || takes !== 'scalars' || gives !== 'string') return inputOrFallback(node);
  const inner = inputOrFallback(behindLocals(text));
  return inner && { ...inner, through: node.name as string };
}

/** An input that is read as it is, or through `lookup()` or `try()` with a fallback. */
function inputOrFallback(node: Expression): TestedInput | undefined {
  if (node.kind !== 'call') return inputBehind(node);
  const [first, ...rest] = node.args;
  const texts = rest.map(({ literal }) => literal).filter((literal) => typeof literal === 'string');
  const input = first && texts.length === rest.length ? inputBehind(first) : undefined;
  const [one, two] = texts;
  if (!input || one === undefined) return undefined;
  if (node.name === 'try') return { ...input, fallback: one };
  if (node.name !== 'lookup') return undefined;
  return { ...input, path: [...input.path, one], ...(two !== undefined && { fallback: two }) };
}

/** The two sides of `==` or `!=`, or of `contains()` with a list of one. */
function comparedIn(node: Expression): Expression[] {
  if (node.kind === 'binary') return isEquality(node) ? [node.left, node.right] : [];
  const [list, value] = node.name === 'contains' ? node.elements() : [];
  const [only, other] = list?.kind === 'tuple' ? list.elements() : [];
  return value && only && !other ? [only, value] : [];
}

/** `negations` are the `!` that led here, since local values may form a cycle. */
export function testOf(condition: Expression, negations: readonly Expression[] = []): Test | undefined {
  const node = behindLocals(condition);
  if (node.kind === 'unary' && node.operator === '!' && !negations.includes(node)) {
    const inner = testOf(node.operand, [...negations, node]);
    return inner && { ...inner, equal: !inner.equal };
  }
  const sides = comparedIn(node);
  const [input] = sides.flatMap((side) => testedInput(side) ?? []);
  const text = sides.map((side) => behindLocals(side).literal).find((literal) => typeof literal === 'string');
  if (!input || text === undefined) return undefined;
  return { input, text, equal: node.kind !== 'binary' || node.operator === '==' };
}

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
  return [...(test ? [{ ...test, equal: !test.equal, guard: node, kept: whenFalse }] : []), ...guardsIn(whenFalse)];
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
