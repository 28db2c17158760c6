import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { buildSync } from 'esbuild';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { digestOf } from '../../src/host/journal.js';
import { recover, writeFiles } from '../../src/host/writer.js';
import { contentsOf, inFolder, rejection } from './folders.js';
import { beforeEachStep, NEW, OLD, writesIn } from './write-steps.js';

let script: string;
const steps: string[] = [];

test.before(async () => {
  // Bundled, since it is started once for every step.
  script = join(mkdtempSync(join(tmpdir(), 'host-')), 'writing-process.mjs');
  const entryPoints = [join(import.meta.dirname, 'writing-process.ts')];
  buildSync({ entryPoints, outfile: script, bundle: true, platform: 'node', format: 'esm' });
  await inFolder(OLD, (folder) =>
    beforeEachStep(
      ({ name, args }) => steps.push(`${name} ${args[1]}`),
      () => writeFiles(folder, writesIn(folder)),
    ),
  );
});
test.after(() => rmSync(join(script, '..'), { recursive: true }));

const run = (...args) => once(spawn(process.execPath, [script, ...args.map(String)], { stdio: 'inherit' }), 'exit');

/** Leaves a.tf and fresh/moved.tf new, gone.tf deleted, and sub/b.tf old. */
const killMidway = (folder) =>
  run(
    'signal',
    folder,
    'SIGKILL',
    steps.findIndex((step) => /^renameSync .*b\.tf$/.test(step)),
  );

test('after SIGKILL at any step no file is cut short, and the next run makes the tree whole', async () => {
  const sentences = new Set();
  for (const step of steps.keys()) {
    await inFolder(OLD, async (folder) => {
      assert.equal(await run('signal', folder, 'SIGKILL', step), [null, 'SIGKILL']);
      const killed = contentsOf(folder);
      for (const name of Object.keys({ ...OLD, ...NEW }))
        assert.ok([OLD[name], NEW[name]].includes(killed[name]), `${name} at ${step}`);
      const pending = await recover(folder, { dryRun: true });
      assert.equal(contentsOf(folder), killed);

      const sentence = await recover(folder);
      assert.is(pending === undefined, sentence === undefined);
      const tree = contentsOf(folder);
      if (sentence) assert.equal(tree, sentence.includes('finished') ? NEW : OLD);
      else assert.ok(isDeepStrictEqual(tree, OLD) || isDeepStrictEqual(tree, NEW), `at ${step}`);
      sentences.add(sentence?.split(' ').at(-1));
    });
  }
  assert.equal(sentences, new Set([undefined, 'undone.', 'finished.']));
});

test('SIGINT lets the write finish, and then ends the process', () =>
  inFolder(OLD, async (folder) => {
    assert.equal(await run('signal', folder, 'SIGINT', steps.length >> 1), [null, 'SIGINT']);
    assert.equal(contentsOf(folder), NEW);
  }));

test('a run on a folder above undoes the write, and one below names the folder to run on', () =>
  inFolder(
    { 'in/a.tf': OLD['a.tf'], 'in/gone.tf': OLD['gone.tf'], 'in/sub/b.tf': OLD['sub/b.tf'], 'in/other/c.tf': '' },
    async (folder) => {
      await killMidway(`${folder}/in`);
      assert.match((await rejection(recover(`${folder}/in/sub`))).message, `A write in ${folder}/in was interrupted`);
      assert.is(await recover(`${folder}/in/other`), undefined);
      assert.match(await recover(folder), 'undone');
      assert.equal(contentsOf(`${folder}/in`), { ...OLD, 'other/c.tf': '' });
    },
  ));

test('nothing is written on top of half a write', () =>
  inFolder(OLD, async (folder) => {
    await killMidway(folder);
    const error = await rejection(writeFiles(folder, [{ path: `${folder}/a.tf`, before: NEW['a.tf'], after: 'x' }]));
    assert.match(error.message, 'was interrupted');
    await recover(folder);
    assert.equal(contentsOf(folder), OLD);
  }));

test('edits made since the interruption are never lost', async () => {
  for (const [edited, rest] of [
    ['a.tf', NEW],
    ['sub/b.tf', OLD],
  ]) {
    await inFolder(OLD, async (folder) => {
      await killMidway(folder);
      writeFileSync(`${folder}/${edited}`, 'mine');
      await recover(folder);
      assert.equal(contentsOf(folder), { ...rest, [edited]: 'mine' });
    });
  }
  await inFolder(OLD, async (folder) => {
    await killMidway(folder);
    for (const name of Object.keys(OLD)) writeFileSync(`${folder}/${name}`, 'mine');
    assert.match((await rejection(recover(folder))).message, /a\.tf was edited after .*b\.tf before/);
    for (const name of Object.keys(OLD)) assert.is(readFileSync(`${folder}/${name}`, 'utf8'), 'mine');
  });
});

test('a deletion that was still to come is finished with the rest', () =>
  inFolder(OLD, async (folder) => {
    const deletion = steps.findIndex((step) => /^renameSync .*\.old$/.test(step));
    await run('signal', folder, 'SIGKILL', deletion);
    writeFileSync(`${folder}/a.tf`, 'mine');
    assert.match(await recover(folder), 'finished');
    assert.equal(contentsOf(folder), { ...NEW, 'a.tf': 'mine' });
  }));

test('a journal without a version is settled, and a newer one is left', async () => {
  const stem = '.tf-codemod-0123456789ab';
  const files = [{ path: 'a.tf', before: digestOf('old'), after: digestOf('new') }];
  const tree = (version) => ({
    'a.tf': 'new',
    [`${stem}-0.old`]: 'old',
    [`${stem}.journal-mixed`]: `${JSON.stringify({ version, files, folders: [] })}\n`,
  });
  await inFolder(tree(undefined), async (folder) => {
    await recover(folder);
    assert.equal(contentsOf(folder), { 'a.tf': 'old' });
  });
  await inFolder(tree(3), async (folder) => {
    assert.match((await rejection(recover(folder))).message, 'a newer release');
    assert.equal(contentsOf(folder), tree(3));
  });
});

test('runs at once, even on different folders, lose no update', () =>
  inFolder({ 'sub/a.tf': '0', 'sub/b.tf': '0' }, async (folder) => {
    const sub = `${folder}/sub`;
    const exits = await Promise.all([folder, folder, sub].map((given) => run('count', given, sub, 25)));
    assert.equal(
      exits.map(([status]) => status),
      [0, 0, 0],
    );
    assert.equal(contentsOf(sub), { 'a.tf': '75', 'b.tf': '75' });
    assert.equal(readdirSync(folder), ['sub']);
  }));

test.run();
