import { spawnSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { cli, PROJECT, within } from '../cli/running.js';
import { contentsOf } from '../host/folders.js';
import { apply, BACKEND, counted, listed } from './reports.js';

const CODE = listed('["a", "b"]');
const call = (source: string) => `${BACKEND}module "m" {\n  source = "${source}"\n  names  = ["a"]\n}\n`;
const MODULE = `variable "names" {}\n\n${counted('var.names')}`;

const OUTSIDE = {
  'a symlinked file': [{ 'top/out/code.tf': CODE, 'top/in/main.tf': BACKEND }, ['../out/code.tf', 'top/in/code.tf']],
  'a caller in the work tree': [{ '.git/HEAD': '', 'top/out/main.tf': call('../in'), 'top/in/main.tf': MODULE }],
};

for (const [name, [files, link]] of Object.entries(OUTSIDE)) {
  test(`${name} outside the folder is refused, and the folder that the hint names works`, () =>
    within(files, async (folder) => {
      if (link) symlinkSync(link[0], link[1]);
      const before = contentsOf(folder);
      const [{ code, hint }] = (await apply('top/in')).sites;
      assert.is(code, 'outside-folder');
      assert.match(hint, /\btop\b(?!\/)/);
      assert.equal(contentsOf(folder), before);
      assert.is((await apply('top')).sites[0].status, 'rewritten');
    }));
}

test('nothing is written through a symlinked folder or a symlinked moved.tf', () =>
  within({ 'out/main.tf': MODULE, 'out/moved.tf': '', 'in/main.tf': call('./m') + CODE }, async (folder) => {
    symlinkSync('../out', 'in/m');
    symlinkSync('../out/moved.tf', 'in/moved.tf');
    const { files } = await apply('in');
    assert.equal(
      files.map(({ path }) => path),
      ['in/main.tf', 'in/moved-2.tf'],
    );
    assert.equal(contentsOf(`${folder}/out`), { 'main.tf': MODULE, 'moved.tf': '' });
  }));

test('a symlinked file is in the diff once, as its target, and stays a symlink', () =>
  within({ 'a/main.tf': BACKEND + CODE, 'b/notes.txt': '' }, async () => {
    symlinkSync('../a/main.tf', 'b/main.tf');
    const { stdout } = await cli('apply count-to-for-each --dry-run');
    assert.equal(stdout.match(/^\+\+\+ .*/gm), ['+++ b/a/main.tf', '+++ b/a/moved.tf', '+++ b/b/moved.tf']);
    await apply();
    assert.ok(lstatSync('b/main.tf').isSymbolicLink());
    assert.match(readFileSync('b/main.tf', 'utf8'), 'for_each');
  }));

test('the run after one that was killed in mid-write gives what one whole run does', async () => {
  const files = { 'a/main.tf': BACKEND + CODE, 'b/main.tf': BACKEND + CODE };
  await within(files, async (killed) => {
    const script = join(PROJECT, 'tests/robustness/killed-run.ts');
    const args = ['--import', 'tsx', script, 'apply', 'count-to-for-each', killed];
    assert.is(spawnSync(process.execPath, args, { cwd: PROJECT }).signal, 'SIGKILL');
    assert.match(readFileSync('a/main.tf', 'utf8'), 'for_each');
    assert.not(readdirSync('a').includes('moved.tf'));

    const halfway = contentsOf(killed);
    assert.match((await apply('--dry-run')).stderr, 'An interrupted write is pending');
    assert.equal(contentsOf(killed), halfway);
    assert.match((await apply()).stderr, /An interrupted write in .* was undone/);
    await within(files, async (whole) => {
      await apply();
      assert.equal(contentsOf(killed), contentsOf(whole));
    });
  });
});

test('check and a dry run fail at the journal of a half-written tree, in every folder that it reaches', () => {
  const files = {
    '.git/HEAD': '',
    'top/a/main.tf': BACKEND + CODE,
    'top/untouched/main.tf': BACKEND,
    'caller/main.tf': `${BACKEND}module "m" {\n  source = "../top/a"\n}\n${CODE}`,
  };
  return within(files, async (folder) => {
    const args = ['--import', 'tsx', 'tests/robustness/killed-run.ts', 'apply', 'count-to-for-each', `${folder}/top`];
    assert.is(spawnSync(process.execPath, args, { cwd: PROJECT }).signal, 'SIGKILL');
    const [journal] = readdirSync('top').filter((name) => name.includes('journal'));
    const formats = ['text', 'json', 'sarif', 'github'].map((format) => `check --format ${format}`);
    for (const command of [...formats, 'check top/a', 'check caller', 'apply count-to-for-each --dry-run --json']) {
      const { status, stdout } = await cli(command);
      assert.is(status, 1, command);
      assert.match(stdout, `top/${journal}`);
    }
    assert.is((await cli('check top/untouched')).status, 0);
    await cli('check --baseline baseline.json --update-baseline');
    const { sites, problems } = JSON.parse((await cli('check --baseline baseline.json --json')).stdout);
    assert.equal([sites, problems.map(({ kind }) => kind)], [[], ['interrupted-write']]);

    writeFileSync(`top/${journal}`, 'damaged');
    assert.match((await cli('check')).stdout, `top/${journal}:1:1: half written`);
  });
});

test.run();
