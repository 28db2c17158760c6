import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { constantValue } from '../../src/analysis/variables.js';
import { parseExpression } from '../../src/syntax/parser.js';
import { segmentsOf } from '../../src/values/address.js';
import { cli, within } from '../cli/running.js';
import { contentsOf } from '../host/folders.js';
import { apply, BACKEND, counted, everyReport, listed, stateOf } from './reports.js';

const KEYS = [
  'say "hi"',
  "it's",
  '${x}',
  '$${x}',
  '%{if x}',
  'ends with $',
  'back\\slash\\',
  'two\nlines\r\n::error::x',
  '$(: > made) `: > made`',
  '\t\x01\x1b[31m\x7f\x9b\u202e',
  '-x %s *',
  '__proto__',
  'é 🙂',
  '',
];

const rootOf = (keys: string[], dir = '.') => ({
  [`${dir}/main.tf`]: `${BACKEND}variable "names" {}\n\n${counted('var.names')}`,
  [`${dir}/terraform.tfvars.json`]: JSON.stringify({ names: keys }),
});
const keyIn = (address: string) => segmentsOf(parseExpression(address)).at(-1).key;
const ACTS_ON_A_TERMINAL = /[^\P{Cc}\n\t]|\u202e/u;
const DIRS = ['my infra', 'réseau 网络', 'a "b" \\c', 'x\ny\x1b[31m', '$(x) %{y}, z:1'];

test('a key stays that very text in a moved block', () =>
  within(rootOf(KEYS), async () => {
    assert.is((await apply()).status, 0);
    const moved = readFileSync('moved.tf', 'utf8');
    assert.equal(
      Array.from(moved.matchAll(/^ {2}to +=(.*)$/gm), ([, address]) => keyIn(address)),
      KEYS,
    );
    assert.not.match(moved, ACTS_ON_A_TERMINAL);
  }));

test('a key reaches state mv as that very text', () => {
  const program = `#!/bin/sh\nif [ "$2" = pull ]; then cat state; else printf '%s\\0' "$4" >> calls; fi\n`;
  return within({ ...rootOf(KEYS), state: stateOf(KEYS), program }, async (folder) => {
    chmodSync('program', 0o755);
    const { files } = await apply('--state-commands');
    const script = files.find(({ path }) => path.endsWith('.sh')).path;
    const env = { ...process.env, TF_CODEMOD_TERRAFORM: `${folder}/program` };
    const output = execFileSync(`./${script}`, { env, encoding: 'utf8' });
    assert.equal(readFileSync('calls', 'utf8').split('\0').slice(0, -1).map(keyIn), KEYS);
    assert.not.match(output + readFileSync(script, 'utf8'), ACTS_ON_A_TERMINAL);
    assert.not(existsSync('made'));
  });
});

test('no key or path acts on a terminal, or starts an annotation', () => {
  const key = KEYS.join('');
  const files = { ...rootOf([key, key], DIRS[3]), ...rootOf(KEYS, DIRS[4]), [`${DIRS[3]}2/\x1b.tf`]: '{' };
  return within(files, async () => {
    const text = await everyReport();
    assert.not.match(text, ACTS_ON_A_TERMINAL);
    assert.not.match(text, /^::error::x/m);
    const annotations = (await cli('check --format github')).stdout.split('\n').filter((line) => line.startsWith('::'));
    assert.equal(annotations.map((line) => decodeURIComponent(/ file=([^,:]*),/.exec(line)[1])).sort(), [
      `${DIRS[4]}/main.tf`,
      'x\ny\\u001b[31m/main.tf',
      'x\ny\\u001b[31m2/\\u001b.tf',
    ]);
    const { results } = JSON.parse((await cli('check --format sarif')).stdout).runs[0];
    assert.equal(
      results.map(({ locations }) => decodeURIComponent(locations[0].physicalLocation.artifactLocation.uri)).sort(),
      [`${DIRS[4]}/main.tf`, `${DIRS[3]}/main.tf`, `${DIRS[3]}2/\x1b.tf`],
    );
    const { reason } = (await apply('--dry-run')).sites.find(({ status }) => status === 'skipped');
    assert.is(constantValue(parseExpression(/".*"/.exec(reason)[0])).value, key);
  });
});

test('git apply of the diff gives what a write does, whatever the paths and line endings', async () => {
  const code = BACKEND + listed('["a", "é"]');
  const texts = [code, code.replaceAll('\n', '\r\n'), `\uFEFF${code}`, code.trimEnd(), `# \x1b\r \f\n${code}`];
  const files = Object.fromEntries(DIRS.map((dir, i) => [`${dir}/a b.tf`, texts[i]]));
  await within(files, async (patched) => {
    const input = (await cli('apply count-to-for-each --dry-run')).stdout;
    execFileSync('git', ['-c', 'core.autocrlf=false', 'apply', '--whitespace=nowarn'], { input });
    await within(files, async (written) => {
      assert.is((await apply()).files.length, 2 * DIRS.length);
      assert.equal(contentsOf(patched), contentsOf(written));
    });
  });
});

test.run();
