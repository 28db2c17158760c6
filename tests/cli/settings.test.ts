import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { BUILT_INS } from '../../src/cli/built-ins.js';
import { apply } from '../../src/cli/commands/apply.js';
import { check } from '../../src/cli/commands/check.js';
import { verify } from '../../src/cli/commands/verify.js';
import { openWorkspace } from '../../src/index.js';
import { SETTINGS, TYPED_ONLY } from '../../src/workspace/settings-file.js';
import { countToForEach } from '../../transforms/index.js';
import { COUNTED, cli, within } from './running.js';

const FILE = '.tf-codemod.hcl';
const BACKEND = 'terraform {\n  backend "local" {}\n}\n';

const ROOTS = {
  '.git/HEAD': '',
  'infra/a/main.tf': BACKEND + COUNTED,
  'infra/a/prod.tfvars': 'names = ["p", "q"]\n',
  'infra/a/other.tfvars': 'names = ["q", "p"]\n',
  'infra/b/main.tf': BACKEND + COUNTED,
  'infra/b/terraform.tfvars': 'names = ["x"]\n',
};

/** The folder of each site that `check` finds, with its refusal. */
async function found(line) {
  const { stdout, stderr } = await cli(`check ${line} --json`);
  assert.is(stderr, '');
  return JSON.parse(stdout).sites.map(({ file, code }) => [file.replace(/\/?main.tf/, ''), code].join(' ').trim());
}

test('each flag is either a setting, or is kept out with a reason', async () => {
  const lists = [check.flags([]), verify.flags([]), ...[...BUILT_INS.keys()].map((name) => apply.flags([name]))];
  for (const flags of lists) {
    for (const [flag, { type }] of await flags) {
      const name = flag.replaceAll('-', '_');
      if (TYPED_ONLY.has(name)) continue;
      assert.match(SETTINGS.get(name) ?? '', { boolean: /switch/, string: /text$/, array: /texts|assign/ }[type], name);
    }
  }
});

test('paths are from the folder of the file, also with CRLF and a byte order mark', () =>
  within(
    { ...ROOTS, [FILE]: '\uFEFFenv = [\r\n  "infra/a=infra/a/prod.tfvars",\r\n]\r\nexclude = ["infra/b"]\r\n' },
    async () => {
      assert.equal(await found('.'), ['infra/a']);
      assert.equal(await found('infra/b'), []);
      process.chdir('infra');
      assert.equal(await found('.'), ['a']);
      const { files } = await (await openWorkspace('a')).migrate([countToForEach]);
      assert.match(files.find(({ path }) => path === 'a/moved.tf').text, /each\[0\]\n.*each\["p"\]/);
    },
  ));

test('a path of the file is never taken from the working directory or the given folder', () =>
  within({ ...ROOTS, [FILE]: 'exclude = ["b/**"]\nonly = ["a:terraform_data.each", "infra/b:*"]\n' }, async () => {
    process.chdir('infra');
    assert.equal(await found('.'), ['b']);
  }));

test('only the nearest file counts', () =>
  within({ ...ROOTS, [FILE]: 'exclude = ["*.tf"]\n', [`infra/${FILE}`]: 'exclude = ["a"]\n' }, async () => {
    assert.equal(await found('.'), []);
    assert.equal(await found('infra'), ['infra/b']);
  }));

test('a typed flag or a given option wins', () =>
  within({ ...ROOTS, [FILE]: 'exclude = ["infra/b"]\nundeployed = true\nformat = "sarif"\n' }, async () => {
    assert.equal(await found('. --exclude infra/a'), ['infra/b']);
    assert.equal(await found('.'), ['infra/a']);
    assert.match((await found('. --no-undeployed'))[0], /^infra\/a \w/);
    assert.match((await cli('check')).stdout, '"runs"');
    assert.is((await cli('apply count-to-for-each --publish --dry-run')).status, 1);
    const { sites } = await (await openWorkspace('.', { exclude: [], undeployed: undefined })).check([countToForEach]);
    assert.equal(
      sites.map(({ status }) => status),
      ['rewritten', 'rewritten'],
    );
  }));

test("a typed variable file is layered over the file's variables", () =>
  within({ ...ROOTS, [FILE]: 'var = { names = "[\\"v\\"]" }\nenv = "infra/a="\n' }, async () => {
    assert.match((await cli('apply count-to-for-each infra/a --dry-run')).stdout, 'each["v"]');
    const { stdout } = await cli('apply count-to-for-each infra/a --dry-run --var-file infra/a/prod.tfvars');
    assert.match(stdout, 'each["p"]');
  }));

