import { moveToModule, rename } from 'tf-codemod/transforms';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { backend, call, data, output, run } from './run.js';

const VARIABLE = 'variable "a" {\n  default = 1\n}\n';
const toB = (from) => rename({ from, to: 'b' });
const intoM = (...from) => moveToModule({ from, to: 'module.m' });
const stateReader = (value) => ({
  'net/main.tf': backend('net') + output('a', '1'),
  'app/main.tf': `${backend('app')}data "terraform_remote_state" "net" {
  backend = "s3"
  config  = { bucket = "b", key = "net" }
}
${output('x', value)}`,
});

const REFUSALS = [
  ['name-taken', 'a resource', { 'main.tf': data('a') + data('b') }, toB('terraform_data.a')],
  ['name-taken', 'a local value', { 'main.tf': 'locals {\n  a = 1\n  b = 2\n}\n' }, toB('local.a')],
  ['name-taken', 'a value that had no effect', { 'main.tf': VARIABLE, 'terraform.tfvars': 'b = 2\n' }, toB('var.a')],
  [
    'unseen-callers',
    "a library's variable",
    { 'modules/m/main.tf': VARIABLE },
    toB('var.a'),
    { allCallersHere: false },
  ],
  [
    'unseen-callers',
    "a library's output",
    { 'modules/m/main.tf': output('a', '1') },
    toB('output.a'),
    { allCallersHere: false },
  ],
  ['no-value', 'a variable that a pipeline sets', { 'main.tf': `${backend('a')}variable "a" {}\n` }, toB('var.a')],
  ['set-elsewhere', 'a flag', { 'main.tf': backend('a') + VARIABLE }, toB('var.a'), { var: 'a=2' }],
  [
    'json-file',
    'a reader in JSON',
    { 'main.tf': data('a'), 'x.tf.json': '{"output": {"x": {"value": "${terraform_data.a.id}"}}}' },
    toB('terraform_data.a'),
  ],
  [
    'module-read-whole',
    'a module that is handed on',
    { 'main.tf': call('m') + output('all', 'module.m'), 'm/main.tf': output('a', '1') },
    toB('m:output.a'),
  ],
  [
    'uneditable-reference',
    'a loop over two kinds of module',
    {
      'main.tf': call('m') + call('n', '', './n') + output('all', '[for each in [module.m, module.n] : each.a]'),
      'm/main.tf': output('a', '1'),
      'n/main.tf': output('a', '2'),
    },
    toB('m:output.a'),
  ],
  ['read-by-another-state', 'all outputs', stateReader('data.terraform_remote_state.net.outputs'), toB('net:output.a')],
  [
    'read-by-another-state',
    'a fallback',
    stateReader('try(data.terraform_remote_state.net.outputs.a, 0)'),
    toB('net:output.a'),
  ],
  [
    'cycle',
    'a call that waits for a reader of the block',
    {
      'main.tf': data('a') + data('b', 'input = terraform_data.a.id') + call('m', 'depends_on = [terraform_data.b]'),
      'm/main.tf': data('c'),
    },
    intoM('terraform_data.a'),
  ],
  [
    'crosses-modules',
    'a trigger',
    { 'main.tf': data('a') + data('b', 'lifecycle {\n    replace_triggered_by = [terraform_data.a]\n  }') },
    intoM('terraform_data.a'),
  ],
  [
    'unsuitable-module',
    'a call with count',
    { 'main.tf': data('a') + call('m', 'count = 1'), 'm/main.tf': data('c') },
    intoM('terraform_data.a'),
  ],
  [
    'unsuitable-module',
    'a module with two calls',
    { 'main.tf': data('a') + call('m') + call('n'), 'm/main.tf': data('c') },
    intoM('terraform_data.a'),
  ],
  [
    'unsuitable-module',
    'a remote module',
    { 'main.tf': data('a') + call('m', '', 'a/b/aws') },
    intoM('terraform_data.a'),
  ],
  [
    'name-taken',
    'an address in the module',
    { 'main.tf': data('a') + call('m'), 'm/main.tf': data('a') },
    intoM('.:terraform_data.a'),
  ],
  [
    'other-provider',
    'a call that passes another provider',
    {
      'main.tf': `resource "aws_vpc" "a" {}\nprovider "aws" {\n  alias = "west"\n}\n${call('m', 'providers = { aws = aws.west }')}`,
      'm/main.tf': 'resource "aws_vpc" "c" {}\n',
    },
    intoM('aws_vpc.a'),
  ],
];

for (const [code, shape, files, step, options] of REFUSALS) {
  test(`${code}: ${shape}`, async () => {
    const result = await run(files, step, options);
    assert.is(result.outcome, code);
    assert.equal(result.files, {});
  });
}

for (const [shape, options, message] of [
  ['an address that nothing has', { from: 'terraform_data.z', to: 'b' }, /terraform_data\.z/],
  ['a name with a space', { from: 'terraform_data.a', to: 'b c' }, /give just the new name/],
  ['a reserved name', { from: 'var.a', to: 'count' }, /reserves that name/],
]) {
  test(`${shape} is a usage error`, async () => {
    const error = await run({ 'main.tf': data('a') + VARIABLE }, rename(options)).catch((thrown) => thrown);
    assert.is(error.name, 'UsageError');
    assert.match(error.message, message);
  });
}

test('a block of a module that nothing calls can move too', async () => {
  const { sites } = await run({ 'main.tf': backend('a'), 'modules/old/main.tf': data('a') }, intoM('terraform_data.a'));
  assert.equal(
    sites.map(({ status, rehearsal }) => [status, rehearsal]),
    [['rewritten', 'same']],
  );
});

test.run();
