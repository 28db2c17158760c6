import { chmodSync, existsSync, lstatSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { digestOf } from '../../src/host/journal.js';
import { recover, WriteError, writeFiles } from '../../src/host/writer.js';
import { contentsOf, inFolder, rejection } from './folders.js';
import { beforeEachStep, NEW, OLD, writesIn } from './write-steps.js';

test('writes every file, keeps modes and symlinks, and leaves nothing else', () =>
  inFolder(OLD, async (folder) => {
    chmodSync(`${folder}/a.tf`, 0o660);
    symlinkSync('a.tf', `${folder}/link.tf`);
    await writeFiles(folder, [
      ...writesIn(folder),
      { path: `${folder}/run.sh`, before: undefined, after: ':', executable: true },
    ]);
    assert.equal(contentsOf(folder), { ...NEW, 'link.tf': NEW['a.tf'], 'run.sh': ':' });
    assert.is(statSync(`${folder}/a.tf`).mode & 0o777, 0o660);
    assert.ok(statSync(`${folder}/run.sh`).mode & 0o100);
    assert.not.ok(statSync(`${folder}/fresh/moved.tf`).mode & 0o111);
    assert.ok(lstatSync(`${folder}/link.tf`).isSymbolicLink());
    assert.is(await recover(folder), undefined);
  }));

for (const lasting of [false, true]) {
  test(`a disk that fails at any step, ${lasting ? 'for good' : 'once'}, leaves the tree as the message says`, async () => {
    const seen = new Set();
    for (let failing = 0, steps = 1; failing < steps; failing++) {
      await inFolder(OLD, async (folder) => {
        let error;
        steps = 0;
        await beforeEachStep(
          ({ tear }) => {
            const step = steps++;
            if (lasting ? step < failing : step !== failing) return;
            tear();
            throw Object.assign(new Error('ENOSPC'), { code: 'ENOSPC' });
          },
          () => writeFiles(folder, writesIn(folder)).catch((reason) => (error = reason)),
        );
        const tree = error?.tree ?? 'new';
        seen.add(tree);
        if (error) {
          assert.instance(error, WriteError);
          assert.match(error.message, 'the disk is full');
          assert.match(
            error.message,
            { old: 'No file was changed.', new: 'Every file was written.', mixed: 'Some files' }[tree],
          );
        }
        const whole = tree === 'new' ? NEW : OLD;
        const now = contentsOf(folder);
        if (tree !== 'mixed') for (const name of Object.keys(NEW)) assert.is(now[name], whole[name]);
        if (tree === 'old' && !lasting) assert.equal(now, OLD);
        // This process still lives, so only age frees a lock that it could not remove.
        for (const name of Object.keys(now)) if (name.endsWith('.lock')) utimesSync(`${folder}/${name}`, 0, 0);
        await recover(folder);
        assert.equal(contentsOf(folder), whole);
      });
    }
    assert.equal(seen, new Set(lasting ? ['old', 'mixed', 'new'] : ['old', 'new']));
  });
}

test('a file that changed or appeared since it was read stops the write', async () => {
  for (const name of ['sub/b.tf', 'fresh/moved.tf']) {
    await inFolder({ ...OLD, [name]: 'mine' }, async (folder) => {
      const { message } = await rejection(writeFiles(folder, writesIn(folder)));
      assert.match(message, new RegExp(`${name}: it has (changed|appeared) .* No file was changed`));
      assert.equal(contentsOf(folder), { ...OLD, [name]: 'mine' });
    });
  }
});

test('a file that changes in mid-write undoes the others', () =>
  inFolder(OLD, async (folder) => {
    const edit = ({ name, args }) =>
      name === 'renameSync' && args[1].endsWith('moved.tf') && writeFileSync(`${folder}/sub/b.tf`, 'mine');
    const error = await rejection(beforeEachStep(edit, () => writeFiles(folder, writesIn(folder))));
    assert.is(error.tree, 'old');
    assert.equal(contentsOf(folder), { ...OLD, 'sub/b.tf': 'mine' });
  }));

test('a file or folder that the user may not write stops the write', async () => {
  // Root may write anything, so the system's answer is injected.
  for (const denied of ['/sub/b.tf', '/sub']) {
    await inFolder(OLD, async (folder) => {
      const deny = ({ name, args }) => {
        if (name === 'accessSync' && args[0].endsWith(denied)) throw Object.assign(new Error(), { code: 'EACCES' });
      };
      const { message } = await rejection(beforeEachStep(deny, () => writeFiles(folder, writesIn(folder))));
      assert.match(message, /b\.tf: permission is denied.* No file was changed/);
      assert.equal(contentsOf(folder), OLD);
    });
  }
});

test('nothing outside the folder is written', () =>
  inFolder({ 'in/a.tf': 'a', 'inner/b.tf': 'b' }, async (folder) => {
    symlinkSync('../inner', `${folder}/in/linked`);
    symlinkSync('../inner/b.tf', `${folder}/in/b.tf`);
    for (const [name, before] of [
      ['inner/b.tf', 'b'],
      ['in/b.tf', 'b'],
      ['in/linked/b.tf', 'b'],
      ['in/linked/new/c.tf'],
    ]) {
      const { message } = await rejection(
        writeFiles(`${folder}/in`, [{ path: `${folder}/${name}`, before, after: 'x' }]),
      );
      assert.match(message, `run on ${folder} instead`);
    }
    symlinkSync('../inner/absent.tf', `${folder}/in/moved.tf`);
    await rejection(writeFiles(`${folder}/in`, [{ path: `${folder}/in/moved.tf`, before: undefined, after: 'x' }]));
    assert.equal(contentsOf(`${folder}/inner`), { 'b.tf': 'b' });
  }));

test('a folder that is given through a symlink is written', () =>
  inFolder({ 'real/a.tf': 'a' }, async (folder) => {
    symlinkSync('real', `${folder}/link`);
    await writeFiles(`${folder}/link`, [{ path: `${folder}/real/a.tf`, before: 'a', after: 'b' }]);
    assert.equal(contentsOf(`${folder}/real`), { 'a.tf': 'b' });
  }));

test('a journal that names a file outside its folder is refused', () =>
  inFolder({ 'in/.git/config': 'b', 'out/b.tf': 'b' }, async (folder) => {
    symlinkSync('../out', `${folder}/in/linked`);
    for (const path of ['../out/b.tf', `${folder}/out/b.tf`, 'linked/b.tf', '.git/config', 7]) {
      const journal = { files: [{ path, after: digestOf('b') }], folders: [] };
      writeFileSync(`${folder}/in/.tf-codemod-0123456789ab.journal-mixed`, `${JSON.stringify(journal)}\n`);
      assert.match((await rejection(recover(`${folder}/in`))).message, 'is damaged or names a file outside');
    }
    assert.equal(contentsOf(`${folder}/out`), { 'b.tf': 'b' });
    assert.ok(existsSync(`${folder}/in/.git/config`));
  }));

test('the old lock of another machine does not block', () =>
  inFolder({ ...OLD, '.tf-codemod-00000000-1-00000000.lock': '' }, async (folder) => {
    utimesSync(`${folder}/.tf-codemod-00000000-1-00000000.lock`, 0, 0);
    await writeFiles(folder, writesIn(folder));
    assert.equal(contentsOf(folder), NEW);
  }));

test.run();
