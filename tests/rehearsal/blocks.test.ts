// Changes of whole blocks: their instances, moves, nested blocks, providers and order.
import { test } from 'uvu';
import { assertVerdict, rehearsed } from './editing.js';

const root = (text, others = {}) => ({ 'main.tf': text, 'terraform.tfvars': '', ...others });
const data = (name, body = '') => `resource "terraform_data" "${name}" {\n${body}\n}\n`;
const NAMES = 'variable "names" {\n  type    = list(string)\n  default = ["a", "b"]\n}\n';
const moving = (...moves) => ({
  also(change) {
    for (const [from, to] of moves) change.move(from, to);
  },
});

test('a rename needs its move, and its readers', async () => {
  const files = root(data('old', 'count = 2') + data('reader', 'input = terraform_data.old[1].id'));
  const [label, reader] = [
    ['"old"', '"new"'],
    ['.old[', '.new['],
  ];
  const move = moving(['terraform_data.old', 'terraform_data.new']);
  assertVerdict(await rehearsed(files, [label, reader], move), 'same');
  assertVerdict(await rehearsed(files, [label, reader]), /terraform_data.old\[0\] would be destroyed/);
  assertVerdict(await rehearsed(files, [label], move), /terraform_data.old is no longer declared/);
  assertVerdict(await rehearsed(files, [label, reader], { options: { undeployed: true } }), 'same');
  assertVerdict(await rehearsed(files, [label, reader], { ...move, options: { stateCommands: true } }), 'same');
});

test('a provisioner that reads `self` is compared, whatever attributes it reads', async () => {
  const provisioner =
    'provisioner "local-exec" {\ncommand = "${self.id} ${self.public_dns} ${var.names[count.index]}"\n}';
  const files = root(`${NAMES}resource "aws_instance" "a" {\ncount = length(var.names)\n${provisioner}\n}\n`);
  const edits = [
    ['count = length(var.names)', 'for_each = toset(var.names)'],
    ['var.names[count.index]', 'each.key'],
  ];
  const moves = moving(['aws_instance.a[0]', 'aws_instance.a["a"]'], ['aws_instance.a[1]', 'aws_instance.a["b"]']);
  assertVerdict(await rehearsed(files, edits, moves), 'same');
  assertVerdict(await rehearsed(files, [...edits, ['self.id', 'self.arn']], moves), /^plan-differs.*provisioner/);
});

test('a renamed module call takes all that is in it along', async () => {
  const files = root('module "old" {\n  source = "./m"\n}\noutput "id" {\n  value = module.old.id\n}\n', {
    'm/main.tf': `${data('it')}output "id" {\n  value = terraform_data.it.id\n}\n`,
  });
  const edits = [
    ['"old"', '"new"'],
    ['module.old', 'module.new'],
  ];
  assertVerdict(await rehearsed(files, edits, moving(['module.old', 'module.new'])), 'same');
  assertVerdict(await rehearsed(files, edits), /module.old.terraform_data.it would be destroyed/);
});

test('an output is followed to a reader that names the key of its call as an attribute', async () => {
  const call = 'module "m" {\n  source = "./m"\n  for_each = toset(["blue"])\n}\n';
  const files = root(call + data('reader', 'input = module.m.blue.size'), {
    'm/main.tf': 'output "size" {\n  value = 1\n}\n',
  });
  assertVerdict(await rehearsed(files, [['"size"', '"amount"']]), /would fail in input of terraform_data.reader/);
});

test('Terraform moves a resource by itself when it gains or loses count', async () => {
  assertVerdict(await rehearsed(root(data('it', 'input = 1')), [['input', 'count = 1\ninput']]), 'same');
  assertVerdict(await rehearsed(root(data('it', 'count = 1\ninput = 1')), [['count = 1\n', '']]), 'same');
});

test('a block that is added or removed shows in the plan, unless nothing is managed by it', async () => {
  const files = root(
    `${data('it')}locals {\n  unused = 1\n}\ndata "aws_region" "unread" {}\noutput "o" {\n  value = 1\n}\n`,
  );
  assertVerdict(await rehearsed(files, [['locals', `${data('more')}locals`]]), /terraform_data.more would be created/);
  assertVerdict(await rehearsed(files, [['output "o"', 'output "p"']]), /output.o would be removed/);
  assertVerdict(await rehearsed(files, [['unused = 1', 'other = 2']]), 'same');
  assertVerdict(await rehearsed(files, [['data "aws_region" "unread" {}', '']]), 'same');
});

test('static and dynamic blocks are compared by what they make', async () => {
  const files = root('resource "aws_lb" "it" {\n  rule { port = 1 }\n  rule { port = 2 }\n}\n');
  const dynamic = (ports) => [
    [
      'rule { port = 1 }\n  rule { port = 2 }',
      `dynamic "rule" {\nfor_each = ${ports}\ncontent { port = rule.value }\n}`,
    ],
  ];
  assertVerdict(await rehearsed(files, dynamic('[1, 2]')), 'same');
  assertVerdict(await rehearsed(files, dynamic('[1, 3]')), /another value for rule\[1\]\.port/);
});

