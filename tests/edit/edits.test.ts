import { test } from 'uvu';
import * as assert from 'uvu/assert';
import {
  append,
  type Edit,
  insertAfter,
  insertBefore,
  remove,
  replace,
  replaceSpan,
  take,
} from '../../src/edit/edits.js';
import { hcl } from '../../src/edit/hcl.js';
import { EditConflict, render, resolve } from '../../src/edit/resolve.js';
import { edited, type Opened, open } from './editing.js';

const crlf = (text: string) => text.replaceAll('\n', '\r\n');

/** Each example must also hold with CRLF and with a byte order mark. */
function example(name: string, before: string, edits: (file: Opened) => Edit | Edit[], after: string) {
  test(name, () => {
    assert.fixture(edited(before, edits), after);
    if (before.includes('\n')) assert.fixture(edited(crlf(before), edits), crlf(after));
    assert.fixture(edited(`\uFEFF${before}`, edits), `\uFEFF${after}`);
  });
}

example('parenthesizes an operand', 'a = x * 2\n', (f) => replace(...f.at('x'), 'b + 1'), 'a = (b + 1) * 2\n');
example(
  'parts new code from a keyword that the old code touched',
  'a = [for k in(x) : (y)if(z)]\n',
  (f) => [replace(...f.at('(x)'), 'local.x'), replace(...f.at('(y)'), 'k'), replace(...f.at('(z)'), 'true')],
  'a = [for k in local.x : k if true]\n',
);
example(
  'indents a line that new code pushes down',
  'r {\n\ta  = 1\n}\n',
  (f) => {
    const { start } = f.path('a…').at(-1);
    return replaceSpan(...f.at('a…'), { start, end: start }, '# note\n');
  },
  'r {\n\t# note\n\ta  = 1\n}\n',
);
example(
  'keeps the tabs of a line below a rescued comment',
  'r {\n\ta = [\n\t\t# note\n\t\tx,\n\t]\n}\n',
  (f) => [replace(...f.at('[…'), 'y'), insertBefore(...f.at('a…'), 'b = 1')],
  'r {\n\tb = 1\n\t# note\n\ta = y\n}\n',
);
example(
  'tidies the touched blocks, and keeps every byte of those between them',
  'a {\n  x = 1\n}\nb {\n x=<<E\n\nE\n}\n# c\nc   {}\n\nd {\n  y = 2\n}\ne { z=3 }\n',
  (f) => [insertAfter(...f.at('x = 1'), 'long = 1'), insertAfter(...f.at('y = 2'), 'long = 2')],
  'a {\n  x    = 1\n  long = 1\n}\nb {\n x=<<E\n\nE\n}\n# c\nc   {}\n\nd {\n  y    = 2\n  long = 2\n}\ne { z=3 }\n',
);
example('adds no needless parentheses', 'a = x + 2\n', (f) => replace(...f.at('x'), 'b + 1'), 'a = b + 1 + 2\n');
example(
  'parenthesizes a splat before a step',
  'a = x[0]\n',
  (f) => replace(...f.at('x'), 'b[*].c'),
  'a = (b[*].c)[0]\n',
);
example('parenthesizes a key', 'a = { k = 1 }\n', (f) => replace(...f.at('k'), 'var.k'), 'a = { (var.k) = 1 }\n');
example('wraps its own target', 'a = x\n', (f) => replace(...f.at('x'), hcl`toset(${f.carry('x')})`), 'a = toset(x)\n');
example(
  'wraps a replacement of the same node',
  'a = x\n',
  (f) => [replace(...f.at('x'), 'y'), replace(...f.at('x'), hcl`f(${f.carry('x')})`), replace(...f.at('x'), 'y')],
  'a = f(y)\n',
);
example(
  'swaps',
  'a = [x, y]\n',
  (f) => [replace(...f.at('x'), f.carry('y')), replace(...f.at('y'), f.carry('x'))],
  'a = [y, x]\n',
);
example(
  'edits every copy',
  'a = f(x)\n',
  (f) => [replace(...f.at('f(x)'), hcl`[${f.carry('f(x)')}, ${f.carry('f(x)')}]`), replace(...f.at('x'), 'y')],
  'a = [f(y), f(y)]\n',
);
example(
  'keeps a multi-line conditional in brackets',
  'a = (x\n  ? 1\n: 2)\nb = 0\n',
  (f) => replace(...f.at('0'), f.carry('x…')),
  'a = (x\n  ? 1\n: 2)\nb = (x\n  ? 1\n: 2)\n',
);
example(
  'ends a carried heredoc, and leaves its text alone',
  'r {\n  a = <<E\n x\nE\n}\n',
  (f) => replace(...f.at('<<…'), hcl`[\n  f(${f.carry('<<…')}, 1),\n]`),
  'r {\n  a = [\n    f(<<E\n x\nE\n    , 1),\n  ]\n}\n',
);
example(
  'opens a block for a heredoc',
  'r { a = 1 }\n\n',
  (f) => replace(...f.at('1'), '<<E\nx\nE'),
  'r {\n  a = <<E\nx\nE\n}\n\n',
);
example(
  'renames and realigns',
  'r {\n  count = 2 # two\n  b     = 1 # one\n}\n',
  (f) =>
    replaceSpan(
      ...f.at('count…'),
      { start: f.path('count…')[2]!.start, end: f.path('count…')[2]!.start + 5 },
      'for_each',
    ),
  'r {\n  for_each = 2 # two\n  b        = 1 # one\n}\n',
);
example(
  'rescues the comments that nothing carries',
  'r {\n  a = f([\n    x, # one\n    g(/* two */ y),\n  ])\n}\n',
  (f) => replace(...f.at('f(…'), f.carry('g(…')),
  'r {\n  # one\n  a = g(/* two */ y)\n}\n',
);
example(
  'rescues above a one-line block',
  'r { a = [/* c */ 1] }\n',
  (f) => replace(...f.at('[…'), '2'),
  '/* c */\nr { a = 2 }\n',
);

