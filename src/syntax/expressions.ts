import type { Binding, BinaryOperator, Call, Expression, For, NumberLiteral, Property, Step } from './ast.js';
import type { Lexer } from './lexer.js';
import { chainTooLong, MAX_OPERATOR_CHAIN } from './limits.js';
import { operatorPrecedence } from './precedence.js';
import { readHeredoc, readQuoted } from './templates.js';

export const SPAN_LINES = 'To spread an expression over several lines, put it in parentheses.';

/** Reads a text that is one expression, from its start. */
export function readWholeExpression(lexer: Lexer): Expression {
  lexer.advance();
  const expression = readExpression(lexer);
  if (!lexer.is('end')) lexer.expected('the end of the expression');
  return expression;
}

export function readExpression(lexer: Lexer): Expression {
  const condition = readOperations(lexer, 0);
  if (!lexer.is('?')) return condition;
  lexer.descend();
  lexer.advance();
  const whenTrue = readExpression(lexer);
  if (!lexer.accept(':')) lexer.expected('the ":" of a conditional', lexer.is('newline') ? SPAN_LINES : undefined);
  const whenFalse = readExpression(lexer);
  lexer.depth--;
  return { kind: 'conditional', start: condition.start, end: whenFalse.end, condition, whenTrue, whenFalse };
}

/** Reads operands for as long as the operator between them binds more tightly than `floor`. */
function readOperations(lexer: Lexer, floor: number): Expression {
  const siblingDepth = lexer.operatorDepth;
  lexer.operatorDepth = 0;
  let left = readOperand(lexer);
  while (!lexer.is('newline')) {
    const precedence = operatorPrecedence(lexer.kind);
    if (precedence <= floor) break;
    const operator = lexer.kind as BinaryOperator;
    lexer.advance();
    const right = readOperations(lexer, precedence);
    if (++lexer.operatorDepth > MAX_OPERATOR_CHAIN) throw chainTooLong(right.start);
    left = { kind: 'binary', start: left.start, end: right.end, operator, left, right };
  }
  if (siblingDepth > lexer.operatorDepth) lexer.operatorDepth = siblingDepth;
  return left;
}

function readOperand(lexer: Lexer): Expression {
  const { kind, start } = lexer;
  if (kind === '!' || kind === '-') {
    lexer.descend();
    lexer.advance();
    const operand = readOperand(lexer);
    lexer.depth--;
    return { kind: 'unary', start, end: operand.end, operator: kind, operand };
  }
  const source = readTerm(lexer);
  return lexer.is('.') || lexer.is('[') ? readTraversal(lexer, source) : source;
}

function readTerm(lexer: Lexer): Expression {
  switch (lexer.kind) {
    case 'identifier':
      return readName(lexer);
    case 'open-quote':
      return readQuoted(lexer);
    case 'number':
      return readNumber(lexer);
    case '[':
      return readTuple(lexer);
    case '{':
      return readObject(lexer);
    case '(':
      return readParentheses(lexer);
    case 'open-heredoc':
      return readHeredoc(lexer);
    default:
      return lexer.expected('an expression', lexer.is('newline') ? SPAN_LINES : undefined);
  }
}

function readNumber(lexer: Lexer): NumberLiteral {
  return { kind: 'number', start: lexer.start, end: lexer.end, text: lexer.take() };
}

function readName(lexer: Lexer): Expression {
  const { start, end } = lexer;
  const name = lexer.take();
  if (lexer.is('(') || lexer.is('::')) return readCall(lexer, start, name);
  if (name === 'true' || name === 'false' || name === 'null') {
    return { kind: 'keyword', start, end, value: name === 'null' ? null : name === 'true' };
  }
  return { kind: 'variable', start, end, name };
}

function readCall(lexer: Lexer, start: number, firstName: string): Call {
  let name = firstName;
  while (lexer.accept('::')) {
    if (!lexer.is('identifier')) lexer.expected('a function name after "::"');
    name += `::${lexer.take()}`;
  }
  if (!lexer.is('(')) lexer.expected('"(" after the name of a function');
  lexer.functions.add(name);
  const opener = lexer.start;
  const outer = lexer.open();
  const mark = lexer.pending.length;
  let expands = false;
  while (!lexer.is(')') && !lexer.is('end')) {
    lexer.pending.push(readExpression(lexer));
    expands = lexer.accept('...');
    if (expands || !lexer.accept(',')) break;
  }
  const end = lexer.close(')', opener, outer, expands ? '")" after "..."' : 'a comma or ")" after an argument');
  return { kind: 'call', start, end, name, args: lexer.collect(mark), expands };
}

function readParentheses(lexer: Lexer): Expression {
  const { start } = lexer;
  const outer = lexer.open();
  const expression = readExpression(lexer);
  return { kind: 'parentheses', start, end: lexer.close(')', start, outer, '")"'), expression };
}

function readTuple(lexer: Lexer): Expression {
  const { start } = lexer;
  const outer = lexer.open();
  if (lexer.isWord('for')) return readFor(lexer, start, outer, ']');
  const mark = lexer.pending.length;
  while (!lexer.is(']') && !lexer.is('end')) {
    lexer.pending.push(readExpression(lexer));
    if (!lexer.accept(',')) break;
  }
  const end = lexer.close(']', start, outer, 'a comma or "]" after an item');
  return { kind: 'tuple', start, end, elements: lexer.collect(mark) };
}

