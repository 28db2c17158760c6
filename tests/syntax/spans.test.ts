import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parseExpression, parseFile } from '../../src/syntax/parser.js';
import { childrenOf, walk } from '../../src/syntax/walk.js';
import { body, COMMENT, validFiles } from './generators.js';
import { assertNested, shapeOf } from './shapes.js';

const NOT_EXPRESSIONS = /^(file|block|attribute|property|bare-key|text|interpolation|.*-step|.*-directive)$/;
const files = [...validFiles, ...fc.sample(body, { seed: 1, numRuns: 200 })];
const textOf = (text, { start, end }) => text.slice(start, end);

test('children lie in order inside their parent', () => {
  for (const text of files) assertNested(parseFile(text));
});

test('the text of each expression parses to the same shape', () => {
  for (const text of files) {
    walk(parseFile(text), (node) => {
      if (NOT_EXPRESSIONS.test(node.kind)) return;
      assert.is(shapeOf(parseExpression(`${textOf(text, node)}\n`)), shapeOf(node));
    });
  }
});

test('a walk reaches every node', () => {
  for (const text of files) {
    const file = parseFile(text);
    let count = 0;
    walk(file, () => {
      count++;
    });
    assert.is(count, shapeOf(file).split('{"kind":').length - 1);
  }
});

test('a visit that returns false skips the children', () => {
  const kinds = [];
  walk(parseExpression('[f(a), b]'), (node) => kinds.push(node.kind) > 0 && node.kind !== 'call');
  assert.equal(kinds, ['tuple', 'call', 'variable']);
});

test('every comment is found, without its line break', () => {
  for (const text of files.slice(validFiles.length)) {
    assert.equal(
      parseFile(text).comments.map((comment) => textOf(text, comment)),
      text.match(COMMENT) ?? [],
    );
  }
});

test('steps, labels and braces have their own spans', () => {
  const text = '\uFEFFb "x" y {\n  a = p . q[0].1[*].*\n}';
  const [block] = parseFile(text).items;
  const pieces = [...block.labels, ...childrenOf(block.items[0].value)].map((span) => textOf(text, span));
  assert.equal(pieces, ['"x"', 'y', 'p', '. q', '[0]', '.1', '[*]', '.*']);
  assert.is(block.open, text.indexOf('{'));
});

test('names that look alike stay apart', () => {
  const names = Array.from({ length: 9000 }, (_, index) => `name_${index}_${'x'.repeat(index % 30)}`);
  const { items } = parseFile(names.map((name) => `${name} = 1\n`).join(''));
  assert.equal(
    items.map((item) => item.name),
    names,
  );
});

test.run();
