import { appendFileSync, readFileSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { openWorkspace } from '../../src/index.js';
import { countToForEach } from '../../transforms/index.js';
import { cli, within } from '../cli/running.js';
import { git } from '../lifecycle/trees.js';
import { badInput, FORMS, put } from './changed-trees.js';

const PATHS = Object.keys(FORMS);

function commit() {
  git('add', '-A');
  git('commit', '-q', '--allow-empty', '-m', 'step');
}

const inRepository = (work) =>
  within({}, () => {
    git('init', '-q', '-b', 'main');
    for (const path of PATHS) put(path, 0);
    return work();
  });

async function findings(options = {}, since?: string) {
  const { sites, problems } = await (await openWorkspace('.', options)).check([countToForEach, badInput], { since });
  return [...sites, ...problems];
}

test('it finds a part of what a whole check finds, and all that is new', () =>
  inRepository(() => {
    const form = (path) => fc.nat(FORMS[path].length - 1);
    const edit = fc
      .constantFrom(...PATHS.filter((path) => FORMS[path].length > 1))
      .chain((path) => fc.tuple(fc.constant(path), form(path)));
    const flags = fc.record({ allCallersHere: fc.boolean(), trustDefaults: fc.boolean() });
    const nameOf = ({ transform, file, address }) => `${transform} ${file} ${address}`;
    const property = fc.asyncProperty(
      fc.noBias(fc.tuple(...PATHS.map(form))),
      fc.noBias(fc.array(edit, { minLength: 1, maxLength: 2 })),
      flags,
      async (forms, edits, options) => {
        for (const [index, path] of PATHS.entries()) put(path, forms[index]);
        commit();
        const old = new Set((await findings(options)).map(nameOf));
        for (const [path, each] of edits) put(path, each);
        const [whole, part] = [await findings(options), await findings(options, 'HEAD')];
        const [inWhole, inPart] = [whole, part].map((all) => new Set(all.map((each) => JSON.stringify(each))));
        assert.equal(
          [...inPart].filter((each) => !inWhole.has(each)),
          [],
        );
        assert.equal(
          whole.filter((each) => !old.has(nameOf(each)) && !inPart.has(JSON.stringify(each))),
          [],
        );
      },
    );
    return fc.assert(property, {
      seed: Number(process.env.SEED ?? 1),
      numRuns: Number(process.env.RUNS ?? 20),
      endOnFailure: true,
    });
  }));

/** The folders with a finding. */
async function reached(flags = '--since HEAD', env = {}) {
  const { stdout, stderr } = await cli(`check --json ${flags}`, { env });
  assert.is(stderr, '');
  const { sites, problems } = JSON.parse(stdout);
  return [...new Set([...sites, ...problems].map(({ file }) => file.replace(/\/[^/]+$/, '')))].join(' ');
}

const EVERYTHING = 'envs/a envs/b modules/items modules/leaf modules/unit modules/web other';

test('each kind of change reaches its own folders, and no others', () =>
  inRepository(async () => {
    put('modules/names/main.tf', 2);
    commit();
    assert.is(await reached(''), EVERYTHING);
    for (const [path, form, folders] of [
      ['README.md', 1, ''],
      ['data/bad.json', 1, ''],
      ['prod/main.tf', 1, 'modules/items'],
      ['prod/main.tf', 2, 'modules/items'],
      ['prod/main.tf', 3, 'modules/items'],
      ['prod/main.tf', 7, 'modules/items modules/leaf'],
      ['modules/names/main.tf', 1, 'modules/leaf'],
      ['modules/names/main.tf', 3, 'modules/leaf'],
      ['data/names.yaml', 1, 'modules/leaf'],
      ['data/names.yaml', 2, 'modules/leaf'],
      ['other/terraform.tfvars', 1, 'other'],
      ['envs/vars/a.tfvars', 1, 'envs/a envs/b'],
      ['envs/b/env/x.tfvars', 1, 'envs/b'],
      ['envs/.terraform-version', 1, 'envs/a envs/b'],
      ['common/shared.tf', 1, 'common left right'],
      ['live/root.hcl', 1, 'modules/unit modules/web'],
      ['live/app/terragrunt.hcl', 2, 'modules/unit modules/web'],
      ['live/app/x.auto.tfvars', 1, 'modules/unit modules/web'],
      ['new/main.tf', '{', 'new'],
      ['.tf-codemod.hcl', '# Nothing yet.\n', EVERYTHING],
    ]) {
      put(path, form);
      assert.is(await reached(), folders, `${path} ${form}`);
      git('reset', '-q', '--hard');
      git('clean', '-qfd');
    }
  }));

test('a renamed file counts at both ends, a touched one does not, and a change outside the folder reaches in', () =>
  inRepository(async () => {
    commit();
    utimesSync('other/main.tf', 1, 1);
    assert.match(
      (await cli('check --since HEAD')).stdout,
      'anything in this folder that the changes since HEAD can reach.',
    );
    git('mv', 'other/terraform.tfvars', 'envs/a/');
    put('prod/main.tf', 1);
    assert.is(await reached(), 'envs/a modules/items other');
    assert.is(await reached('modules --since HEAD'), 'modules/items');
  }));

test('a file that a flag names reaches the roots that get it, and a rule of your own reaches all', () =>
  inRepository(async () => {
    put('ci/values.txt', 'names = ["a"]\n');
    put('rule.ts', 'export default () => undefined;');
    commit();
    put('ci/values.txt', 'names = ["b"]\n');
    assert.is(await reached('--since HEAD --env other=ci/values.txt'), 'other');
    put('rule.ts', "export default ({ path, source }) => (path.startsWith('prod') ? `${source}#` : undefined);");
    assert.is(await reached('--since HEAD --transform rule.ts'), 'prod');
  }));

test('a folder that git no longer ignores is reached, and one that it ignores is checked whole', () =>
  inRepository(async () => {
    commit();
    put('.gitignore', 'other\n');
    commit();
    assert.is(await reached('other --since HEAD'), 'other');
    put('.gitignore', '*.log\n');
    assert.is(await reached(), 'modules/unit modules/web other');
  }));

test('a submodule that has changed reaches its callers, and a symlink to a folder reaches all', () =>
  inRepository(async () => {
    const inSubmodule = (...args) => git('-C', 'modules/names', ...args);
    inSubmodule('init', '-q');
    inSubmodule('add', '-A');
    inSubmodule('commit', '-qm', 'step');
    git('-c', 'advice.addEmbeddedRepo=false', 'add', '--no-warn-embedded-repo', '-A');
    commit();
    assert.is(await reached(), '');
    put('modules/names/main.tf', 1);
    assert.is(await reached(), 'modules/leaf');
    symlinkSync('leaf', 'modules/current');
    assert.is(await reached(), EVERYTHING);
  }));

test('a test file that no longer parses holds up the example that it runs, and makes no cycle of calls', () => {
  const counted = 'resource "terraform_data" "a" {\n  count = length(["a"])\n  input = ["a"][count.index]\n}\n';
  const files = {
    'main.tf': counted,
    'examples/basic/main.tf': `module "it" {\n  source = "../.."\n}\n${counted}`,
    'tests/basic.tftest.hcl': 'run "r" {\n  module {\n    source = "./examples/basic"\n  }\n}\n',
  };
  return within(files, async () => {
    git('init', '-q');
    commit();
    appendFileSync('tests/basic.tftest.hcl', '{');
    for (const since of [undefined, 'HEAD']) {
      const { sites } = await (await openWorkspace('.')).check([countToForEach], { since });
      assert.equal(sites.map((site: any) => `${site.file} ${site.code}`).sort(), [
        'examples/basic/main.tf unreadable-file',
        'main.tf unreadable-file',
      ]);
    }
  });
});

test('a branch that has moved on is compared from the merge base', () =>
  inRepository(async () => {
    commit();
    git('branch', 'feature');
    put('other/terraform.tfvars', 1);
    commit();
    git('checkout', '-q', 'feature');
    put('prod/main.tf', 1);
    commit();
    assert.is(await reached('--since main'), 'modules/items');
  }));

test('a commit that cannot be found is an error that says why', () =>
  inRepository(async () => {
    commit();
    commit();
    git('clone', '-q', '--depth', '1', `file://${process.cwd()}`, 'shallow');
    const fails = async (line, cause) => {
      const { status, stderr } = await cli(line);
      assert.is(status, 2);
      assert.match(stderr, cause);
    };
    await fails('check --since nope', 'There is no commit nope');
    await fails('check --since=--output=x', 'starts with a dash');
    await fails('check shallow --since HEAD~1', 'This is a shallow clone. Run `git fetch --unshallow`');
    rmSync('.git', { recursive: true });
    await fails('check --since HEAD', 'is in no git repository');
  }));

test('an update of the baseline keeps what the changes do not reach', () =>
  inRepository(async () => {
    await cli('check --baseline b.json --update-baseline');
    commit();
    rmSync('other', { recursive: true });
    assert.match((await cli('check --baseline b.json --update-baseline --since HEAD')).stdout, 'removed: 1.');
    const paths = JSON.parse(readFileSync('b.json', 'utf8')).findings.map(({ path }) => path);
    assert.is(`${paths.join(' ')} other`, EVERYTHING);
  }));

test('under pre-commit it checks what is committed or pushed, and otherwise everything', () =>
  inRepository(async () => {
    const hook = (env = {}) => reached('--since HEAD', { PRE_COMMIT: '1', ...env });
    git('add', 'other');
    assert.is(await hook(), 'other');
    commit();
    put('draft/main.tf', '{');
    appendFileSync('README.md', 'more');
    assert.is(await hook(), `${EVERYTHING} draft`);
    git('rm', '-q', 'prod/main.tf');
    assert.is(await hook(), 'modules/items');
    git('commit', '-qm', 'step');
    assert.is(await hook({ PRE_COMMIT_FROM_REF: 'HEAD~1' }), 'modules/items');
  }));

test.run();
