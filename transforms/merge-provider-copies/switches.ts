import type { Attribute, Block, Expression, Node, Reference } from 'tf-codemod';
import { type ast, literalKey } from '#analysis';
import { isReference } from '../shared/sources.js';

/** An input variable, or an attribute inside one. */
export interface Input {
  readonly variable: string;
  readonly path: readonly string[];
}

/** A test of an input against one string. */
export interface Test {
  readonly input: Input;
  readonly text: string;
  /** Whether it holds where the two are equal, or where they are not. */
  readonly equal: boolean;
}

/** What turns a block off unless a test holds. */
export interface Switch extends Test {
  /** The `count` or `for_each`. */
  readonly argument: Attribute;
  /** Its value, or that of the local which it names. */
  readonly value: Expression;
  /** The conditional, the `&&` or the loop that holds the test. */
  readonly gate: Expression;
  /** What is left of the gate where the test holds. Absent for a loop, which only loses its `if`. */
  readonly kept?: Expression;
}

type Gate = Omit<Switch, 'argument' | 'value'>;

const MAX_LOCALS = 50;

export function describeInput({ variable, path }: Input): string {
  return ['var', variable, ...path].join('.');
}

export function holds({ text, equal }: Test, value: string): boolean {
  return (value === text) === equal;
}

/** The names that a reference's steps spell out, up to the first that is computed. */
export function fixedSteps({ steps }: Reference): string[] {
  const names = steps.map((step) =>
    step.kind === 'attribute-step' ? step.name : step.kind === 'index-step' ? literalKey(step.key) : undefined,
  );
  const end = names.findIndex((name) => typeof name !== 'string');
  return (end < 0 ? names : names.slice(0, end)) as string[];
}

/** An expression, or what it stands for if it is the name of a local value. */
export function resolved(node: Expression): Expression {
  let inner = node.unwrapped;
  for (let hops = 0; hops < MAX_LOCALS && isReference(inner) && inner.steps.length === 0; hops++) {
    const local = inner.address.startsWith('local.') ? (inner.declaration as Attribute | undefined) : undefined;
    if (!local) break;
    inner = local.value.unwrapped;
  }
  return inner;
}

export function inputOf(node: Expression, hops: number = 0): Input | undefined {
  const inner = node.unwrapped;
  if (!isReference(inner) || hops > MAX_LOCALS) return undefined;
  const path = fixedSteps(inner);
  if (path.length < inner.steps.length) return undefined;
  if (inner.address.startsWith('var.')) return { variable: inner.address.slice('var.'.length), path };
  const local = inner.address.startsWith('local.') ? (inner.declaration as Attribute | undefined) : undefined;
  const outer = local && inputOf(local.value, hops + 1);
  return outer && { variable: outer.variable, path: [...outer.path, ...path] };
}

export function testOf(condition: Expression, hops: number = 0): Test | undefined {
  const node = resolved(condition);
  const { syntax } = node;
  if (syntax.kind === 'unary' && syntax.operator === '!' && hops < MAX_LOCALS) {
    const inner = testOf(node.child(syntax.operand), hops + 1);
    return inner && { ...inner, equal: !inner.equal };
  }
  if (syntax.kind !== 'binary' || (syntax.operator !== '==' && syntax.operator !== '!=')) return undefined;
  const sides = [node.child(syntax.left), node.child(syntax.right)];
  const [input] = sides.flatMap((side) => inputOf(side) ?? []);
  const text = sides.map((side) => resolved(side).literal).find((literal) => typeof literal === 'string');
  return input && text !== undefined ? { input, text, equal: syntax.operator === '==' } : undefined;
}

/** The tests that could each be the block's switch. */
export function switchesOf(block: Block): Switch[] {
  const argument = block.attribute('count') ?? block.attribute('for_each');
  if (!argument) return [];
  const value = resolved(argument.value);
  return gatesIn(value).map((gate) => ({ ...gate, argument, value }));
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
export function filterSpan(gate: Node): ast.Span {
  const { value, condition } = gate.syntax as ast.For;
  return { start: value.end, end: (condition as ast.Expression).end };
}
