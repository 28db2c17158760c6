import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { counting, naming } from '../analysis/remote-trees.js';
import { NAMES } from '../analysis/trees.js';
import { sandboxCases, testConcurrently } from './harness/concurrent.js';
import type { Sandbox } from './harness/sandbox.js';

const { cases, check } = sandboxCases();

const RELEASE = 'git add -A; git -c user.name=a -c user.email=a@example.invalid commit -qm release; git tag';

/** Makes a repository whose module in `naming` has other names at v1 and v2, and gives the source of one of those. */
async function publish(sandbox: Sandbox) {
  sandbox.write({ 'library/naming/main.tf': naming('a', 'b') });
  await sandbox.succeed(`git init -q .; ${RELEASE} v1`, 'library');
  sandbox.write({ 'library/naming/main.tf': naming('x', 'y', 'z') });
  await sandbox.succeed(`${RELEASE} v2`, 'library');
  return (ref) => `git::file://${sandbox.path('library')}//naming?ref=${ref}`;
}

const backend = (path) => `terraform {\n  backend "local" {\n    path = "${path}"\n  }\n}\n`;

check('each root gets the keys of the release that it has installed', async (sandbox) => {
  const source = await publish(sandbox);
  const root = (ref) => backend(sandbox.path(`${ref}.tfstate`)) + counting(source(ref));
  sandbox.write({ 'tree/dev/main.tf': root('v2'), 'tree/prod/main.tf': root('v1') });
  await sandbox.succeed('export TF_DATA_DIR=data; tofu init; tofu apply -auto-approve', 'tree/dev');
  await sandbox.succeed('export TF_DATA_DIR=data; terraform init; terraform apply -auto-approve', 'tree/prod');
  await sandbox.succeed('TF_DATA_DIR=data tf-codemod apply count-to-for-each tree');
  assert.match(sandbox.read('tree/dev/moved.tf'), '["z"]');
  assert.match(await sandbox.succeed('TF_DATA_DIR=data tofu plan', 'tree/dev'), /0 to add, 0 to change, 0 to destroy/);
  assert.match(
    await sandbox.succeed('TF_DATA_DIR=data terraform plan', 'tree/prod'),
    /0 to add, 0 to change, 0 to destroy/,
  );
});

check("what Terragrunt has installed for a unit counts until the module's ref changes", async (sandbox) => {
  const source = await publish(sandbox);
  const module = (ref) => backend(sandbox.path('away.tfstate')) + counting(source(ref));
  sandbox.env.TG_TF_PATH = 'terraform';
  sandbox.write({
    'tree/modules/app/main.tf': module('v1'),
    'tree/live/terragrunt.hcl': 'terraform {\n  source = "../modules//app"\n}\n',
  });
  await sandbox.succeed('terragrunt run -- init', 'tree/live');
  sandbox.write({ 'tree/modules/app/main.tf': module('v2') });
  const { stdout } = await sandbox.codemod('apply', 'count-to-for-each', 'tree', '--json');
  assert.match(JSON.parse(stdout).sites[0].hint, 'Run `terragrunt init` in tree/live');
  await sandbox.succeed('terragrunt run -- init; terragrunt run -- apply -auto-approve', 'tree/live');
  await sandbox.succeed('tf-codemod apply count-to-for-each tree');
  assert.match(await sandbox.succeed('terragrunt run -- plan', 'tree/live'), /0 to add, 0 to change, 0 to destroy/);
});

check('a unit whose source is remote is upgraded from the copy that Terragrunt has fetched', async (sandbox) => {
  sandbox.env.TG_TF_PATH = 'terraform';
  const unit = (ref) =>
    `terraform {\n  source = "git::file://${sandbox.path('library')}//app?ref=${ref}"\n}\n\ninputs = {\n  names = ["q", "p"]\n}\n`;
  sandbox.write({
    'library/app/main.tf': NAMES,
    'tree/live/terragrunt.hcl': unit('v1'),
    'tree/live/backend.tf': backend(sandbox.path('away.tfstate')),
  });
  await sandbox.succeed(`git init -q .; ${RELEASE} v1`, 'library');
  await sandbox.succeed(`tf-codemod apply count-to-for-each . --publish; ${RELEASE} v2`, 'library');
  await sandbox.succeed('terragrunt run -- apply -auto-approve', 'tree/live');
  sandbox.write({ 'tree/live/terragrunt.hcl': unit('v2') });
  assert.match((await sandbox.codemod('upgrade', 'tree', '--json')).stdout, 'Run `terragrunt init` in tree/live');
  await sandbox.succeed('terragrunt run -- init; tf-codemod upgrade', 'tree/live');
  assert.match(await sandbox.succeed('terragrunt run -- plan', 'tree/live'), /0 to add, 0 to change, 0 to destroy/);
});

testConcurrently(test, cases);
test.run();
