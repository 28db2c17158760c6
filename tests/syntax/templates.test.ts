import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parseExpression } from '../../src/syntax/parser.js';
import { isIdentifier, quote } from '../../src/syntax/quote.js';

function render(node) {
  if (node.kind === 'template') return node.parts.map(render).join('');
  if (node.kind === 'interpolation') return render(node.expression);
  if (node.kind === 'if-directive') return (node.condition.value ? node.whenTrue : node.whenFalse).map(render).join('');
  return node.value ?? node.text;
}

// Each value is Terraform's own.
for (const { expression, value } of JSON.parse(readFileSync(new URL('templates.json', import.meta.url), 'utf8'))) {
  test(JSON.stringify(expression), () => assert.is(render(parseExpression(expression)), value));
}

test('a strip marker that takes a line break keeps the next line indented', () => {
  const [loop] = parseExpression('<<-E\n  %{ for v in l ~}\n  ${v}\n  %{ endfor ~}\nE\n').parts.slice(1);
  assert.equal(
    loop.parts.map((part) => part.value),
    ['  ', undefined, '\n'],
  );
});

test('text that a strip marker empties is kept, so the template is no lone interpolation', () => {
  assert.equal(
    parseExpression('" ${~ 1 ~} "').parts.map((part) => part.kind),
    ['text', 'interpolation', 'text'],
  );
  assert.is(parseExpression('"${~ 1 ~}"').parts.length, 1);
});

const awkward = fc.string({
  unit: fc.oneof(fc.constantFrom(...'$$%%{{}~"\\\n\r\tu '.split('')), fc.string({ unit: 'binary', maxLength: 1 })),
});

test('a quoted text means that text', () => {
  fc.assert(
    fc.property(awkward, (text) => {
      assert.equal(
        parseExpression(quote(text)).parts.map((part) => part.value),
        text ? [text] : [],
      );
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('quoting escapes only what it must, and what would be invisible', () => {
  assert.is(quote('é 100% $5 ${a} $${b} \u001b\u202e$'), '"é 100% $5 $${a} $$${b} \\u001b\\u202e$"');
});

test('a name of any length ends where it should', () => {
  const name = `ā${'x'.repeat(12e6)}`;
  assert.is(parseExpression(`${name} + 1`).left.end, name.length);
});

test('identifiers', () => {
  assert.equal(['a-1', '_', 'größe', 'for', '', '1a', '-a', 'a.b', 'a b', 'a\n', '😀'].filter(isIdentifier), [
    'a-1',
    '_',
    'größe',
    'for',
  ]);
});

test.run();
