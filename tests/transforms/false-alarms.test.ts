import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { openWorkspace } from '../../src/index.js';
import { countToForEach, fixPerpetualDiffs, mergeProviderCopies, stableBlockOrder } from '../../transforms/index.js';

const ROOT = `provider "aws" {
  region = "eu-west-1"
}
variable "via" {}
resource "aws_internet_gateway" "g" {}
resource "aws_nat_gateway" "n" {}
`;

async function found(files, transform = fixPerpetualDiffs) {
  const { sites, problems } = await (await openWorkspace(files)).check([transform()]);
  assert.equal(problems, []);
  return sites.length > 0;
}

const ignoring = (type, body, list) => ({
  'main.tf': `resource "${type}" "x" {\n${body}\nlifecycle {\nignore_changes = ${list}\n}\n}\n`,
});
const DISK = 'root_block_device {\nkms_key_id = "alias/a"\n}';
const DYNAMIC_DISK = 'dynamic "root_block_device" {\nfor_each = [1]\ncontent {\nkms_key_id = "alias/a"\n}\n}';

for (const [type, body, covering, others] of [
  ...[DISK, DYNAMIC_DISK].map((disk) => [
    'aws_instance',
    disk,
    [
      'all',
      '["*"]',
      '[ami, root_block_device]',
      '["root_block_device"]',
      '[root_block_device[0]]',
      '[root_block_device[0].kms_key_id]',
      '[root_block_device[0]["kms_key_id"]]',
      '[root_block_device.0.kms_key_id]',
      '["root_block_device.0.kms_key_id"]',
      '["root_block_device[0].kms_key_id"]',
    ],
    [
      '[]',
      '[ebs_block_device]',
      '[root_block_device[0].tags]',
      '[root_block_device[1]]',
      '["root_block_device.0.iops"]',
    ],
  ]),
  ['aws_ebs_volume', 'kms_key_id = "alias/a"', ['[kms_key_id]', 'all'], ['[tags["kms_key_id"]]']],
  ['aws_route', 'gateway_id = "nat-1"', ['all', '[gateway_id, nat_gateway_id]'], ['[gateway_id]', '[nat_gateway_id]']],
  ['aws_route_table', 'route {\ngateway_id = "nat-1"\n}', ['[route]', 'all'], ['[tags]']],
  ['aws_route_table', 'route = [{ gateway_id = "nat-1" }]', ['[route]'], ['[tags]']],
  ['aws_route_table', 'route {\ngateway_id = "eni-1"\n}', [], ['[route]']],
  ['aws_route_table', 'route = [{ gateway_id = "eni-1" }]', [], ['[route]']],
  ['aws_instance', 'security_groups = ["sg-1"]', [], ['[security_groups]', 'all']],
]) {
  test(`ignore_changes hides a fault only where it ends the diff: ${type} with ${JSON.stringify(body)}`, async () => {
    for (const list of covering) assert.is(await found(ignoring(type, body, list)), false, list);
    for (const list of others) assert.is(await found(ignoring(type, body, list)), true, list);
  });
}

test('the ignore_changes of an override file or of JSON syntax counts', async () => {
  const override = (list) => ({ 'override.tf': ignoring('aws_instance', '', list)['main.tf'] });
  assert.not(await found({ ...ignoring('aws_instance', DISK, '[ami]'), ...override('[root_block_device]') }));
  assert.ok(await found({ ...ignoring('aws_instance', DISK, '[root_block_device]'), ...override('[ami]') }));
  const json = (ignore_changes) => ({
    'main.tf.json': JSON.stringify({
      resource: { aws_ebs_volume: { x: { kms_key_id: 'alias/a', lifecycle: { ignore_changes } } } },
    }),
  });
  assert.equal(
    [await found(json(['kms_key_id'])), await found(json('all')), await found(json(['size']))],
    [false, false, true],
  );
});

