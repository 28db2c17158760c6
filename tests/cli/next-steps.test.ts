import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { COUNTED, cli, TREE, within } from './running.js';

async function nextOf(files: Record<string, string>, ...args: string[]) {
  let report: any;
  await within(files, async () => {
    const json = JSON.parse((await cli(['apply', ...args, '--dry-run', '--json'])).stdout);
    report = { ...json.next, text: (await cli(['apply', ...args, '--dry-run'])).stderr };
  });
  for (const { command } of report.plans) assert.match(report.text, `  ${command}\n`);
  return report;
}

const commandsOf = async (files: Record<string, string>, ...flags: string[]) =>
  (await nextOf(files, 'count-to-for-each', ...flags)).plans.map(({ command }) => command);
const ROOT = { 'main.tf': COUNTED, 'terraform.tfvars': 'names = ["a"]' };

test('each environment has a command with its folder, workspace, files and a plan file of its own', async () => {
  const files = { "it's/main.tf": COUNTED, "it's/dev.tfvars": 'names = ["a"]', 'my vars/prod.tfvars': 'names = ["a"]' };
  assert.equal(await commandsOf(files, '--env', "it's/dev.tfvars", '--env', "it's@prod=my vars/prod.tfvars"), [
    `(cd 'it'\\''s' && terraform plan -var-file=dev.tfvars -out=dev.tfplan && terraform show -json dev.tfplan | tf-codemod verify -)`,
    `(cd 'it'\\''s' && export TF_WORKSPACE=prod && terraform plan -var-file='../my vars/prod.tfvars' -out=prod.tfplan && terraform show -json prod.tfplan | tf-codemod verify -)`,
  ]);
});

test('a --var is printed unless it may be secret, and only for a root that declares it', async () => {
  const files = {
    ...ROOT,
    'more.tf': `variable "size" {}\nvariable "marked" {\n  sensitive = true\n}\nvariable "handed" {}\nvariable "db_password" {}
      module "m" {\n  source = "./m"\n  v = "x\${var.handed}"\n}\n`,
    'm/main.tf': 'variable "v" {\n  sensitive = true\n}\n',
  };
  const flags = ['size=a b', 'marked=hunter2', 'handed=hunter2', 'db_password=hunter2', 'other=hunter2'];
  const { plans, text } = await nextOf(files, 'count-to-for-each', ...flags.map((flag) => `--var=${flag}`));
  assert.match(
    plans[0].command,
    `terraform init && terraform plan -var='size=a b' -var=marked="\${TF_VAR_marked?}" -var=handed="\${TF_VAR_handed?}" -var=db_password="\${TF_VAR_db_password?}" -out`,
  );
  assert.not.match(text, 'hunter2');
});

test('the program is the one that is typed, or else the one that the root shows', async () => {
  const programOf = async (more: object, ...flags: string[]) =>
    /^(.*?) plan /.exec((await commandsOf({ ...ROOT, ...more }, ...flags))[0])[1];
  assert.is(await programOf({}), 'terraform');
  assert.is(await programOf({ 'e.tf': 'terraform {\n  encryption {}\n}\n' }), 'tofu');
  assert.is(await programOf({ 'only.tofu': '' }), 'tofu');
  assert.is(await programOf({ 'twin.tofu': '', 'twin.tf': '' }), 'terraform');
  assert.is(await programOf({ '.terraform.lock.hcl': 'provider "registry.opentofu.org/a/b" {}\n' }), 'tofu');
  assert.is(await programOf({ 'only.tofu': '' }, '--terraform', 'vault "my profile" tofu'), "vault 'my profile' tofu");
});

test('a unit is run by Terragrunt, with its variable file by a path that holds in the cache', async () => {
  const files = {
    'm/main.tf': COUNTED,
    'u/terragrunt.hcl': 'terraform {\n  source = "../m"\n}\n',
    'u/a.tfvars': 'names = ["a"]',
  };
  assert.equal(await commandsOf(files, '--terraform', 'tofu', '--env', 'u=u/a.tfvars'), [
    '(cd u && export TG_TF_PATH=tofu && terragrunt plan -var-file="$PWD"/a.tfvars -out=tfplan && terragrunt show -json tfplan | tf-codemod verify -)',
  ]);
});

test('a backend that is completed at init must be set up first', async () => {
  const { plans } = await nextOf({ ...ROOT, 'b.tf': 'terraform {\n  backend "s3" {}\n}\n' }, 'count-to-for-each');
  assert.equal(plans[0].notes, ['First run init for ./, since its s3 backend gets its bucket at init.']);
});

test('imports stop the tests that run their root, and no others', async () => {
  const run = (source?: string) => `run "r" {\n${source ? `  module {\n    source = "${source}"\n  }\n` : ''}}\n`;
  const { stoppedTests, text } = await nextOf(
    {
      'infra/main.tf': TREE['infra/main.tf'],
      'infra/tests/own.tftest.hcl': run(),
      'infra/tests/elsewhere.tftest.hcl': run('../other'),
      'other/main.tf': '',
      'other/borrows.tofutest.hcl': run('../infra'),
    },
    'split-inline-routes',
  );
  const tests = ['infra/tests/own.tftest.hcl', 'other/borrows.tofutest.hcl'];
  assert.equal(stoppedTests, [{ imports: 'infra/tf-codemod-imports.tf', tests }]);
  assert.match(text, /warning: Until infra\/tf-codemod-imports\.tf is deleted.*terraform test.*own\.tftest\.hcl/);
});

test.run();
