// The moved and removed blocks of every module count against a rewrite, and mock files read a module as tests do.
import { defineTransform, openWorkspace } from 'tf-codemod';
import { countToForEach } from 'tf-codemod/transforms';
import { test } from 'uvu';
import * as assert from 'uvu/assert';

async function run(files, step, options = {}) {
  const migration = await (await openWorkspace(files, { allCallersHere: true, ...options })).migrate([step]);
  return {
    outcome: migration.sites.map((site) => (site.status === 'skipped' ? site.code : site.status)).join(),
    files: Object.fromEntries(migration.files.map(({ path, text }) => [path, text])),
  };
}

const moved = (from, to) => `moved {\n  from = ${from}\n  to   = ${to}\n}\n`;
const removed = (from) => `removed {\n  from = ${from}\n}\n`;
const call = (name, names) => `module "${name}" {\n  source = "./m"\n  names  = ${JSON.stringify(names)}\n}\n`;
const COUNTED = `variable "names" {
  type = list(string)
}

resource "terraform_data" "item" {
  count = length(var.names)
  input = var.names[count.index]
}
`;
const CALLED = { 'main.tf': call('m', ['a', 'b']), 'm/main.tf': COUNTED };
const BY_UNIT = {
  'live/terragrunt.hcl': 'terraform {\n  source = "../m"\n}\ninputs = {\n  names = ["a", "b"]\n}\n',
  'm/main.tf': COUNTED,
};

const BACK = moved('terraform_data.item["a"]', 'terraform_data.item[0]');
const CLASHES = {
  'the called module': { ...CALLED, 'm/old.tf': BACK },
  'the caller': { ...CALLED, 'old.tf': moved('module.m.terraform_data.item["a"]', 'terraform_data.other') },
  'a Terragrunt unit': { ...BY_UNIT, 'live/old.tf': BACK },
  'the module of a unit': { ...BY_UNIT, 'm/old.tf': BACK },
  'a key that no list has today': { ...CALLED, 'm/old.tf': moved('terraform_data.item["z"]', 'terraform_data.other') },
};

for (const [where, files] of Object.entries(CLASHES)) {
  test(`a move from a key that the rewrite declares is refused: ${where}`, async () => {
    for (const options of [{}, { undeployed: true }, { stateCommands: true }])
      assert.is((await run(files, countToForEach(), options)).outcome, 'existing-move', JSON.stringify(options));
  });
}

test('it is refused in an undeployed library, whose keys are not known', async () => {
  const files = { 'modules/m/main.tf': COUNTED + BACK };
  assert.is((await run(files, countToForEach(), { undeployed: true })).outcome, 'existing-move');
});

test('moves that chain onto the new ones are no clash', async () => {
  const old =
    moved('terraform_data.item', 'terraform_data.item[0]') + moved('terraform_data.old', 'terraform_data.item');
  assert.is((await run({ ...CALLED, 'm/old.tf': old }, countToForEach())).outcome, 'rewritten');
});

const define = (rewrite) =>
  defineTransform({ name: 'mine', summary: '', select: (module) => module.find('resource'), rewrite })();
const RESOURCE = 'resource "terraform_data" "a" {}\n';
const moveTo = (address) => define((block, change) => change.move(block, address));

test('two moves with one target contradict each other only where both are blocks', async () => {
  const files = {
    'main.tf': `module "m" {\n  source = "./m"\n}\n${moved('terraform_data.z', 'module.m.terraform_data.b')}`,
    'm/main.tf': RESOURCE,
  };
  assert.is((await run(files, moveTo('terraform_data.b'))).outcome, 'existing-move');
  assert.is.not((await run(files, moveTo('terraform_data.b'), { stateCommands: true })).outcome, 'existing-move');
  assert.is((await run(files, moveTo('terraform_data.c'))).outcome, 'rewritten');
});