test('an order that an override file ignores is no finding', async () => {
  const layers = 'resource "aws_lambda_function" "x" {\nlayers = values({ a = "1", b = "2" })\n}\n';
  const override = (list) => ({
    'main.tf': layers,
    'override.tf': ignoring('aws_lambda_function', '', list)['main.tf'],
  });
  assert.not(await found(override('[layers]'), stableBlockOrder));
  assert.ok(await found(override('[tags]'), stableBlockOrder));
});

// Each shape is tried with the NAT gateway under its own tag, and then under that of the internet gateway.
const [IGW, NAT] = ['aws_internet_gateway.g.id', 'aws_nat_gateway.n.id'];
const HOPS = `locals {
  hops = { out = { kind = "igw", id = ${IGW} }, in = { kind = TAG, id = ${NAT} } }
  hop  = local.hops[var.via]
}\n`;
const targets = (kind, id) =>
  `gateway_id = ${kind} == "igw" ? ${id} : null\nnat_gateway_id = ${kind} == "nat" ? ${id} : null`;
const route = (body, name = 'r') => `resource "aws_route" "${name}" {\n${body}\n}\n`;
const called = (inputs, code) => ({
  'main.tf': `${HOPS}module "m" {\nsource = "./modules/m"\n${inputs}\n}\n`,
  'modules/m/main.tf': code,
});
const OF_HOP = targets('local.hop.kind', 'local.hop.id');

