import { defineTransform, hcl, openWorkspace } from 'tf-codemod';
import { countToForEach, splitInlineRoutes } from 'tf-codemod/transforms';
import { test } from 'uvu';
import * as assert from 'uvu/assert';

const enabled = (condition: string) => `  lifecycle {\n    enabled = ${condition}\n  }\n`;
const ON = 'variable "on" {\n  type = bool\n}\n';
const table = (more = '') =>
  `resource "aws_route_table" "t" {\n  route {\n    cidr_block = "0.0.0.0/0"\n    gateway_id = "igw-1"\n  }\n${more}}\n`;
const CALL = `${ON}module "m" {\n  source = "./m"\n${enabled('var.on')}}\n`;
const ITEMS =
  'variable "names" {\n  default = ["a"]\n}\nresource "terraform_data" "item" {\n  count = length(var.names)\n  input = var.names[count.index]\n}\n';

async function run(files: Record<string, string>, transform, options = {}) {
  const { sites, files: written } = await (await openWorkspace(files, { root: '.', ...options })).migrate([transform]);
  return {
    site: sites[0],
    text: written
      .map(({ text }) => text)
      .join('')
      .replace(/ +/g, ' '),
  };
}

test('below a call whose switch has no value, moves are written and imports wait for the call', async () => {
  assert.match(
    (await run({ 'main.tf': CALL, 'm/main.tf': ITEMS }, countToForEach())).text,
    'to = module.m.terraform_data.item["a"]',
  );
  const { text } = await run({ 'main.tf': CALL, 'm/main.tf': table() }, splitInlineRoutes());
  assert.match(text, 'for_each = toset(try([module.m.import_t_default], []))');
});

test('commands import only what is on, and ask for a switch that has no value', async () => {
  for (const files of [{ 'main.tf': CALL, 'm/main.tf': table() }, { 'main.tf': ON + table(enabled('var.on')) }]) {
    const commands = (values: string[]) => run(files, splitInlineRoutes(), { stateCommands: true, var: values });
    assert.match((await commands(['on=true'])).text, 'aws_route.t_default');
    assert.not.match((await commands(['on=false'])).text, 'aws_route.t_default');
    assert.is((await commands([])).site.code, 'no-value');
  }
});

test('a table that is off in every deployment gets no import, unless that rests on a doubtful default', async () => {
  const main = `variable "on" {\n  default = false\n}\n${table(enabled('var.on'))}`;
  assert.not.match((await run({ 'main.tf': main }, splitInlineRoutes())).text, 'import {');
  const remote = { 'main.tf': `terraform {\n  backend "s3" {}\n}\n${main}` };
  assert.match((await run(remote, splitInlineRoutes())).text, 'for_each = toset(var.on ? ["enabled"] : [])');
});

test('state says whether a call is on', async () => {
  const resources = [
    {
      module: 'module.m',
      mode: 'managed',
      type: 'aws_route_table',
      name: 't',
      instances: [{ attributes: { id: 'rtb-1' } }],
    },
  ];
  const files = {
    'main.tf': CALL,
    'm/main.tf': table(),
    'terraform.tfstate': JSON.stringify({ version: 4, resources }),
  };
  assert.match((await run(files, splitInlineRoutes(), { stateCommands: true })).text, 'rtb-1_0.0.0.0/0');
});

test('the first output of a switched module is not added where it would end a null', async () => {
  const files = { 'main.tf': `${CALL}output "on" {\n  value = module.m != null\n}\n`, 'm/main.tf': table() };
  assert.is((await run(files, splitInlineRoutes())).site.code, 'module-read-whole');
});

const replacing = (name: string, code: string) =>
  defineTransform({
    name: 'replace',
    summary: 'Replace an argument',
    keepsPlan: true,
    select: (module) => module.find('attribute', { name }),
    rewrite: (argument) => argument.value.replaceWith(hcl.raw(code)),
  })();

test('the rehearsal sees what a switch makes, now and after it flips', async () => {
  const resource = `${ON}resource "terraform_data" "a" {\n${enabled('var.on')}}\n`;
  for (const files of [{ 'main.tf': resource }, { 'main.tf': CALL, 'm/main.tf': ITEMS }]) {
    const outcome = async (code: string) => {
      const { site } = await run(files, replacing('enabled', code), { var: 'on=true' });
      return site.code ?? site.rehearsal;
    };
    assert.equal(
      [await outcome('!!var.on'), await outcome('false'), await outcome('true')],
      ['same', 'plan-differs', 'plan-differs'],
    );
  }
});

test('the rehearsal knows that a disabled block is null', async () => {
  const files = {
    'main.tf': `${ON}resource "terraform_data" "a" {\n${enabled('var.on')}}\noutput "id" {\n  value = one(terraform_data.a[*].id)\n}\n`,
  };
  const outcome = async (code: string) => (await run(files, replacing('value', code), { var: 'on=true' })).site;
  assert.is((await outcome('terraform_data.a != null ? terraform_data.a.id : null')).rehearsal, 'same');
  assert.is((await outcome('terraform_data.a.id')).code, 'plan-differs');
});

test('the rehearsal tells the instances of a provider apart', async () => {
  const files = { 'main.tf': 'resource "aws_vpc" "a" {\n  provider = aws.by_region["east"]\n}\n' };
  assert.is((await run(files, replacing('provider', 'aws.by_region["west"]'))).site.code, 'plan-differs');
});

test.run();