function readObject(lexer: Lexer): Expression {
  const { start } = lexer;
  const outer = lexer.open();
  if (lexer.isWord('for')) return readFor(lexer, start, outer, '}');
  lexer.newlinesCount = true;
  const mark = lexer.pending.length;
  while (!lexer.is('}') && !lexer.is('end')) {
    if (lexer.accept('newline')) continue;
    lexer.pending.push(readProperty(lexer));
    if (!lexer.accept('newline') && !lexer.accept(',')) break;
  }
  const end = lexer.close('}', start, outer, 'a comma, a new line or "}" after a value');
  return { kind: 'object', start, end, properties: lexer.collect(mark) };
}

function readProperty(lexer: Lexer): Property {
  const key = readKey(lexer);
  if (!lexer.accept('=') && !lexer.accept(':')) {
    lexer.expected(
      '"=" after a key',
      lexer.is('{') ? 'An object cannot hold a block: write name = { ... }.' : undefined,
    );
  }
  const value = readExpression(lexer);
  return { kind: 'property', start: key.start, end: value.end, key, value };
}

function readKey(lexer: Lexer): Expression {
  // Nearly every key is like this, and then no variable is made only to be dropped.
  if (lexer.isAssigned()) return { kind: 'bare-key', start: lexer.start, end: lexer.end, name: lexer.take() };
  const key = readExpression(lexer);
  if (key.kind !== 'variable' && key.kind !== 'keyword') return key;
  return {
    kind: 'bare-key',
    start: key.start,
    end: key.end,
    name: key.kind === 'variable' ? key.name : String(key.value),
  };
}

export type LoopHeader = Pick<For, 'keyVariable' | 'valueVariable' | 'collection'>;

/** Reads `for key, value in collection`. */
export function readLoopHeader(lexer: Lexer): LoopHeader {
  lexer.advance();
  const first = readBinding(lexer);
  const second = lexer.accept(',') ? readBinding(lexer) : undefined;
  if (!lexer.isWord('in')) lexer.expected('"in" after the one or two names of a "for"');
  lexer.advance();
  return { keyVariable: second && first, valueVariable: second ?? first, collection: readExpression(lexer) };
}

function readBinding(lexer: Lexer): Binding {
  if (!lexer.is('identifier')) {
    lexer.expected('the name of a loop variable', lexer.is('=') ? 'Put a key named "for" in quotes.' : undefined);
  }
  return { start: lexer.start, end: lexer.end, name: lexer.take() };
}

function readFor(lexer: Lexer, start: number, outer: boolean, closer: ']' | '}'): For {
  const { keyVariable, valueVariable, collection } = readLoopHeader(lexer);
  if (!lexer.accept(':')) lexer.expected('":" after the collection of a "for"');
  let key: Expression | undefined;
  let value = readExpression(lexer);
  let groups = false;
  if (closer === '}') {
    if (!lexer.accept('=>')) lexer.expected('"=>"', 'A "for" in { } makes an object, so it needs key => value.');
    key = value;
    value = readExpression(lexer);
    groups = lexer.accept('...');
  } else if (lexer.is('=>') || lexer.is('...')) {
    lexer.fail(`A "for" in [ ] makes a list, which has no use for "${lexer.kind}". Use { } to make an object.`);
  }
  let condition: Expression | undefined;
  if (lexer.isWord('if')) {
    lexer.advance();
    condition = readExpression(lexer);
  }
  const end = lexer.close(closer, start, outer, `"${closer}" at the end of a "for"`);
  return { kind: 'for', start, end, keyVariable, valueVariable, collection, key, value, groups, condition };
}

function readTraversal(lexer: Lexer, source: Expression): Expression {
  const mark = lexer.pending.length;
  let end = source.end;
  let inLegacySplat = false;
  while (lexer.is('.') || lexer.is('[')) {
    const dotted = lexer.is('.');
    const step: Step = dotted ? readDottedStep(lexer, inLegacySplat) : readBracketStep(lexer);
    inLegacySplat = dotted && (inLegacySplat || step.kind === 'splat-step');
    lexer.pending.push(step);
    end = step.end;
  }
  return { kind: 'traversal', start: source.start, end, source, steps: lexer.collect(mark) };
}

function readDottedStep(lexer: Lexer, inLegacySplat: boolean): Step {
  const { start } = lexer;
  lexer.advance();
  const { end } = lexer;
  if (lexer.is('identifier')) return { kind: 'attribute-step', start, end, name: lexer.take() };
  if (lexer.is('number')) {
    const key = readNumber(lexer);
    if (key.text.includes('.')) lexer.fail('Indexes cannot be chained with dots. Write them as [0][1].', key.start);
    return { kind: 'index-step', start, end, key, legacy: true };
  }
  if (!lexer.is('*')) lexer.expected('an attribute name after "."');
  if (inLegacySplat) lexer.fail('One ".*" cannot follow another. Write them as [*].');
  lexer.advance();
  return { kind: 'splat-step', start, end, legacy: true };
}

function readBracketStep(lexer: Lexer): Step {
  const { start } = lexer;
  const outer = lexer.newlinesCount;
  // HCL looks for a splat before it stops counting newlines.
  lexer.descend();
  lexer.advance();
  if (lexer.accept('*')) {
    return { kind: 'splat-step', start, end: lexer.close(']', start, outer, '"]" after "[*"'), legacy: false };
  }
  lexer.newlinesCount = false;
  lexer.accept('newline');
  const key = readExpression(lexer);
  return { kind: 'index-step', start, end: lexer.close(']', start, outer, '"]" after an index'), key, legacy: false };
}
