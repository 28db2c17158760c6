import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { stringValue } from '../../src/values/construct.js';
import { jsonOf, valueOf } from '../values/expressions.js';

const files = new Map([
  ['d/a.yaml', '- name: a\r\n- name: b\r\n'],
  ['d/.b.yaml', ''],
  ['d/sub/c.yaml', ''],
  ['d/list.tpl', '%{ for n in names ~}\n${n},\n%{ endfor ~}\nend'],
  ['d/self.tpl', 'a${templatefile("d/self.tpl", {})}'],
]);
const hooks = {
  readFile: (path) => files.get(path),
  listFiles: (dir) =>
    dir === 'd' ? { files: [...files.keys()].map((path) => path.slice(2)), mayLack: () => false } : undefined,
  call: (name) => (name === 'upper' ? stringValue('ours') : undefined),
};

for (const [expression, expected] of [
  ['yamldecode(file("d/a.yaml"))[*].name', ['a', 'b']],
  ['fileset("d", "*.yaml")', ['.b.yaml', 'a.yaml']],
  ['fileset("d", "**/*.yaml")', ['.b.yaml', 'a.yaml', 'sub/c.yaml']],
  ['fileset("d", "./sub//*.yaml")', ['sub/c.yaml']],
  ['fileset("d/sub", "../**/?.yaml")', ['../a.yaml', 'c.yaml']],
  ['fileset("d", "{a,x}.y?ml")', ['a.yaml']],
  ['[fileexists("d/a.yaml"), fileexists("d/z")]', [true, false]],
  ['templatefile("d/list.tpl", { names = ["a", 1] })', 'a,\n1,\nend'],
  ['can(templatefile("d/list.tpl", {}))', false],
  ['upper("a")', 'ours'],
]) {
  test(expression, () => assert.equal(jsonOf(expression, {}, hooks), expected));
}

test('what the hooks do not answer is unknown', () => {
  for (const expression of [
    'file("e")',
    'fileexists("e/a")',
    'fileset("e", "*")',
    'try(file("e"), "")',
    'templatefile("d/self.tpl", {})',
  ]) {
    assert.is(valueOf(expression, {}, hooks).kind, 'unknown', expression);
  }
  assert.is(valueOf('file("d/a.yaml")').kind, 'unknown');
});

test.run();
