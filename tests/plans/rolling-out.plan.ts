// Follows docs/rolling-out.md, with the commands that it shows.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { codeBlocksOf } from '../manual.js';
import { COUNTED, names } from './harness/code.js';
import { sandboxCases, testConcurrently } from './harness/concurrent.js';
import type { Sandbox } from './harness/sandbox.js';

const { cases, check } = sandboxCases();

const step = (name: string) => codeBlocksOf('docs/rolling-out.md').find(({ mark }) => mark === `step: ${name}`).text;

const COMMIT = 'git add --all; git commit -q -m step\n';
const UNDO = `MIGRATION=$(git rev-parse migration)\n${step('undo')}`;

async function deploy(sandbox: Sandbox, code: string, dev: string, prod: string) {
  const ignored = '.terraform*\n*.tfstate*\ntfplan\n';
  sandbox.write({ 'main.tf': code, 'dev.tfvars': dev, 'prod.tfvars': prod, '.gitignore': ignored });
  await sandbox.succeed(`git init -q; git config user.name test; git config user.email test@example.invalid; ${COMMIT}
    terraform init
    for env in dev prod; do terraform workspace new $env; terraform apply -auto-approve -var-file=$env.tfvars; done`);
}

const deployed = (sandbox: Sandbox) =>
  sandbox.succeed('for env in dev prod; do TF_WORKSPACE=$env terraform state list; done');
const oneTimeFiles = (sandbox: Sandbox) => sandbox.files().filter((path) => /^(moved|tf-codemod-)/.test(path));
const clean = (sandbox: Sandbox) => sandbox.run('sh', ['-c', step('clean')]);

check('moves go out to one environment of two, back, and out again', async (sandbox) => {
  await deploy(sandbox, COUNTED, names('a', 'b'), names('a', 'b', 'c'));
  const before = await deployed(sandbox);
  await sandbox.succeed(`${step('rewrite')}${COMMIT}git tag migration; ENV=dev\n${step('apply')}`);
  assert.match(await deployed(sandbox), 'terraform_data.x["b"]');
  const waiting = await clean(sandbox);
  assert.equal([waiting.status, oneTimeFiles(sandbox)], [1, ['moved.tf']]);
  assert.match(waiting.stdout, 'It waits for .@prod');

  await sandbox.succeed(UNDO);
  for (const env of ['dev', 'prod']) await sandbox.succeed(`ENV=${env}\n${step('apply-back')}`);
  assert.is(await deployed(sandbox), before);
  await sandbox.succeed(step('clean'));
  assert.equal(oneTimeFiles(sandbox), []);
  await sandbox.succeed(step('rewrite'));
});

check('a script goes out to one environment of two, and back', async (sandbox) => {
  await deploy(sandbox, COUNTED, names('a', 'b'), names('b', 'a'));
  const emptyPlan = (env: string) => `terraform plan -detailed-exitcode -var-file=${env}.tfvars\n`;
  await sandbox.succeed(`${step('commands')}${emptyPlan('dev')}${COMMIT}git tag migration`);
  assert.match((await sandbox.run('./tf-codemod-state-prod.sh', [])).stderr, 'The workspace is dev');

  await sandbox.succeed(UNDO);
  for (const env of ['dev', 'prod'])
    await sandbox.succeed(`terraform workspace select ${env}; ./tf-codemod-state-${env}.sh; ${emptyPlan(env)}`);
  await sandbox.succeed(step('clean'));
  assert.equal(oneTimeFiles(sandbox), []);
});

// The object is in state before its import block is written, since a `terraform_data` cannot be imported.
for (const flag of ['', '--state-commands']) {
  check(`what a module imported is forgotten, and not destroyed ${flag}`, async (sandbox) => {
    const root = 'variable "names" {}\n\nmodule "m" {\n  source   = "./m"\n  for_each = toset(var.names)\n}\n';
    const kept = 'resource "terraform_data" "kept" {}\n';
    const adopted = 'resource "terraform_data" "adopted" {\n  count = 2\n}\n';
    sandbox.write({ 'm/main.tf': kept });
    await deploy(sandbox, root, names('a'), names('a'));
    const before = await deployed(sandbox);
    sandbox.write({ 'm/main.tf': kept + adopted });
    await sandbox.succeed('TF_WORKSPACE=dev terraform apply -auto-approve -var-file=dev.tfvars');
    sandbox.write({
      'tf-codemod-imports.tf': 'import {\n  to = module.m["a"].terraform_data.adopted[0]\n  id = "x"\n}\n',
    });
    await sandbox.succeed(`${COMMIT}git tag migration\n${UNDO.replace(/^tf-codemod .*/m, `$& ${flag}`)}`);

    for (const env of ['dev', 'prod']) {
      const script = flag && `terraform workspace select ${env}; ./tf-codemod-state-${env}.sh\n`;
      const output = await sandbox.succeed(`${script}ENV=${env}\n${step('apply-back')}`);
      assert.match(output, env === 'dev' && !flag ? '2 objects to forget' : '0 objects to forget');
    }
    assert.is(await deployed(sandbox), before);
    await sandbox.succeed(step('clean'));
    assert.equal(
      sandbox.files().filter((path) => path.includes('tf-codemod-')),
      [],
    );
  });
}

testConcurrently(test, cases);

test.run();