test('the provider and the lifecycle count as arguments', async () => {
  const providers = 'provider "aws" {\n  region = "a"\n}\nprovider "aws" {\n  alias  = "b"\n  region = "b"\n}\n';
  const call = 'module "m" {\n  source    = "./m"\n  providers = { aws = aws.b }\n}\n';
  const files = root(
    `${providers}${call}resource "aws_vpc" "it" {\n  provider = aws\n  lifecycle {\n    prevent_destroy = true\n  }\n}\n`,
    {
      'm/main.tf': 'resource "aws_vpc" "inner" {}\n',
    },
  );
  assertVerdict(await rehearsed(files, [['provider = aws\n', '\n']]), 'same');
  assertVerdict(await rehearsed(files, [['provider = aws\n', 'provider = aws.b\n']]), /another value for provider/);
  assertVerdict(
    await rehearsed(files, [['aws = aws.b', 'aws = aws']]),
    /module.m.aws_vpc.inner would get another value for provider/,
  );
  assertVerdict(
    await rehearsed(files, [['region = "b"', 'region = "c"']]),
    /provider.aws.b would get another value for region/,
  );
  assertVerdict(await rehearsed(files, [['destroy = true', 'destroy = false']]), /lifecycle.prevent_destroy/);
});

test('every deployment is compared, and the reason names the one that differs', async () => {
  const files = {
    'main.tf': `variable "size" {}\n${data('it', 'input = var.size == 7 ? 1 : 0')}`,
    'dev.tfvars': 'size = 1\n',
    'prod.tfvars': 'size = 7\n',
  };
  assertVerdict(await rehearsed(files, [['var.size == 7 ? 1 : 0', '0']]), /deployed inputs in \.\/ with prod.tfvars/);
});

test('the arguments of a call are inputs of its module', async () => {
  const files = root('module "m" {\n  source = "./m"\n  names  = ["a"]\n}\n', {
    'm/main.tf': NAMES + data('it', 'count = length(var.names)'),
  });
  assertVerdict(await rehearsed(files, [['length(var.names)', '1']]), /With an item added to module.m.var.names/);
});

test("a library's inputs are made from its types", async () => {
  const files = {
    'main.tf': `variable "zones" {\n  type = list(string)\n}\nresource "aws_lb" "it" {\n  zones = var.zones\n}\n`,
  };
  assertVerdict(await rehearsed(files, [['= var.zones', '= (var.zones)']]), 'same');
  assertVerdict(
    await rehearsed(files, [['= var.zones', '= sort(var.zones)']]),
    /module's defaults, aws_lb.it .* zones\[0\]/,
  );
});

test('an input that the old code rejects elsewhere is not held against the new', async () => {
  const guarded = data('it', 'input = try(var.names[0], "none")');
  const edit = [['try(var.names[0], "none")', 'var.names[0]']];
  assertVerdict(await rehearsed(root(NAMES + guarded), edit), /var.names emptied/);
  assertVerdict(await rehearsed(root(NAMES + guarded + data('other', 'input = var.names[0] ')), edit), 'same');
});

test('a block that is switched off is compared with its switch on', async () => {
  const code = (count) =>
    root(
      `variable "on" { default = false }\nvariable "names" { default = [] }\n${data('it', `count = ${count}\ninput = 1`)}`,
    );
  const edit = [['input = 1', 'input = 2']];
  assertVerdict(await rehearsed(code('var.on ? length(var.names) : 0'), edit), /var.on flipped/);
  assertVerdict(await rehearsed(code('0'), edit), /^undecided: .*gives terraform_data.it an instance/);
});

test('an order may be kept by another way, and may not be lost', async () => {
  const code = (input) =>
    root(data('a') + data('b', 'input = terraform_data.a.id') + data('c', `${input}\ndepends_on = [terraform_data.a]`));
  const edit = [['[terraform_data.a]', '[]']];
  assertVerdict(await rehearsed(code('input = terraform_data.b.id'), edit), 'same');
  assertVerdict(await rehearsed(code(''), edit), /terraform_data.c would no longer wait for terraform_data.a/);
});

test('a data source keeps the time at which it is read', async () => {
  const files = root(
    `${data('a', 'input = "x"')}locals {\n  name = terraform_data.a.input\n}\ndata "aws_vpc" "it" {\n  id = terraform_data.a.input\n}\n`,
  );
  assertVerdict(
    await rehearsed(files, [['id = terraform_data.a.input', 'id = local.name']]),
    /would be read while planning/,
  );
  const early = root(`${data('a')}data "aws_vpc" "it" {\n  id = "x"\n}\n`);
  assertVerdict(
    await rehearsed(early, [['id = "x"', 'id = "x"\ndepends_on = [terraform_data.a]']]),
    /only during an apply/,
  );
});