const TWO = '# a\na {\n} # end\n\n# b\nb {\n}\n';
example(
  'inserts after a block',
  TWO,
  (f) => insertAfter(...f.at('a {…'), 'n {}'),
  '# a\na {\n} # end\n\nn {}\n\n# b\nb {\n}\n',
);
example('inserts before comments', TWO, (f) => insertBefore(...f.at('a {…'), 'n {}'), `n {}\n\n${TWO}`);
example('inserts a comment', 'a {}\n\nb {}\n', (f) => insertBefore(...f.at('b {}'), '# c'), 'a {}\n\n# c\nb {}\n');
example(
  'appends to an empty file',
  '',
  (f) => [append(...f.file, 'a {}'), append(...f.file, 'b {}')],
  'a {}\n\nb {}\n',
);
example('appends without a final newline', 'a {}', (f) => append(...f.file, 'b {}'), 'a {}\n\nb {}\n');
example('keeps a missing final newline', 'a {}\n\nb {}', (f) => remove(...f.at('b {}')), 'a {}');
example(
  'opens a one-line block once',
  'r { a = 1 }\n',
  (f) => [append(...f.at('r…'), 'bb = 2'), append(...f.at('r…'), 'l {\n  c = 3\n}')],
  'r {\n  a  = 1\n  bb = 2\n\n  l {\n    c = 3\n  }\n}\n',
);
example('opens an empty block', 'r {}\n', (f) => append(...f.at('r…'), 'a = 1', { apart: true }), 'r {\n  a = 1\n}\n');
example(
  'appends apart',
  'r {\n  a = 1\n}\n',
  (f) => append(...f.at('r…'), 'bb = 1', { apart: true }),
  'r {\n  a = 1\n\n  bb = 1\n}\n',
);
example(
  'follows tabs',
  'r {\n\ta = 1\n}\n',
  (f) => append(...f.at('r…'), 'l {\n  c = 3\n  dd = 4\n}'),
  'r {\n\ta = 1\n\n\tl {\n\t\tc  = 3\n\t\tdd = 4\n\t}\n}\n',
);
example(
  'realigns only what lined up',
  'r {\n    a  = [1,2]\n    bb = 2\n\n    c=1\n    dd   = 2\n}\n\ns {\n  x=1\n}\n',
  (f) => [insertAfter(...f.at('bb = 2'), 'long = 3'), insertAfter(...f.at('c=1'), 'e = 3')],
  'r {\n    a    = [1,2]\n    bb   = 2\n    long = 3\n\n    c=1\n    e = 3\n    dd   = 2\n}\n\ns {\n  x=1\n}\n',
);
example(
  'appends inline',
  'a = [x]\n',
  (f) => [append(...f.at('[x]'), 'y'), append(...f.at('[x]'), 'z')],
  'a = [x, y, z]\n',
);
example(
  'fills an empty tuple',
  'a=[]\n',
  (f) => [append(...f.at('[]'), 'y'), append(...f.at('[]'), 'z')],
  'a=[y, z]\n',
);
example(
  'inserts an argument',
  'a=f(x, y)\n',
  (f) => [insertBefore(...f.at('x'), 'w'), insertAfter(...f.at('x'), 'n')],
  'a=f(w, x, n, y)\n',
);
example(
  'follows trailing commas',
  'a = [\n  x, # c\n]\n',
  (f) => append(...f.at('[…'), 'y # d'),
  'a = [\n  x, # c\n  y, # d\n]\n',
);
example('follows their absence', 'a = [\n  x # c\n]\n', (f) => append(...f.at('[…'), 'y'), 'a = [\n  x, # c\n  y\n]\n');
example(
  'appends a property',
  'a = {\n  x = 1\n}\n',
  (f) => append(...f.at('{…'), 'yy = 2'),
  'a = {\n  x  = 1\n  yy = 2\n}\n',
);
example('appends a property inline', 'a={ x = 1 }\n', (f) => append(...f.at('{…'), 'y = 2'), 'a={ x = 1, y = 2 }\n');
example('opens an empty object', 'a = {}\n', (f) => append(...f.at('{}'), 'y = 2'), 'a = {\n  y = 2\n}\n');

