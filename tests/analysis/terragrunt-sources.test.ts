import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { deploying, generating, including } from './terragrunt-trees.js';
import { converted, NAMES } from './trees.js';

const INPUTS = 'inputs = { names = ["p", "q"] }\n';

/** Two modules, each with a unit that is in no doubt. */
const TREE = {
  'modules/m/main.tf': NAMES,
  'modules/other/main.tf': NAMES,
  'live/m/terragrunt.hcl': deploying('"../../modules/m"'),
  'live/other/terragrunt.hcl': deploying('"../../modules/other"'),
};

const withUnit = (unit, files = {}, options = {}) =>
  converted({ ...TREE, 'live/app/terragrunt.hcl': unit + INPUTS, ...files }, options);

const ONLY_M_REFUSED = ['unseen-callers', 'rewritten'];

test('every spelling of a local source is served', async () => {
  const sources = [
    '"../..//modules/m/"',
    '"../../modules/m?ref=${get_env("REF")}"',
    '"/w/modules//m"',
    '"file:///w/modules/m"',
    '"file::../../modules/m"',
    'abspath("${get_terragrunt_dir()}/../../modules/m")',
    'get_env("A") == "" ? "../../modules/m" : "../..//modules/m"',
    '"../../modules/m${get_env("SUFFIX")}"',
  ];
  for (const source of sources) assert.equal((await withUnit(deploying(source))).keys['live/app'], ['p', 'q'], source);
});

test('a source that may name a module refuses that module alone, in the name of the unit', async () => {
  const sources = [
    'get_env("A") == "" ? "git::https://example.invalid/infra//net" : "../../modules/m"',
    '"${get_env("BASE")}//modules/m?ref=v1"',
    '{ a = "../../modules/m", b = "../../../elsewhere/m" }[get_env("A")]',
  ];
  for (const source of sources) {
    const { codes, sites } = await withUnit(deploying(source), {}, { allCallersHere: true });
    assert.equal(codes, ONLY_M_REFUSED, source);
    assert.match(sites[0].reason, 'unit in live/app');
    assert.not.match(sites[0].hint, '--root');
  }
  const { codes } = await withUnit(deploying('"../../modules/${get_env("KIND")}"'));
  assert.equal(codes, ['unseen-callers', 'unseen-callers']);
});

test('a source that is surely remote only shows that there are callers elsewhere', async () => {
  const unit = deploying('"git::https://example.invalid/infra//modules/m?ref=${get_env("REF")}"');
  assert.equal((await withUnit(unit)).codes, ONLY_M_REFUSED);
  assert.equal((await withUnit(unit, {}, { allCallersHere: true })).codes, ['rewritten', 'rewritten']);
  assert.equal((await withUnit(deploying('"tfr:///a/b/aws?version=${get_env("V")}"'))).codes, [
    'rewritten',
    'rewritten',
  ]);
});

test('a source keeps its outline where a part of it fails', async () => {
  const unit = deploying('"git::../..//modules/gone?ref=${file("absent")}"');
  assert.equal((await withUnit(unit)).codes, ['rewritten', 'rewritten']);
});

test('an include that cannot be read may set the source, unless the unit does', async () => {
  assert.equal((await withUnit(including('get_env("FILE")'))).codes, ['unseen-callers', 'unseen-callers']);
  assert.equal((await withUnit(including('get_env("FILE")') + deploying())).codes, ['no-value', 'rewritten']);
  const broken = { 'live/root.hcl': `${deploying('"../../modules/m"')}inputs = {` };
  assert.equal((await withUnit(including(), broken)).codes, ['unreadable-file', 'rewritten']);
  assert.equal((await withUnit(including(), { 'live/root.hcl': 'inputs = {' })).codes, ['rewritten', 'rewritten']);
});

test('TG_SOURCE and TG_SOURCE_MAP count only where they change the module', async () => {
  const remote = deploying('"git::https://example.invalid/infra//m?ref=v1"');
  const mapped = await withUnit(
    remote,
    {},
    { environment: { TG_SOURCE_MAP: 'git::https://example.invalid/infra=/w/modules' } },
  );
  assert.match(mapped.sites[0].hint, 'Unset TG_SOURCE_MAP');
  assert.is(mapped.codes[1], 'rewritten');
  const unit = deploying('"../..//modules/m"');
  assert.equal((await withUnit(unit, {}, { environment: { TG_SOURCE: '/w' } })).codes, ['rewritten', 'rewritten']);
  const replaced = await withUnit(unit, {}, { environment: { TG_SOURCE: '/w/modules/other' } });
  assert.equal(replaced.codes, ['unseen-callers', 'unseen-callers']);
});

test('a feature flag may change the source', async () => {
  const unit = `feature "next" {\ndefault = false\n}\n${deploying('feature.next.value ? "../../modules/other" : "../../modules/m"')}`;
  assert.match((await withUnit(unit)).sites[0].hint, '--trust-defaults');
  assert.equal((await withUnit(unit, {}, { trustDefaults: true })).keys['live/app'], ['p', 'q']);
});

test('a unit that is excluded from runs may still be deployed', async () => {
  const unit = `${deploying()}exclude {\nif = true\nactions = ["all"]\n}\n`;
  assert.equal((await withUnit(unit)).keys['live/app'], ['p', 'q']);
});

test('a module block that a unit adds is a caller', async () => {
  const call = 'module "more" {\n  source = "../m"\n}\n';
  const unit = deploying('"../..//modules/other"');
  assert.equal((await withUnit(unit + generating('more.tf', `<<END\n${call}END`))).codes, ONLY_M_REFUSED);
  const partly = generating('more.tf', `<<END\n\${get_env("MORE")}\n${call}END`);
  assert.equal((await withUnit(unit + partly)).codes, ONLY_M_REFUSED);
  assert.equal((await withUnit(unit, { 'live/app/more.tf': call })).codes, ONLY_M_REFUSED);
});

test('a block that a unit overrides is refused', async () => {
  const override = 'resource "terraform_data" "item" {\n  count = 1\n}\n';
  const { codes } = await withUnit(deploying() + generating('x_override.tf', `<<END\n${override}END`));
  assert.equal(codes, ['override-file', 'rewritten']);
  const fromProgram = async (name) => (await withUnit(deploying() + generating(name, 'run_cmd("./print")'))).codes;
  assert.equal(await fromProgram('x_override.tf'), ['override-file', 'rewritten']);
  assert.equal(await fromProgram('provider.tf'), ['rewritten', 'rewritten']);
});

test('a module reads the files that a unit lays over its own', async () => {
  const reading = (names) => NAMES.replaceAll('var.names', 'local.names') + `locals {\n  names = ${names}\n}\n`;
  const files = {
    'modules/m/main.tf': reading('jsondecode(file("${path.module}/names.json"))'),
    'modules/m/names.json': '["own"]',
    'live/app/names.json': '["unit"]',
    'modules/other/main.tf': reading('sort(fileset(path.module, "keys/*"))'),
    'modules/other/keys/b': '',
    'live/other/keys/a': '',
  };
  assert.equal((await withUnit(deploying(), files)).keys, {
    'live/app': ['unit'],
    'live/m': ['own'],
    'live/other': ['keys/a', 'keys/b'],
  });
});

test('a unit that would not copy its moves is refused', async () => {
  const { codes, sites } = await withUnit(deploying('"../..//modules/m"', 'exclude_from_copy = ["*.tf"]\n'));
  assert.equal(codes, ONLY_M_REFUSED);
  assert.match(sites[0].hint, 'exclude_from_copy');
});

test.run();
