import { openWorkspace } from 'tf-codemod';
import { countToForEach, splitInlineRoutes, stableForEachKeys } from 'tf-codemod/transforms';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { cacheOf, fetched, installed } from '../analysis/remote-trees.js';
import { cli, within } from '../cli/running.js';

const RECORD = 'tf-codemod-upgrades.hcl';
const DONE = 'tf-codemod-upgraded.hcl';
const IMPORTS = 'tf-codemod-imports.tf';
const IDS = 'tf-codemod-import-ids.tf';
const SOURCE = 'git::https://example.com/network.git?ref=v2';

const ZONES = `variable "zones" {
  type = list(string)
}

locals {
  names = [for zone in var.zones : lower(zone)]
}

resource "terraform_data" "x" {
  count            = length(local.names)
  input            = local.names[count.index]
  triggers_replace = "10.0.\${count.index}.0/24"
}
`;

const TABLES = `variable "zones" {
  type = list(string)
}

resource "aws_route_table" "x" {
  count  = length(var.zones)
  vpc_id = "vpc-1"
  tags   = { Name = var.zones[count.index] }

  route {
    cidr_block = "0.0.0.0/0"
    gateway_id = "igw-1"
  }
}
`;

const after = (files, migration) => ({
  ...files,
  ...Object.fromEntries(migration.files.map(({ path, text }) => [path, text])),
});
const outcomes = ({ sites }) => sites.map((site) => site.code ?? site.status);
const moves = (text = '') => [...text.matchAll(/from = (.*)\n *to += (.*)/g)].map(([, from, to]) => `${from} ${to}`);

async function publish(code, ...steps) {
  const files = typeof code === 'string' ? { 'main.tf': code } : code;
  const migration = await (await openWorkspace(files, { publish: true })).migrate(steps);
  assert.equal([...new Set(outcomes(migration))], ['rewritten'], JSON.stringify(migration.sites));
  return after(files, migration);
}

const call = (zones, source = SOURCE) =>
  `terraform {\n  backend "local" {}\n}\n\nmodule "net" {\n  source = "${source}"\n  zones  = ${JSON.stringify(zones)}\n}\n`;
const caller = (code, zones) => ({ 'main.tf': call(zones), ...installed('', { net: { source: SOURCE, code } }) });

const resource = (type, name, attributesByKey, module = 'module.net') => ({
  module,
  mode: 'managed',
  type,
  name,
  instances: [...attributesByKey].map(([key, attributes]) => ({ index_key: key, attributes })),
});
const state = (...resources) => ({ 'terraform.tfstate': JSON.stringify({ version: 4, resources }) });
const counted = (...names) => state(resource('terraform_data', 'x', names.map((input) => ({ input })).entries()));
const keyed = (...names) =>
  state(
    resource(
      'terraform_data',
      'x',
      names.map((input) => [input, { input }]),
    ),
  );

async function upgrade(files, options = {}) {
  const migration = await (await openWorkspace(files, options)).upgrade();
  const paths = migration.files.map(({ path }) => path);
  return { sites: migration.sites, outcomes: outcomes(migration), paths, files: after(files, migration) };
}

const X = 'module.net.terraform_data.x';
const B_THEN_A = [`${X}[0] ${X}["b"]`, `${X}[1] ${X}["a"]`];

test('a caller gets its own moves and pins, whatever has become of the local values', async () => {
  const released = await publish(ZONES, countToForEach());
  const later = { ...released, 'main.tf': released['main.tf'].replace(/\bnames\b/g, 'labels') };
  const { files, sites } = await upgrade({ ...caller(later, ['B', 'A']), ...counted('b', 'a') });
  assert.equal(moves(files['moved.tf']), B_THEN_A);
  assert.match(files['main.tf'], /_pins = \{ b = 0, a = 1 \}/);
  assert.equal(sites[0].warnings, []);
  assert.equal((await upgrade(files)).outcomes, []);
});

test('state decides: a new caller has nothing due, and edited inputs are refused', async () => {
  const released = await publish(ZONES, countToForEach());
  assert.equal((await upgrade({ ...caller(released, ['b', 'c']), ...keyed('b', 'a') })).outcomes, []);
  for (const zones of [['a', 'b'], ['a'], ['b', 'a', 'c']]) {
    const result = await upgrade({ ...caller(released, zones), ...counted('b', 'a') });
    assert.equal([result.outcomes, result.paths], [['state-mismatch'], []]);
  }
});

