import { readFileSync } from 'node:fs';
import { split } from 'shlex';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { code, prose } from '../../src/cli/reporters/markdown-text.js';
import { COUNTED, cli, PROVIDER, TABLE, within } from './running.js';

const BACKEND = 'terraform {\n  backend "local" {}\n}\n';

const tables = (count) => Array.from({ length: count }, (_, index) => TABLE.replace('public', `t${index}`)).join('\n');
const counted = (name) => COUNTED.slice(COUNTED.indexOf('resource')).replace('each', name);
const occurrences = (text, part) => text.split(part).length - 1;
const commandIn = (text) => /^ +tf-codemod (.*)$/m.exec(text)?.[1];

test('sites with one cause stand under it, and the printed command goes on', () =>
  within({ 'my lib/main.tf': tables(3) }, async () => {
    const { status, stdout } = await cli(['apply', 'split-inline-routes', 'my lib', '--exclude=-x*']);
    assert.is(status, 1);
    assert.match(stdout, /^3 sites skipped \(unseen-callers\)\n/);
    assert.equal([occurrences(stdout, 'hint:'), occurrences(stdout, '-->')], [1, 1]);
    for (const line of [1, 10, 19]) assert.match(stdout, `\n  my lib/main.tf:${line}: aws_route_table.t`);
    assert.is(commandIn(stdout), "apply split-inline-routes 'my lib' --exclude='-x*' --root 'my lib'");
    const again = await cli(split(commandIn(stdout)));
    assert.is(again.status, 0);
    assert.match(again.stdout, 'Rewrote 3 sites');
  }));

test('a single refusal has no group and no command, and the report has its flag', () =>
  within({ 'lib/main.tf': TABLE }, async () => {
    const { stdout } = await cli('apply split-inline-routes');
    assert.match(stdout, /^lib\/main.tf:1: aws_route_table.public skipped \(unseen-callers\)\n/);
    assert.is(commandIn(stdout), undefined);
    assert.equal(JSON.parse((await cli('check --json')).stdout).sites[0].flag, { name: 'root', value: 'lib' });
  }));

test('the command keeps the entries of the settings file that its flag would replace', () =>
  within({ 'x/a/main.tf': TABLE, 'x/b/main.tf': tables(2), '.tf-codemod.hcl': 'root = ["x/a"]\n' }, async () => {
    process.chdir('x');
    const { stdout } = await cli('check');
    assert.is(commandIn(stdout), 'check --root a --root b');
    assert.match((await cli(commandIn(stdout))).stdout, 'Found 3 sites, of which 3 can be rewritten.');
  }));

test('the command turns a flag on that was turned off', () =>
  within({ 'main.tf': `${BACKEND}${COUNTED}\n${counted('other')}` }, async () => {
    const { stdout } = await cli('check --no-pull-state');
    assert.is(commandIn(stdout), 'check --pull-state');
  }));

test('a library that only its examples call is offered --publish, by check and by apply', () =>
  within(
    { 'main.tf': tables(2), 'examples/one/main.tf': `${PROVIDER}module "m" {\n  source = "../.."\n}\n` },
    async () => {
      assert.is(commandIn((await cli('check')).stdout), 'check --publish');
      const checked = await cli('check --publish');
      assert.match(checked.stdout, 'Found 2 sites, of which 2 can be rewritten.');
      assert.is(commandIn(checked.stdout), 'apply split-inline-routes --publish --dry-run');
      const command = commandIn((await cli('apply split-inline-routes')).stdout);
      assert.is(command, 'apply split-inline-routes --publish');
      assert.is((await cli(command)).status, 0);
    },
  ));

test('where no record can serve the callers, the command has --undeployed, unless --publish is typed', () => {
  const keyed = (name) =>
    `resource "terraform_data" "${name}" {\n  for_each = toset(terraform_data.a[*].id)\n  input    = each.value\n}\n`;
  const files = {
    'main.tf': `resource "terraform_data" "a" {\n  count = 2\n}\n${keyed('b')}${keyed('c')}`,
    'examples/one/main.tf': `${BACKEND}module "m" {\n  source = "../.."\n}\n`,
  };
  return within(files, async () => {
    assert.not.match(commandIn((await cli('apply stable-for-each-keys --publish')).stdout) ?? '', '--undeployed');
    const command = commandIn((await cli('apply stable-for-each-keys')).stdout);
    assert.is(command, 'apply stable-for-each-keys --undeployed');
    assert.is((await cli(command)).status, 0);
  });
});

