import { openWorkspace } from 'tf-codemod';
import { moveToModule, rename } from 'tf-codemod/transforms';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { backend, call, data, output, requires, run } from './run.js';

async function move(files, ...from) {
  const result = await run(files, moveToModule({ from, to: 'module.m' }));
  assert.match(result.outcome, /^(rewritten,?)+$/);
  return result.files;
}

const requiring = (entry) => `terraform {\n  required_providers {\n    aws = ${entry}\n  }\n}\n`;
const ALIASED = `provider "aws" {\n  alias = "b"\n}\nresource "aws_vpc" "a" {\n  provider = aws.b\n}\n${call('m')}`;

for (const [shape, settings, expected] of [
  [
    'a terraform block without any',
    requires('>= 1.5'),
    /^terraform {\n {2}required_version = ">= 1.5"\n\n {2}required_providers {\n {4}aws = {\n +source += "hashicorp\/aws"\n +configuration_aliases = \[aws.b\]\n/,
  ],
  [
    'a requirement that is only a version',
    requiring('">= 4"'),
    /aws = {\n +source += "hashicorp\/aws"\n +version += ">= 4"\n +configuration_aliases = \[aws.b\]\n/,
  ],
  [
    'a requirement that spells the same source another way',
    requiring('{\n      source = "registry.terraform.io/HashiCorp/aws"\n    }'),
    /HashiCorp\/aws"\n +configuration_aliases = \[aws.b\]\n/,
  ],
]) {
  test(`an alias is added to ${shape}`, async () => {
    const files = await move({ 'main.tf': ALIASED, 'm/main.tf': settings }, 'aws_vpc.a');
    assert.match(files['m/main.tf'], expected);
  });
}

test('a variable keeps its name, and other values that want it spell out their address', async () => {
  const code = `variable "env" {\n  default = "a"\n}\nlocals {\n  env = upper(var.env)\n}
resource "aws_vpc" "main" {}\ndata "aws_vpc" "main" {}\n${data('old-db')}`;
  const reader = data(
    'a',
    'input = [local.env, var.env, aws_vpc.main.id, data.aws_vpc.main.id, terraform_data.old-db.id]',
  );
  const files = await move({ 'main.tf': code + reader }, 'terraform_data.a');
  assert.is(
    files['modules/m/main.tf'],
    data('a', 'input = [var.local_env, var.env, var.vpc_id, var.data_aws_vpc_main_id, var.old_db_id]'),
  );
});

test('a destroy-time provisioner, which can read no variable, finds its old folder by a path', async () => {
  const provisioner = (path) =>
    data('a', `provisioner "local-exec" {\n    when    = destroy\n    command = "${path}/stop.sh"\n  }`);
  const files = await move(
    { 'main.tf': backend('a') + call('app', '', './app'), 'app/main.tf': provisioner('${path.module}') },
    'app:terraform_data.a',
  );
  assert.is(files['app/modules/m/main.tf'], provisioner('${path.module}/../..'));
  assert.is(files['app/modules/m/variables.tf'], undefined);
});

test('a locals block whose values all move goes as it is, with its comments', async () => {
  const locals = '# Names.\nlocals {\n  a = 1\n\n  b = local.a # The same.\n}\n';
  const files = await move({ 'main.tf': `${locals}\n${output('x', 'local.b')}` }, 'local.*');
  assert.is(files['modules/m/main.tf'], locals);
  assert.is(files['main.tf'], `${call('m', '', './modules/m')}\n${output('x', 'module.m.b')}`);
});

test('the next steps run init for a call that is new or renamed, and for no other change', async () => {
  const files = {
    '.terraform/environment': 'default',
    'main.tf': data('a') + call('old'),
    'm/main.tf': '',
  };
  const commandAfter = async (step) => (await (await openWorkspace(files)).migrate([step])).next.plans[0].command;
  assert.match(await commandAfter(moveToModule({ from: 'terraform_data.a', to: 'new' })), /^terraform init && /);
  assert.match(await commandAfter(rename({ from: 'module.old', to: 'new' })), /^terraform init && /);
  assert.match(await commandAfter(rename({ from: 'terraform_data.a', to: 'new' })), /^terraform plan /);
});

test('a data source stays out of a call that waits for more than it does', async () => {
  const outcomeFor = async (body) => {
    const code = `${data('x') + call('m', 'depends_on = [terraform_data.x]')}data "aws_vpc" "a" {\n${body}}\n`;
    return (await run({ 'main.tf': code, 'm/main.tf': '' }, moveToModule({ from: 'data.aws_vpc.a', to: 'm' }))).outcome;
  };
  assert.is(await outcomeFor(''), 'unsuitable-module');
  assert.is(await outcomeFor('  depends_on = [terraform_data.x]\n'), 'rewritten');
});

test('code that takes the module whole does not get its new output', async () => {
  const code = call('m') + data('a') + output('all', 'module.m') + output('id', 'terraform_data.a.id');
  const files = await move({ 'main.tf': code, 'm/main.tf': output('o', '1') }, 'terraform_data.a');
  assert.match(files['main.tf'], output('all', '{ o = module.m.o }') + output('id', 'module.m.a_id'));
});

test('an id that may be a number is not converted to text', async () => {
  const sources = 'resource "github_repository" "main" {}\nresource "aws_subnet" "main" {}\n';
  const reader = data('a', 'input = jsonencode([github_repository.main.repo_id, aws_subnet.main.vpc_id])');
  const files = await move({ 'main.tf': sources + reader }, 'terraform_data.a');
  assert.is(
    files['modules/m/variables.tf'],
    'variable "repository_repo_id" {\n  type = any\n}\n\nvariable "subnet_vpc_id" {\n  type = string\n}\n',
  );
});

test.run();