for (const [gone, left] of [
  ['x', 'y, z'],
  ['y', 'x, z'],
  ['z', 'x, y'],
  ['yz', 'x'],
  ['xz', 'y'],
  ['xyz', ''],
] as const) {
  example(
    `removes ${gone} inline`,
    'a=[x, y, z]\n',
    (f) => [...gone].map((name) => remove(...f.at(name))),
    `a=[${left}]\n`,
  );
}
example('removes a last property', 'a={ x = 1, y = 2 }\n', (f) => remove(...f.at('y = 2')), 'a={ x = 1 }\n');
example('removes an expanded argument', 'a=f(x, y...)\n', (f) => remove(...f.at('y')), 'a=f(x)\n');
example(
  'removes with leading commas',
  'a=[ x\n  , y\n  , z\n  ]\n',
  (f) => remove(...f.at('y')),
  'a=[ x\n  , z\n  ]\n',
);
const THREE = 'r {\n  a = 1\n\n  b = 2\n\n  c = 3\n}\n';
example(
  'leaves no blank line at a brace',
  THREE,
  (f) => [remove(...f.at('a = 1')), remove(...f.at('c = 3'))],
  'r {\n  b = 2\n}\n',
);
example('leaves no doubled blank line', THREE, (f) => remove(...f.at('b = 2')), 'r {\n  a = 1\n\n  c = 3\n}\n');
example(
  'removes and appends',
  'r {\n  a = 1\n}\n',
  (f) => [remove(...f.at('a = 1')), append(...f.at('r…'), 'b {}')],
  'r {\n  b {}\n}\n',
);
example('empties a one-line block', 'r { a = 1 }\n', (f) => remove(...f.at('a = 1')), 'r {}\n');
const COMMENTED = 'r {\n  # above\n  a = [ # inside\n  ] # beside\n}\n';
example('leaves outer comments', COMMENTED, (f) => remove(...f.at('a =…')), 'r {\n  # above\n  # beside\n}\n');
example(
  'keeps inner comments',
  COMMENTED,
  (f) => remove(...f.at('a =…'), { keepComments: true }),
  'r {\n  # above\n  # inside\n  # beside\n}\n',
);
example(
  'keeps what take puts nowhere',
  COMMENTED,
  (f) => take(...f.at('a =…')).edit,
  'r {\n  # above\n  # inside\n  # beside\n}\n',
);

