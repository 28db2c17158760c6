import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { cli, within } from '../cli/running.js';

const root = (argument = 'filesha1(var.names[count.index])', variable = '') => `terraform {
  backend "s3" {
    bucket = "state"
    key    = "app"
  }
}

variable "names" {
  type = list(string)
${variable}}

resource "terraform_data" "item" {
  count = length(var.names)
  input = ${argument}
}
`;

const instance = (index: number) => ({ mode: 'managed', type: 'terraform_data', name: 'item', index, values: {} });

const plan = (names: string[], more = {}, resources: object[] = names.map((_, i) => instance(i))) =>
  JSON.stringify({
    format_version: '1.2',
    variables: { names: { value: names } },
    planned_values: {},
    prior_state: { values: { root_module: { resources } } },
    configuration: { root_module: { variables: { names: {} }, resources: [{ address: 'terraform_data.item' }] } },
    ...more,
  });

/** The new keys, or else the refusal or the error. */
async function outcome(files: Record<string, string | Buffer>, flags = '--state plan.json') {
  let result = '';
  await within({ 'main.tf': root(), ...files }, async () => {
    const { status, stdout, stderr } = await cli(`apply count-to-for-each --json ${flags}`);
    if (status === 0)
      result = [...readFileSync('moved.tf', 'utf8').matchAll(/\["(.*)"\]/g)].map(([, key]) => key).join();
    else
      result =
        status === 1
          ? JSON.parse(stdout)
              .sites.map(({ code, hint }) => `${code}: ${hint}`)
              .join()
          : stderr + stdout;
  });
  return result;
}

const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');

test("a plan's variables win over defaults and variable files", async () => {
  const files = { 'plan.json': plan(['a', 'b']) };
  assert.is(await outcome(files), 'a,b');
  assert.is(await outcome({ ...files, 'terraform.tfvars': 'names = ["x", "y"]\n' }), 'a,b');
  assert.is(await outcome({ ...files, 'main.tf': root(undefined, '  default = ["a", "b"]\n') }), 'a,b');
});

test('a plan may be partial, UTF-16, or among the lines of a wrapper', async () => {
  const text = plan(['a', 'b']);
  for (const saved of [plan(['a', 'b'], { complete: false }), utf16(text), `Running a hook\n${text}\nDone\n`])
    assert.is(await outcome({ 'plan.json': saved }), 'a,b');
  assert.match(await outcome({ 'plan.json': utf16(plan(['zürich', 'b'])) }), /^no-value: .*as UTF-8/);
});

test('what is no usable plan is named', async () => {
  const other = { root_module: { variables: { size: {} }, resources: [{ address: 'terraform_data.item' }] } };
  for (const [saved, message] of [
    [plan(['a'], { errored: true }), 'ended in an error'],
    [plan(['a'], { configuration: other }), "another root's plan"],
    [plan(['a'], { format_version: '2.0' }), 'newer format'],
    [plan(['a'], { resource_changes: [1] }), 'not laid out'],
    [plan(['a']).slice(0, -9), 'cut short'],
    ['PK\u0003\u0004\u0014', 'binary plan file'],
    ['{"@level":"info"}\n{"@level":"info"}\n', 'event stream'],
  ])
    assert.match(await outcome({ 'plan.json': saved }), message);
  assert.match(await outcome({ 'plan.json': plan(['a'], {}, []) }), /^no-value/);
});

test('a plan that changes the argument with the item is not of the deployed list', async () => {
  const changing = (name: string) => {
    const change = { actions: ['update'], before: { [name]: '1' }, after: { [name]: '2' }, after_unknown: {} };
    return { 'plan.json': plan(['a', 'b'], { resource_changes: [{ address: 'terraform_data.item[1]', change }] }) };
  };
  assert.match(await outcome(changing('input')), /^state-mismatch/);
  assert.is(await outcome(changing('triggers_replace')), 'a,b');
});

test('a plan goes with its own environment, and hides no other', async () => {
  const files = { 'dev.tfvars': 'names = ["a"]\n', 'prod.tfvars': 'names = ["a", "b", "c"]\n' };
  assert.is(await outcome({ ...files, 'plan.json': plan(['a']) }), 'a,b,c');
  const elsewhere = { 'dev.tfvars': 'names = ["x"]\n', 'plan.json': plan(['a', 'b']) };
  assert.match(await outcome(elsewhere), /^environments-disagree/);
  assert.is(await outcome(elsewhere, '--state plan.json --env dev.tfvars'), 'a,b');
});

test('a plan gives what a data source read', async () => {
  const code = `${root().replaceAll('var.names', 'data.aws_availability_zones.all.names')}\ndata "aws_availability_zones" "all" {}\n`;
  const zones = { mode: 'data', type: 'aws_availability_zones', name: 'all', values: { names: ['1a', '1b'] } };
  assert.is(await outcome({ 'main.tf': code, 'plan.json': plan([], {}, [zones, instance(0), instance(1)]) }), '1a,1b');
});

test('the hint has the commands for the root, the workspace and the program', async () => {
  const files = { 'main.tf': '', 'live/main.tf': root(), 'live/prod.tfvars': '' };
  assert.match(
    await outcome(files, '--env live@prod=live/prod.tfvars --terraform tofu'),
    '`(cd live && export TF_WORKSPACE=prod && tofu init && tofu plan -var-file=prod.tfvars -out=tfplan && tofu show -json tfplan > tfplan.json)`, with the variables that your pipeline gives, and pass --state live@prod=live/tfplan.json.',
  );
});

test.run();