for (const [name, shape] of Object.entries({
  'a local': HOPS + route(OF_HOP),
  'one object': `locals {\nhop = { kind = TAG, id = ${NAT} }\n}\n${route(OF_HOP)}`,
  'an object behind try(), whose tag is then as late as its id': `locals {\nhop = try({ kind = TAG, id = ${NAT} }, null)\n}\n${route(OF_HOP)}`,
  'an index in each argument': HOPS + route(targets('local.hops[var.via].kind', 'local.hops[var.via]["id"]')),
  'lookups with defaults': HOPS + route(targets('lookup(local.hop, "kind", "igw")', 'try(local.hop.id, null)')),
  'a lookup of the entry': HOPS + route(targets('lookup(local.hops, var.via).kind', 'lookup(local.hops, var.via).id')),
  'a negated test': HOPS + route('gateway_id = local.hop.kind != "igw" ? null : local.hop.id'),
  'several tags': HOPS + route('gateway_id = contains(["igw", "vgw"], lower(local.hop.kind)) ? local.hop.id : null'),
  'a test in a local': `${HOPS}locals {\nis = var.via != "" && ("igw" == local.hop.kind || local.hop.kind == "vgw")\n}\n${route('gateway_id = local.is ? local.hop.id : null')}`,
  'a conditional between objects': `locals {\nhop = var.via == "a" ? { kind = "igw", id = ${IGW} } : { kind = TAG, id = ${NAT} }\n}\n${route(OF_HOP)}`,
  'two conditionals': `locals {\nkind = var.via ? "igw" : TAG\nid = var.via ? ${IGW} : ${NAT}\n}\n${route(targets('local.kind', 'local.id'))}`,
  'a list': `locals {\nhop = element([{ kind = "igw", id = ${IGW} }, { kind = TAG, id = ${NAT} }], var.via)\n}\n${route(OF_HOP)}`,
  'a boolean': `locals {\nhop = { a = { nat = false, id = ${IGW} }, b = { nat = IS_NAT, id = ${NAT} } }[var.via]\n}\n${route('gateway_id = local.hop.nat ? null : local.hop.id')}`,
  'one id under two tags': `locals {\nn = ${NAT}\nhop = { a = { kind = "nat", id = local.n }, b = { kind = TAG, id = local.n } }[var.via]\n}\n${route(OF_HOP)}`,
  'merged defaults': HOPS + route(targets('merge({ kind = "igw" }, local.hop).kind', 'local.hop.id')),
  'a loop over chosen entries':
    HOPS +
    route(`for_each = { for k in var.via : k => local.hops[k] }\n${targets('each.value.kind', 'each.value.id')}`),
  'a filter':
    HOPS +
    route(
      'for_each = { for k, v in local.hops : k => v if v.kind == "igw" && k != var.via }\ngateway_id = each.value.id',
    ),
  'a loop that builds new objects': `${HOPS}locals {\nnew = { for k, v in local.hops : k => { type = v.kind, target = v.id } }\n}\n${route(targets('local.new[var.via].type', 'local.new[var.via].target'))}`,
  'a table that translates tags':
    HOPS +
    route('gateway_id = { igw = "internet", nat = "private" }[local.hop.kind] == "internet" ? local.hop.id : null'),
  'a set of tags': HOPS + route('gateway_id = contains(toset(["igw"]), local.hop.kind) ? local.hop.id : null'),
  'keys that are filtered by their tags':
    HOPS +
    route(
      'for_each = toset([for k, v in local.hops : k if v.kind == "igw" && k != var.via])\ngateway_id = local.hops[each.key].id',
    ),
  'a dynamic block': `${HOPS}resource "aws_route_table" "t" {\ndynamic "route" {\nfor_each = [local.hop]\ncontent {\n${targets('route.value.kind', 'route.value.id')}\n}\n}\n}\n`,
  'the tag as a key': `locals {\nids = { vgw = ${IGW}, TAG = ${NAT} }\n}\n${route(targets('var.via', 'local.ids[var.via]'))}`,
  'the tag as a computed key': HOPS + route('gateway_id = lookup({ (local.hop.kind) = local.hop.id }, "igw", null)'),
  'the tag in a lookup': HOPS + route('gateway_id = lookup({ igw = local.hop.id }, local.hop.kind, null)'),
  'a block for each tag': HOPS + route('count = local.hop.kind == "igw" ? 1 : 0\ngateway_id = local.hop.id'),
  'an object for a module': called(
    'hop = local.hop',
    `variable "hop" {}\n${route(targets('var.hop.kind', 'var.hop.id'))}`,
  ),
  'a tag with a default, through a table': called(
    `hops = { x = local.hop, y = { id = ${IGW} } }`,
    `variable "hops" {\ntype = map(object({ kind = optional(string, "igw"), id = string }))\n}\n${route(
      `for_each = var.hops\n${targets('{ igw = "igw", nat = "nat" }[each.value.kind]', 'each.value.id')}`,
    )}`,
  ),
  'filtered keys of an input': called(
    'hops = { x = local.hop }',
    `variable "hops" {}\n${route(
      'for_each = toset([for k, v in var.hops : k if v.kind == "igw"])\ngateway_id = var.hops[each.key].id',
    )}`,
  ),
  'two inputs': called(
    'kind = local.hop.kind\nid = local.hop.id',
    `variable "kind" {}\nvariable "id" {}\n${route(targets('var.kind', 'var.id'))}`,
  ),
  'a key that is also an input': called(
    `kind = var.via\nid = { vgw = ${IGW}, TAG = ${NAT} }[var.via]`,
    `variable "kind" {}\nvariable "id" {}\n${route(targets('var.kind', 'var.id'))}`,
  ),
  'a block for each tag in a module': called(
    `kind = TAG\nid = ${NAT}`,
    `variable "kind" {}\nvariable "id" {}\n${route('count = var.kind == "igw" ? 1 : 0\ngateway_id = var.id')}`,
  ),
  'a call for each tag': called(
    'count = local.hop.kind == "igw" ? 1 : 0\nid = local.hop.id',
    `variable "id" {}\n${route('gateway_id = var.id')}`,
  ),
  'a variable file': {
    'main.tf': `variable "hops" {}\n${route(targets('var.hops[var.via].kind', 'var.hops[var.via].id'))}`,
    'terraform.tfvars': 'hops = { a = { kind = "igw", id = "igw-1" }, b = { kind = TAG, id = "nat-1" } }\n',
  },
})) {
  test(`a tag picks the argument for its id, and one that lies is a finding: ${name}`, async () => {
    const tagged = (tag) =>
      Object.fromEntries(
        Object.entries(typeof shape === 'string' ? { 'main.tf': shape } : shape).map(([path, text]) => [
          path,
          (path === 'main.tf' ? ROOT : '') +
            text.replaceAll('TAG', `"${tag}"`).replaceAll('IS_NAT', `${tag === 'nat'}`),
        ]),
      );
    assert.equal([await found(tagged('nat')), await found(tagged('igw'))], [false, true]);
  });
}