test('the command with --only names one block, and not its namesakes', () => {
  const root = `${PROVIDER}${TABLE}output "all" {\n  value = aws_route_table.public\n}\n`;
  return within({ 'a/main.tf': root, 'b/main.tf': root }, async () => {
    const command = commandIn((await cli('apply split-inline-routes')).stdout);
    assert.is(command, 'apply split-inline-routes --only a:aws_route_table.public');
    assert.match((await cli(command)).stdout, 'Rewrote 1 site');
    assert.is(readFileSync('b/main.tf', 'utf8'), root);
  });
});

test('a very long check is an overview', () => {
  const roots = Array.from({ length: 25 }, (_, index) => [`live${index}/main.tf`, PROVIDER + tables(8)]);
  const libraries = Array.from({ length: 7 }, (_, index) => [`lib${index}/main.tf`, tables(index + 4)]);
  return within(Object.fromEntries([...roots, ...libraries]), async () => {
    const { status, stdout } = await cli('check');
    assert.is(status, 1);
    assert.match(stdout, /^lib6: 10 sites, of which 0 can be rewritten\n/);
    for (const rest of ['12 more folders', '2 more causes', '7 more sites']) assert.match(stdout, `And ${rest}.`);
    assert.is(commandIn(stdout), 'check --root lib6');
    assert.match(stdout, 'Found 249 sites, of which 200 can be rewritten.');
    assert.ok(stdout.split('\n').length < 110);
  });
});

test('--no-since and --no-baseline turn those settings off', () =>
  within({ 'main.tf': PROVIDER + TABLE, '.tf-codemod.hcl': 'since = "main"\nbaseline = "known.json"\n' }, async () => {
    assert.is((await cli('check --no-since --update-baseline')).status, 0);
    assert.is((await cli('check --no-since')).status, 0);
    assert.is((await cli('check --no-since --no-baseline')).status, 1);
  }));

test('a printed command has no value that may be secret', () =>
  within(
    {
      'live/main.tf': `${PROVIDER}variable "pw" {\n  sensitive = true\n}\nvariable "zone" {}\n${TABLE}`,
      'lib/main.tf': tables(2),
      'vendor/main.tf': '',
    },
    async () => {
      const flags = '--var pw=hunter2 --var zone=a --module git::https://me:hunter2@example.com/m.git=vendor';
      for (const format of ['text', 'markdown']) {
        const { stdout } = await cli(`check ${flags} --format ${format}`);
        assert.not.match(stdout, 'hunter2');
        assert.match(
          stdout,
          'apply split-inline-routes --module "${MODULE?}" --var pw="${TF_VAR_pw?}" --var zone=a --dry-run',
        );
      }
    },
  ));

test('a note that several sites have is printed once, and a long check leaves the notes out', async () => {
  const root = (count) => ({
    'main.tf': [COUNTED, ...Array.from({ length: count - 1 }, (_, index) => counted(`r${index}`))].join('\n'),
    'terraform.tfvars': 'names = ["a"]\n',
  });
  await within(root(3), async () => {
    const { stdout } = await cli('check');
    assert.is(occurrences(stdout, 'can be rewritten [1]\n'), 3);
    assert.match(stdout, /\n\[1\] note: The keys are those of var\.names.* \(3 sites\)\n/);
  });
  await within(root(51), async () => {
    const { stdout } = await cli('check');
    assert.not.match(stdout, 'note:');
    assert.match(stdout, 'Left out 1 note,');
    assert.match(stdout, '  count-to-for-each: 51 sites\n');
  });
});

test('a description counts the objects that each plan moves, in each instance of a module', () =>
  within(
    {
      'main.tf': `${BACKEND}variable "names" {}\nmodule "m" {\n  source   = "./m"\n  for_each = toset(["x", "y"])\n  names    = var.names\n}\n`,
      'm/main.tf': `${COUNTED}\nresource "terraform_data" "still" {}\n`,
      'dev.tfvars': 'names = ["a"]\n',
      'prod.tfvars': 'names = ["a", "b", "c"]\n',
    },
    async () => {
      const rows = async (line) =>
        (await cli(`apply ${line} --format markdown`)).stdout.match(/(?<=(dev|prod)[^|]*\| )\d.*(?= \|$)/gm);
      assert.equal(await rows('count-to-for-each --dry-run --state-commands'), ['0 | 0 | 0', '0 | 0 | 0']);
      assert.equal(await rows('rename --from module.m --to n --dry-run'), ['4 | 0 | 0', '8 | 0 | 0']);
      assert.not.match(readFileSync('m/main.tf', 'utf8'), 'for_each');
      assert.equal(await rows('rename --from terraform_data.each --to other'), ['2 | 0 | 0', '6 | 0 | 0']);
      assert.match(readFileSync('m/main.tf', 'utf8'), '"other"');
    },
  ));

