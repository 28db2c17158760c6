// A caller is served, or the site is refused in its name.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { BACKEND, calling, converted, NAMES, stateOf } from './trees.js';

const TREE = { 'modules/m/main.tf': NAMES, 'dev/main.tf': calling('"../modules/m"', ['a', 'b']) };
const BOTH = { dev: ['a', 'b'], prod: ['p', 'q'] };
const KIND = 'variable "kind" {}\n';

test('a source that is computed is followed where every deployment gives it one value', async () => {
  const trees = [
    { 'prod/main.tf': `locals {\n  top = "../modules"\n}\n${calling('"${local.top}/m"')}` },
    { 'prod/main.tf': KIND + calling('"../modules/${var.kind}"'), 'prod/terraform.tfvars': 'kind = "m"' },
    { 'prod/main.tf': `variable "from" {\n  default = "../modules/m"\n}\n${calling('var.from')}` },
  ];
  for (const tree of trees) assert.equal((await converted({ ...TREE, ...tree })).keys, BOTH);
});

test("a source may come from the caller's own caller", async () => {
  const { keys } = await converted({
    ...TREE,
    'wrap/main.tf': `${KIND}module "m" {\n  source = "../modules/\${var.kind}"\n  names = ["p", "q"]\n}\n`,
    'prod/main.tf': `${BACKEND}module "wrap" {\n  source = "../wrap"\n  kind = "m"\n}\n`,
  });
  assert.equal(keys, BOTH);
});

test('a source that is not known refuses the modules that it could name, whatever is vouched', async () => {
  const sources = [
    'var.kind',
    '"../modules/${var.kind}"',
    '"${var.kind}/m"',
    '"${var.kind}/../m"',
    'format("%s//m", var.kind)',
    'var.kind == "x" ? "../modules/m" : "git::https://example.invalid/m"',
    '{ x = "../modules/m", y = "../modules/other" }[var.kind]',
  ];
  for (const source of sources) {
    for (const options of [{}, { allCallersHere: true, trustDefaults: true }, { root: 'modules/m' }]) {
      const { sites } = await converted({ ...TREE, 'prod/main.tf': KIND + calling(source) }, options);
      assert.is(sites[0].code, 'unseen-callers', source);
      assert.match(sites[0].reason, 'module.m in prod/main.tf');
      assert.not.match(sites[0].hint, /--root|--all-callers-here/);
    }
  }
});

test('so do environments that name different modules, and a default that may be overridden', async () => {
  const trees = [
    {
      'prod/main.tf': KIND + calling('"../modules/${var.kind}"'),
      'prod/a.tfvars': 'kind = "m"',
      'prod/b.tfvars': 'kind = "x"',
    },
    {
      'prod/main.tf': `variable "kind" {\n  default = "x"\n}\n${calling('"../modules/${var.kind}"').replace('local', 's3')}`,
    },
  ];
  for (const tree of trees) assert.equal((await converted({ ...TREE, ...tree })).codes, ['unseen-callers']);
});

test('a source that cannot name the module blocks nothing', async () => {
  const callers = [
    calling('"../vendor/${var.kind}"'),
    calling('"${var.kind}/other"'),
    calling('"git::https://example.invalid/${var.kind}"'),
    calling('"acme/${var.kind}/aws"'),
    calling('var.kind == "x" ? "../a" : "../b"'),
    calling('var.kind').replace('names ', 'zones '),
  ];
  for (const caller of callers)
    assert.equal((await converted({ ...TREE, 'prod/main.tf': KIND + caller })).keys, { dev: ['a', 'b'] }, caller);
});

