// Follows docs/rolling-out.md, with the commands that it shows.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { codeBlocksOf } from '../manual.js';
import { COUNTED, names, ROUTED } from './harness/code.js';
import { sandboxCases, testConcurrently } from './harness/concurrent.js';
import type { Sandbox } from './harness/sandbox.js';

const { cases, check } = sandboxCases();

const step = (name: string) => codeBlocksOf('docs/rolling-out.md').find(({ mark }) => mark === `step: ${name}`).text;

async function deploy(sandbox: Sandbox, dev: string, prod: string) {
  sandbox.write({ 'main.tf': COUNTED, 'dev.tfvars': dev, 'prod.tfvars': prod });
  await sandbox.succeed(
    'for env in dev prod; do terraform workspace new $env; terraform apply -auto-approve -var-file=$env.tfvars; done',
  );
}

check('moves go out to one environment of two, and back', async (sandbox) => {
  await deploy(sandbox, names('a', 'b'), names('a', 'b', 'c'));
  const deployed = (env: string) => sandbox.succeed(`TF_WORKSPACE=${env} terraform state list`);
  const before = [await deployed('dev'), await deployed('prod')];
  await sandbox.succeed(`${step('rewrite')}ENV=dev\n${step('apply')}`);
  assert.match(await deployed('dev'), 'terraform_data.x["b"]');

  await sandbox.succeed(`${step('reverse')}rm moved.tf`);
  sandbox.write({ 'main.tf': COUNTED });
  for (const env of ['dev', 'prod']) await sandbox.succeed(`ENV=${env}\n${step('apply')}`);
  assert.equal([await deployed('dev'), await deployed('prod')], before);
});

check('a script goes out, and back', async (sandbox) => {
  await deploy(sandbox, names('a', 'b'), names('b', 'a'));
  const emptyPlan = 'terraform plan -detailed-exitcode -var-file=dev.tfvars';
  await sandbox.succeed(step('commands') + emptyPlan);
  assert.match((await sandbox.run('./tf-codemod-state-prod.sh', [])).stderr, 'The workspace is dev');

  sandbox.write({ 'main.tf': COUNTED });
  const moves = [...sandbox.read('tf-codemod-state-dev.sh').matchAll(/^ {2}move (\S+) (\S+)/gm)];
  for (const [, from, to] of moves.reverse()) await sandbox.succeed(`terraform state mv ${to} ${from}`);
  await sandbox.succeed(emptyPlan);
});

check('imports go out, and back through a removed block or state rm', async (sandbox) => {
  sandbox.write({ 'main.tf': ROUTED, 'terraform.tfvars': 'cidr = "10.0.0.0/16"' });
  await sandbox.succeed(`terraform apply -auto-approve
    tf-codemod apply split-inline-routes . --verify
    terraform apply -auto-approve
    rm tf-codemod-imports.tf`);
  const migrated = sandbox.read('terraform.tfstate');
  assert.match(migrated, '"type": "aws_route"');

  sandbox.write({ 'main.tf': ROUTED, 'removed.tf': step('removed') });
  const { changes, errors } = await sandbox.deployment().apply();
  assert.equal([errors, changes.map(({ action }) => action)], [[], ['remove']]);
  await sandbox.succeed('rm removed.tf; terraform plan -detailed-exitcode');

  sandbox.write({ 'terraform.tfstate': migrated });
  await sandbox.succeed(`${step('forget')}terraform plan -detailed-exitcode`);
});

testConcurrently(test, cases);

test.run();
