import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { remoteUsesOf, searchedModules } from '../../src/analysis/remote/remote-uses.js';
import { isSameSource, parseSourceAddress } from '../../src/analysis/remote/source-address.js';
import { gateOf } from '../../src/analysis/secrets/gate.js';
import { meetsConstraint } from '../../src/analysis/versions.js';
import { Analysis } from '../../src/analysis/analysis.js';
import { memoryReader } from '../../src/model/memory-reader.js';
import { Snapshot } from '../../src/model/snapshot.js';
import { textOf } from '../../src/values/convert.js';
import { cacheOf, counting, fetched, installed, naming, SOURCE } from './remote-trees.js';
import { BACKEND, converted, NAMES } from './trees.js';

const URL = 'git::https://example.com/naming.git';
const ROOT = { 'main.tf': BACKEND + counting() };
const withNames = (dir, ...names) => installed(dir, { naming: { source: SOURCE, code: naming(...names) } });

function analysisOf(files, options = {}, read: string[] = []) {
  const disk = memoryReader(new Map(Object.entries<string>(files).map(([path, text]) => [`/w/${path}`, text])));
  const reader = { ...disk, read: (path) => (read.push(path), disk.read(path)) };
  return new Analysis(new Snapshot(reader, '/w', '/w'), options);
}

test('the output of an installed module gives keys, and the change is rehearsed through it', async () => {
  const { sites, keys } = await converted({ ...ROOT, ...withNames('', 'a', 'b') });
  assert.equal(keys, { '.': ['a', 'b'] });
  assert.equal(
    sites.map(({ rehearsal, stable }) => [rehearsal, stable]),
    [['same', true]],
  );
});

