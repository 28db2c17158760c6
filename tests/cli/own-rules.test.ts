import { readFileSync, symlinkSync } from 'node:fs';
import { openWorkspace } from 'tf-codemod';
import { allChecks } from 'tf-codemod/transforms';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { BUILT_INS } from '../../src/cli/built-ins.js';
import { cli, TREE, within } from './running.js';

const FLIP = `export default (file, { tf }) =>
  tf(file.source).find('expression', { literal: true }).replaceWith('false').toSource();`;
const DEFINED = `import { defineTransform } from 'tf-codemod';
export default defineTransform({
  name: 'no-skip',
  summary: 'Nothing is skipped',
  options: { word: { type: 'string', description: 'The name', default: 'skip' } },
  select: (module, { options }) => module.terragruntFiles().find('attribute', { name: options.word }),
  rewrite: (site) => site.remove(),
});`;
const SKIP = 'skip = true # for now\r\n';
const GIVEN = ['envs/prod.tfvars', 'live/a/terragrunt.hcl', 'live/root.hcl', 'tests/a.tftest.hcl'];
const NEVER = [
  '.terraform.lock.hcl',
  '.tflint.hcl',
  'live/a/.terragrunt-cache/x/terragrunt.hcl',
  'live/.terragrunt-stack/b/terragrunt.hcl',
];
const FILES = {
  'flip.ts': FLIP,
  'defined.ts': DEFINED,
  ...Object.fromEntries([...GIVEN, ...NEVER].map((path) => [path, SKIP])),
};
const json = async (line) => JSON.parse((await cli(`${line} --json`)).stdout);
const pathsOf = ({ files }) => files.map(({ path }) => path);

test('--extensions gives each written file once, and a run without it says what it left out', () =>
  within(FILES, async () => {
    symlinkSync('../live/root.hcl', 'envs/link.hcl');
    const plain = await cli('apply ./flip.ts');
    assert.match(plain.stdout, /^Left out 4 \.hcl files and 1 \.tfvars file\..*--extensions/m);
    const report = await json('apply ./flip.ts --extensions hcl,tfvars');
    assert.equal(
      [pathsOf(report), report.sites.map(({ file }) => file).sort(), report.leftOut],
      [GIVEN, GIVEN, undefined],
    );
    for (const path of GIVEN) assert.is(readFileSync(path, 'utf8'), SKIP.replace('true', 'false'));
  }));

test('what a stack copies outside its own folder is not given', () =>
  within(
    {
      'flip.ts': FLIP,
      'units/a/terragrunt.hcl': SKIP,
      'live/terragrunt.stack.hcl':
        'unit "a" {\n  source = "../units/a"\n  path = "a"\n  no_dot_terragrunt_stack = true\n}\n',
      'live/a/terragrunt.hcl': SKIP,
      'live/a/terragrunt.values.hcl': SKIP,
    },
    async () =>
      assert.equal(pathsOf(await json('apply ./flip.ts --extensions hcl --dry-run')), [
        'live/terragrunt.stack.hcl',
        'units/a/terragrunt.hcl',
      ]),
  ));

test('--exclude and ignore comments hold, and a file that does not parse is reported', () =>
  within(
    { ...FILES, 'live/root.hcl': 'inputs = {\n  # tf-codemod-ignore: flip\n  a = true\n}\n', 'bad.hcl': 'a = {' },
    async () => {
      const report = await json('apply ./flip.ts --extensions hcl --exclude tests');
      assert.equal(
        [pathsOf(report), report.problems.map(({ file }) => file)],
        [['live/a/terragrunt.hcl'], ['bad.hcl']],
      );
    },
  ));

test('the context of a diff leaves out the secrets of those files', () =>
  within(
    {
      'flip.ts': FLIP,
      'm/main.tf': 'variable "pin" {\n  sensitive = true\n}\n',
      'm/tests/a.tftest.hcl': 'variables {\n  pin = "hidden-1"\n  on  = true\n}\n',
      'a/terragrunt.hcl': 'terraform {\n  source = "../m"\n}\ninputs = {\n  pin = "hidden-2"\n  on  = true\n}\n',
      'env.hcl': 'locals {\n  db_password = "hidden-3"\n  region      = "shown"\n  on          = true\n}\n',
      'x/y.tfvars': 'db = { password = "hidden-4" }\npin = "hidden-5"\non = true\n',
    },
    async () => {
      const { stdout } = await cli('apply ./flip.ts --extensions hcl,tfvars --dry-run');
      assert.is(stdout.match(/^\+.*false/gm).length, 4);
      assert.match(stdout, 'shown');
      assert.not.match(stdout, 'hidden', stdout);
    },
  ));

test('--verify fails for a file that it cannot plan', () =>
  within({ 'flip.ts': FLIP, 'a.tfvars': SKIP }, async () => {
    const { status, stdout } = await cli('apply ./flip.ts --extensions tfvars --verify');
    assert.equal([status, readFileSync('a.tfvars', 'utf8')], [1, SKIP]);
    assert.match(stdout, 'known to read this file');
  }));

test('check runs just what --transform names, with a rule for each', () =>
  within({ ...FILES, ...TREE }, async () => {
    const line = 'check . --transform ./defined.ts --transform flip.ts --extensions tfvars';
    const { runs } = JSON.parse((await cli(`${line} --format sarif`)).stdout);
    const [{ tool, results }] = runs;
    assert.equal(
      results.map(({ ruleIndex }) => tool.driver.rules[ruleIndex].id),
      ['no-skip', 'flip'],
    );
    assert.match((await cli(`${line} --format github`)).stdout, 'tf-codemod apply ./defined.ts');
    assert.is((await cli('check --transform ./defined.ts --word other')).status, 0);
    assert.is((await cli('check --transform count-to-for-each')).status, 0);
    assert.equal(
      await json('check --transform all --transform split-inline-routes'),
      await json('check --transform all'),
    );
    assert.is(readFileSync('envs/prod.tfvars', 'utf8'), SKIP);
  }));

test('all is every built-in transform that needs no options, also in the API', async () => {
  const needsNone = ({ definition }) => !Object.values<any>(definition.options ?? {}).some(({ required }) => required);
  const namesOf = (transforms): string[] => transforms.map(({ definition }) => definition.name);
  assert.equal(namesOf(allChecks).sort(), namesOf([...BUILT_INS.values()].filter(needsNone)));
  const { sites } = await (await openWorkspace(TREE)).check(allChecks);
  assert.equal(
    sites.map(({ status }) => status),
    ['rewritten', 'skipped'],
  );
});

for (const [line, message] of [
  ['apply ./flip.ts --extensions json', 'takes any of tf,hcl,tfvars'],
  ['apply ./defined.ts --extensions hcl', 'has no flag --extensions'],
  ['apply ./flip.ts --allow-update tags', 'needs --verify'],
  ['check --transform nothing', 'There is no transform nothing'],
  ['check --transform', '--transform needs a value'],
  ['check --transform rename', 'rename needs --from'],
  ['check --transform flip.ts --transform other/flip.ts', 'Two rules are named flip'],
]) {
  test(`${line} is bad usage`, () =>
    within({ ...FILES, 'other/flip.ts': FLIP }, async () => {
      const { status, stderr } = await cli(line);
      assert.is(status, 2);
      assert.match(stderr, message);
    }));
}

test.run();
