import type { Attribute, Block, Expression, Reference } from 'tf-codemod';
import { type ast, behindLocals, enabledOf, isIdentifier, localOf, quote, repetitionOf } from '#analysis';
import { isReference } from '../shared/expressions.js';
import { nameOfStep } from '../shared/traversals.js';

/** An input variable, or an attribute inside one. */
export interface Input {
  readonly variable: string;
  readonly path: readonly string[];
  /** What a test takes it to be where the attribute is missing. */
  readonly fallback?: string;
  /** The function that a test applies to it first, such as `lower`. */
  readonly through?: string;
}

/** A test of an input against one string. */
interface Test {
  readonly input: Input;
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
  readonly gate: Expression;
  /** What is left of the gate where the test holds. Absent for a loop, which only loses its `if`, and for an `enabled` that is just the test. */
  readonly kept?: Expression;
}

type Gate = Omit<Switch, 'argument' | 'value'>;

const MAX_LOCALS = 50;

export function describeInput({ variable, path }: Input): string {
  return ['var', variable, ...path].join('.');
}

/** The code for what a test compares, starting from the variable or from another name for its value. */
export function readingOf({ variable, path, fallback, through }: Input, start: string = `var.${variable}`): string {
  const plain = start + path.map((name) => (isIdentifier(name) ? `.${name}` : `[${quote(name)}]`)).join('');
  const found = fallback === undefined ? plain : `try(${plain}, ${quote(fallback)})`;
  return through === undefined ? found : `${through}(${found})`;
}

export function holds({ text, equal }: Test, value: string): boolean {
  return (value === text) === equal;
}

/** The names that a reference's steps spell out, up to the first that is computed. */
export function fixedSteps({ rawSteps: steps }: Reference): string[] {
  const names = steps.map(nameOfStep);
  const end = names.indexOf(undefined);
  return (end < 0 ? names : names.slice(0, end)) as string[];
}

export function inputOf(node: Expression, hops: number = 0): Input | undefined {
  const inner = node.unwrapped;
  if (!isReference(inner) || hops > MAX_LOCALS) return undefined;
  const path = fixedSteps(inner);
  if (path.length < inner.rawSteps.length) return undefined;
  if (inner.address.startsWith('var.')) return { variable: inner.address.slice('var.'.length), path };
  const local = localOf(inner);
  const outer = local && inputOf(local.value, hops + 1);
  return outer && { variable: outer.variable, path: [...outer.path, ...path] };
}

/** An input as a test reads it: as it is, through `lookup()` or `try()` with a fallback, or in one case. */
function testedInput(side: Expression): Input | undefined {
  const node = behindLocals(side);
  const through = node.name ?? '';
  const [first] = node.elements();
  if (!first || !/^(lower|upper|trimspace)$/.test(through)) return foundInput(node);
  const inner = foundInput(behindLocals(first));
  return inner && { ...inner, through };
}

function foundInput(node: Expression): Input | undefined {
  if (node.syntax.kind !== 'call') return inputOf(node);
  const [first, ...rest] = node.elements();
  const texts = rest.map(({ literal }) => literal).filter((literal) => typeof literal === 'string');
  const input = first && texts.length === rest.length ? inputOf(first) : undefined;
  const [one, two] = texts;
  if (!input || one === undefined) return undefined;
  if (node.name === 'try') return { ...input, fallback: one };
  if (node.name !== 'lookup') return undefined;
  return { ...input, path: [...input.path, one], ...(two !== undefined && { fallback: two }) };
}

/** The two sides of `==` or `!=`, or of `contains()` with a list of one. */
function comparedIn(node: Expression): Expression[] {
  const { syntax } = node;
  if (syntax.kind === 'binary') return /^[=!]=$/.test(syntax.operator) ? (node.children as Expression[]) : [];
  const [list, value] = node.name === 'contains' ? node.elements() : [];
  const [only, other] = list?.syntax.kind === 'tuple' ? list.elements() : [];
  return value && only && !other ? [only, value] : [];
}

export function testOf(condition: Expression, hops: number = 0): Test | undefined {
  const node = behindLocals(condition);
  const { syntax } = node;
  if (syntax.kind === 'unary' && syntax.operator === '!' && hops < MAX_LOCALS) {
    const inner = testOf(node.child(syntax.operand), hops + 1);
    return inner && { ...inner, equal: !inner.equal };
  }
  const sides = comparedIn(node);
  const [input] = sides.flatMap((side) => testedInput(side) ?? []);
  const text = sides.map((side) => behindLocals(side).literal).find((literal) => typeof literal === 'string');
  return input && text !== undefined
    ? { input, text, equal: syntax.kind !== 'binary' || syntax.operator === '==' }
    : undefined;
}

/** The tests that could each be the block's switch. */
export function switchesOf(block: Block): Switch[] {
  const argument = repetitionOf(block) ?? enabledOf(block);
  if (!argument) return [];
  const value = behindLocals(argument.value);
  const gates = argument.name === 'enabled' ? gatesInCondition(value, { gate: value }) : gatesIn(value);
  return gates.map((gate) => ({ ...gate, argument, value }));
}

/** Whether a switch is an `enabled` that says nothing but its test. */
export function isBareTest({ argument, kept }: Switch): boolean {
  return argument.name === 'enabled' && !kept;
}

function isNothing(node: Expression): boolean {
  const { syntax, name, children, literal } = node.unwrapped;
  if (name === 'toset' || name === 'tomap' || name === 'tolist')
    return children.every((each) => isNothing(each as Expression));
  return syntax.kind === 'tuple' || syntax.kind === 'object' ? children.length === 0 : String(literal) === '0';
}

function gatesIn(expression: Expression): Gate[] {
  const node = expression.unwrapped;
  const { syntax } = node;
  if (syntax.kind === 'call') {
    const [only, ...others] = node.elements();
    return only && others.length === 0 && /^(toset|tomap|length|flatten)$/.test(syntax.name) ? gatesIn(only) : [];
  }
  if (syntax.kind === 'for') {
    const own = syntax.condition ? gatesInCondition(node.child(syntax.condition), { gate: node }) : [];
    return [...own, ...gatesIn(node.child(syntax.collection))];
  }
  if (syntax.kind !== 'conditional') return [];
  const [condition, whenTrue, whenFalse] = node.children as [Expression, Expression, Expression];
  if (isNothing(whenFalse))
    return [...gatesInCondition(condition, { gate: node, kept: whenTrue }), ...gatesIn(whenTrue)];
  if (!isNothing(whenTrue)) return [];
  const test = testOf(condition);
  return [...(test ? [{ ...test, equal: !test.equal, gate: node, kept: whenFalse }] : []), ...gatesIn(whenFalse)];
}

function gatesInCondition(condition: Expression, alone: Pick<Gate, 'gate' | 'kept'>): Gate[] {
  const test = testOf(condition);
  if (test) return [{ ...test, ...alone }];
  const gate = condition.unwrapped;
  if (gate.syntax.kind !== 'binary' || gate.syntax.operator !== '&&') return [];
  const [left, right] = gate.children as [Expression, Expression];
  return [...gatesInCondition(left, { gate, kept: right }), ...gatesInCondition(right, { gate, kept: left })];
}

/** The part of a loop from the end of its value to the end of its condition. */
export function filterSpan(gate: Expression): ast.Span {
  const { value, condition } = gate.syntax as ast.For;
  return { start: value.end, end: (condition as ast.Expression).end };
}
