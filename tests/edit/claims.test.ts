import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Claims } from '../../src/edit/claims.js';
import { append, type Edit, insertAfter, remove, replace } from '../../src/edit/edits.js';
import { resolve } from '../../src/edit/resolve.js';
import { applySplices } from '../../src/edit/splice.js';
import { open } from './editing.js';

const f = open('r {\n  a = f(x)\n  b = y\n}\n\ns {\n  c = z\n}\n');

function admitted(...changes: Edit[]) {
  const claims = new Claims();
  return changes.map((edit) => claims.admit(resolve([edit])));
}

test('a change may not touch what another writes or carries', () => {
  const [inner, reader] = [replace(...f.at('x'), 'n'), replace(...f.at('z'), f.carry('f(x)'))];
  assert.equal(admitted(inner, replace(...f.at('f(x)'), 'n'), reader, replace(...f.at('y'), 'n')), [
    true,
    false,
    false,
    true,
  ]);
  assert.equal(admitted(reader, inner, replace(...f.at('y'), f.carry('x'))), [true, false, true]);
  assert.equal(admitted(remove(...f.at('s…')), append(...f.at('s…'), 'n = 1')), [true, false]);
});

test('only one change adds to or removes from a block', () => {
  assert.equal(admitted(append(...f.at('r…'), 'l {}'), remove(...f.at('a =…')), append(...f.at('s…'), 'l {}')), [
    true,
    false,
    true,
  ]);
});

for (const [before, after] of [
  ['a {}\n', 'a {}\n\nm {}\n\nn {}\n'],
  ['a {}', 'a {}\n\nm {}\n\nn {}\n'],
  ['a {}\nb {}\n', 'a {}\n\nm {}\n\nn {}\n\nb {}\n'],
  ['a {}\n\n# b\nb {}\n', 'a {}\n\nm {}\n\nn {}\n\n# b\nb {}\n'],
] as const) {
  test(`top-level insertions at one place all fit in ${JSON.stringify(before)}`, () => {
    const file = open(before);
    const edits = ['m {}', 'n {}'].map((code) => insertAfter(...file.at('a {}'), code));
    assert.equal(admitted(...edits), [true, true]);
    assert.is(
      applySplices(
        file.source,
        edits.flatMap((edit) => resolve([edit]).splices),
      ),
      after,
    );
  });
}

test.run();
