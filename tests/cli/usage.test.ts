import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { BUILT_INS } from '../../src/cli/built-ins.js';
import { contentsOf } from '../host/folders.js';
import { cli, PROJECT, TREE, within } from './running.js';

const MISTAKES = {
  '': 'tf-codemod apply <transform> [dir]',
  aply: 'Did you mean apply?',
  constructor: 'There is no command constructor.',
  'split-inline-routes infra': 'Did you mean apply split-inline-routes?',
  '--dry-run apply split-inline-routes': 'The command comes before --dry-run',
  apply: 'apply needs a transform',
  'apply split-inline-route': 'Did you mean split-inline-routes?',
  'apply inline': 'Did you mean split-inline-routes?',
  'apply ./infra': 'The built-in ones are ',
  'apply absent.ts': 'There is no file absent.ts.',
  'apply --dryrun split-inline-routes infra': 'Did you mean --dry-run?',
  'apply split-inline-routes --dryrun infra': 'Did you mean --dry-run?',
  'apply split-inline-routes --dry': 'Did you mean --dry-run?',
  'apply split-inline-routes --dry-run=yes': '--dry-run takes no value',
  'apply split-inline-routes --key a.b=c': 'apply split-inline-routes has no flag --key.',
  'apply split-inline-routes infar/modules': 'Did you mean infra/modules?',
  'apply split-inline-routes infra/main.tf': 'is a file',
  'apply split-inline-routes infra other': 'Unexpected argument other.',
  'apply split-inline-routes infra --only aws_route_table.pubic': 'Did you mean aws_route_table.public?',
  'apply split-inline-routes infra --only': '--only needs a value',
  'apply split-inline-routes infra --only=': '--only needs a value',
  'apply split-inline-routes infra --only aws_route_table.public --only': '--only needs a value',
  'apply split-inline-routes infra --exclude --json': '--exclude needs a value',
  'apply split-inline-routes infra --terraform a --terraform b': 'only once',
  'apply split-inline-routes infra --var-file absent.tfvars': 'absent.tfvars',
  'check --format sarf': 'Did you mean sarif?',
  'check --format sarif --json': 'not both',
  'check --verify': 'check has no flag --verify.',
  'list count-to-foreach': 'Did you mean count-to-for-each?',
  verify: 'terraform show -json',
};

for (const [line, message] of Object.entries(MISTAKES)) {
  test(`"${line}" is bad usage`, () =>
    within(TREE, async (folder) => {
      const { status, stdout, stderr } = await cli(line);
      assert.equal([status, stdout], [2, '']);
      assert.match(stderr, message);
      assert.not.match(stderr, /^\s+at /m);
      assert.equal(contentsOf(folder), TREE);
    }));
}

test("help has a transform's own flags, and check has those of all", async () => {
  assert.match((await cli('apply count-to-for-each --help')).stdout, '--key');
  assert.not.match((await cli('apply -h')).stdout, '--key');
  assert.equal((await cli('help check')).stdout.match(/--(key|schema)\b/g)?.sort(), ['--key', '--schema']);
});

test('--version is that of the package', async () => {
  const { version } = JSON.parse(readFileSync(join(PROJECT, 'package.json'), 'utf8'));
  assert.is((await cli('--version')).stdout, `${version}\n`);
});

test('list names each transform, and prints its page', async () => {
  const { stdout } = await cli('list');
  assert.equal(stdout.match(/^\S+/gm), [...BUILT_INS.keys()]);
  for (const name of BUILT_INS.keys()) {
    const page = await cli(['list', name]);
    assert.ok(page.stdout.startsWith(`# ${name}\n`), name);
    assert.not.match(page.stdout, '<!--');
  }
});

test('completion offers commands, transforms, flags and choices, and leaves paths to the shell', async () => {
  assert.match((await cli('completion')).stdout, 'tf-codemod --get-yargs-completions');
  const offered = async (line) => (await cli(['--get-yargs-completions', 'tf-codemod', ...line.split(' ')])).stdout;
  assert.is(await offered('ch'), 'check\n');
  assert.is(await offered('apply --dry-run split-in'), 'split-inline-routes\n');
  assert.is(await offered('apply count-to-for-each . --k'), '--key\n');
  assert.is(await offered('check --format s'), 'sarif\n');
  assert.is(await offered('apply count-to-for-each '), '');
  assert.is(await offered('apply ./never-loaded.ts --dr'), '--dry-run\n');
});

test('the manual has every flag', async () => {
  const manual = readFileSync(join(PROJECT, 'docs/cli.md'), 'utf8');
  const help = (await cli('apply --help')).stdout + (await cli('check --help')).stdout;
  assert.equal(
    help.match(/(?<=^ {2})--[\w-]+/gm)?.filter((flag) => !new RegExp(`\`${flag}[\` ]`).test(manual)),
    [],
  );
});

test.run();
