import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { cli, PROVIDER, within } from '../cli/running.js';
import { type Tree, treesOf } from './planted-secrets.js';
import { counted } from './reports.js';

const TRANSFORMS = [
  'merge-provider-copies',
  'accepter-data-source',
  'fix-perpetual-diffs',
  'split-inline-routes',
  'stable-block-order',
  'stable-for-each-keys',
  'count-to-for-each',
];
const REFACTORINGS = [
  'rename --from terraform_data.counted --to renamed',
  'move-to-module --from terraform_data.renamed --to module.extracted',
];
const MODES = [[], ['--state-commands']];
const CHECKS = ['text', 'json', 'sarif', 'github'].map((format) => ['check', '--format', format]);
/** Each mode writes with one format of report, and has a dry run with the other. */
const applying = (mode: string[]) =>
  [...TRANSFORMS, ...REFACTORINGS].flatMap((words) =>
    (mode.length > 0 ? [['--dry-run', '--json'], []] : [['--dry-run'], ['--json']]).map((flags) => [
      'apply',
      ...words.split(' '),
      ...flags,
    ]),
  );

const PLACES = Object.keys(treesOf('', true));
const VALUES = fc.sample(fc.stringMatching(/^[a-z]{5}[A-Z][0-9]{3}[a-z]{3,12}$/), { seed: 13, numRuns: PLACES.length });

function filesHere(): [path: string, text: string][] {
  return readdirSync('.', { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name).replaceAll('\\', '/'))
    .map((path) => [path, readFileSync(path, 'utf8')]);
}

/** Runs the commands in turn. Gives each line that they print or write with the value in it, in whatever case. */
async function sightings({ files, flags = [], env = {} }: Tree, value: string, commands: string[][], mode: string[]) {
  const linesIn = (text = '') => text.split('\n').filter((line) => line.toLowerCase().includes(value.toLowerCase()));
  const found: string[] = [];
  await within(files, async () => {
    for (const command of commands) {
      const args = [...command, ...mode, ...flags];
      const { status, stdout, stderr } = await cli(args, { isTTY: true, env: { NO_COLOR: '1', TERM: 'dumb', ...env } });
      assert.ok(status < 2, `${args.join(' ')}: ${stderr}`);
      found.push(...linesIn(stdout + stderr).map((line) => `${command.join(' ')} ${mode}: ${line}`));
    }
    for (const [path, text] of filesHere())
      found.push(
        ...linesIn(text)
          .slice(linesIn(files[path]).length)
          .map((line) => `${path}: ${line}`),
      );
  });
  return found;
}

for (const [i, place] of PLACES.entries()) {
  const value = VALUES[i];

  test(`a secret from ${place} is in nothing that is printed or written`, async () => {
    const tree = treesOf(value, true)[place];
    for (const mode of MODES) assert.equal(await sightings(tree, value, [...CHECKS, ...applying(mode)], mode), []);
  });

  test(`a value from ${place} that nothing marks is written`, async () => {
    const found = await sightings(treesOf(value, false)[place], value, [['apply', 'count-to-for-each']], MODES[1]);
    assert.match(found.join('\n'), /tf-codemod-state-\w+\.sh: +move /);
    assert.match(found.join('\n'), /_pins += /);
  });
}

test('each transform has a site in those trees, and rewrites it where the secret is in an unrelated argument', async () => {
  const [value, secret] = VALUES;
  const { files } = treesOf(value, false)['terraform.tfvars'];
  const unrelated = {
    ...files,
    'app/sites.tf': files['app/sites.tf']
      .replace('"alias/${local.planted}"', 'aws_kms_alias.key.arn')
      .replace(/^resource "terraform_data" .*\n/gm, '$&  triggers_replace = var.secret\n')
      .replace(/^resource "aws_.*\n/gm, '$&  tags = { Secret = var.secret }\n'),
    'app/secret.tf': 'variable "secret" {\n  sensitive = true\n}\n\nresource "aws_kms_alias" "key" {}\n',
    'app/secret.auto.tfvars': `secret = "${secret}"\n`,
  };
  await within(unrelated, async () => {
    for (const name of TRANSFORMS) {
      for (const mode of MODES) {
        const { stdout } = await cli(['apply', name, '--dry-run', '--json', ...mode]);
        const outcomes = JSON.parse(stdout).sites.map(({ status, reason }) => reason ?? status);
        assert.equal([...new Set(outcomes)], ['rewritten'], `${name} ${mode}`);
        assert.not.match(stdout, secret);
      }
    }
  });
});

test('a diff leaves a secret out of its context, and still applies', async () => {
  const [value, secret] = VALUES;
  const treeOf = (isMarked: boolean) => {
    const { files } = treesOf(value, false)['terraform.tfvars'];
    const declared = (name: string, more = '') => `variable "${name}" {\n  sensitive = ${isMarked}\n${more}}\n`;
    const sites = files['app/sites.tf'].replace('= "east"', '= var.home');
    return {
      ...files,
      'app/sites.tf': `${sites}${declared('above')}${declared('below')}`,
      'app/home.tf': `${declared('near', `  default   = "${secret}"\n`)}variable "home" {}\n`,
      'app/home.auto.tfvars': `above = "${secret}"\nhome  = "east"\nbelow = <<END\n${secret}\nEND\n`,
    };
  };
  await within(treeOf(false), async () => {
    const { stdout } = await cli('apply merge-provider-copies --dry-run');
    assert.is(stdout.split(secret).length - 1, 3);
  });
  await within(treeOf(true), async () => {
    const { stdout, stderr } = await cli('apply merge-provider-copies --dry-run');
    assert.not.match(stdout + stderr, secret);
    assert.match(stderr, 'git apply --unidiff-zero');
    execFileSync('git', ['apply', '--unidiff-zero'], { input: stdout });
    assert.is(readFileSync('app/home.auto.tfvars', 'utf8'), `above = "${secret}"\nbelow = <<END\n${secret}\nEND\n`);
  });
});

test('a secret that is typed into the code is in no code frame, and in no context of a diff', async () => {
  const typed = (secret: string, isMarked: boolean) => ({
    'an argument': `  ${isMarked ? 'password' : 'title'} = "${secret}"`,
    'a call': `  title = ${isMarked ? 'sensitive' : 'lower'}("${secret}")`,
  });
  const treeOf = (line: string) => ({
    'main.tf': `${PROVIDER}
resource "aws_db_instance" "rewritten" {
  count = length(local.names)

${line}

  identifier = local.names[count.index]
}

locals {
  names = ["a", "b"]
}
`,
  });
  // One is too short to be known by its text alone.
  for (const secret of [VALUES[0], 'Zq7']) {
    for (const isMarked of [true, false]) {
      for (const [place, line] of Object.entries(typed(secret, isMarked))) {
        const found = await sightings(
          { files: treeOf(line) },
          secret,
          [['apply', 'count-to-for-each', '--dry-run']],
          [],
        );
        assert.is(found.length, isMarked ? 0 : 1, place);
      }
      const list = `[${typed(secret, isMarked)['a call'].split(' = ')[1]}, "twice", "twice"]`;
      const files = { 'main.tf': `${PROVIDER}\n${counted(list)}` };
      assert.is((await sightings({ files }, secret, CHECKS, [])).length > 0, !isMarked);
    }
  }
});

test.run();
