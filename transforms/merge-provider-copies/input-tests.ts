// A condition that asks only whether one input is among some constants, however it is spelt.
import type { Binary, Expression } from 'tf-codemod';
import {
  behindLocals,
  factsOf,
  type Input,
  inputBehind,
  isEquality,
  isIdentifier,
  keepsElements,
  quote,
  type Value,
} from '#analysis';

/** An input as a test reads it. */
export interface TestedInput extends Input {
  /** What a test takes it to be where the attribute is missing. */
  readonly fallback?: string | null;
  /** The function that a test applies to it first, such as `lower`. */
  readonly through?: string;
  /** Another input, a list. What is tested is whether `contains()` finds this one there. */
  readonly among?: Input;
  /** The input is a list. What is tested is whether `contains()` finds this text there. */
  readonly containing?: string;
}

/** `true` is the result of a `contains()` that looks into an input. */
type Constant = string | null | true;

export interface Test {
  readonly input: TestedInput;
  /** Sorted, and each once. */
  readonly constants: readonly Constant[];
  /** Whether it holds where the input equals one of them, or where it equals none. */
  readonly equal: boolean;
}

/** The inputs that decide a test. */
export function inputsOf(input: TestedInput): Input[] {
  return input.among ? [input, input.among] : [input];
}

function codeOf(constant: Constant): string {
  return typeof constant === 'string' ? quote(constant) : String(constant);
}

/** The code for what a test compares. `variables` is the object that holds the module's variables. */
export function readingOf(input: TestedInput, variables: string = 'var'): string {
  const { variable, path, fallback, through, among, containing } = input;
  const steps = [variable, ...path].map((name) => (isIdentifier(name) ? `.${name}` : `[${quote(name)}]`));
  const plain = variables + steps.join('');
  const found = fallback === undefined ? plain : `try(${plain}, ${codeOf(fallback)})`;
  const value = through === undefined ? found : `${through}(${found})`;
  if (among) return `contains(${readingOf(among, variables)}, ${value})`;
  return containing === undefined ? value : `contains(${value}, ${quote(containing)})`;
}

/** The code of a test. It compares one by one, since `contains()` takes no null. */
export function conditionOf({ input, constants, equal }: Test): string {
  const reading = readingOf(input);
  if (constants.includes(true)) return equal ? reading : `!${reading}`;
  const comparisons = constants.map((each) => `${reading} ${equal ? '==' : '!='} ${codeOf(each)}`);
  return comparisons.join(equal ? ' || ' : ' && ');
}

/** Undefined if we do not know enough of the value. A text that we know in part is at least no null. */
export function holds({ constants, equal }: Test, value: Value): boolean | undefined {
  if (value.kind === 'unknown') {
    const isText = value.timing === 'plan' && value.outlines !== undefined && !value.mayBeNull;
    return isText && constants.every((each) => each === null) ? !equal : undefined;
  }
  const own = value.kind === 'null' ? null : value.kind === 'string' || value.kind === 'bool' ? value.value : undefined;
  return constants.some((each) => each === own) === equal;
}

export function negated(test: Test): Test {
  return { ...test, equal: !test.equal };
}

function testFor(input: TestedInput, constants: readonly Constant[], equal: boolean): Test {
  return { input, constants: [...new Set(constants)].sort((a, b) => (codeOf(a) < codeOf(b) ? -1 : 1)), equal };
}

/** The test that holds where two tests of one input do. */
function both(a: Test, b: Test): Test {
  if (!a.equal && !b.equal) return testFor(a.input, [...a.constants, ...b.constants], false);
  const [listing, other] = a.equal ? [a, b] : [b, a];
  return { ...listing, constants: listing.constants.filter((each) => other.constants.includes(each) === other.equal) };
}

/** Whether no value passes both of two tests of one input. */
export function areExclusive(a: Test, b: Test): boolean {
  const { constants, equal } = both(a, b);
  return equal && constants.length === 0;
}

export function onSameSide(a: Test, b: Test): boolean {
  return conditionOf(a) === conditionOf(b);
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
  const input = first && inputBehind(first);
  const [one, two] = constantsAmong(rest) ?? [];
  if (!input || one === undefined) return undefined;
  if (node.name === 'try') return { ...input, fallback: one };
  if (node.name !== 'lookup' || one === null) return undefined;
  return { ...input, path: [...input.path, one], ...(two !== undefined && { fallback: two }) };
}

/** Undefined unless each is a string or null, written out here or in a local value. */
function constantsAmong(nodes: Iterable<Expression>): (string | null)[] | undefined {
  const literals = Array.from(nodes, (node) => behindLocals(node).literal);
  return literals.every((each) => typeof each === 'string' || each === null) ? literals : undefined;
}

/** The elements of a list that is written out, also behind `toset()`, `concat()` and their like. */
function constantsIn(list: Expression, outer: readonly Expression[]): (string | null)[] | undefined {
  const node = behindLocals(list);
  if (node.kind === 'tuple') return constantsAmong(node.elements());
  if (!keepsElements(node) || outer.includes(node)) return undefined;
  const parts = Array.from(node.elements(), (part) => constantsIn(part, [...outer, node]));
  return parts.every((part) => part !== undefined) ? parts.flat() : undefined;
}

function comparison({ left, right, operator }: Binary): Test | undefined {
  const input = testedInput(left) ?? testedInput(right);
  const constants = constantsAmong([right]) ?? constantsAmong([left]);
  return input && constants && testFor(input, constants, operator === '==');
}

function membership(list: Expression, element: Expression): Test | undefined {
  const input = testedInput(element);
  const constants = constantsIn(list, []);
  if (constants) return input && testFor(input, constants, true);
  const among = inputBehind(list);
  if (among && input) return testFor({ ...input, among }, [true], true);
  const [containing] = constantsAmong([element]) ?? [];
  return among && typeof containing === 'string' ? testFor({ ...among, containing }, [true], true) : undefined;
}

function testIn(node: Expression, outer: readonly Expression[]): Test | undefined {
  if (node.kind === 'unary' && node.operator === '!') {
    const inner = testOf(node.operand, outer);
    return inner && negated(inner);
  }
  const [list, element] = node.name === 'contains' ? node.elements() : [];
  if (list && element) return membership(list, element);
  if (node.kind !== 'binary') return undefined;
  if (isEquality(node)) return comparison(node);
  if (node.operator !== '&&' && node.operator !== '||') return undefined;
  const left = testOf(node.left, outer);
  const right = left && testOf(node.right, outer);
  if (!left || !right || readingOf(left.input) !== readingOf(right.input)) return undefined;
  return node.operator === '&&' ? both(left, right) : negated(both(negated(left), negated(right)));
}

/** `outer` are the conditions that led here, since local values may form a cycle. */
export function testOf(condition: Expression, outer: readonly Expression[] = []): Test | undefined {
  const node = behindLocals(condition);
  const test = outer.includes(node) ? undefined : testIn(node, [...outer, node]);
  return test?.constants.length ? test : undefined;
}
