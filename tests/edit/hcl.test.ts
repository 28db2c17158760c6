import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { format } from '../../src/edit/format.js';
import { hcl } from '../../src/edit/hcl.js';
import { render } from '../../src/edit/resolve.js';
import { parseExpression } from '../../src/syntax/parser.js';

const { raw } = hcl;

test('values become literals', () => {
  assert.is(render(hcl`[${['a"${b}', 1, true, null, undefined]}]`), '["a\\"$${b}", 1, true, null]');
  assert.throws(() => hcl`${Number.NaN}`, /no number/);
  assert.throws(() => hcl`${{} as never}`, /Expected code/);
});

test('holes get parentheses only where they need them', () => {
  const [sum, choice] = [raw('a + b'), raw('c ? d : e')];
  assert.is(render(hcl`${sum} - ${sum} == -${sum}`), 'a + b - (a + b) == -(a + b)');
  assert.is(render(hcl`${choice} ? ${choice} : f(${choice})`), '(c ? d : e) ? c ? d : e : f(c ? d : e)');
  assert.is(render(hcl`${raw('a[*].b')}[0] + ${raw('a.b')}.c`), '(a[*].b)[0] + a.b.c');
  assert.is(render(hcl`{ ${raw('a.b')} = 1, ${raw('k')} = 2 }`), '{ (a.b) = 1, k = 2 }');
  assert.is(render(hcl`{ for k in ${choice} : ${raw('k.a')} => k }`), '{ for k in c ? d : e : k.a => k }');
  assert.is(render(hcl.join([raw('a || b'), raw('c')], ' && ')), '(a || b) && c');
  assert.is(render(hcl`a = ${raw('b ?\nc : d')}`), 'a = (b ?\nc : d)');
  assert.is(render(hcl`{ a = ${raw('<<E\nx\nE')}, b = 1 }`), '{ a = (<<E\nx\nE\n), b = 1 }');
});

test('a body is dedented, and loses its empty lines of holes', () => {
  const body = hcl.body`
    r {
      ${undefined}
      ${[raw('a = 1'), raw(''), raw('b {\n  c = 2\n}')]}

      d = [${[1, 2]}] # ${'one\ntwo'}
    }
  `;
  assert.is(render(body), 'r {\n  a = 1\n  b {\n    c = 2\n  }\n\n  d = [1, 2] # one two\n}');
});

test('a string merges strings and interpolates the rest', () => {
  assert.is(render(hcl.string`${raw('t.id')}_${raw('"0.0.0.0/0"')}"${2}`), '"${t.id}_0.0.0.0/0\\"2"');
  assert.is(render(hcl.string`${raw('t.id')}`), 't.id');
  assert.is(render(hcl.string`$${raw('x')}`), '"${"$"}${x}"');
  assert.is(render(hcl.string``), '""');
  assert.is(render(hcl`"a-${'"'}-${raw('x')}"`), '"a-\\"-${x}"');
});

test('text stays text, however it is cut', () => {
  const text = fc.string({ unit: fc.constantFrom('$', '%', '{', '}', '"', '\\', '\n', 'a', ' ') });
  const meaning = (node: any): string =>
    node.parts.map((part: any) => (part.kind === 'text' ? part.value : meaning(part.expression))).join('');
  fc.assert(
    fc.property(
      text,
      text,
      text,
      (a, b, c) => meaning(parseExpression(render(hcl.string`${a}${hcl`${b}`}${c}`))) === a + b + c,
    ),
    { seed: 1, numRuns: 2000 },
  );
});

test('format lays out as terraform fmt does', () => {
  assert.fixture(
    format('r "a" {\nx=[for k in[1,-2]:k -1 if ! k] # c\n"é"={a=f (b ...)} // d\n    long={\nb="${ x }"\n}\n}\n'),
    'r "a" {\n  x   = [for k in [1, -2] : k - 1 if !k] # c\n  "é" = { a = f(b...) }                  // d\n  long = {\n    b = "${x}"\n  }\n}\n',
  );
});

test.run();