test('a switch that is off today excuses no id, nor does the tag of another entry', async () => {
  for (const code of [
    `locals {\non = false\n}\n${route(`gateway_id = local.on ? ${NAT} : ${IGW}`)}`,
    route(`count = var.via == "a" ? 1 : 0\ngateway_id = ${NAT}`),
    HOPS + route('gateway_id = local.hops.out.kind == "igw" ? local.hops.in.id : null'),
    HOPS + route('gateway_id = merge(local.hop, { kind = "igw" }).kind == "igw" ? local.hop.id : null'),
    HOPS + route('gateway_id = var.via == "in" ? local.hop.id : null'),
    HOPS + route('gateway_id = local.hop.kind == "nat" ? local.hop.id : null'),
    HOPS + route('gateway_id = local.hop.kind == "igw" || var.via != "" ? local.hop.id : null'),
    HOPS +
      route(
        'for_each = merge([for a in local.hops : { for k, b in local.hops : k => b.id if a.kind == "igw" }]...)\ngateway_id = each.value',
      ),
  ])
    assert.ok(await found({ 'main.tf': ROOT + code.replace('TAG', '"nat"') }), code);
});

test('blocks that take turns are copies only if they are alike', async () => {
  const topic = ([name, stage, provider, body]) =>
    `resource "aws_sns_topic" "${name}" {\ncount = var.stage == "${stage}" ? 1 : 0\nprovider = ${provider}\n${body}\n}\n`;
  const areCopies = (...topics) =>
    found({ 'main.tf': `variable "stage" {}\n${topics.map(topic).join('')}` }, mergeProviderCopies);
  const SAME = 'fifo_topic = true\ntags = {}\ndisplay_name = "x"';
  assert.not(await areCopies(['pager', 'live', 'aws.main', 'name = "a"'], ['scratch', 'test', 'aws', 'name = "b"']));
  assert.not(await areCopies(['t_live', 'live', 'aws.main', 'name = "a"'], ['t_test', 'test', 'aws', 'name = "b"']));
  assert.not(
    await areCopies(['pager', 'live', 'aws.live', 'name = "a"'], ['scratch', 'test', 'aws.test', 'tags = {}']),
  );
  assert.ok(
    await areCopies(['t_live', 'live', 'aws.live', 'name = "a"'], ['t_test', 'test', 'aws.test', 'name = "b"']),
  );
  assert.ok(
    await areCopies(['a', 'live', 'aws.main', `name = "a"\n${SAME}`], ['b', 'test', 'aws', `name = "b"\n${SAME}`]),
  );
  assert.ok(await areCopies(['a', 'live', 'aws.main', 'name = "a"'], ['b', 'test', 'aws', 'name = "a"']));
});

for (const one of ['1', '"1"']) {
  test(`a count of ${one} in a local value is no site, though the block indexes a list`, async () => {
    const locals = `locals {\n  one   = ${one}\n  names = ["a"]\n}\n`;
    const block = 'resource "terraform_data" "x" {\n  count = local.one\n  input = local.names[count.index]\n}\n';
    assert.is(await found({ 'main.tf': ROOT + locals + block }, countToForEach), false);
  });
}

test.run();