for (const [name, files, cause] of [
  ['is not installed', {}, /is not installed/],
  [
    'has another ref',
    installed('', { naming: { source: `${URL}?ref=v0`, code: naming('a') } }),
    /another source or ref/,
  ],
  ['has lost its folder', installed('', { naming: { source: SOURCE, code: {} } }), /is not installed/],
  ['does not parse', installed('', { naming: { source: SOURCE, code: `${naming('a')}{` } }), /cannot be read/],
  ['has a damaged manifest', { ...withNames('', 'a'), '.terraform/modules/modules.json': '{"Mod' }, /modules\.json/],
] as const) {
  test(`a module that ${name} is no evidence, and the hint names init`, async () => {
    const { sites, codes } = await converted({ ...ROOT, ...files });
    assert.equal(codes, ['unknown-until-apply']);
    assert.match(sites[0].hint, cause);
    assert.match(sites[0].hint, /init`.*--module SOURCE=DIR/);
  });
}

test('a registry module counts if its version meets the constraint', async () => {
  const tree = (version) => ({
    'main.tf': BACKEND + counting('acme/naming/aws', '  version = "~> 2.1"\n'),
    ...installed('', { naming: { source: 'registry.opentofu.org/acme/naming/aws', version, code: naming('a') } }),
  });
  assert.equal((await converted(tree('2.4.0'))).keys, { '.': ['a'] });
  assert.match((await converted(tree('3.0.0'))).sites[0].hint, /in a version that the code does not ask for/);
});

test('roots that share a local module each use the version that they have installed', async () => {
  const root = `${BACKEND}module "app" {\n  source = "../app"\n}\n`;
  const install = (dir, version, ...names) =>
    installed(dir, { 'app.naming': { source: 'acme/naming/aws', version, code: naming(...names) } });
  const tree = {
    'app/main.tf': counting('acme/naming/aws'),
    'dev/main.tf': root,
    'prod/main.tf': root,
    ...install('dev/', '2.0.0', 'x', 'y'),
  };
  const { keys } = await converted({ ...tree, ...install('prod/', '1.0.0', 'a') });
  assert.equal(keys, { dev: ['x', 'y'], prod: ['a'] });
  assert.match((await converted(tree)).sites[0].hint, 'Run `terraform init` in prod');
});

test("moves that rest on a remote module go inside a library only if every caller gets that module's code", async () => {
  const library = (constraint) => ({
    'modules/app/main.tf': counting('acme/naming/aws', `  version = "${constraint}"\n`),
    ...installed('modules/app/', { naming: { source: 'acme/naming/aws', version: '1.0.0', code: naming('a') } }),
  });
  assert.equal((await converted(library('1.0.0'))).keys, { 'modules/app': ['a'] });
  assert.equal((await converted(library('>= 1.0.0'))).codes, ['unseen-callers']);
});

test('calls inside a subfolder of a package are followed, local and remote, and hold no sites', async () => {
  const passing = (source) =>
    `module "inner" {\n  source = "${source}"\n}\noutput "names" {\n  value = module.inner.names\n}\n`;
  const source = 'github.com/acme/all//modules/outer?ref=v1';
  const files = installed(
    '',
    {
      naming: {
        source: 'git::https://github.com/acme/all.git//modules/outer?ref=v1',
        subfolder: '/modules/outer',
        code: { 'modules/outer/main.tf': passing('../middle') + NAMES, 'modules/middle/main.tf': passing(SOURCE) },
      },
      'naming.inner.inner': { source: SOURCE, code: naming('deep') },
    },
    'data',
  );
  const { codes, keys } = await converted(
    { 'main.tf': BACKEND + counting(source), ...files },
    { environment: { TF_DATA_DIR: 'data' }, allCallersHere: true },
  );
  assert.equal([codes, keys], [['rewritten'], { '.': ['deep'] }]);
});

test('--module gives what is not installed, by package, subfolder or ref, and holds no sites', async () => {
  const tree = {
    'main.tf': BACKEND + counting(`${URL}//modules/naming?ref=v1`),
    'vendor/modules/naming/main.tf': naming('given') + NAMES,
  };
  for (const module of [`${URL}=vendor`, `${SOURCE}=vendor`, `${URL}//modules/naming?ref=v1=vendor/modules/naming`]) {
    const { codes, keys } = await converted(tree, { module });
    assert.equal([codes, keys], [['rewritten'], { '.': ['given'] }]);
  }
  assert.equal((await converted(tree, { module: `${URL}?ref=v2=vendor` })).codes, ['unknown-until-apply']);
  assert.match((await converted(tree, { module: `${URL}=vendor/modules` })).sites[0].hint, /holds no Terraform files/);
});

test('a --module that cannot be right is an error, which does not repeat the source', () => {
  const source = 'git::https://me:hunter2@example.com/naming.git?ref=v1';
  for (const [module, message] of [
    [source, /takes SOURCE=DIR/],
    [`${source}=nowhere`, /no folder nowhere/],
    [`${source}=.`, /never edited/],
  ] as const)
    assert.throws(
      () => analysisOf(ROOT, { module }),
      (error) => message.test(error.message) && !error.message.includes('hunter2'),
    );
});

test('a value that an installed module marks as sensitive is no key', async () => {
  const { codes, keys } = await converted({
    'main.tf': `${BACKEND}${NAMES}module "db" {\n  source = "${SOURCE}"\n  users = var.names\n}\n`,
    ...installed('', { db: { source: SOURCE, code: 'variable "users" {\n  sensitive = true\n}\n' } }),
  });
  assert.not.equal(codes, ['rewritten']);
  assert.equal(keys, {});
});

test("a unit's local module has its remote calls installed in Terragrunt's cache", async () => {
  const { keys } = await converted({
    'modules/app/main.tf': counting(),
    'live/terragrunt.hcl': 'terraform {\n  source = "../modules//app"\n}\n',
    ...withNames(`${cacheOf('live', 'file:///w/modules')}app/`, 'a'),
  });
  assert.equal(Object.values(keys), [['a']]);
});

const UNIT = {
  'live/terragrunt.hcl': `terraform {\n  source = "${URL}//app?ref=v2"\n}\ninputs = {\n  prefix = "live-"\n}\n`,
};

const summaryOf = (uses) =>
  uses.map(({ dir, call, copy, instances }) => [
    dir,
    call,
    copy.status,
    instances.map((each) => `${each.address}=${textOf(each.valueOf('var.prefix'))}`),
  ]);

test('the uses of remote modules have their addresses and inputs', () => {
  const analysis = analysisOf({
    'dev/main.tf': `${BACKEND}module "naming" {\n  source = "${SOURCE}"\n  for_each = toset(["a", "b"])\n  prefix = each.key\n}\n`,
    ...withNames('dev/', 'x'),
    'prod/main.tf': BACKEND + counting(),
    ...UNIT,
    ...fetched('live', URL, 'ref=v2', {
      'app/main.tf': naming() + counting(SOURCE, '  prefix = "${var.prefix}in"\n'),
      ...withNames('app/', 'x'),
    }),
  });
  assert.equal(summaryOf(remoteUsesOf(analysis, searchedModules(analysis), () => true)), [
    ['/w/dev', 'module.naming', 'installed', ['module.naming["a"]=a', 'module.naming["b"]=b']],
    ['/w/prod', 'module.naming', 'missing', []],
    ['/w/live', '', 'installed', ['=live-']],
    ['/w/live', 'module.naming', 'installed', ['module.naming=live-in']],
  ]);
});

test("a unit's copy of another ref is stale, and files that came from the unit are not the module's", () => {
  const stale = analysisOf({ ...UNIT, ...fetched('live', URL, 'ref=v1', { 'app/main.tf': naming() }) });
  assert.equal(summaryOf(remoteUsesOf(stale, searchedModules(stale), () => true)), [['/w/live', '', 'stale', []]]);
  const files = {
    'app/main.tf': naming(),
    'app/moved.tf': '',
    'app/.terragrunt-module-manifest': '\x01/x/app/moved.tf\0',
  };
  const root = analysisOf({ ...UNIT, ...fetched('live', URL, 'ref=v2', files) }).roots.at('/w/live');
  assert.equal(
    root?.module.files.map(({ path }) => path.replace(/.*\//, '')),
    ['main.tf'],
  );
});

test("what a unit's remote module marks as sensitive is secret", () => {
  const code = `${naming()}output "secret" {\n  value = var.prefix\n  sensitive = true\n}\n`;
  const analysis = analysisOf({ ...UNIT, ...fetched('live', URL, 'ref=v2', { 'app/main.tf': code }) });
  const [instance] = remoteUsesOf(analysis, searchedModules(analysis), () => true)[0].instances;
  const gate = gateOf({ analysis, model: instance.module });
  assert.match(gate.whySecret(instance.valueOf('var.prefix')) ?? '', 'output.secret');
});

test('no installed module is read until it is needed', () => {
  const read: string[] = [];
  const analysis = analysisOf({ ...ROOT, ...withNames('', 'a') }, {}, read);
  assert.equal(
    remoteUsesOf(analysis, searchedModules(analysis), () => false),
    [],
  );
  assert.equal(
    read.filter((path) => path.includes('.terraform/')),
    ['/w/.terraform/modules/modules.json'],
  );
});

test('the spellings of one source are the same, and no others', () => {
  const isSame = (a, b) => isSameSource(parseSourceAddress(a), parseSourceAddress(b));
  for (const [a, b] of [
    ['git@github.com:acme/x.git//a/?ref=v1', 'git::ssh://git@github.com/acme/x.git//a?ref=v1'],
    ['github.com/acme/x/a/b?depth=1&ref=v1', 'git::https://github.com/acme/x.git//a/b?ref=v1&depth=1'],
    ['acme/x/aws//./a', 'registry.terraform.io/acme/x/aws//a'],
    ['Registry.Example.com/acme/x/aws', 'registry.example.com/acme/x/aws'],
    ['git::/srv/x?ref=v1', 'git::file:///srv/x?ref=v1'],
    ['bucket.s3-eu-west-1.amazonaws.com/x.zip', 's3::https://s3-eu-west-1.amazonaws.com/bucket/x.zip'],
  ])
    assert.ok(isSame(a, b), a);
  assert.not(isSame('acme/x/aws//a', 'acme/x/aws'));
  assert.not(isSame('registry.example.com/acme/x/aws', 'acme/x/aws'));
  assert.not(isSame('github.com/acme/x?ref=v1', 'github.com/acme/x'));
});

test('a version meets a constraint as it does for Terraform', () => {
  for (const [version, constraint, meets] of [
    ['1.2.0', '1.2', true],
    ['1.2.3', '>= 1.0, != 1.2.3', false],
    ['1.3.0', '~> 1.2.0', false],
    ['1.3.0', '~>1.2', true],
    ['2.0.0-rc.1', '>= 1.0', false],
    ['2.0.0-rc.1', '2.0.0-rc.1', true],
    ['2.0.0', '2.0.0-rc.1', false],
    ['1.0.0', 'latest', false],
  ] as const)
    assert.is(meetsConstraint(version, constraint), meets, `${version} ${constraint}`);
});

test.run();
