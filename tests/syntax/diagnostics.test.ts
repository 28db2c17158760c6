import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { MAX_FILE_SIZE, MAX_NESTING, MAX_OPERATOR_CHAIN, MAX_TOKENS } from '../../src/syntax/limits.js';
import { parseExpression, parseFile } from '../../src/syntax/parser.js';
import { errorOf } from './shapes.js';

const messageOf = (text) => errorOf(() => parseFile(text))?.message ?? '';

for (const [text, cause] of [
  ['<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> main\n', 'merge conflict'],
  ['a = [\r\n  1,\r\n=======\r\n]\r\n', 'merge conflict'],
  ['a = “secret”', 'smart'],
  ['a =\u00a01', 'no-break space'],
  ['a\u200b = 1', 'U+200B'],
  ['a\0 \0=\0', 'UTF-16'],
  ["a = 'secret'", 'Single quotes'],
  ['a = 1\rb = 2', 'line endings'],
  ['tags {\n  "secret" = 1\n}', '0.11'],
  ['a = ${secret}', 'only inside a string'],
  ['a = 10.0.0.0/16', 'in quotes'],
  ['a = "C:\\secret"', 'backslash itself'],
  ['a = "secret\n"', 'closing quote'],
  ['a = "x" secret', 'new line'],
  ['a = "%{secret}"', '"%%{"'],
  ['a = <<E\n${secret:-x}\nE\n', '"$${"'],
  ['a = <<E\nsecret\nE', 'line break after'],
  ['a = b\n  ? 1 : 2', 'parentheses'],
  ['a = 1,\n', 'Remove the comma'],
  ['b {\n', 'never closed'],
  ['{ "a": "secret" }', '.json'],
  [`${Array.from({ length: 40 }, (_, index) => `a${index} = 1\n`).join('')}a3 = 1`, '"a3" is set twice'],
]) {
  test(`names the cause and no value: ${cause}`, () => {
    assert.match(messageOf(text), cause);
    assert.not.match(messageOf(text), 'secret');
  });
}

test('an expression must be the whole text', () => {
  assert.is(parseExpression('\na +\nb\n').kind, 'binary');
  assert.is(errorOf(() => parseExpression('a b')).offset, 2);
});

for (const [before, open, middle, close, after] of [
  ['', 'b {\n', '', '}\n', ''],
  ['a = ', '[', '', ']', ''],
  ['a = ', '(', '1', ')', ''],
  ['a = ', 'f(', '', ')', ''],
  ['a = ', 'x[', '1', ']', ''],
  ['a = ', '{ a = ', '1', '}', ''],
  ['a = ', '[for a in b : ', '1', ']', ''],
  ['a = ', '"${', '1', '}"', ''],
  ['a = ', '<<E\n${', '1', '}\nE\n', ''],
  ['a = ', '!', 'a', '', ''],
  ['a = ', 'a ? b : ', 'c', '', ''],
  ['a = "', '%{ if a }', '', '%{ endif }', '"'],
]) {
  test(`nesting is limited: ${JSON.stringify(open)}`, () => {
    const nest = (depth) => before + open.repeat(depth) + middle + close.repeat(depth) + after;
    assert.is(messageOf(nest(MAX_NESTING - 1)), '');
    assert.match(messageOf(nest(MAX_NESTING + 1)), `limit of ${MAX_NESTING}`);
    assert.match(messageOf(nest(100_000)), `limit of ${MAX_NESTING}`);
  });
}

test('stray ends of directives buy no depth', () => {
  assert.match(messageOf(`a = "${'%{endif}'.repeat(50_000)}\${${'('.repeat(50_000)}`), 'has no "%{ if }"');
});

test('operators are limited along each path, not in all', () => {
  const chain = (count) => ' || a == b'.repeat(count);
  assert.is(messageOf(`a = [${`a${chain(500)},`.repeat(5)}]`), '');
  assert.match(messageOf(`a = a${chain(100_000)}`), `limit of ${MAX_OPERATOR_CHAIN}`);
  assert.match(messageOf(`a = [a${chain(400)}, 1]${chain(400)}`), `limit of ${MAX_OPERATOR_CHAIN}`);
});

test('size is limited', () => {
  assert.is(messageOf(`#${' '.repeat(MAX_FILE_SIZE - 1)}`), '');
  assert.match(messageOf(' '.repeat(MAX_FILE_SIZE + 1)), 'limit of 16 MiB');
  assert.match(messageOf('\n'.repeat(MAX_TOKENS + 1)), `limit of ${MAX_TOKENS}`);
});

test.run();