test('a description counts imports, and says what was skipped and what follows', () =>
  within({ 'live/main.tf': PROVIDER + tables(2), 'lib/main.tf': tables(2) }, async () => {
    const { status, stdout, stderr } = await cli('apply split-inline-routes --dry-run --format markdown');
    assert.equal([status, stderr], [1, '']);
    assert.match(stdout, '| `live` | 0 | 2 | 0 |');
    assert.match(stdout, '- `lib/main.tf:10` `aws_route_table.t1`');
    assert.match(stdout, '```sh\ntf-codemod apply split-inline-routes --dry-run --format markdown --root lib\n```');
    assert.match(stdout, /## Next steps[^]*\(cd live && [^]*`tf-codemod undo COMMIT`/);
    assert.not.match(stdout, 'diff --git');
  }));

test('a description counts the objects that a plan may create', () =>
  within(
    {
      'main.tf': `${PROVIDER}resource "aws_network_interface" "nat" {}
resource "aws_route" "out" {
  count                  = 2
  route_table_id         = "rtb-\${count.index}"
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_network_interface.nat.id
}
`,
    },
    async () => assert.match((await cli('apply fix-perpetual-diffs --format markdown')).stdout, '| 0 | 0 | 2 |\n'),
  ));

test('a description neither guesses a count, nor vouches for a transform that makes no promise', () =>
  within({ 'main.tf': BACKEND + COUNTED, 'rule.js': 'export default ({ source }) => `${source}# x\\n`;' }, async () => {
    const renamed = await cli('apply rename --from terraform_data.each --to other --dry-run --format markdown');
    assert.match(renamed.stdout, '| not counted | 0 | 0 |');
    assert.not.match(renamed.stdout, 'no promise');
    assert.match((await cli('apply rule.js --dry-run --format markdown')).stdout, '`rule` makes no promise');
  }));

test("users' text stays text in Markdown", async () => {
  assert.is(code('a`b``c'), '```a`b``c```');
  assert.is(code('`a'), '`` `a ``');
  assert.is(prose('Ask @team, see #12 or <b>this</b>.'), 'Ask `@team`, see `#12` or `<b>this</b>`.');
  assert.is(
    prose('Run `a b`, not `c or www.example.com :tada: x\ny'),
    'Run `a b`, not `` `c `` or `www.example.com` `:tada`: `x\\ny`',
  );
  assert.is(prose('- [a](b) *c*'), '`-` `[a](b)` `*c*`');
  await within({ 'a|b `@me <i>/main.tf': PROVIDER + TABLE }, async () => {
    const { stdout } = await cli('check --format markdown');
    assert.match(
      stdout,
      '\n| ``a\\|b `@me <i>/main.tf:4`` | `aws_route_table.public` | `split-inline-routes` | Yes |\n',
    );
  });
});

test('a long report is cut to what GitHub takes, and keeps its end', () =>
  within({ [`${'long'.repeat(50)}/main.tf`]: tables(400) }, async () => {
    const { stdout } = await cli('check --format markdown');
    assert.ok(stdout.length < 65_536 && stdout.length > 40_000, `${stdout.length}`);
    assert.match(stdout, /And \d+ more\./);
    assert.is(occurrences(stdout, '<details>'), occurrences(stdout, '</details>'));
    assert.match(stdout, /--root (long)+\n```\n$/);
  }));

test('each command that writes takes --format', () =>
  within({ 'main.tf': PROVIDER }, async () => {
    assert.is((await cli('clean --format markdown')).stdout, 'There is nothing to clean in this folder.\n');
    assert.equal(JSON.parse((await cli('upgrade --format json')).stdout).sites, []);
    assert.match((await cli('clean --json --format markdown')).stderr, 'not both');
  }));

test.run();