test('a transform takes its options from the file, unless it was given them', async () => {
  const code = COUNTED.replace('list(string)', 'list(object({ a = string, b = string }))');
  const workspace = await openWorkspace({
    'main.tf': code,
    'terraform.tfvars': 'names = [{ a = "one", b = "two" }]\n',
    [FILE]: 'key = ["terraform_data.each=b"]\n',
  });
  assert.match((await workspace.migrate([countToForEach])).diff(), 'each["two"]');
  assert.match((await workspace.migrate([countToForEach({ key: 'terraform_data.each=a' })])).diff(), 'each["one"]');
});

for (const setting of [
  'env = ["infra/a=infra/a/prod.tfvars"]',
  'env = ["infra/a/prod.tfvars"]',
  'var_file = ["infra/a/prod.tfvars"]',
  'exclude = ["infra/a/**"]',
])
  test(`${setting} leaves another root as it is`, () =>
    within({ ...ROOTS, [FILE]: setting }, async () => {
      const { status, stdout } = await cli('apply count-to-for-each infra/b --dry-run');
      assert.is(status, 0);
      assert.match(stdout, 'each["x"]');
    }));

for (const setting of [
  'env = ["infra/gone=prod.tfvars"]',
  'env = ["infra/a/gone.tfvars"]',
  'var_file = ["infra/a/gone.tfvars"]',
  'state = ["infra/a=gone.tfstate"]',
  'state = ["infra/a/gone.tfstate"]',
  'root = ["infra/gone"]',
  'module = ["acme/vpc/aws=vendor/gone"]',
  'key = ["infra/a:terraform_data.gone=name"]',
  'key = ["terraform_data.gone=name"]',
  'only = ["infra/b:*", "infra/a:terraform_data.gone"]',
])
  test(`${setting} fails a run on the whole tree, and not one on another part`, () =>
    within({ ...ROOTS, [FILE]: setting }, async () => {
      assert.equal(await found('infra/b'), ['infra/b']);
      const { status, stderr } = await cli('check');
      assert.is(status, 2);
      assert.match(stderr, /^error: \.tf-codemod\.hcl:1:\d+: /);
    }));

test('if only names nothing in the given folder, nothing is rewritten there', () =>
  within({ ...ROOTS, [FILE]: 'only = ["infra/a:terraform_data.each"]' }, async () => {
    const { status, stdout } = await cli('apply count-to-for-each infra/b --dry-run');
    assert.equal([status, stdout], [0, '']);
  }));

test('the entry of a root outside counts for the module that it calls', () =>
  within(
    {
      '.git/HEAD': '',
      'live/main.tf': `${BACKEND}variable "names" {}\nmodule "m" {\n  source = "../modules/m"\n  names  = var.names\n}\n`,
      'vars/p.tfvars': 'names = ["p"]\n',
      'modules/m/main.tf': COUNTED,
      [FILE]: 'all_callers_here = true\nenv = ["live=vars/p.tfvars"]\n',
    },
    async () => {
      const { stderr } = await cli('apply count-to-for-each modules/m --dry-run');
      assert.match(stderr, /needs a change in live|-var-file=\.\.\/vars\/p\.tfvars/);
    },
  ));

for (const [setting, message] of [
  ['\ntrust_default = true', ':2:1: There is no setting trust_default. Did you mean trust_defaults?'],
  ['var-file = "x"', 'Did you mean var_file?'],
  ['no_pin = true', 'Did you mean pin = false?'],
  ['constructor = true', 'There is no setting constructor.'],
  ['__proto__ = true', 'There is no setting __proto__.'],
  ['undeployed = "yes"', ':1:14: undeployed takes true or false.'],
  ['exclude = ["a", 1]', ':1:17: exclude takes a list of strings.'],
  ['exclude = [file("x")]', 'Nothing in this file is evaluated'],
  ['schema = "${path.root}/x"', 'Nothing in this file is evaluated'],
  ['terraform = "./x.sh"', 'it names a program to run, and a pull request can edit this file'],
  ['pull_state = true', 'Give --pull-state to the command.'],
  ['verify = true', 'Give --verify to the command.'],
  ['update_baseline = true', 'makes check write'],
  ['transform = ["./rule.js"]', 'a file of your own is code to run'],
  ['transform = ["count-to-foreach"]', ':1:14: There is no transform count-to-foreach. Did you mean'],
  ['format = "serif"', 'Did you mean sarif?'],
  ['check {}', 'holds no blocks'],
  ['pin = true\npin = false', ':2:1: '],
  ['exclude = [', ':1:'],
])
  test(`${setting} is an error with its place`, () =>
    within({ ...ROOTS, [FILE]: setting }, async () => {
      for (const line of ['check', 'apply count-to-for-each infra', 'clean']) {
        const { status, stderr } = await cli(line);
        assert.is(status, 2);
        assert.match(stderr, /^error: \.tf-codemod\.hcl:\d+:\d+: .*\n$/);
        assert.ok(stderr.includes(message), stderr);
      }
    }));