example(
  'takes a block out with its comments and edits',
  't {\n  id = 1\n\n  # why\n  route { # head\n    cidr = "x"\n    # inner\n    gw = y # never\n  } # tail\n\n  tags = {}\n}\n',
  (f) => {
    const { edit, comments, body } = take(...f.at('route…'));
    const added = hcl.body`${comments}
      r {
        table_id = t.id
        ${body}
      }`;
    return [edit, replace(...f.at('y'), 'z'), insertAfter(...f.at('t {…'), added)];
  },
  't {\n  id = 1\n\n  tags = {}\n}\n\n# why\n# head\n# tail\nr {\n  table_id = t.id\n  cidr     = "x"\n  # inner\n  gw = z # never\n}\n',
);
example(
  'takes an object as lines of a block',
  'a = [{ x = 1, yy = [2, 3] }]\n',
  (f) => {
    const { edit, body } = take(...f.at('{…'));
    return [edit, append(...f.file, hcl`r {\n  ${body}\n}`)];
  },
  'a = []\n\nr {\n  x  = 1\n  yy = [2, 3]\n}\n',
);

test('edits that cannot both be made conflict', () => {
  const f = open('a = f(x)\n');
  const conflicts = (...edits: Edit[]) =>
    assert.throws(
      () => resolve(edits),
      (error: unknown) => error instanceof EditConflict,
    );
  conflicts(replace(...f.at('x'), 'y'), replace(...f.at('x'), 'z'));
  conflicts(replace(...f.at('f(x)'), 'y'), replace(...f.at('x'), 'z'));
  conflicts(remove(...f.at('a = f(x)')), insertAfter(...f.at('x'), 'z'));
  conflicts(
    replaceSpan(...f.at('f(x)'), { start: 4, end: 6 }, ''),
    replaceSpan(...f.at('f(x)'), { start: 5, end: 7 }, ''),
  );
});

test('code that goes in another file carries its edits and comments', () => {
  const f = open('# c\nr {\n  a = x\n}\n');
  const { edit, comments, body } = take(...f.at('r…'));
  const edits = [edit, replace(...f.at('x'), 'y')];
  const code = hcl.body`${[comments, body]}`;
  assert.is(render(code, edits), '# c\na = y');
  assert.equal(
    resolve(edits, [code]).splices.map(({ text }) => text),
    [''],
  );
});

test('a result that does not parse is left untidied', () => {
  assert.is(
    edited('a = 1\n', (f) => replace(...f.at('1'), '[1,2')),
    'a = [1,2\n',
  );
});

test('a token of many megabytes beside an edit overflows no stack', () => {
  const long = (character: string) => character.repeat(12_000_000);
  for (const token of [`1 # ${long('x')}`, `1 /* ${long('x')} */`, long('x'), long('1'), `1${long(' ')}`]) {
    const text = `a = "☃"\nb = ${token}\n`;
    assert.ok(edited(text, (f) => replace(...f.at('"☃"'), '2')).startsWith('a = 2\nb = '));
  }
});

test('a block of very many lines is edited, but not tidied', () => {
  const block = (first: string) => `r {\n  ${first}\n  b = 2\n${'\n'.repeat(150_000)}}\n`;
  assert.ok(edited(block('a = 1'), (f) => replace(...f.at('a = 1'), 'long = 1')) === block('long = 1'));
});

test.run();
