import { defineTransform, openWorkspace } from 'tf-codemod';
import { test } from 'uvu';
import * as assert from 'uvu/assert';

const INCLUDE = 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\n';
const INPUTS = 'inputs = {\n  size = "small" # for now\n}\n';
const unit = (source) => `${INCLUDE}\nterraform {\n  source = "${source}"\n}\n\n${INPUTS}`;
const REMOTE = 'git::https://example.com/app.git?ref=v1';
const VARIABLE = 'variable "size" {}\n';

const TREE = {
  'modules/a/main.tf': VARIABLE,
  'modules/a/tests/a.tftest.hcl': 'variables {\n  size = "small"\n}\n',
  'modules/b/main.tf': VARIABLE,
  'live/root.hcl': INPUTS,
  'live/a/terragrunt.hcl': unit('../../modules/a'),
  'live/a/terraform.tfvars': 'size = "small"\n',
  'live/b/terragrunt.hcl': unit('../../modules/b'),
  'live/remote/terragrunt.hcl': unit(REMOTE),
};

const filesOf = (module) => [...module.terragruntFiles(), ...module.variableFiles(), ...module.testFiles()];
const small = (module) => filesOf(module).flatMap((file) => [...file.find('template', { literal: 'small' })]);
const grow = (more = {}) =>
  defineTransform({
    name: 'grow',
    summary: 'Grow',
    select: small,
    rewrite: (site) => site.replaceWith('"large"'),
    ...more,
  });
const migrate = async (files, transform, options = {}) => (await openWorkspace(files, options)).migrate([transform]);
const EDITED = Object.keys(TREE)
  .filter((path) => !path.endsWith('.tf'))
  .sort();

test('a node of a unit, an include, a variable file or a test is a site, once', async () => {
  const { sites, files } = await migrate(TREE, grow());
  assert.equal(
    sites.map(({ file, status }) => `${file} ${status}`).sort(),
    EDITED.map((path) => `${path} rewritten`),
  );
  assert.equal(
    files.map(({ path, text }) => [path, text]),
    EDITED.map((path) => [path, TREE[path].replace('small', 'large')]),
  );
});

test('sites of a remote unit whose edits meet are made one after another', async () => {
  const append = (site) => {
    const all = site.file.find('attribute', { name: 'done' }).first().value;
    all.replaceWith(`${all.source} + 1`);
    site.replaceWith('"large"');
  };
  const text = `terraform {\n  source = "${REMOTE}"\n}\nlocals {\n  a = "small"\n  b = "small"\n  done = 0\n}\n`;
  const { files } = await migrate({ 'x/terragrunt.hcl': text }, grow({ rewrite: append }));
  assert.is(files[0].text, text.replaceAll('small', 'large').replace('= 0', '= 0 + 1 + 1'));
});

test('--exclude and ignore comments hold in those files', async () => {
  const tree = { ...TREE, 'live/root.hcl': `# tf-codemod-ignore: grow\n${INPUTS}` };
  const { sites } = await migrate(tree, grow(), { exclude: ['live/a', 'live/remote', 'tests'] });
  assert.equal(
    sites.map(({ file }) => file),
    ['live/b/terragrunt.hcl'],
  );
});

test('a transform that expects code in every module does not fail on a remote unit', async () => {
  const select = (module) => [module.files().first().children[0]];
  const { sites } = await migrate(TREE, grow({ select, rewrite: (site) => site.setComment('Checked') }));
  assert.is(sites.length, 2);
});

test('keepsPlan never calls a changed input of a remote unit the same', async () => {
  const { sites } = await migrate({ 'x/terragrunt.hcl': unit(REMOTE), 'root.hcl': '' }, grow({ keepsPlan: true }));
  assert.is(sites.length, 1);
  assert.is.not(sites[0].rehearsal, 'same');
});

test.run();
