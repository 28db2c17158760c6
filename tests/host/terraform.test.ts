import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { wordsOf } from '../../src/host/program.js';
import { pullState, TerraformError } from '../../src/host/terraform.js';
import { errorsOf } from '../../src/host/terraform-errors.js';
import { inFolder, rejection } from './folders.js';

test('a missing program is named', () =>
  inFolder({ 'main.tf': '' }, async (dir) => {
    const error = await rejection(pullState(`${dir}/absent -x`, { dir, tree: dir, flags: [], terragrunt: false }));
    assert.instance(error, TerraformError);
    assert.match(error.message, `Cannot run ${dir}/absent: it was not found`);
  }));

test('a command is split at spaces outside quotes, and nothing is expanded', () =>
  inFolder({ 'my tools/tf': '' }, (dir) => {
    assert.equal(wordsOf(` vault exec 'my profile' --x="a b" $(id) * `), [
      'vault',
      'exec',
      'my profile',
      '--x=a b',
      '$(id)',
      '*',
    ]);
    assert.equal(wordsOf(`${dir}/my tools/tf`), [`${dir}/my tools/tf`]);
    assert.throws(() => wordsOf(' '), /needs the name of a program/);
  }));

test('printed errors lose their colours, snippets and details', () => {
  const stderr =
    '\u001B[31m│\u001B[0m Error: Invalid value\n│\n│   on main.tf line 3, in x:\n│  3: a = "hunter2"\n\nError: Other\n\nhunter2\n';
  assert.equal(errorsOf({ stdout: Buffer.from(''), stderr, status: 1 }), ['Invalid value (main.tf:3)', 'Other']);
  assert.equal(errorsOf({ stdout: Buffer.from(''), stderr: '', status: 3 }), ['The program ended with status 3']);
});

test.run();