test('a whole resource or module that was left holds all its instances, also in a callee', async () => {
  const main = `${RESOURCE}module "m" {\n  source = "./m"\n}\n${moved('module.old', 'module.m')}${removed('terraform_data.gone')}`;
  const files = { 'main.tf': main, 'm/main.tf': moved('terraform_data.x', 'terraform_data.y') };
  for (const target of ['module.old["k"].terraform_data.a', 'terraform_data.gone[0]', 'module.m.terraform_data.x[1]'])
    assert.is((await run(files, moveTo(target))).outcome, 'existing-move', target);
  assert.is((await run(files, moveTo('module.m.terraform_data.z'))).outcome, 'rewritten');
});

test('a fresh name avoids what callers and units have moved or removed', async () => {
  const rename = define((block, change) => block.rename(change.freshName(block.type, 'new')));
  const { files } = await run(
    {
      'live/terragrunt.hcl': 'terraform {\n  source = "../top"\n}\n',
      'live/old.tf': removed('module.mid.module.m.terraform_data.new'),
      'top/main.tf': `module "mid" {\n  source = "../mid"\n}\n${removed('terraform_data.new_4')}`,
      'mid/main.tf': `module "m" {\n  source = "../m"\n  count  = 1\n}\n${moved('module.m[0].terraform_data.new_2', 'module.m[0].terraform_data.new_3')}`,
      'm/main.tf': RESOURCE,
    },
    rename,
  );
  assert.is(files['m/main.tf'], 'resource "terraform_data" "new_4" {}\n');
});

const override = (target) => `override_resource {\n  target = ${target}\n}\n`;
const mocking = (source, body = '') =>
  `mock_provider "terraform" {\n  source = "${source}"\n}\n\nrun "a" {\n${body}}\n`;

test('a mock file is read wherever a source points, and for the module that the runs test', async () => {
  const { files } = await run(
    {
      ...CALLED,
      'tests/own.tftest.hcl': mocking('testing/aws/'),
      'testing/aws/a.tfmock.hcl': override('module.m.terraform_data.item[0]'),
      'testing/unused/a.tfmock.hcl': override('module.m.terraform_data.item[0]'),
      'other.tofutest.hcl': mocking('./testing/b.tofumock.hcl', '  module {\n    source = "./m"\n  }\n'),
      'testing/b.tofumock.hcl': override('terraform_data.item[1]'),
    },
    countToForEach(),
  );
  assert.is(files['testing/aws/a.tfmock.hcl'], override('module.m.terraform_data.item["a"]'));
  assert.is(files['testing/b.tofumock.hcl'], override('terraform_data.item["b"]'));
  assert.not.ok(files['testing/unused/a.tfmock.hcl']);
});

test('a mock file that cannot be read stops the rewrite', async () => {
  const files = { ...CALLED, 'a.tftest.hcl': mocking('./mocks'), 'mocks/a.tfmock.hcl': 'override_resource {' };
  assert.is((await run(files, countToForEach())).outcome, 'unreadable-file');
});

test('a mock file in JSON is read, though not edited', async () => {
  const mock = JSON.stringify({ override_resource: [{ target: 'module.m.terraform_data.item[0]' }] });
  const files = { ...CALLED, 'a.tftest.hcl': mocking('./mocks'), 'mocks/a.tfmock.json': mock };
  assert.is((await run(files, countToForEach())).outcome, 'json-file');
});

test('a mock file that two modules load is edited only if both need the same edit', async () => {
  const root = (dir, names) => ({
    [`${dir}/main.tf`]: COUNTED,
    [`${dir}/terraform.tfvars`]: `names = ${JSON.stringify(names)}\n`,
    [`${dir}/a.tftest.hcl`]: mocking('../mocks'),
  });
  const files = { ...root('one', ['a', 'b']), 'mocks/a.tfmock.hcl': override('terraform_data.item[0]') };
  assert.is((await run({ ...files, ...root('two', ['a', 'c']) }, countToForEach())).outcome, 'rewritten,rewritten');
  assert.is((await run({ ...files, ...root('two', ['c', 'a']) }, countToForEach())).outcome, 'shared-file,shared-file');
});

test.run();
