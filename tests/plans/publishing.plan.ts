// Follows docs/publishing.md, with the commands that it shows.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { codeBlocksOf } from '../manual.js';
import { sandboxCases, testConcurrently } from './harness/concurrent.js';

const { cases, check } = sandboxCases();

const shown = (name: string) => codeBlocksOf('docs/publishing.md').find(({ mark }) => mark === name).text;

check('a module is published, and a caller upgrades', async (sandbox) => {
  const call = (ref: string, zones: string) => ({
    'caller/main.tf': `module "network" {\n  source = "git::file://${sandbox.path('module')}?ref=${ref}"\n  zones  = ${zones}\n}\n`,
  });
  sandbox.write({ 'module/main.tf': shown('file: main.tf'), ...call('v1.0.0', '["b", "a"]') });
  await sandbox.succeed(
    'git init -q; git config user.name test; git config user.email test@example.invalid; git add -A; git commit -m first; git tag v1.0.0',
    'module',
  );
  await sandbox.succeed('terraform init; terraform apply -auto-approve', 'caller');

  assert.match(await sandbox.succeed(shown('step: publish'), 'module'), 'The keys come from var.zones');
  const record = sandbox.read('module/tf-codemod-upgrades.hcl');
  assert.fixture(record.replace(/^#.*\n/gm, '').replace(/-[\da-f]{8}"/, '-HASH"'), shown('record'));

  sandbox.write(call('v2.0.0', '["b", "a"]'));
  const due = await sandbox.run('sh', ['-ec', shown('step: check')], 'caller');
  assert.equal([due.status, due.stdout.includes('[upgrade]')], [1, true]);
  await sandbox.succeed(shown('step: upgrade'), 'caller');
  assert.match(await sandbox.succeed('terraform state list', 'caller'), 'module.network.terraform_data.gateway["b"]');

  sandbox.write(call('v2.0.0', '["a"]'));
  await sandbox.succeed(`rm moved.tf terraform.tfstate*\n${shown('step: check')}`, 'caller');
});

testConcurrently(test, cases);

test.run();