test('state is checked under the name that a later release gives the block', async () => {
  const released = await publish(ZONES, countToForEach());
  const renamed = {
    ...released,
    'main.tf': released['main.tf'].replace('"terraform_data" "x"', '"terraform_data" "y"'),
    'moved.tf': 'moved {\n  from = terraform_data.x\n  to = terraform_data.y\n}\n',
  };
  const { files, sites } = await upgrade({ ...caller(renamed, ['b', 'a']), ...counted('b', 'a') });
  assert.equal([moves(files['moved.tf']), sites[0].warnings], [B_THEN_A, []]);
  assert.equal((await upgrade(files)).outcomes, []);
  assert.equal((await upgrade({ ...caller(renamed, ['a', 'b']), ...counted('b', 'a') })).outcomes, ['state-mismatch']);
});

test('without state, moves are written once, with a warning, and never from a list that is edited later', async () => {
  const released = await publish(ZONES, countToForEach());
  const { files, sites } = await upgrade(caller(released, ['b', 'a']));
  assert.equal(moves(files['moved.tf']), B_THEN_A);
  assert.match(sites[0].warnings.join(), 'No state is at hand');
  const cleaned = { ...caller(released, ['a']), [DONE]: files[DONE] };
  assert.equal((await upgrade(cleaned)).outcomes, []);
  assert.equal((await upgrade({ ...cleaned, ...counted('a') })).outcomes, ['rewritten']);

  const fresh = await upgrade(caller(released, ['a']), { undeployed: true });
  assert.equal(fresh.paths, [DONE]);
  assert.equal((await upgrade(fresh.files)).outcomes, []);
});

test('an environment that an earlier run left out is still due, and those that disagree get scripts', async () => {
  const released = await publish(ZONES, countToForEach());
  const files = {
    ...caller(released, []),
    'main.tf': `variable "zones" {}\n${call([]).replace('[]', 'var.zones')}`,
    'dev.tfvars': 'zones = ["b", "a"]\n',
    'prod.tfvars': 'zones = ["a", "b"]\n',
  };
  assert.equal((await upgrade(files)).outcomes, ['environments-disagree']);
  assert.equal((await upgrade((await upgrade(files, { env: 'dev.tfvars' })).files)).outcomes, ['existing-move']);
  const scripted = await upgrade(files, { stateCommands: true });
  assert.match(scripted.files['tf-codemod-state-prod.sh'], `'${X}[0]' '${X}["a"]'`);
  assert.match(scripted.files['prod.tfvars'], '{ a = 0, b = 1 }');
  assert.equal((await upgrade(scripted.files, { stateCommands: true })).paths, []);
});

test('a module in a subfolder of the package is served through the call above it', async () => {
  const top =
    'variable "zones" {\n  type = list(string)\n}\n\nmodule "in" {\n  source = "./in"\n  zones  = var.zones\n}\n';
  const released = await publish({ 'main.tf': top, 'in/main.tf': ZONES }, countToForEach());
  const tree = caller(released, ['b', 'a']);
  const manifest = JSON.parse(tree['.terraform/modules/modules.json']);
  manifest.Modules.push({ Key: 'net.in', Source: './in', Dir: '.terraform/modules/net/in' });
  const { files } = await upgrade({ ...tree, '.terraform/modules/modules.json': JSON.stringify(manifest) });
  assert.equal(
    moves(files['moved.tf']),
    B_THEN_A.map((move) => move.replaceAll('net.', 'net.module.in.')),
  );
  assert.match(files['main.tf'], 'zone_pins = { b = 0, a = 1 }');
});

test('a root in the tree is served at once, and a vendored copy by upgrade', async () => {
  const released = await publish(
    { 'live/main.tf': call(['b', 'a'], '../net'), 'net/main.tf': ZONES },
    countToForEach(),
  );
  assert.equal(moves(released['live/moved.tf']), B_THEN_A);
  const { files, outcomes: found } = await upgrade({ ...released, 'other/main.tf': call(['b', 'a'], '../net') });
  assert.equal([found, moves(files['other/moved.tf'])], [['rewritten'], B_THEN_A]);
});

