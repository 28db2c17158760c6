import { openWorkspace } from 'tf-codemod';
import * as transforms from 'tf-codemod/transforms';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { installed, SOURCE } from '../analysis/remote-trees.js';
import { BACKEND } from '../analysis/trees.js';

/** Runs a transform on a root that calls `code` as `module.remote`. Without code, nothing is installed. */
async function run(transform, root, code, { call = '', options = { undeployed: true } as object } = {}) {
  const files = {
    'main.tf': `${BACKEND}module "remote" {\n  source = "${SOURCE}"\n${call}}\n${root}`,
    ...(code && installed('', { remote: { source: SOURCE, code } })),
  };
  const { sites, files: written } = await (await openWorkspace(files, options)).migrate([transform]);
  assert.not(written.some(({ path }) => path.includes('.terraform')));
  return { site: sites[0] as any, text: written.map(({ text }) => text).join('') };
}

const QUEUES = `variable "names" {
  default = ["a", "b"]
}
resource "aws_sqs_queue" "counted" {
  count = length(var.names)
  name  = var.names[count.index]
}
resource "aws_sqs_queue" "keyed" {
  for_each = toset(var.names)
}
resource "aws_sqs_queue" "replica" {
  count = 2
}
resource "aws_sqs_queue" "unnamed" {
  count = length(var.names)
}
output "counted_ids" {
  value = aws_sqs_queue.counted[*].id
}
output "counted_names" {
  value = [for queue in aws_sqs_queue.counted : queue.name]
}
output "keyed_ids" {
  value = values(aws_sqs_queue.keyed)[*].id
}
output "keyed_arns" {
  value = { for name, queue in aws_sqs_queue.keyed : name => queue.arn }
}
output "replica_ids" {
  value = aws_sqs_queue.replica[*].id
}
output "unnamed_ids" {
  value = aws_sqs_queue.unnamed[*].id
}
`;

const forEach = (output) =>
  `resource "terraform_data" "use" {\n  for_each = toset(module.remote.${output})\n  input = each.value\n}\n`;

for (const [output, key] of [
  ['counted_ids', 'module.remote.counted_names[i] => id'],
  ['keyed_ids', 'keys(module.remote.keyed_arns)[i] => id'],
  ['replica_ids', ': i => '],
]) {
  test(`the ${output} of an installed module are keyed without an edit there`, async () => {
    const { site, text } = await run(transforms.stableForEachKeys, forEach(output), QUEUES);
    assert.equal([site.status, site.rehearsal], ['rewritten', 'same'], JSON.stringify(site));
    assert.match(text, key, text);
  });
}

test('a count over such ids is keyed by the same names', async () => {
  const counted = `resource "terraform_data" "use" {
  count = length(module.remote.counted_ids)
  input = module.remote.counted_ids[count.index]
}
`;
  const { site, text } = await run(transforms.countToForEach, counted, QUEUES, { options: {} });
  assert.match(text, 'terraform_data.use["b"]', JSON.stringify(site));
});

test('ids that would need a new output are refused, and those of a module that is not read name init', async () => {
  const { site } = await run(transforms.stableForEachKeys, forEach('unnamed_ids'), QUEUES);
  assert.match(site.reason, /remote module, so none can be added/);
  const unread = await run(transforms.stableForEachKeys, forEach('subnet_ids'), undefined);
  assert.match(unread.site.hint, /terraform init.*--module/);
});

const KEY = `resource "aws_kms_key" "this" {}\noutput "key_id" {\n  value = aws_kms_key.this.key_id\n}\n`;
const SERVER =
  'resource "aws_instance" "this" {\n  root_block_device {\n    kms_key_id = module.remote.key_id\n  }\n}\n';

test('an id has the kind that the installed module gives it', async () => {
  const withArn = `${KEY}output "key_arn" {\n  value = aws_kms_key.this.arn\n}\n`;
  assert.match((await run(transforms.fixPerpetualDiffs, SERVER, withArn)).text, 'kms_key_id = module.remote.key_arn');
  assert.is((await run(transforms.fixPerpetualDiffs, SERVER, KEY)).site.status, 'skipped');
  assert.is((await run(transforms.fixPerpetualDiffs, SERVER, undefined)).site, undefined);
});

test('a call of an installed module is re-keyed, and renamed though the new name is not installed', async () => {
  const code = `variable "name" {}\nresource "terraform_data" "item" {\n  input = var.name\n}\n`;
  const call = '  count = length(local.names)\n  name = local.names[count.index]\n';
  const root = 'locals {\n  names = ["a", "b"]\n}\n';
  for (const transform of [transforms.countToForEach, transforms.rename({ from: 'module.remote', to: 'other' })]) {
    const { site } = await run(transform, root, code, { call, options: {} });
    assert.equal([site.status, site.rehearsal], ['rewritten', 'same'], JSON.stringify(site));
  }
});

test('state is read through the moved blocks of an installed module', async () => {
  const code = `resource "terraform_data" "new" {}
moved {
  from = terraform_data.old
  to   = terraform_data.new
}
output "id" {
  value = terraform_data.new.id
}
`;
  const resource = { module: 'module.remote', mode: 'managed', type: 'terraform_data', name: 'old' };
  const use = { mode: 'managed', type: 'terraform_data', name: 'use' };
  const resources = [
    { ...resource, instances: [{ attributes: { id: '1' } }] },
    { ...use, instances: [{ index_key: '1', attributes: { input: '1' } }] },
  ];
  const files = {
    'main.tf': `module "remote" {\n  source = "${SOURCE}"\n}\n${forEach('ids').replace('module.remote.ids', '[module.remote.id]')}`,
    'terraform.tfstate': JSON.stringify({ version: 4, resources }),
    ...installed('', { remote: { source: SOURCE, code } }),
  };
  const { sites, files: written } = await (await openWorkspace(files)).migrate([transforms.stableForEachKeys]);
  assert.match(written.map(({ text }) => text).join(''), 'from = terraform_data.use["1"]', JSON.stringify(sites));
});

test('a list that a module which is not installed leaves in doubt is refused in its name, with the way to read it', async () => {
  const root = `resource "aws_subnet" "a" {
  count      = module.remote.enabled ? 2 : 0
  cidr_block = module.remote.enabled ? cidrsubnet("10.0.0.0/16", 8, count.index) : null
}
locals {
  ranges = module.remote.enabled ? compact(aws_subnet.a[*].cidr_block) : []
}
resource "terraform_data" "rule" {
  count = length(local.ranges)
  input = local.ranges[count.index]
}
`;
  const { site } = await run(transforms.countToForEach, root, undefined, { options: {} });
  assert.match(site.reason, 'a remote module that is not read, and may be known only after apply');
  assert.match(site.hint, 'terraform init');
});

test.run();
