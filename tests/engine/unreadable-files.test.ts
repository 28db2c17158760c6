import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { defineTransform, openWorkspace } from '../../src/index.js';
import { allChecks, bumpModule, countToForEach, rename } from '../../transforms/index.js';

const LOCKED = '\0GITCRYPT\0abc';
const PLAIN = 'variable "names" {}\nresource "terraform_data" "a" {\n  for_each = toset(var.names)\n}\n';
const counted = (list, body = '') =>
  `variable "names" {}\nlocals {\n  names = ["a", "b"]\n}\nresource "terraform_data" "a" {\n  count = length(${list})\n  input = ${list}[count.index]\n${body}}\n`;
const ROUTE = 'variable "gateway" {}\nresource "aws_route" "r" {\n  gateway_id = var.gateway\n}\n';
const unit = (source) => `terraform {\n  source = "${source}"\n}\n`;
const TEMPLATE = `include {\n  path = find_in_parent_folders()\n}\n${unit('../lib')}`;

const namesIn = ({ problems, unneeded = [] }) => [problems, unneeded].map((all) => all.map(({ file }) => file).join());
const checked = async (files, steps = allChecks) => namesIn(await (await openWorkspace(files)).check(steps));
const migrated = async (files, step = countToForEach(), options = {}) =>
  (await openWorkspace(files, options)).migrate([step]);

test('a variable file fails the run only for the root whose site it may decide', async () => {
  const files = {
    'a/main.tf': counted('var.names'),
    'b/main.tf': PLAIN,
    'a/prod.tfvars': LOCKED,
    'b/terraform.tfvars': LOCKED,
  };
  assert.equal(await checked(files), ['a/prod.tfvars', 'b/terraform.tfvars']);
  assert.equal(namesIn(await migrated(files)), ['a/prod.tfvars', 'b/terraform.tfvars']);
});

test('a site whose keys are not in the unreadable file is rewritten, and the run passes', async () => {
  const migration = await migrated({
    'main.tf': counted('local.names', '  triggers_replace = var.names\n'),
    'terraform.tfvars': LOCKED,
  });
  assert.equal([migration.sites[0].status, ...namesIn(migration)], ['rewritten', '', 'terraform.tfvars']);
});

test('a file that may give a misfiled id fails the run, however often it is asked, unless the block is ignored', async () => {
  const workspace = await openWorkspace({ 'main.tf': ROUTE, 'terraform.tfvars': LOCKED });
  for (const _ of [1, 2]) assert.equal(namesIn(await workspace.check(allChecks)), ['terraform.tfvars', '']);
  assert.equal(namesIn(await workspace.check([countToForEach()])), ['', 'terraform.tfvars']);
  const ignored = ROUTE.replace('resource', '# tf-codemod-ignore\nresource');
  assert.equal(await checked({ 'main.tf': ignored, 'terraform.tfvars': LOCKED }), ['', 'terraform.tfvars']);
  assert.equal(await checked({ 'lib/main.tf': ROUTE, 'u/terragrunt.hcl': `${unit('../lib')}inputs = {` }), [
    'u/terragrunt.hcl',
    '',
  ]);
});

test('an include that finds no file fails the run only where it stops a site', async () => {
  assert.equal(await checked({ 'lib/main.tf': ROUTE, 'u/terragrunt.hcl': TEMPLATE }), ['', 'u/terragrunt.hcl']);
  const { problems } = await migrated({ 'lib/main.tf': counted('var.names'), 'u/terragrunt.hcl': TEMPLATE });
  assert.match(problems[0].message, 'find_in_parent_folders() finds no such file');
});

