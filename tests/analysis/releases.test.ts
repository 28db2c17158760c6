import { defineTransform, hcl, openWorkspace } from 'tf-codemod';
import { countToForEach, fixPerpetualDiffs, splitInlineRoutes } from 'tf-codemod/transforms';
import { test } from 'uvu';
import * as assert from 'uvu/assert';

const required = (constraint: string) => `terraform {\n  required_version = "${constraint}"\n}\n`;
const LIST = 'variable "names" {\n  default = ["a", "b"]\n}\n';
const counted = (header: string, more = '') =>
  `${header} {\n  count = "\${length(var.names)}"\n  name  = "\${var.names[count.index]}"\n${more}}\n`;
const QUEUES = LIST + counted('resource "aws_sqs_queue" "each"');
const table = (more = '') =>
  `resource "aws_route_table" "t" {\n${more}  route {\n    cidr_block = "0.0.0.0/0"\n    gateway_id = "nat-0123456789abcdef0"\n  }\n}\n`;

/** With no moves to write, only the new code itself can be too new. */
const UNDEPLOYED = { undeployed: true };

async function run(files: Record<string, string>, transform = countToForEach(), options = {}) {
  const migration = await (await openWorkspace(files, { root: '.', ...options })).migrate([transform]);
  const [site] = migration.sites;
  const outcome = site?.status === 'skipped' ? site.code : site?.status;
  return { outcome, site, problems: migration.problems };
}

// Terraform 0.11.14 takes each of these, and 0.12.31 does not.
const ONLY_0_11 = {
  'tags written as a block': 'resource "aws_vpc" "a" {\n  tags {\n    Name = "a"\n  }\n}\n',
  'config written as a block': 'data "terraform_remote_state" "a" {\n  config {\n    path = "a"\n  }\n}\n',
  'default written as a block': 'variable "a" {\n  default {\n    b = 1\n  }\n}\n',
  'assume_role written as an argument': 'provider "aws" {\n  assume_role = {\n    role_arn = "a"\n  }\n}\n',
  'without ".outputs"': 'output "a" {\n  value = "${data.terraform_remote_state.a.vpc_id}"\n}\n',
  'aws_vpc.a.count': 'output "a" {\n  value = "${aws_vpc.a.count}"\n}\n',
  'the name "version"': 'variable "version" {\n  default = 1\n}\n',
  'the name "1st"': 'resource "aws_vpc" "1st" {}\n',
  'the name "aws.west"': 'provider "aws.west" {}\n',
  'the source without "./"': 'module "a" {\n  source = "modules/net"\n}\n',
  'the syntax in old.tf:2': 'locals {\n  "a" = "${lookup(var.b, "c")}"\n}\n',
  'the syntax in old.tf:1': 'locals { a = 1, b = <<E\n}\nE\n}\n',
};

for (const [construct, code] of Object.entries(ONLY_0_11)) {
  test(`${construct} shows that code is for 0.11, unless its module is not`, async () => {
    const files = { 'main.tf': QUEUES, 'old.tf': code, 'modules/net/main.tf': '' };
    const { outcome, site } = await run(files, countToForEach(), UNDEPLOYED);
    assert.equal([outcome, site.at.file], ['terraform-too-old', 'old.tf']);
    assert.match(site.reason, construct);
    for (const modern of ['locals {\n  z = var.names\n}\n', 'locals {\n  z = "${try(1)}"\n}\n', required('>= 0.12')])
      assert.is.not(
        (await run({ ...files, 'new.tf': modern }, countToForEach(), UNDEPLOYED)).outcome,
        'terraform-too-old',
        modern,
      );
  });
}

test('code in the old style that later releases still take is rewritten', async () => {
  for (const code of [
    'resource "aws_devopsguru_resource_collection" "a" {\n  tags {\n    app_boundary_key = "a"\n  }\n}\n',
    'resource "aws_vpc" "a" {\n  tags = {\n    "a:b" = "c"\n  }\n  depends_on = ["aws_vpc.b"]\n}\n',
    'module "a" {\n  source = "modules/net/aws"\n}\n',
    'output "a" {\n  value = "${data.terraform_remote_state.a.outputs.count} ${var.names.count}"\n}\n',
    'locals {\n  a = true ? ["a"] : list("a")\n}\n',
    'output "a" {\n  type  = list(string)\n  value = []\n}\n',
  ])
    assert.is(
      (await run({ 'main.tf': QUEUES, 'other.tf': code, 'modules/net/aws/main.tf': '' })).outcome,
      'rewritten',
      code,
    );
});

test('a file that only 0.11 parses is named as too old, and a fault inside a string is not', async () => {
  const message = async (code: string) => (await run({ 'main.tf': code })).problems[0].message;
  assert.match(await message('locals {\n  "a" = 1\n}\n'), 'terraform-too-old');
  assert.not.match(await message('locals {\n  a = "${f(}"\n}\n'), '0.11');
});