test('a computed source counts outside the given folder, and in a file that does not parse', async () => {
  const inside = { 'app/modules/m/main.tf': NAMES, 'app/main.tf': calling('"./modules/m"') };
  const codesWith = async (text) => (await converted({ ...inside, 'prod/main.tf': text }, {}, 'app')).codes;
  assert.equal(await codesWith(`locals {\n  top = "../app"\n}\n${calling('"${local.top}/modules/m"')}`), [
    'outside-folder',
  ]);
  assert.equal(await codesWith(KIND + calling('var.kind')), ['unseen-callers']);
  assert.equal(await codesWith(`${calling('"${var.top}/modules/m"')}}`), ['unseen-callers']);
  assert.equal(await codesWith(`${calling('"${var.top}/modules/other"')}}`), ['rewritten']);
  assert.equal(await codesWith('resource "aws_s3_object" "a" {\n  source = var.path\n}\n}'), ['rewritten']);
});

test('an absolute path is followed, and a registry address never is', async () => {
  assert.equal((await converted({ ...TREE, 'prod/main.tf': calling('"/w/modules/m"') })).keys, BOTH);
  const { codes } = await converted({ 'acme/m/aws/main.tf': NAMES, 'main.tf': calling('"acme/m/aws"') });
  assert.equal(codes, ['unseen-callers']);
});

test('a component of a Terraform Stack gets no moves, so only moves that hold for every caller land', async () => {
  const component = { 'stack/app.tfcomponent.hcl': 'component "m" {\n  source = "../modules/m"\n}\n' };
  const { sites } = await converted({ ...TREE, ...component }, { allCallersHere: true });
  assert.is(sites[0].code, 'unseen-callers');
  assert.match(sites[0].reason, 'stack/app.tfcomponent.hcl');

  const fixed = `variable "names" {}\nlocals {\n  names = ["x", "y"]\n}\n${NAMES.slice(NAMES.indexOf('resource')).replaceAll('var.', 'local.')}`;
  assert.equal((await converted({ ...TREE, ...component, 'modules/m/main.tf': fixed })).keys, {
    'modules/m': ['x', 'y'],
  });
});

test('a called module is also a root if it has state, or variable files that could be in use', async () => {
  const provider = 'provider "aws" {\n  region = "x"\n}\n';
  const codesWith = async (dir, files, options = {}) => {
    const own = Object.entries({ 'main.tf': NAMES, ...files }).map(([name, text]) => [`${dir}/${name}`, text]);
    return (await converted({ ...Object.fromEntries(own), 'live/main.tf': calling(`"../${dir}"`) }, options)).codes;
  };
  const variables = { 'terraform.tfvars': 'names = ["x", "y"]' };
  const clash = ['environments-disagree'];
  assert.equal(await codesWith('net', variables), clash);
  assert.equal(await codesWith('modules/net', { ...variables, 'provider.tf': provider }), clash);
  assert.equal(await codesWith('modules/net', { 'terraform.tfstate': stateOf(['a', 'b']) }), clash);
  assert.equal(await codesWith('modules/net', variables), ['rewritten']);
  assert.equal(await codesWith('net', { 'provider.tf': provider, '.terraform.lock.hcl': '' }), ['rewritten']);
  assert.equal(await codesWith('net', variables, { exclude: 'net/terraform.tfvars' }), ['rewritten']);
});

test('a library stays one though it is also tried out in its own folder', async () => {
  const files = {
    'main.tf': NAMES,
    'terraform.tfvars': 'names = ["p", "q"]',
    'examples/a/main.tf': calling('"../.."'),
  };
  assert.equal((await converted(files)).codes, ['unseen-callers']);
});

test("another branch's work tree is no part of the tree, and a submodule is", async () => {
  const nested = (gitdir) => ({
    ...TREE,
    'prod/.git': `gitdir: ${gitdir}\n`,
    'prod/main.tf': calling('"../modules/m"'),
  });
  assert.equal((await converted(nested('/w/.git/worktrees/prod'))).keys, { dev: ['a', 'b'] });
  assert.equal((await converted(nested('../.git/modules/prod'))).keys, BOTH);
  assert.equal((await converted(nested('../.git/modules/worktrees/prod'))).keys, BOTH);
});

test.run();
