import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Analysis } from '../../src/analysis/analysis.js';
import { memoryReader } from '../../src/model/memory-reader.js';
import { Snapshot } from '../../src/model/snapshot.js';
import { toJson } from '../../src/values/json.js';
import { deepMarks, originsOf } from '../../src/values/marks.js';
import { timingOf } from '../../src/values/unknowns.js';

function analyse(files, options = {}, folder = '/w') {
  const reader = memoryReader(new Map(Object.entries(files).map(([path, text]) => [`/w/${path}`, text as string])));
  return new Analysis(new Snapshot(reader, folder, '/w'), options);
}

const moduleAt = (analysis, dir) => analysis.project.moduleAt(dir === '.' ? '/w' : `/w/${dir}`);
const rootsOf = (files, options = {}) =>
  [...analyse(files, options).roots.inside.keys()].map((dir) => dir.slice(3) || '.');

/** The value in each instance of a module, or when it is known and what it rests on. */
function valuesOf(files, address, options = {}, dir = '.') {
  const analysis = analyse(files, options);
  return analysis.instancesOf(moduleAt(analysis, dir)).map((instance) => {
    const value = instance.valueOf(address);
    const kinds = originsOf([deepMarks(value)]).map(({ kind }) => kind);
    if (timingOf(value)) return `${timingOf(value)}: ${kinds}`;
    return kinds.includes('doubtful-default') ? 'doubtful' : toJson(value);
  });
}

const AWS = 'resource "aws_vpc" "a" {}\n';
const PROVIDER = 'provider "aws" {\n  region = "x"\n}\n';
const BACKEND = (type) => `terraform {\n  backend "${type}" {}\n}\n`;
const CALL = (source, rest = '') => `module "m" {\n  source = "${source}"\n${rest}}\n`;
const X = 'variable "x" {\n  default = "default"\n}\n';

test('a root has a backend, a trace of a deployment, or a configured provider and no caller', () => {
  const files = {
    'backend/main.tf': BACKEND('s3') + CALL('../called'),
    'called/main.tf': PROVIDER,
    'lock/main.tf': AWS,
    'lock/.terraform.lock.hcl': '',
    'provider/main.tf': PROVIDER,
    'alias/main.tf': 'provider "aws" {\n  alias = "b"\n}\n',
    'modules/x/main.tf': PROVIDER,
    'plain/main.tf': AWS,
    'plain/.terraform/modules/y/main.tf': BACKEND('s3'),
  };
  assert.equal(rootsOf(files), ['backend', 'lock', 'provider']);
  assert.equal(rootsOf(files, { root: 'plain' }), ['backend', 'lock', 'plain', 'provider']);
});

test('the given folder is a root only if its providers need no configuring', () => {
  assert.equal(rootsOf({ 'main.tf': 'resource "random_id" "a" {}\n' }), ['.']);
  assert.equal(rootsOf({ 'main.tf': AWS }), []);
  assert.equal(rootsOf({ 'main.tf': CALL('./a'), 'a/main.tf': AWS }), []);
});

test('a library is uncalled, called only by samples, or named by a remote source', () => {
  const why = (files, dir, options = {}) => {
    const analysis = analyse(files, options);
    return analysis.reachOf(moduleAt(analysis, dir)).library?.why;
  };
  const sampled = { 'main.tf': AWS, 'examples/a/main.tf': PROVIDER + CALL('../..') };
  assert.match(why(sampled, '.'), 'examples or tests');
  assert.is(why(sampled, '.', { allCallersHere: true }), undefined);
  assert.match(why({ 'modules/a/main.tf': AWS }, 'modules/a', { allCallersHere: true }), 'no caller');
  const named = { 'a/main.tf': PROVIDER + CALL('../modules/v'), 'modules/v/main.tf': AWS };
  assert.is(why(named, 'modules/v'), undefined);
  assert.match(
    why({ ...named, 'b/main.tf': CALL('git::ssh://git@example.com/x.git//modules/v?ref=v1') }, 'modules/v'),
    'remote source',
  );
});

