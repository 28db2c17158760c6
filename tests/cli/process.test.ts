import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { PROJECT, within } from './running.js';

const LINES = 5000;
const FILES = {
  'main.tf': 'locals {}\n',
  'loud.js': `export default (file) => {
    console.log('logged');
    return file.source + '# ${'long '.repeat(40)}\\n'.repeat(${LINES});
  };`,
};

function start() {
  const args = [join(PROJECT, 'tests/cli/from-source.ts'), 'apply', 'loud.js', '--dry-run'];
  return spawn(join(PROJECT, 'node_modules/.bin/tsx'), ['--tsconfig', join(PROJECT, 'tsconfig.json'), ...args]);
}

test("a slow reader gets all of a large diff, and none of the transform's logging", () =>
  within(FILES, async () => {
    const child = start();
    const closed = once(child, 'close');
    let stderr = '';
    for await (const chunk of child.stderr) {
      stderr += chunk;
      if (stderr.includes('Would rewrite')) break;
    }
    await sleep(100);
    const stdout = await text(child.stdout);
    assert.equal(await closed, [0, null]);
    assert.is(stdout.match(/^\+# (long ){40}$/gm)?.length, LINES);
    assert.not.match(stdout, 'logged');
    assert.match(stderr, 'logged');
  }));

test('a closed pipe is no failure', () =>
  within(FILES, async () => {
    const child = start();
    child.stdout.destroy();
    const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'close')]);
    assert.is(status, 0);
    assert.not.match(stderr, 'EPIPE');
  }));

test.run();
