import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { PROJECT, within } from '../cli/running.js';
import { apply, BACKEND, counted, listed, stateOf } from './reports.js';

const MODULE = `variable "names" {\n  type = list(string)\n}\n\n${counted('var.names')}`;
const ROOT = BACKEND + MODULE;
const STATE = JSON.stringify(JSON.parse(stateOf(['é'])), undefined, 2);
const SHOWN = JSON.stringify({
  format_version: '1.0',
  values: { root_module: { resources: [{ type: 'terraform_data', name: 'each', index: 0, values: { input: 'é' } }] } },
});
const MOVE = 'to   = terraform_data.each["é"]';

const CONFIGURATIONS = {
  'main.tf': { 'main.tf': `locals {\n  a = "é"\n}\n${ROOT}`, 'terraform.tfvars': 'names = ["é"]\n' },
  'terraform.tfvars': { 'main.tf': ROOT, 'terraform.tfvars': 'names = ["é"]\n' },
  'terraform.tfvars.json': { 'main.tf': ROOT, 'terraform.tfvars.json': '{\n  "names": ["é"]\n}\n' },
  'terragrunt.hcl': { 'main.tf': MODULE, 'terragrunt.hcl': 'inputs = {\n  names = ["é"]\n}\n' },
};
const windows = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n').trimEnd()}`;
const utf16 = (text: string) => Buffer.from(windows(text), 'utf16le');
const written = ({ files }) => files.map(({ path }) => readFileSync(path, 'utf8')).join('');

for (const [name, files] of Object.entries(CONFIGURATIONS)) {
  test(`${name} with a byte order mark, CRLF and no final newline is read as Terraform reads it`, () =>
    within({ ...files, [name]: windows(files[name]) }, async () => {
      const report = await apply();
      if (name.endsWith('.json')) assert.match(report.problems[0].message, 'starts with a byte order mark');
      else assert.match(written(report), MOVE);
    }));

  test(`${name} in UTF-16 or Latin-1 is named, and nothing is written`, async () => {
    for (const bytes of [utf16(files[name]), Buffer.from(files[name], 'latin1')]) {
      await within({ ...files, [name]: bytes }, async () => {
        const report = await apply();
        assert.equal([report.status, report.files, report.problems[0].file], [1, [], name]);
        assert.match(report.problems[0].message, 'not UTF-8');
        assert.ok(readFileSync(name).equals(bytes));
      });
    }
  });
}

const latin1 = (text: string) => Buffer.from(text, 'latin1');
const VALUES = { 'terraform.tfvars': 'names = ["a"]\n' };

test('Latin-1 in the comments of files that need no edit stops nothing', () => {
  const untouched = {
    'terraform.tfvars': latin1('# Größe\nnames = [/* é */ "a"] // é'),
    'other.tf.json': latin1('{"//": "é", "locals": {"//": "é", "a": 1}}'),
    'moved.tf': latin1('# déplacé\n'),
  };
  return within({ 'main.tf': ROOT, ...untouched }, async () => {
    const { status, files } = await apply();
    assert.equal([status, files.map(({ path }) => path)], [0, ['main.tf', 'moved-2.tf']]);
    for (const [name, bytes] of Object.entries(untouched)) assert.ok(readFileSync(name).equals(bytes), name);
  });
});

test('a file with Latin-1 in a comment is not written, and the refusal shows where that is', () =>
  within({ 'main.tf': latin1(`\n# café\n${ROOT}`), ...VALUES }, async () => {
    const { files, sites } = await apply();
    assert.equal([files, sites[0].code, sites[0].at.line, sites[0].at.column], [[], 'unreadable-file', 2, 6]);
    assert.match(sites[0].reason, 'not UTF-8');
  }));

test('a replacement character that is itself UTF-8 is kept like any other', () =>
  within({ 'main.tf': `# caf\uFFFD\n${ROOT}`, ...VALUES }, async () =>
    assert.match(written(await apply()), /^# caf\uFFFD\n.*for_each/s),
  ));

test('file() gives no value for a file that is not UTF-8, which Terraform rejects', () =>
  within({ 'main.tf': BACKEND + listed('split(",", file("names"))'), names: latin1('a,é') }, async () =>
    assert.equal((await apply()).files, []),
  ));

test('both forms of state may be UTF-16, and then give only the keys that are ASCII', async () => {
  for (const state of [STATE, SHOWN]) {
    await within({ 'main.tf': ROOT, 'my state.json': utf16(state.replaceAll('é', 'e')) }, async () =>
      assert.match(written(await apply('--state', 'my state.json')), MOVE.replace('é', 'e')),
    );
    await within({ 'main.tf': ROOT, 'my state.json': utf16(state) }, async () => {
      const [{ code, hint }] = (await apply('--state', 'my state.json')).sites;
      assert.is(code, 'no-value');
      assert.match(hint, '--pull-state');
    });
  }
});

test('a state in Latin-1 gives no key', () =>
  within({ 'main.tf': ROOT, state: Buffer.from(STATE, 'latin1') }, async () => {
    const { files, sites } = await apply('--state', 'state');
    assert.equal(files, []);
    assert.match(sites[0].reason, 'the input of terraform_data.each, which has lost a character in state');
    assert.match(sites[0].hint, 'UTF-8');
  }));

test('a .terraform-version in UTF-16 binds', () =>
  within({ ...CONFIGURATIONS['main.tf'], '.terraform-version': utf16('1.0.11\n') }, async () =>
    assert.is((await apply()).sites[0].code, 'terraform-too-old'),
  ));

test('an empty state, as a failed pull leaves, is named as the cause', () =>
  within({ 'main.tf': ROOT, state: '' }, async () => {
    const [{ code, warnings }] = (await apply('--state', 'state')).sites;
    assert.is(code, 'no-value');
    assert.match(warnings[0], 'What --state names is empty');
  }));

test('state may come through a pipe, which planning reads again', () => {
  const program = `#!/bin/sh\n[ "$1" != plan ] || cat "$TMPDIR"/state/default/terraform.tfstate > "$(dirname "$0")/seen"\nexit 1\n`;
  return within({ 'root/main.tf': ROOT, state: STATE, program }, (folder) => {
    const command = `chmod +x "$1/program"; cat "$1/state" | "$0" --import tsx tests/cli/from-source.ts apply count-to-for-each "$1/root" --dry-run --state /dev/stdin --verify --terraform "$1/program"`;
    const { stdout } = spawnSync('sh', ['-c', command, process.execPath, folder], { cwd: PROJECT, encoding: 'utf8' });
    assert.match(stdout, MOVE);
    assert.is(readFileSync('seen', 'utf8'), STATE);
  });
});

// Other systems refuse such a name.
(process.platform === 'linux' ? test : test.skip)(
  'a folder or a file whose name is not UTF-8 is named as the cause',
  () =>
    within({ 'main.tf': '' }, async () => {
      mkdirSync(Buffer.from('café', 'latin1'));
      writeFileSync(Buffer.from('thé.tf', 'latin1'), '');
      const { status, problems } = await apply();
      assert.is(status, 1);
      assert.equal(
        problems.map(({ file, message }) => `${file}: ${message}`),
        ['caf\uFFFD', 'th\uFFFD.tf'].map((name) => `${name}: Its name is not UTF-8 text. Rename it.`),
      );
    }),
);

test.run();