test('a computed key waits for a whole module, which may be a cycle', async () => {
  const files = root(
    'module "m" {\n  source = "./m"\n  count  = 1\n  back   = local.id\n}\nlocals {\n  id = module.m[0].id\n}\n',
    {
      'm/main.tf': `variable "back" {}\n${data('a')}${data('b', 'input = var.back')}output "id" {\n  value = terraform_data.a.id\n}\n`,
    },
  );
  assertVerdict(await rehearsed(files, [['m[0]', 'm[1 - 1]']]), /would have a cycle: .*module.m as a whole/);
});

test('keys that a first apply would not know are refused', async () => {
  const files = root(data('a') + data('it', 'for_each = { a = terraform_data.a.id }\ninput = each.value'));
  const edit = [['{ a = terraform_data.a.id }', 'toset([terraform_data.a.id])']];
  assertVerdict(
    await rehearsed(files, edit, { options: { undeployed: true } }),
    /for_each of terraform_data.it would be known only after apply/,
  );
});

test('state gives the ids that old keys are made of', async () => {
  const stored = (name, instance) => ({ mode: 'managed', type: 'terraform_data', name, instances: [instance] });
  const resources = [stored('a', { attributes: { id: 'id-1' } }), stored('it', { index_key: 'id-1', attributes: {} })];
  const code = data('a') + data('it', 'for_each = toset([terraform_data.a.id])\ninput = each.value');
  const files = root(code, { 'terraform.tfstate': JSON.stringify({ version: 4, resources }) });
  const edit = [['toset([terraform_data.a.id])', '{ a = terraform_data.a.id }']];
  const moveFrom = (id) => moving([`terraform_data.it["${id}"]`, 'terraform_data.it["a"]']);
  assertVerdict(await rehearsed(files, edit, moveFrom('id-1')), 'same');
  assertVerdict(await rehearsed(files, edit, moveFrom('id-2')), /terraform_data.it\["id-1"\] would be destroyed/);
  assertVerdict(await rehearsed(root(code), edit), /^undecided: .*deployed keys/);
});

test('an import must still name an instance', async () => {
  const files = root(`${data('it', 'count = 1')}import {\n  to = terraform_data.it[0]\n  id = "x"\n}\n`);
  const move = moving(['terraform_data.it[0]', 'terraform_data.it["a"]']);
  const rekey = ['count = 1', 'for_each = toset(["a"])'];
  assertVerdict(await rehearsed(files, [rekey], move), /an import block would name/);
  assertVerdict(await rehearsed(files, [rekey, ['it[0]', 'it["a"]']], move), 'same');
});

test('only Terraform can compare two versions of a provider', async () => {
  const files = root('terraform {\n  required_providers {\n    aws = { version = "5.0.0" }\n  }\n}\n');
  assertVerdict(await rehearsed(files, [['5.0.0', '6.0.0']]), /^undecided: .*terraform block/);
});

test('a nearby input reaches what reads it through the instances and the outputs of a call', async () => {
  const module = { 'm/main.tf': 'variable "names" {}\noutput "names" {\n  value = var.names\n}\n' };
  for (const [call, read] of [
    ['names = var.names', 'module.m.names'],
    ['for_each = { blue = 1 }\nnames = var.names', 'module.m.blue.names'],
    ['for_each = { blue = var.names }\nnames = each.value', 'module.m["blue"].names'],
  ]) {
    const code = `module "m" {\nsource = "./m"\n${call}\n}\nlocals {\n  passed = ${read}\n}\n`;
    const files = root(NAMES + code + data('it', 'input = local.passed'), module);
    assertVerdict(await rehearsed(files, [['input = local.passed', 'input = var.names']]), 'same');
  }
});

test('the limit on the work for nearby inputs counts the values that they share', async () => {
  const numbered = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('');
  const withInputs = (count) =>
    root(
      numbered(count, (index) => NAMES.replace('"names"', `"names_${index}"`)) +
        `locals {\n${numbered(500, (index) => `  shared_${index} = path.module\n`)}}\n` +
        data(
          'it',
          `input = [${numbered(count, (index) => `var.names_${index}, `)}${numbered(500, (index) => `local.shared_${index}, `)}1]`,
        ),
    );
  const edit = [[' 1]', ' (1)]']];
  assertVerdict(await rehearsed(withInputs(2), edit), 'same');
  assertVerdict(await rehearsed(withInputs(100), edit), /^undecided: .*too many nearby inputs/);
});

test('an error counts that only a nearby input leads to, in a value which does not depend on that input', async () => {
  const code = 'variable "names" {\n  type    = list(string)\n  default = []\n}\nlocals {\n  broken = [][0]\n}\n';
  const files = root(code + data('it', 'input = [for name in var.names : name]'));
  assertVerdict(await rehearsed(files, [[': name]', ': local.broken]']]), /the new code would fail in local.broken/);
});

test.run();