test('imports read the ids from an output, and go to the keys of a later release', async () => {
  const split = await publish(TABLES, splitInlineRoutes());
  const once = await upgrade(caller(split, ['b', 'a']));
  assert.match(once.files[IMPORTS], 'module.net.import_x_default[each.value]');

  const converted = await publish(split, countToForEach());
  assert.ok(converted[RECORD].startsWith(split[RECORD]));
  const tables = resource(
    'aws_route_table',
    'x',
    ['b', 'a'].map((Name) => ({ id: `rtb-${Name}`, tags: { Name } })).entries(),
  );
  const { files } = await upgrade({ ...caller(converted, ['b', 'a']), ...state(tables) });
  assert.match(files[IMPORTS], 'to = module.net.aws_route.x_default["a"]\n  id = module.net.import_x_default[1]');
  assert.is(moves(files['moved.tf']).length, 2);
  assert.equal((await upgrade(files)).outcomes, []);

  const { 'tf-codemod-import-ids.tf': _, ...withoutOutputs } = split;
  assert.equal((await upgrade(caller(withoutOutputs, ['b', 'a']))).outcomes, ['no-value']);
  assert.match(
    (await upgrade({ ...caller(withoutOutputs, ['b', 'a']), ...state(tables) })).files[IMPORTS],
    '"rtb-a_0.0.0.0/0"',
  );
});

test('keys that were ids come from the state of the caller', async () => {
  const code = `variable "zones" {\n  type = list(string)\n}
resource "terraform_data" "zone" {\n  for_each = toset(var.zones)\n}
resource "terraform_data" "x" {\n  for_each = toset([for zone in terraform_data.zone : zone.id])\n  input = each.value\n}\n`;
  const tree = caller(await publish(code, stableForEachKeys()), ['a']);
  assert.equal((await upgrade(tree)).outcomes, ['no-value']);
  const deployed = state(
    resource('terraform_data', 'zone', [['a', { id: 'id-1' }]]),
    resource('terraform_data', 'x', [['id-1', {}]]),
  );
  assert.equal(moves((await upgrade({ ...tree, ...deployed })).files['moved.tf']), [`${X}["id-1"] ${X}["a"]`]);
});

test('an input that a later release has dropped is not taken at its old default', async () => {
  const released = await publish(ZONES.replace('type =', 'default = ["a"]\n  type ='), countToForEach());
  const later = { ...released, 'main.tf': released['main.tf'].replaceAll('zones', 'azs') };
  const { sites } = await upgrade({ ...caller(later, ['b']), 'main.tf': call(['b']).replace('zones ', 'azs') });
  assert.match(sites[0].hint, 'Upgrade in two steps');
});

test('no secret reaches the record or the files of a caller', async () => {
  const code = `variable "token" {\n  default   = "hunter2-hunter2"\n  sensitive = true\n}\n${ZONES.replace('"10.0.', '"${var.token}${var.zones[count.index]}')}`;
  assert.not.match((await publish(code, countToForEach()))[RECORD], 'hunter2');
  const tree = caller(await publish(ZONES, countToForEach()), []);
  const result = await upgrade({ ...tree, 'main.tf': call([]).replace('[]', 'sensitive(["hunter2"])') });
  assert.equal([result.outcomes, result.paths], [['sensitive-address'], []]);
});

test('check reports what is due, and a stale copy or a bad record stops the upgrade', async () => {
  const released = await publish(ZONES, countToForEach());
  const withRecord = (text) => caller({ ...released, [RECORD]: text }, ['b', 'a']);
  await within(withRecord(`\uFEFF${released[RECORD].replaceAll('\n', '\r\n')}`), async () => {
    const due = await cli('check');
    assert.is(due.status, 1);
    assert.match(due.stdout, 'tf-codemod upgrade --dry-run');
    assert.match((await cli('check --publish')).stdout, 'tf-codemod upgrade --dry-run');
    assert.equal([(await cli('upgrade')).status, (await cli('check')).status], [0, 0]);
  });
  const stale = await upgrade({ ...caller(released, ['a']), 'main.tf': call(['a'], SOURCE.replace('v2', 'v3')) });
  assert.equal([stale.outcomes, stale.paths], [['not-installed'], []]);

  const record = released[RECORD];
  for (const [text, message] of [
    [record.replace('format = 1', 'format = 2'), 'Install a newer release'],
    [record.slice(0, -20), 'Restore it'],
    ['', 'damaged'],
    [record.replace('keys =', 'command ='), 'damaged'],
    [record.replace('rekey "terraform_data.x"', 'rekey "a.b\\n}"'), 'damaged'],
  ]) {
    await within(withRecord(text), async () => {
      const { status, stderr } = await cli('upgrade');
      assert.equal([status, (await cli('check')).status], [2, 1]);
      assert.match(stderr, message);
    });
  }
});