test('a file that cannot be read is not absent', () =>
  within(ROOTS, async () => {
    symlinkSync('gone', FILE);
    assert.is((await cli('check infra')).status, 2);
  }));

test('each command takes the flags that it has', () =>
  within(
    {
      ...ROOTS,
      [FILE]: 'transform = ["split-inline-routes"]\nallow_update = ["tags"]\ndry_run = true\nformat = "github"\n',
    },
    async () => {
      assert.equal(await found('.'), []);
      assert.equal(await found('--transform count-to-for-each infra/b'), ['infra/b']);
      const { status, stderr } = await cli('apply count-to-for-each infra/b');
      assert.is(status, 0);
      assert.match(stderr, 'Run again with --no-dry-run');
      assert.match(stderr, 'tf-codemod verify - --allow-update tags');
      await cli('apply count-to-for-each infra/b --no-dry-run');
      assert.match(readFileSync('infra/b/main.tf', 'utf8'), 'for_each');
    },
  ));

test('the baseline may come from the file, but cannot lie outside the repository', () =>
  within({ ...ROOTS, [FILE]: 'baseline = "known.json"\n' }, async (folder) => {
    process.chdir('infra');
    assert.is((await cli('check --update-baseline')).status, 0);
    assert.match(readFileSync('../known.json', 'utf8'), 'infra/a');
    assert.equal(await found('b'), []);
    assert.equal((await (await openWorkspace('a')).check([countToForEach])).sites, []);
    symlinkSync(dirname(folder), '../up');
    for (const path of ['../known.json', 'up/known.json', '.git/config']) {
      writeFileSync(`../${FILE}`, `baseline = "${path}"\n`);
      const { status, stderr } = await cli('check --update-baseline');
      assert.is(status, 2);
      assert.match(stderr, ':1:12: baseline must name a file of the repository');
    }
  }));

test('moves passes over undeployed, which it does not take', async () => {
  const plan = JSON.stringify({ format_version: '1.2', planned_values: {}, configuration: {}, resource_changes: [] });
  const outcome = async (files, options) =>
    (await openWorkspace({ 'main.tf': BACKEND, ...files }, options)).moves(plan).then(
      ({ sites }) => sites,
      ({ message }) => message,
    );
  assert.match(await outcome({}, { undeployed: true }), 'takes no --undeployed');
  assert.equal(await outcome({ [FILE]: 'undeployed = true' }, {}), []);
});

test("the next steps have the file's variables, but for a secret one", () =>
  within(
    {
      'main.tf': `${BACKEND}${COUNTED}variable "pw" {\n  sensitive = true\n}\n`,
      [FILE]: 'var = { pw = "hunter2", names = "[\\"a\\"]" }\n',
    },
    async () => {
      const { stdout } = await cli('apply count-to-for-each --format markdown');
      assert.match(stdout, `-var=pw="\${TF_VAR_pw?}" -var='names=["a"]'`);
      assert.not.match(stdout, 'hunter2');
    },
  ));

test('a write stops if the file changes, or if a nearer one appears', async () => {
  for (const path of [FILE, `infra/${FILE}`]) {
    await within({ ...ROOTS, [FILE]: 'pin = true\n' }, async () => {
      const migration = await (await openWorkspace('infra/b')).migrate([countToForEach]);
      writeFileSync(path, 'exclude = ["b"]\n');
      assert.match(
        await migration.write().then(String, ({ message }) => message),
        /\.tf-codemod\.hcl has (chang|appear)/,
      );
    });
  }
});

test('a function of one file is not given the file', async () => {
  const workspace = await openWorkspace({ 'a.hcl': 'a = 1\n', [FILE]: 'extensions = ["hcl"]\n' });
  const { files, problems } = await workspace.migrate([({ source }) => `${source}# seen\n`]);
  assert.equal([files.map(({ path }) => path), problems], [['a.hcl'], []]);
});

test('a flag that is named like a property of every object is unknown like any other', async () => {
  const commands = [
    'check',
    'apply count-to-for-each',
    'verify',
    'upgrade',
    'moves',
    'clean',
    'undo',
    'list',
    'completion',
  ];
  for (const name of [...Object.getOwnPropertyNames(Object.prototype), '$0']) {
    for (const command of commands) {
      for (const flag of [`--${name}`, `--${name}=1`, `--no-${name}`, `-${name} x`]) {
        const { status, stderr } = await cli(`${command} ${flag}`);
        assert.is(status, 2);
        assert.ok(stderr.startsWith(`error: ${command} has no flag --${name}.`), stderr);
      }
    }
  }
});

test.run();
