// However a run ends, its exit status and its message tell whether it wrote its files.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { main } from '../../src/cli/main.js';
import { PROJECT, within } from '../cli/running.js';
import { BACKEND, listed } from './reports.js';

const FILES = { 'main.tf': BACKEND + listed('["a", "b"]') };
const WRITTEN = 'The write is complete, and rewrote 2 files.';

/** Has the process signal itself once it has done this to a file whose name ends so. */
const signalling = (method: string, ending: string) =>
  `data:text/javascript,${encodeURIComponent(`
    import fs from 'node:fs';
    import { syncBuiltinESMExports } from 'node:module';
    const real = fs.${method};
    fs.${method} = (path, ...rest) => {
      const result = real(path, ...rest);
      if (String(path).endsWith('${ending}')) process.kill(process.pid, 'SIGTERM');
      return result;
    };
    syncBuiltinESMExports();`)}`;

/** A file that is open only for reading fails each write, as a full disk does. */
async function run(folder: string, { stdout = 'pipe', stderr = 'pipe', flags = [], preload = [] }: any) {
  const broken = openSync(`${folder}/main.tf`, 'r');
  const stdio = ['ignore', ...[stdout, stderr].map((kind) => (kind === 'broken' ? broken : 'pipe'))] as any;
  const node = ['tsx', ...preload].flatMap((each) => ['--import', each]);
  const args = [...node, 'tests/cli/from-source.ts', 'apply', 'count-to-for-each', folder, ...flags];
  const child = spawn(process.execPath, args, { cwd: PROJECT, stdio });
  closeSync(broken);
  if (stdout === 'closed') child.stdout.destroy();
  const [said, [status, signal]] = await Promise.all([child.stderr && text(child.stderr), once(child, 'close')]);
  return { status: status ?? signal, said: said ?? '', isWritten: existsSync(`${folder}/moved.tf`) };
}

const ENDINGS = {
  'standard output fails': [{ stdout: 'broken' }, 1, true, WRITTEN],
  'both streams fail': [{ stdout: 'broken', stderr: 'broken' }, 1, true, ''],
  'the pipe is closed': [{ stdout: 'closed' }, 0, true, WRITTEN],
  'standard output fails in a dry run': [{ stdout: 'broken', flags: ['--dry-run'] }, 2, false, 'Nothing was written.'],
  'a signal comes during the write': [{ preload: [signalling('renameSync', '.new')] }, 1, true, WRITTEN],
  'a signal comes before the write': [{ preload: [signalling('openSync', 'main.tf')] }, 'SIGTERM', false, ''],
} as const;

for (const [name, [how, status, isWritten, sentence]] of Object.entries(ENDINGS)) {
  test(name, () =>
    within(FILES, async (folder) => {
      const ending = await run(folder, how);
      assert.equal([ending.status, ending.isWritten], [status, isWritten]);
      assert.match(ending.said, sentence);
    }),
  );
}

test('a reporter throws', () =>
  within(FILES, async () => {
    let said = '';
    const stdout = { write: () => assert.unreachable('The report fails.') };
    const stderr = { write: (line) => (said += line) };
    assert.is(await main(['apply', 'count-to-for-each'], { stdin: process.stdin, stdout, stderr, env: {} }), 1);
    assert.match(said, WRITTEN);
  }));

test.run();