test('check asks for init where a stale copy, or the list of what is done, shows that the module has a record', async () => {
  const released = await publish(ZONES, countToForEach());
  const bumped = (code) => ({ ...caller(code, ['a']), 'main.tf': call(['a'], SOURCE.replace('v2', 'v3')) });
  const finds = (files, expected) =>
    within(files, async () => assert.equal(outcomes(JSON.parse((await cli('check --json')).stdout)), expected));
  const { [DONE]: done } = (await upgrade(caller(released, ['a']))).files;
  const plain = { 'main.tf': ZONES };
  await finds(bumped(released), ['not-installed']);
  await finds({ ...bumped(plain), [DONE]: done }, ['not-installed']);
  await finds({ ...bumped(plain), [DONE]: done.replace('module.net', 'module.network') }, []);
  await finds({ 'main.tf': call(['a']), [DONE]: done }, []);
  const unit = `terraform {\n  source = "${SOURCE.replace('v2', 'v3')}"\n}\n`;
  const cache = fetched('live', SOURCE.split('?')[0], 'ref=v2', released);
  await finds({ 'live/terragrunt.hcl': unit, ...cache }, ['not-installed']);
});

test('an upgrade that is due in a root above the given folder is not passed over', async () => {
  const code = await publish(ZONES, countToForEach());
  const files = {
    '.git/HEAD': '',
    'main.tf': 'terraform {\n  backend "local" {}\n}\n\nmodule "app" {\n  source = "./app"\n}\n',
    'app/main.tf': call(['a']).slice(call(['a']).indexOf('module')),
    ...installed('', { 'app.net': { source: SOURCE, code } }),
  };
  await within(files, async () => {
    const statuses = [];
    for (const line of ['upgrade app', 'upgrade app --undeployed', 'check app', 'upgrade', 'upgrade app', 'check app'])
      statuses.push((await cli(line)).status);
    assert.equal(statuses, [1, 1, 1, 0, 0, 0]);
  });
});

test('a description counts the imports of an upgrade', async () => {
  await within(caller(await publish(TABLES, splitInlineRoutes()), ['a', 'b', 'c']), async () => {
    assert.match((await cli('upgrade --format markdown')).stdout, '| 0 | 3 | 0 |\n');
  });
});

test('import ids in another format are neither read nor added to', async () => {
  const split = await publish(TABLES, splitInlineRoutes());
  for (const [version, message] of [
    ['2', 'Install a newer release'],
    ['one', 'damaged'],
  ]) {
    const other = { ...split, [IDS]: split[IDS].replace('format 1', `format ${version}`) };
    assert.match(await upgrade(caller(other, ['a'])).catch((error) => error.message), message);
    const more = { ...other, 'more.tf': TABLES.slice(TABLES.indexOf('resource')).replace('"x"', '"y"') };
    const { sites, files } = await (await openWorkspace(more, { publish: true })).migrate([splitInlineRoutes()]);
    assert.equal([sites[0].code, files], ['unreadable-file', []]);
    assert.match(sites[0].reason, message);
  }
});

test('a function of one file gets neither a record nor the list of what is done', async () => {
  const files = { [RECORD]: 'format = 1\n', [DONE]: 'format = 1\n', 'root.hcl': '', 'main.tf': '' };
  const given = [];
  await (await openWorkspace(files, { extensions: 'hcl' })).migrate([({ path }) => void given.push(path)]);
  assert.equal(given, ['root.hcl']);
});

test('a unit whose remote module is the root imports from its local values', async () => {
  const unit = `terraform {\n  source = "${SOURCE}"\n}\n\ninputs = {\n  zones = ["a"]\n}\n`;
  const cache = fetched('live', SOURCE.split('?')[0], 'ref=v2', await publish(TABLES, splitInlineRoutes()));
  const { files, paths } = await upgrade({ 'live/terragrunt.hcl': unit, ...cache });
  assert.equal(paths.toSorted(), [`live/${IMPORTS}`, `live/${DONE}`]);
  assert.match(files[`live/${IMPORTS}`], 'local.import_x_default');
  assert.equal((await upgrade(files)).outcomes, []);
});

test("a unit's moves never take the name of the moved.tf that its remote module may bring", async () => {
  const code = await publish(ZONES, countToForEach);
  const unit = `terraform {\n  source = "${SOURCE}"\n}\n\ninputs = {\n  zones = ["a"]\n}\n`;
  // Terragrunt's cache still holds what an earlier attempt had put in the unit.
  const cache = { ...code, 'moved-2.tf': '' };
  const url = SOURCE.split('?')[0];
  const files = {
    'live/terragrunt.hcl': unit,
    ...fetched('live', url, 'ref=v2', cache),
    [`${cacheOf('live', url)}.terragrunt-module-manifest`]: `${cacheOf('live', url)}moved-2.tf\0`,
  };
  const result = after({}, await (await openWorkspace(files)).upgrade());
  assert.equal(moves(result['live/moved-2.tf']), ['terraform_data.x[0] terraform_data.x["a"]']);
});

test.run();