test('a transform that searches or edits such files needs them', async () => {
  const files = { 'main.tf': PLAIN, 'terraform.tfvars': LOCKED, 'u/terragrunt.hcl': LOCKED };
  const own = (select) => [defineTransform({ name: 'own', summary: 'Own', select, rewrite() {} })()];
  assert.equal(await checked(files), ['', 'terraform.tfvars,u/terragrunt.hcl']);
  assert.equal(await checked(files, [bumpModule({ source: 'a/b/c', to: '2.0.0' })]), [
    'u/terragrunt.hcl',
    'terraform.tfvars',
  ]);
  assert.equal(
    await checked(
      files,
      own((module) => module.terragruntFiles()),
    ),
    ['u/terragrunt.hcl', 'terraform.tfvars'],
  );
  assert.equal(
    await checked(
      files,
      own((module) => module.variableFiles()),
    ),
    ['terraform.tfvars', 'u/terragrunt.hcl'],
  );
  const byValue = own((module) => module.find('reference', (each) => each.evaluate().some(({ value }) => value === 1)));
  assert.match((await checked(files, byValue))[0], 'terraform.tfvars');
  const renamed = await migrated(
    { 'main.tf': PLAIN, 'terraform.tfvars': LOCKED },
    rename({ from: 'var.names', to: 'all' }),
  );
  assert.equal(namesIn(renamed), ['terraform.tfvars', '']);
});

test('Terraform code fails the run, unless it is the template of a generator', async () => {
  const code = 'module "m" {\n  count = {{ cookiecutter.count }}\n}\n';
  assert.equal(await checked({ 'a/main.tf': code }), ['a/main.tf', '']);
  assert.equal(await checked({ '{{name}}/main.tf': code }), ['', '{{name}}/main.tf']);
  assert.equal(await checked({ 'cookiecutter.json': '{}', 'a/main.tf': code, 'b/main.tf': 'a {' }), [
    'b/main.tf',
    'a/main.tf',
  ]);
});

test('a damaged state refuses new keys that are written in the module, and is counted where nothing needs it', async () => {
  const files = { 'main.tf': counted('local.names'), 'terraform.tfstate': 'junk' };
  const refused = await migrated(files);
  assert.equal([refused.sites[0].code, ...namesIn(refused)], ['unreadable-file', 'terraform.tfstate', '']);
  for (const passing of [
    await migrated(files, rename({ from: 'terraform_data.a', to: 'b' })),
    await migrated(files, countToForEach(), { undeployed: true }),
    await migrated({ ...files, 'terraform.tfstate': '{"encrypted_data":"x"}' }),
  ])
    assert.equal([passing.sites[0].status, ...namesIn(passing)], ['rewritten', '', 'terraform.tfstate']);
});

test('the message names the real cause', async () => {
  const SOPS = '{\n\t"names": "ENC[AES256_GCM,data:a,type:str]",\n\t"sops": {\n\t\t"version": "3"\n\t}\n}\n';
  const causes = {
    'a.tfvars': [LOCKED, 'git-crypt'],
    'b.tfvars': ['$ANSIBLE_VAULT;1.1;AES256\n6162\n', 'ansible-vault'],
    'c.tfvars': [SOPS, 'SOPS'],
    'd.tfvars.json': [SOPS, 'SOPS'],
    'e.tfvars': ['version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n', 'Git LFS'],
    'f.tfvars': ['<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> b\n', 'merge conflict'],
    'g.tfvars': ['a = {{ a }}\n', 'placeholder'],
    'h.tfvars': ['{% if a %}\na = 1\n{% endif %}\n', 'placeholder'],
    'i.tfvars': ['a = "{{ a }}" b\n', /^(?!.*placeholder)/],
    'j.tfvars': ['../common.tfvars', 'symlink'],
    'k.tfvars': [{ link: 'nowhere' }, 'dangling link'],
    'l.tfvars': [{ link: 'l.tfvars' }, 'cycle'],
  };
  const dir = mkdtempSync(join(tmpdir(), 'unreadable-'));
  try {
    mkdirSync(join(dir, 'a'));
    for (const [name, [content]] of Object.entries(causes)) {
      if (typeof content === 'object') symlinkSync(content.link, join(dir, 'a', name));
      else writeFileSync(join(dir, 'a', name), content);
    }
    const { unneeded } = await (await openWorkspace(dir)).check(allChecks);
    assert.equal(
      unneeded.map(({ file }) => basename(file)),
      Object.keys(causes),
    );
    for (const { file, message } of unneeded) assert.match(message, causes[basename(file)][1], `${file}: ${message}`);
  } finally {
    rmSync(dir, { recursive: true });
  }
});

test.run();
