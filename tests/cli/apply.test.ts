import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { contentsOf } from '../host/folders.js';
import { COUNTED, cli, PROJECT, PROVIDER, TABLE, TREE, within } from './running.js';

const ROOT = { 'infra/main.tf': TREE['infra/main.tf'] };
const git = (args, input = '') => execFileSync('git', args, { input, stdio: 'pipe' });

test('it writes, and says what to do next and that a revert destroys', () =>
  within(ROOT, async () => {
    const { status, stdout, stderr } = await cli('apply split-inline-routes infra');
    assert.equal([status, stderr], [0, '']);
    assert.match(readFileSync('infra/main.tf', 'utf8'), 'resource "aws_route"');
    assert.match(stdout, 'infra/main.tf:5: aws_route_table.public rewritten');
    assert.match(stdout, 'created infra/tf-codemod-imports.tf');
    assert.match(
      stdout,
      /1\. Plan .*2\. .* apply it.*3\. .*tf-codemod clean.*tf-codemod-imports\.tf.*revert is destructive.*tf-codemod undo/s,
    );
    assert.equal(await cli('apply split-inline-routes infra'), {
      status: 0,
      stdout: 'split-inline-routes finds nothing to rewrite in infra.\n',
      stderr: '',
    });
  }));

test('a dry run writes nothing, and shows each refusal with its line', () =>
  within(TREE, async (folder) => {
    const { status, stdout, stderr } = await cli('apply split-inline-routes infra --dry-run');
    assert.is(status, 1);
    assert.equal(contentsOf(folder), TREE);
    assert.match(stdout, /^diff --git a\/infra\/main\.tf /);
    assert.match(stderr, 'infra/modules/shared/main.tf:1: aws_route_table.public skipped (unseen-callers)');
    assert.match(stderr, /1 \| resource "aws_route_table" "public" \{\n +\| \^+\n +hint: .*--root/);
    assert.match(stderr, 'Would rewrite 1 site in 2 files. Skipped 1 site.');
  }));

test('--json prints only the report, without the text of files, also in a dry run', () =>
  within({ ...TREE, 'infra/broken/main.tf': 'resource {' }, async () => {
    const { status, stdout, stderr } = await cli('apply split-inline-routes infra --json --dry-run');
    const { sites, files, problems } = JSON.parse(stdout);
    assert.equal([status, stderr], [1, '']);
    assert.equal(
      sites.map((site) => site.code ?? site.status),
      ['rewritten', 'unseen-callers'],
    );
    assert.equal(files, [
      { path: 'infra/main.tf', status: 'changed' },
      { path: 'infra/tf-codemod-imports.tf', status: 'created' },
    ]);
    assert.equal(
      problems.map(({ file }) => file),
      ['infra/broken/main.tf'],
    );
  }));

test('an unreadable file alone needs a person', () =>
  within({ 'main.tf': 'resource {' }, async () => {
    const { status, stdout } = await cli('apply split-inline-routes');
    assert.is(status, 1);
    assert.match(stdout, /^main\.tf:1:\d+: unreadable: /);
  }));

for (const isRepository of [false, true]) {
  const places = { 'the top': ['.', 'infra'], 'a subfolder': ['infra', '.'], 'a neighbour': ['other', '../infra'] };
  for (const [place, [cwd, dir]] of Object.entries(places)) {
    for (const isAbsolute of [false, true]) {
      test(`git applies the diff made in ${place}${isRepository ? ' of a repository' : ''}${isAbsolute ? ', by absolute path' : ''}`, () =>
        within({ ...ROOT, 'other/README': '' }, async (folder) => {
          if (isRepository) git(['init', '-q']);
          process.chdir(cwd);
          const given = isAbsolute ? join(folder, 'infra') : dir;
          const { stdout, stderr } = await cli(['apply', 'split-inline-routes', given, '--dry-run']);
          const elsewhere = /git -C (\S+) apply/.exec(stderr)?.[1];
          assert.is(elsewhere !== undefined, cwd === 'other');
          git(['-C', elsewhere ?? '.', 'apply'], stdout);
          assert.match(readFileSync(join(folder, 'infra/main.tf'), 'utf8'), 'resource "aws_route"');
          assert.ok(existsSync(join(folder, 'infra/tf-codemod-imports.tf')));
        }));
    }
  }
}

test('a terminal gets colour unless NO_COLOR is set, and never a control character of the code', () =>
  within(
    { 'main.tf': `${PROVIDER}\n${TABLE.replace('  route {', '  route {\n    # \x1b]0;title\x07\x9b')}` },
    async () => {
      const line = 'apply split-inline-routes --dry-run';
      const coloured = await cli(line, { isTTY: true });
      const plain = await cli(line, { isTTY: true, env: { NO_COLOR: '1' } });
      assert.match(coloured.stdout, '\x1b[32m+resource "aws_route"');
      assert.is(stripVTControlCharacters(coloured.stdout), plain.stdout);
      assert.match(plain.stdout, '# \\u001b]0;title\\u0007\\u009b');
      const piped = await cli(line, { env: { FORCE_COLOR: '1' } });
      assert.match(piped.stdout, '# \x1b]0;title\x07\x9b');
      assert.not.match(piped.stdout, '\x1b[');
    },
  ));

test('--only leaves the folder alone, and limits the sites', () =>
  within(TREE, async () => {
    const { status, stdout } = await cli(
      'apply split-inline-routes --only infra:aws_route_table.* infra --json --dry-run',
    );
    assert.is(status, 0);
    assert.equal(
      JSON.parse(stdout).sites.map(({ file }) => file),
      ['infra/main.tf'],
    );
  }));

test('of --var and --var-file, the later wins, in either spelling', () =>
  within(
    { 'main.tf': `${COUNTED}variable "stage" {}\n`, 'a.tfvars': 'names = ["from-file"]\nstage = "a"\n' },
    async () => {
      const keyAfter = async (flags) =>
        /to += .*\["(.*)"\]/.exec((await cli(`apply count-to-for-each --dry-run ${flags}`)).stdout)?.[1];
      assert.is(await keyAfter('--var-file a.tfvars --var names=["typed"]'), 'typed');
      assert.is(await keyAfter('--var=names=["typed"] --var-file=a.tfvars'), 'from-file');
      assert.is(await keyAfter('-var-file=a.tfvars -var names=["typed"]'), 'typed');
    },
  ));

test('--state-commands has its scripts run before the plan', () =>
  within({ 'main.tf': COUNTED, 'terraform.tfvars': 'names = ["a"]\n' }, async () => {
    const { stderr } = await cli('apply count-to-for-each --state-commands --dry-run');
    assert.match(stderr, /Run each script.*tf-codemod-state-.*\.sh.*Plan /s);
  }));

test('--verify writes nothing if the program is missing, or if the plans fail', () =>
  within({ ...ROOT, failing: '#!/bin/sh\necho "Error: no credentials" >&2\nexit 1\n' }, async (folder) => {
    chmodSync('failing', 0o755);
    const before = contentsOf(folder);
    const missing = await cli('apply split-inline-routes infra --verify --terraform ./absent');
    assert.is(missing.status, 2);
    assert.match(missing.stderr, /^error: .*absent/);
    const failed = await cli('apply split-inline-routes infra --verify --terraform ./failing');
    assert.is(failed.status, 1);
    assert.match(failed.stdout, /no credentials.*Nothing was written/s);
    const report = JSON.parse(
      (await cli('apply split-inline-routes infra --verify --terraform ./failing --json')).stdout,
    );
    assert.equal([report.verification.ok, report.files], [false, []]);
    assert.equal(contentsOf(folder), before);
  }));

for (const transform of ['count-to-for-each', 'split-inline-routes']) {
  test(`${transform} rewrites examples/infra with no flags`, async () => {
    const { status, stdout } = await cli(['apply', transform, join(PROJECT, 'examples/infra'), '--dry-run']);
    assert.is(status, 0);
    assert.match(stdout, /^\+(moved|import) \{$/m);
  });
}

test.run();