test('what 0.15 retired rules out moved blocks, and not for_each', async () => {
  for (const [construct, code] of Object.entries({
    'the quoted type in old.tf:2': 'variable "a" {\n  type    = "string"\n  default = ""\n}\n',
    'map() in old.tf:2': 'locals {\n  a = merge(map("a", 1))\n}\n',
    '"*" in ignore_changes': 'resource "aws_vpc" "a" {\n  lifecycle {\n    ignore_changes = ["*"]\n  }\n}\n',
  })) {
    const files = { 'main.tf': QUEUES, 'old.tf': code };
    assert.match((await run(files)).site.reason, construct);
    assert.is((await run(files, countToForEach(), { stateCommands: true })).outcome, 'rewritten');
  }
});

test('any module of the configuration and any version manager can pin it to 0.11', async () => {
  for (const files of [
    { 'call.tf': 'module "a" {\n  source = "./a"\n}\n', 'a/main.tf': required('~> 0.11.0') },
    { '.terraform-version': '0.11.14\n' },
    { '.terraform-version': 'latest:^0.11\n' },
    { '.tfswitchrc': '0.11.14' },
    { '.tool-versions': 'opentofu 1.9.0\nterraform 0.11.14\n' },
    { 'mise.toml': '[tools]\nterraform = "0.11"\n' },
    { 'terragrunt.hcl': 'terraform_version_constraint = "< 0.12"\n' },
    { '.opentofu-version': '1.12.0\n', 'versions.tf': required('= 0.11.14') },
  ])
    assert.is(
      (await run({ 'main.tf': QUEUES, ...files }, countToForEach(), UNDEPLOYED)).outcome,
      'terraform-too-old',
      JSON.stringify(files),
    );
});

test('a pin that required_version rules out is not the release that runs the code', async () => {
  const { outcome } = await run({ 'main.tf': required('>= 1.1') + QUEUES, '.terraform-version': '0.11.14' });
  assert.is(outcome, 'rewritten');
});

test('each feature that a rewrite writes is checked, though nothing is moved', async () => {
  const reason = async (constraint: string, code: string) =>
    (await run({ 'main.tf': required(constraint) + code }, countToForEach(), UNDEPLOYED)).site.reason;
  assert.match(await reason('0.12.5', QUEUES), 'needs for_each, which came with Terraform 0.12.6');
  assert.is(await reason('0.12.6', QUEUES), undefined);
  const call = LIST + counted('module "each"', '  source = "a/b/c"\n');
  assert.match(await reason('~> 0.12.0', call), 'needs for_each on a module call');
});

test('a rewrite that 0.11 can read is made, and so is any by a transform of the user', async () => {
  const files = { 'main.tf': required('= 0.11.14') + table() };
  assert.is((await run(files, fixPerpetualDiffs())).outcome, 'rewritten');
  const own = defineTransform({
    name: 'own',
    summary: 'Add an argument',
    select: (module) => module.find('resource'),
    rewrite: (block) => block.append(hcl`vpc_id = var.vpc`),
  });
  assert.is((await run(files, own())).outcome, 'rewritten');
});

test('each program is held to the constraints that it reads', async () => {
  const old = required('~> 1.4.0');
  const language = (constraint: string) => `language {\n  compatible_with {\n    opentofu = "${constraint}"\n  }\n}\n`;
  const switched = 'data "aws_vpc" "a" {\n  lifecycle {\n    enabled = false\n  }\n}\n';
  for (const [expected, files] of [
    ['terraform-too-old', { 'versions.tf': old, 'versions.tofu': required('>= 1.8') }],
    ['rewritten', { 'versions.tf': old, 'versions.tofu': required('>= 1.8'), '.opentofu-version': '1.9.0' }],
    ['terraform-too-old', { 'versions.tf': old, '.opentofu-version': '1.9.0' }],
    ['rewritten', { 'versions.tf': old, '.opentofu-version': '1.12.0' }],
    ['rewritten', { 'versions.tf': old + language('>= 1.12') }],
    ['rewritten', { 'versions.tf': switched, '.terraform-version': '1.4.0' }],
  ] as const)
    assert.is(
      (await run({ 'main.tf': table(), ...files }, splitInlineRoutes())).outcome,
      expected,
      JSON.stringify(files),
    );
});

test('no warning names a release from before OpenTofu where only that runs the code', async () => {
  const files = { 'main.tf': required('>= 0.13') + QUEUES, 'terraform.tfvars': 'names = ["a"]\n' };
  assert.match((await run(files)).site.warnings[0], 'still admits releases before 1.1');
  assert.equal((await run({ ...files, 'terragrunt.hcl': 'terraform_binary = "tofu"\n' })).site.warnings, []);
});

test('nothing is imported into a resource that a .tofu twin hides', async () => {
  const outcome = async (files: Record<string, string>) => (await run(files, splitInlineRoutes())).outcome;
  assert.is(await outcome({ 'main.tf': table(), 'main.tofu': '' }), 'declared-twice');
  assert.is(await outcome({ 'main.tf': '', 'main.tofu': table() }), 'rewritten');
});

test('twins that override a value differently leave it unknown', async () => {
  const names = (list: string) => `variable "names" {\n  default = ${list}\n}\n`;
  const outcome = async (list: string) =>
    (await run({ 'main.tf': QUEUES, 'override.tf': names('["c"]'), 'override.tofu': names(list) })).outcome;
  assert.is(await outcome('["c"]'), 'rewritten');
  assert.is.not(await outcome('["d"]'), 'rewritten');
});

test.run();
