// What a user's own transform can do with the public API, and what it is kept from.
import { defineTransform, moveBlock } from 'tf-codemod';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { backend, call, data, output, requires, run } from './run.js';

const on = (address, rewrite) =>
  defineTransform({
    name: 'own',
    summary: 'A transform for one test',
    select: (module) => [module.block(address) ?? []].flat(),
    rewrite,
  })();

const NULL = `resource "null_resource" "a" {}\n${output('id', 'null_resource.a.id')}`;
const retype = on('null_resource.a', (block, change) => moveBlock(change, block, { type: 'terraform_data' }));

test('a new type takes the references and the objects along', async () => {
  const { files } = await run({ 'main.tf': backend('a') + NULL }, retype);
  assert.match(files['main.tf'], `resource "terraform_data" "a" {}\n${output('id', 'terraform_data.a.id')}`);
  assert.is(files['moved.tf'], 'moved {\n  from = null_resource.a\n  to   = terraform_data.a\n}\n');
});

test('a move between types needs a release that can do it, and a block', async () => {
  assert.is(
    (await run({ 'main.tf': requires('~> 1.5.0') + backend('a') + NULL }, retype)).outcome,
    'terraform-too-old',
  );
  assert.is(
    (await run({ 'main.tf': backend('a') + NULL }, retype, { stateCommands: true })).outcome,
    'move-across-types',
  );
});

const forget = on('terraform_data.a', (block, change) => {
  block.remove();
  change.forget(block);
});

test('forget writes a removed block that destroys nothing', async () => {
  const { files } = await run({ 'main.tf': backend('a') + data('a') }, forget);
  assert.is(files['moved.tf'], 'removed {\n  from = terraform_data.a\n\n  lifecycle {\n    destroy = false\n  }\n}\n');
  const old = await run({ 'main.tf': requires('~> 1.6.0') + backend('a') + data('a') }, forget);
  assert.is(old.outcome, 'terraform-too-old');
});

test('setComment takes the place of the comment above, and its text stays a comment', async () => {
  const comment = on('terraform_data.a', (block) => block.setComment('New.\n} resource "x" "y" {'));
  const { files } = await run({ 'main.tf': `# Apart.\n\n# Old.\n${data('a')}` }, comment);
  assert.is(files['main.tf'], `# Apart.\n\n# New.\n# } resource "x" "y" {\n${data('a')}`);
});

test('setComment keeps the indentation of an argument, and an empty text removes the comment', async () => {
  const comment = (text) => on('terraform_data.a', (block) => block.attribute('input').setComment(text));
  const before = { 'main.tf': data('a', '// Old,\n  // and long.\n  input = 1 # Beside.') };
  assert.is((await run(before, comment('New.'))).files['main.tf'], data('a', '# New.\n  input = 1 # Beside.'));
  assert.is((await run(before, comment(''))).files['main.tf'], data('a', 'input = 1 # Beside.'));
});

test('references() finds the readers behind loops and splats, in imports of callers and in quoted entries', async () => {
  let found;
  const look = on('terraform_data.a', (block) => {
    found = {
      all: Array.from(block.references(), ({ role }) => role).sort((a, b) => a.localeCompare(b)),
      ids: Array.from(block.references().to('id'), ({ source }) => source),
    };
  });
  await run(
    {
      'main.tf': `${call('m')}import {\n  to = module.m.terraform_data.a[0]\n  id = "x"\n}\n`,
      'm/main.tf':
        data('a', 'count = 1') +
        data('b', 'depends_on = ["terraform_data.a"]') +
        output('loop', '[for item in terraform_data.a : item.id]') +
        output('splat', 'terraform_data.a[*].id'),
    },
    look,
  );
  assert.equal(found, { all: ['dependency', 'import', 'value', 'value'], ids: ['item.id', 'terraform_data.a[*].id'] });
});

for (const [edit, rewrite, message] of [
  ['an invalid label', (block) => block.rename('b c'), /b c/],
  ['a label that is taken', (block) => block.rename('b'), /terraform_data\.b/],
  ['an argument that is set twice', (block) => block.append('input = 2'), /input/],
  ['count beside for_each', (block) => block.append('count = 1\nfor_each = {}'), /for_each/],
  ['forgetting what is still declared', (block, change) => change.forget(block), /terraform_data\.a .*still declared/],
  ['removing what is still read', (block) => block.remove(), /terraform_data\.a is read/],
]) {
  test(`${edit} fails the run`, async () => {
    const step = on('terraform_data.a', rewrite);
    const error = await run({ 'main.tf': data('a', 'input = 1') + data('b', 'input = terraform_data.a') }, step).catch(
      (thrown) => thrown,
    );
    assert.instance(error, Error);
    assert.match(error.message, message);
  });
}

test('a site that waits for a change that moves its block is still rewritten', async () => {
  const prefix = defineTransform({
    name: 'prefix',
    summary: 'Give each resource a prefix',
    select: (module) => module.find('resource', { name: /^[a-c]$/ }),
    rewrite: (block, change) => moveBlock(change, block, { name: `new_${block.name}` }),
  });
  const code = data('a') + data('b', 'input = terraform_data.a.id') + data('c', 'input = terraform_data.b.id');
  const { outcome, files } = await run({ 'main.tf': backend('a') + code }, prefix());
  assert.is(outcome, 'rewritten,rewritten,rewritten');
  assert.is(files['main.tf'], backend('a') + code.replace(/(" "|\.)([a-c])\b/g, '$1new_$2'));
});

test.run();
