import { applyPatch, structuredPatch } from 'diff';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { diffOf } from '../../src/engine/diff.js';

const texts = fc.array(fc.constantFrom('a\n', 'a\n', 'a\n', 'b\n', 'c\r\n', '\n', 'd'), { size: 'medium' });
const bodyOf = (diff: string) => diff.split('\n').slice(3, -1);

test('a short diff has the hunks of a shortest one', () => {
  const property = fc.property(texts, texts, (left, right) => {
    const [before, after] = [left.join(''), right.join('')];
    const { hunks } = structuredPatch('', '', before, after, '', '', { context: 3 });
    const diff = diffOf('a.tf', before, after);
    assert.equal(
      bodyOf(diff).map((line) => (line.startsWith('@@') ? '@@' : line)),
      hunks.flatMap(({ lines }) => ['@@', ...lines]),
    );
    assert.is(applyPatch(before, diff, { autoConvertLineEndings: false }), after);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test('a long diff shows only the lines that changed, and a block that moved', () => {
  const block = (i: number, line: string) => `resource "x" "r${i}" {\n  ${line}\n}\n\n`;
  const numbers = [...Array(1000).keys()];
  const before = `moves = 1\n${numbers.map((i) => block(i, 'count = 1')).join('')}`;
  const after = `${numbers.map((i) => block(i, 'for_each = x')).join('')}moves = 1\n`;
  const diff = diffOf('a.tf', before, after);
  assert.is(applyPatch(before, diff), after);
  assert.is(bodyOf(diff).filter((line) => /^[+-]/.test(line)).length, 2002);
});

test('a long diff applies where no line is unique', () => {
  const [before, after] = ['a\n', 'b\n'].map((line) => `${'=\n'.repeat(9)}${line.repeat(900)}${'=\n'.repeat(9)}=`);
  const diff = diffOf('a.tf', before, after);
  assert.is(applyPatch(before, diff), after);
  assert.is(bodyOf(diff)[0], '@@ -7,906 +7,906 @@');
});

test.run();
