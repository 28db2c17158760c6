import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { attempt } from '../../src/values/errors.js';
import { deepMarks, joinMarks, mark, originsOf, SENSITIVE } from '../../src/values/marks.js';
import { from, origins, valueOf } from '../values/expressions.js';

const given = { yes: 'true', no: 'false', a: '"a"', b: '"b"', zero: '0', seven: '7', empty: '{}', list: '["x"]' };
const names = Object.fromEntries(Object.entries(given).map(([name, text]) => [name, mark(valueOf(text), from(name))]));
names.secret = mark(valueOf('"hunter2"'), SENSITIVE);
names.users = valueOf('[{ name = "a", password = secret }]', names);

for (const [expression, expected] of [
  ['yes ? a : b', ['a', 'yes']],
  ['[a, b][zero]', ['a', 'zero']],
  ['list[0]', ['list']],
  ['element(concat([a, b], list), 0)', ['a', 'list']],
  ['length([a, b])', []],
  ['[for x in [a] : x if no]', ['no']],
  ['{ for x in [a] : x => b }', ['a', 'b']],
  ['keys({ (a) = b })', ['a']],
  ['try(empty.x, a, b)', ['a', 'empty']],
  ['try(yes ? [][0] : b, a)', ['a', 'yes']],
  ['try([for x in list : x.y], a)', ['a', 'list']],
  ['can(tonumber(a))', ['a']],
  ['lookup(empty, a, b)', ['a', 'b', 'empty']],
  ['lookup({ x = a }, "x", b)', ['a']],
  ['merge({ x = a }, empty, { y = b }).x', ['a', 'empty']],
  ['coalesce(a, b)', ['a']],
  ['length(toset([a, b]))', ['a', 'b']],
  ['no && yes', ['no']],
  ['"%{ if no }${a}%{ endif }"', ['no']],
  ['floor(yes ? seven / 2.5 : 0)', ['seven', 'yes']],
  ['nonsensitive(sensitive(a))', ['a']],
]) {
  test(`${String(expression)} rests on ${expected.join(', ')}`, () =>
    assert.equal(origins(valueOf(expression, names)), expected));
}

for (const [expression, sensitive] of [
  ['[for u in users : u.name]', false],
  ['users[*].name', false],
  ['concat(users, users)[0].name', false],
  ['flatten([users])[0].name', false],
  ['merge(users[0], {}).name', false],
  ['values({ a = users[0] })[0].name', false],
  ['element(tolist(users), 0).name', false],
  ['lookup(users[0], "name", secret)', false],
  ['slice(reverse(users), 0, 1)[0].name', false],
  ['setproduct(users, ["x"])[0][0].name', false],
  ['zipmap(["k"], users).k.name', false],
  ['(true ? users : [])[0].name', false],
  ['length(users)', false],
  ['can(secret)', false],
  ['try(tonumber(secret), 1)', false],
  ['nonsensitive(toset([secret]))', false],
  ['nonsensitive([for x in sensitive(list) : x])', false],
  ['users[0].password', true],
  ['[for u in toset(users) : u.name]', true],
  ['distinct(users)[0].name', true],
  ['one(users).name', true],
  ['coalescelist(users)[0].name', true],
  ['sensitive(list)[0]', true],
  ['flatten([sensitive(list), ["y"]])[1]', true],
  ['true ? "a" : secret', true],
  ['false && secret == ""', true],
  ['keys({ (secret) = 1 })', true],
  ['"a${md5(secret)}"', true],
]) {
  test(`${expression} is ${sensitive ? '' : 'not '}sensitive`, () =>
    assert.is(deepMarks(valueOf(expression, names)).sensitive, sensitive));
}

test('no error quotes a value', () => {
  for (const expression of [
    'tonumber(secret)',
    '{}[secret]',
    'regex("(${secret}", "")',
    'jsondecode(secret)',
    '{ for x in [1, 2] : secret => x }',
  ]) {
    assert.not.match(attempt(() => valueOf(expression, names)).message.toString(), 'hunter2');
  }
});

test('a long chain of marks gives each origin once', () => {
  const shared = from('shared');
  let marks = shared;
  for (let link = 0; link < 100_000; link++) marks = joinMarks(marks, from('link'), shared);
  assert.is(originsOf([marks, shared]).length, 100_001);
});

test.run();