test('callers are found in all of the git work tree, and in files that do not parse', () => {
  const files = {
    '.git/HEAD': '',
    'live/main.tf': PROVIDER + CALL('../net'),
    'broken/main.tf': `${CALL('../net')}}`,
    'net/main.tf': PROVIDER,
  };
  const analysis = analyse(files, {}, '/w/net');
  const callers = analysis.project.callersOf(moduleAt(analysis, 'net'));
  assert.equal(
    callers.map(({ caller, address }) => [caller.dir, address]),
    [
      ['/w/broken', undefined],
      ['/w/live', 'module.m'],
    ],
  );
  assert.is(analysis.roots.inside.size, 0);
});

test("variables take their values in Terraform's order", () => {
  const layers = [
    [{}, { environment: { TF_VAR_x: 'environment' } }],
    [{ 'terraform.tfvars': 'x = "tfvars"' }, {}],
    [{ 'terraform.tfvars.json': '{"x": "json"}' }, {}],
    [{ 'a.auto.tfvars': 'x = "a"' }, {}],
    [{ 'b.auto.tfvars.json': '{"x": "b"}' }, {}],
    [{ 'c.tfvars': 'x = "file"' }, { env: 'c.tfvars' }],
    [{}, { var: { x: 'flag' } }],
  ];
  const results = layers.map((_, n) => {
    const [files, options] = [0, 1].map((side) =>
      Object.assign({}, ...layers.slice(0, n + 1).map((layer) => layer[side])),
    );
    return valuesOf({ 'main.tf': X, ...files }, 'var.x', options)[0];
  });
  assert.equal(results, ['environment', 'tfvars', 'json', 'a', 'b', 'file', 'flag']);
});

test('each variable file is an environment of its nearest root, unless --env says otherwise', () => {
  const files = {
    'app/main.tf': PROVIDER + X,
    'vars/prod.tfvars': 'x = "prod"',
    'app/dev.tfvars': 'x = "dev"',
    'app/backend.tfvars': 'bucket = "b"',
  };
  assert.equal(valuesOf(files, 'var.x', {}, 'app'), ['default', 'dev', 'prod']);
  assert.equal(valuesOf(files, 'var.x', { env: 'app=vars/prod.tfvars' }, 'app'), ['prod']);
  assert.equal(valuesOf({ ...files, 'app/main.tf': `${PROVIDER}variable "x" {}` }, 'var.x', {}, 'app'), [
    'dev',
    'prod',
  ]);
});

test('a default is no evidence where values may be set out of sight', () => {
  const value = (code, files = {}, options = {}) => valuesOf({ 'main.tf': X + code, ...files }, 'var.x', options)[0];
  assert.is(value(BACKEND('local')), 'default');
  assert.is(value(BACKEND('s3')), 'doubtful');
  assert.is(value(BACKEND('s3'), { 'terraform.tfvars': '' }), 'default');
  assert.is(value(BACKEND('remote'), { 'terraform.tfvars': '' }), 'doubtful');
  assert.is(value(BACKEND('remote'), {}, { trustDefaults: true }), 'default');
  assert.is(value('variable "y" {}'), 'doubtful');
  assert.is(value('variable "y" {\n  sensitive = true\n}'), 'default');
});

test('the workspace is known only when a flag names it', () => {
  const files = { 'main.tf': 'locals {\n  w = terraform.workspace\n}' };
  assert.equal(valuesOf(files, 'local.w'), ['plan: workspace']);
  assert.equal(valuesOf(files, 'local.w', { env: ['.@blue=', '.@green='] }), ['blue', 'green']);
});

test('an argument has the timing of its expression, and other attributes come after the apply', () => {
  const code = `
    resource "random_id" "a" { prefix = "p" }
    data "http" "early" { url = "u" }
    data "http" "late" { url = random_id.a.hex }
    module "far" { source = "acme/far/aws" }
    locals {
      argument = random_id.a.prefix
      computed = random_id.a.hex
      early    = data.http.early.body
      late     = data.http.late.body
      remote   = module.far.out
    }`;
  const values = ['argument', 'computed', 'early', 'late', 'remote'].map(
    (name) => valuesOf({ 'main.tf': code }, `local.${name}`, { root: '.' })[0],
  );
  assert.equal(values, ['p', 'apply: resource', 'plan: data', 'apply: data', 'unsure: remote-module']);
});

