import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Claims } from '../../src/edit/claims.js';
import { append, type Edit, insertAfter, insertBefore, remove, replace } from '../../src/edit/edits.js';
import { joinSplices } from '../../src/edit/join.js';
import { resolve } from '../../src/edit/resolve.js';
import { applySplices } from '../../src/edit/splice.js';
import { edited, type Opened, open } from './editing.js';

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

/** Applies the changes that are admitted together. */
function landed(text: string, changes: (file: Opened) => Edit[]) {
  const file = open(text);
  const claims = new Claims();
  const resolved = changes(file).map((edit) => resolve([edit]));
  const verdicts = resolved.map((each) => claims.admit(each));
  const splices = resolved.filter((_, index) => verdicts[index]).flatMap((each) => each.splices);
  return { verdicts, text: applySplices(file.source, joinSplices(splices)) };
}

for (const [before, after] of [
  ['l = [a]\n', 'l = [a, x, y]\n'],
  ['l = [\n  a,\n]\n', 'l = [\n  a,\n  x,\n  y,\n]\n'],
  ['l = [\n  a # first\n]\n', 'l = [\n  a, # first\n  x,\n  y\n]\n'],
] as const) {
  test(`changes that add different elements to ${JSON.stringify(before)} land together`, () => {
    const result = landed(before, ({ at }) => ['x', 'y', 'x'].map((code) => insertAfter(...at('a'), code)));
    assert.equal(result, { verdicts: [true, true, false], text: after });
  });
}

test('two changes may not add the same argument, property or block', () => {
  const codes = ['m = 1', 'n = 2', 'm = 3', 'l {\n  a = 1\n}', 'l {\n  b = 2\n}'];
  assert.equal(
    landed('r {}\n', ({ at }) => codes.map((code) => append(...at('r…'), code))),
    { verdicts: [true, true, false, true, false], text: 'r {\n  m = 1\n  n = 2\n\n  l {\n    a = 1\n  }\n}\n' },
  );
  assert.equal(
    landed('o = {\n  a = 1\n}\n', ({ at }) => ['m = 1', '"m" = 2', 'n = 3'].map((code) => append(...at('{…'), code))),
    { verdicts: [true, false, true], text: 'o = {\n  a = 1\n  m = 1\n  n = 3\n}\n' },
  );
});

test('blocks of a type that the body repeats are added together', () => {
  const codes = ['l {\n  a = 1\n}', 'l {\n  b = 2\n}'];
  const { verdicts } = landed('r {\n  l {}\n  l {}\n}\n', ({ at }) => codes.map((code) => append(...at('r…'), code)));
  assert.equal(verdicts, [true, true]);
});

test('neighbours are removed together, but the last item waits', () => {
  assert.equal(
    landed('l = [a, b, c]\n', ({ at }) => ['b', 'b', 'c', 'a'].map((name) => remove(...at(name)))),
    { verdicts: [true, false, true, false], text: 'l = [a]\n' },
  );
});

test('only one change adds arguments to a call', () => {
  const { verdicts } = landed('l = f(a)\n', ({ at }) => ['x', 'y'].map((code) => insertAfter(...at('a'), code)));
  assert.equal(verdicts, [true, false]);
});

test('nothing is added to a list that another change both extends and carries', () => {
  const { at, carry } = open('l = [a]\nm = z\n');
  const claims = new Claims();
  assert.ok(claims.admit(resolve([insertAfter(...at('a'), 'x'), replace(...at('z'), carry('[a]'))])));
  assert.not(claims.admit(resolve([insertAfter(...at('a'), 'y')])));
});

test('changes that land together give the text that one change with all their edits gives', () => {
  const layouts = [
    '[a, b, c, d]',
    '[\n  a,\n  b, # about b\n\n  c,\n  d\n]',
    '[ a\n, b\n, c\n, d\n]',
    '{ a = 1, b = 2, c = 3, d = 4 }',
    '{\n  a = 1\n  # about b\n  b = 2\n\n  c = 3\n  d = 4\n}',
  ];
  const step = fc.tuple(fc.constantFrom(undefined, insertAfter, insertBefore), fc.constantFrom('a', 'b', 'c', 'd'));
  const property = fc.property(fc.constantFrom(...layouts), fc.array(step, { maxLength: 6 }), (layout, steps) => {
    const isObject = layout.startsWith('{');
    const editsOf = ({ at }: Opened): Edit[] =>
      steps.map(([insert, name], index) => {
        const target = at(isObject ? `${name} =…` : name);
        return insert ? insert(...target, `n${index}${isObject ? ' = 0' : ''}`) : remove(...target);
      });
    const { verdicts, text } = landed(`l = ${layout}\n`, editsOf);
    assert.is(
      text,
      edited(`l = ${layout}\n`, (file) => editsOf(file).filter((_, index) => verdicts[index])),
    );
  });
  fc.assert(property, { seed: 13, numRuns: 500 });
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