test('Terragrunt inputs come from the unit and its includes, and never fall back to a default', () => {
  const unit = (inputs) =>
    `include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\nterraform {\n  source = "../..//app"\n}\n${inputs}`;
  const files = {
    'app/main.tf': X,
    'live/root.hcl': 'inputs = { x = "shared ${path_relative_to_include()}" }',
    'live/a/terragrunt.hcl': unit(''),
    'live/b/terragrunt.hcl': unit('inputs = merge(dependency.d.outputs, { x = "own" })'),
    'live/c/terragrunt.hcl': unit('inputs = { x = get_env("X", "fallback") }'),
    'live/d/terragrunt.hcl': unit('inputs = dependency.d.outputs'),
  };
  const [shared, own, ...unread] = valuesOf(files, 'var.x', {}, 'app');
  assert.equal([shared, own], ['shared a', 'own']);
  assert.equal(
    unread.map((value) => value.startsWith('plan')),
    [true, true],
  );
});

const stateOf = (...resources) => JSON.stringify({ version: 4, resources });
const data = (name, instances, module?: string) => ({
  module,
  mode: 'managed',
  type: 'terraform_data',
  name,
  instances,
});

test('state is read through moved blocks, and goes with the environment that it agrees with', () => {
  const analysis = analyse({
    'main.tf': `variable "x" {}\nresource "terraform_data" "new" { input = var.x }\nmoved {\n  from = terraform_data.old\n  to = terraform_data.new\n}`,
    'a.tfvars': 'x = "first"',
    'b.tfvars': 'x = "second"',
    'terraform.tfstate': stateOf(data('old', [{ attributes: { input: { value: 'second', type: 'string' } } }])),
  });
  const deployments = analysis.deploymentsOf(analysis.roots.inside.get('/w'));
  assert.equal(
    deployments.map(({ label, state }) => [label, state?.keys('terraform_data.new').length]),
    [
      ['b', 1],
      ['a', undefined],
    ],
  );
});

test('state supplies the keys of a module call that the code does not', () => {
  const analysis = analyse({
    'main.tf': `variable "x" {}\n${CALL('./m', '  for_each = var.x\n')}`,
    'm/main.tf': 'resource "terraform_data" "a" {}',
    'terraform.tfstate': stateOf(data('a', [{ attributes: {} }], 'module.m["say \\"hi\\""]')),
  });
  assert.equal(
    analysis.instancesOf(moduleAt(analysis, 'm')).map(({ address }) => address),
    ['module.m["say \\"hi\\""]'],
  );
});

test('a flag that does not fit the tree is an error that names the way forward', () => {
  const files = {
    'prod/main.tf': PROVIDER + AWS,
    'prod/a.tfvars': '',
    'lib/main.tf': AWS,
    'plan.json': '{"format_version": "1.2", "errored": true}',
    'other.json': stateOf(data('z', [{}])),
  };
  assert.throws(() => analyse(files, { root: 'prd' }), /Did you mean prod\?/);
  assert.throws(() => analyse(files, { varFile: 'prod/b.tfvars' }), /Did you mean prod\/a\.tfvars\?/);
  assert.throws(() => analyse(files, { env: 'lib=prod/a.tfvars' }), /add --root lib/);
  assert.throws(() => analyse(files, { var: 'x' }), /NAME=VALUE/);
  assert.throws(() => analyse(files, { state: 'plan.json' }), /a plan that ended in an error/);
  assert.throws(() => analyse(files, { state: 'other.json' }), /another root's state/);
});

test('chains of any length are evaluated, and cycles end in a message', () => {
  const chain = Array.from({ length: 3000 }, (_, i) => `l${i} = local.l${i + 1}`).join('\n');
  assert.equal(valuesOf({ 'main.tf': `locals {\n${chain}\nl3000 = "end"\n}` }, 'local.l0'), ['end']);
  assert.equal(valuesOf({ 'main.tf': `locals {\n${chain}\nl3000 = local.l0\n}` }, 'local.l0'), ['plan: invalid']);
  const analysis = analyse({ 'main.tf': CALL('./a'), 'a/main.tf': CALL('../b'), 'b/main.tf': CALL('../a') });
  assert.throws(() => analysis.instancesOf(moduleAt(analysis, 'b')), /cycle/);
});

test.run();
