import { existsSync, readFileSync, rmSync } from 'node:fs';
import { openWorkspace } from 'tf-codemod';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { COUNTED, cli, PROVIDER, TABLE, within } from '../cli/running.js';
import { BACKEND, call, codes, commit, counted, git, group, moved, put, report, stateOf, written } from './trees.js';

const UNDO = 'tf-codemod-undo.tf';
const read = (path) => readFileSync(path, 'utf8');
const short = (text: string) => text.replaceAll('terraform_data.', '');
const movesIn = (path) =>
  Array.from(read(path).matchAll(/from = (.*)\s+to += (.*)/g), ([, from, to]) => short(`${from} > ${to}`));
const stepsIn = (path) => short(read(path).replaceAll("'", '')).match(/(?<=^ {2})(move|forget) .*/gm);
const revert = (...args) => git('revert', '--no-commit', ...args);
const replaceIn = (path, old, text) => put({ [path]: read(path).replace(old, text) });

/** Commits the tree, runs the CLI, and gives the commit of the result. */
async function migrate(...lines: string[]) {
  commit();
  for (const line of lines) await report(`apply ${line}`, 0);
  return commit();
}

test('it needs the revert, writes the reverse once, and clean lets the migration be made again', () =>
  within({ 'main.tf': (BACKEND + counted('b', 'a')).replaceAll('\n', '\r\n') }, async () => {
    const migration = await migrate('count-to-for-each');
    assert.equal(codes(await report(`undo ${migration}`, 1)), ['not-reverted']);
    assert.is(git('status', '--porcelain'), '');

    revert(migration);
    assert.equal(written(await report('undo HEAD', 0)), [`created ${UNDO}`]);
    assert.equal(movesIn(UNDO), ['x["b"] > x[0]', 'x["a"] > x[1]']);
    assert.not.match(read(UNDO), /[^\r]\n/);
    assert.equal(await report('undo HEAD', 0), { sites: [], files: [], problems: [] });

    put({ 'terraform.tfstate': stateOf('terraform_data.x[0]', 'terraform_data.x[1]') });
    assert.match((await report('apply count-to-for-each', 1)).sites[0].hint, 'tf-codemod clean');
    assert.equal(written(await report('clean', 0)), [`deleted ${UNDO}`]);
    await report('apply count-to-for-each', 0);
  }));

test('the rules of a split group are forgotten, and a lookup that a revert by hand has left is taken out', () =>
  within({ 'main.tf': PROVIDER + group('web') + call('./app'), 'app/main.tf': group('app') }, async () => {
    const migration = await migrate('split-security-group-rules');
    git('checkout', `${migration}~`, '--', 'main.tf', 'app/main.tf');
    await report(`undo ${migration}`, 0);
    const forgotten = [UNDO, `app/${UNDO}`].map((path) => read(path).match(/(?<=from = aws_vpc_security_group_).*/g));
    assert.equal(forgotten, [['ingress_rule.web_ssh'], ['ingress_rule.app_ssh']]);
    assert.equal(['tf-codemod-imports.tf', 'app/tf-codemod-imports.tf'].filter(existsSync), []);
  }));

test('a description counts what goes back and what is forgotten, in each instance of a module', () =>
  within(
    {
      'main.tf': PROVIDER + BACKEND + counted('a') + call('./app', '  for_each = toset(["p", "q"])\n'),
      'app/main.tf': counted('a', 'b', 'c') + TABLE,
    },
    async () => {
      revert(await migrate('count-to-for-each', 'split-inline-routes'));
      assert.match((await cli('undo HEAD --format markdown')).stdout, '| 7 | 0 | 0 | 2 |\n');
    },
  ));

test('a name is only ever a name', () =>
  within({ 'main.tf': counted('a') }, async () => {
    assert.match((await cli('undo HEAD')).stderr, 'no git repository');
    commit();
    for (const name of ['--output=x', '$(touch x)', 'HEAD\nHEAD', 'HEAD:main.tf', 'HEAD..HEAD']) {
      const { status, stderr } = await cli(['undo', '--', name]);
      assert.equal([status, /no commit/.test(stderr), existsSync('x')], [2, true, false], name);
    }
    assert.is((await cli('undo')).status, 2);
    assert.match(await (await openWorkspace({})).undo('HEAD').catch(String), 'made from strings');
  }));

test('a merge is undone, and blocks that a revert by hand has left are taken out', () =>
  within({ 'main.tf': BACKEND + counted('a') }, async () => {
    const start = commit();
    git('checkout', '-q', '-b', 'topic');
    await migrate('count-to-for-each', 'rename --from terraform_data.x --to y');
    git('checkout', '-q', '-');
    git('merge', '-q', '--no-ff', '--no-edit', 'topic');
    git('checkout', start, '--', 'main.tf');
    assert.equal(written(await report('undo HEAD', 0)), ['deleted moved.tf', `created ${UNDO}`]);
    assert.equal(movesIn(UNDO), ['x["a"] > x[0]', 'y > x']);
  }));

test('where an earlier block leads to the old address, the way back leads to its start', () =>
  within({ 'main.tf': BACKEND + counted('a'), 'moved.tf': moved('terraform_data.w', 'terraform_data.x') }, async () => {
    revert(await migrate('rename --from terraform_data.x --to y'));
    await report('undo HEAD', 0);
    assert.equal(movesIn(UNDO), ['y > w']);
    assert.equal((await report('undo HEAD', 0)).files, []);
  }));

test('moves inside a module that the revert takes away are reversed in its caller', () =>
  within({ 'main.tf': `${BACKEND}resource "terraform_data" "x" {\n}\n` }, async () => {
    const intoModule = 'move-to-module --from terraform_data.x --to module.m --source ./m';
    revert(await migrate(intoModule, 'rename --from m:terraform_data.x --to y'));
    await report('undo HEAD', 0);
    assert.equal(movesIn(UNDO).sort(), ['module.m.x > x', 'module.m.y > module.m.x']);
  }));

const root = (...names) => BACKEND + call('../modules/m', `  names  = ${JSON.stringify(names)}\n`);

test('positions follow the items that later commits added, and a later caller gets its own', () =>
  within({ 'a/main.tf': root('p', 'q'), 'modules/m/main.tf': COUNTED }, async () => {
    const migration = await migrate('count-to-for-each');
    commit({ 'a/main.tf': root('new', 'q'), 'b/main.tf': root('z') });
    revert(migration);
    await report(`undo ${migration}`, 0);
    assert.equal(movesIn(`a/${UNDO}`), [
      'module.m.each["q"] > module.m.each[1]',
      'module.m.each["new"] > module.m.each[0]',
    ]);
    assert.equal(movesIn(`b/${UNDO}`), ['module.m.each["z"] > module.m.each[0]']);
  }));

test('environments that have come to disagree get scripts', () =>
  within(
    { 'main.tf': BACKEND + COUNTED, 'dev.tfvars': 'names = ["a"]', 'prod.tfvars': 'names = ["a", "b"]' },
    async () => {
      const migration = await migrate('count-to-for-each');
      commit({ 'dev.tfvars': 'names = ["c", "a"]' });
      revert(migration);
      assert.equal(codes(await report(`undo ${migration}`, 1)), ['environments-disagree']);
      await report(`undo ${migration} --state-commands`, 0);
      assert.equal(stepsIn('tf-codemod-state-dev.sh').sort(), ['move each["a"] each[1]', 'move each["c"] each[0]']);
      assert.equal(stepsIn('tf-codemod-state-prod.sh').sort(), ['move each["a"] each[0]', 'move each["b"] each[1]']);
    },
  ));

test('a script is reversed by a script, which keeps its workspace or else asks', async () => {
  const files = {
    'main.tf': BACKEND + COUNTED,
    'dev.tfvars': 'names = ["a", "b"]',
    'prod.tfvars': 'names = ["b", "a"]',
  };
  for (const [flags, guard] of [
    ['--env @dev=dev.tfvars --env @prod=prod.tfvars', /^workspace=prod$/m],
    ['', /^is_ambiguous=yes$/m],
  ] as const) {
    await within(files, async () => {
      const migration = await migrate(`count-to-for-each --state-commands ${flags}`);
      git('checkout', `${migration}^`, '--', 'main.tf');
      rmSync('tf-codemod-state-dev.sh');
      assert.equal(written(await report('undo HEAD', 0)), [
        'created tf-codemod-state-dev.sh',
        'changed tf-codemod-state-prod.sh',
      ]);
      assert.equal(stepsIn('tf-codemod-state-prod.sh'), ['move each["a"] each[1]', 'move each["b"] each[0]']);
      assert.match(read('tf-codemod-state-prod.sh'), guard);
      assert.equal((await report('undo HEAD', 0)).files, []);
    });
  }
});

test('what was imported is forgotten in its own module, or by a script where Terraform is too old', async () => {
  await within({ 'main.tf': PROVIDER + call('./net'), 'net/main.tf': TABLE }, async () => {
    revert(await migrate('split-inline-routes'));
    const result = await report('undo HEAD', 0);
    assert.equal(written(result), [`created net/${UNDO}`]);
    assert.match(read(`net/${UNDO}`), /from = aws_route\.public_default\s+lifecycle \{\s+destroy = false/);
    assert.match(result.next.plans[0].command, 'verify - --allow-forget');
    put({ 'terraform.tfstate': stateOf('module.m.aws_route.public_default') });
    assert.equal(codes(await report('clean', 1)), ['not-applied']);
    put({ 'terraform.tfstate': stateOf('module.m.aws_route_table.public') });
    assert.equal(written(await report('clean', 0)), [`deleted net/${UNDO}`]);
  });
  await within({ 'main.tf': `terraform {\n  required_version = "~> 1.6.0"\n}\n${PROVIDER}${TABLE}` }, async () => {
    revert(await migrate('split-inline-routes'));
    assert.equal(codes(await report('undo HEAD', 1)), ['terraform-too-old']);
    await report('undo HEAD --state-commands', 0);
    assert.equal(stepsIn('tf-codemod-state-default.sh'), ['forget aws_route.public_default']);
  });
});

test('OpenTofu takes a removed block that destroys nothing only from 1.10', () =>
  within({ 'main.tf': `terraform {\n  required_version = "~> 1.9.0"\n}\n${PROVIDER}${TABLE}` }, async () => {
    revert(await migrate('split-inline-routes'));
    await report('undo HEAD --dry-run', 0);
    for (const [path, text] of [
      ['.opentofu-version', '1.9.1\n'],
      ['.terraform.lock.hcl', 'provider "registry.opentofu.org/hashicorp/aws" {}\n'],
    ]) {
      put({ [path]: text });
      assert.match((await report('undo HEAD', 1)).sites[0].reason, 'OpenTofu 1.10');
      rmSync(path);
    }
  }));

test('an undo file in another format is neither added to nor cleaned', () =>
  within({ 'main.tf': BACKEND + counted('a') }, async () => {
    revert(await migrate('count-to-for-each'));
    await report('undo HEAD', 0);
    const newer = read(UNDO).replace('format 1', 'format 2');
    put({ [UNDO]: newer, 'terraform.tfstate': stateOf('terraform_data.x[0]') });
    assert.match((await report('clean', 1)).sites[0].reason, 'Install a newer release');
    put({ [UNDO]: newer.slice(0, newer.indexOf('moved {')) });
    assert.equal(codes(await report('undo HEAD', 1)), ['unreadable-file']);
  }));

test('a unit with a remote module goes back from the keys that its state has', () => {
  const unit = (ref) => `terraform {\n  source = "git::https://example.com/m.git?ref=${ref}"\n}\n`;
  return within({ 'live/terragrunt.hcl': unit('v1'), 'v1/main.tf': counted('a') }, async () => {
    commit();
    const move = moved('terraform_data.x[0]', 'terraform_data.x["a"]');
    revert(commit({ 'live/terragrunt.hcl': unit('v2'), 'live/moved-2.tf': move }));
    put({ 'live.tfstate': stateOf('terraform_data.x["a"]') });
    await report('undo HEAD live --state live=live.tfstate --module git::https://example.com/m.git=v1', 0);
    assert.equal(movesIn('live/tf-codemod-undo-unit.tf'), ['x["a"] > x[0]']);
  });
});

test("a unit's way back has a name that no file of its module has", () => {
  const unit = 'terraform {\n  source = "../modules/m"\n}\n\ninputs = {\n  names = ["a"]\n}\n';
  return within({ 'live/terragrunt.hcl': unit, 'modules/m/main.tf': COUNTED }, async () => {
    revert(await migrate('count-to-for-each', 'rename --from modules/m:terraform_data.each --to y'));
    await report('undo HEAD', 0);
    assert.equal(movesIn('live/tf-codemod-undo-unit.tf'), ['each["a"] > each[0]']);
    assert.equal(movesIn(`modules/m/${UNDO}`), ['y > each']);
  });
});

test('in a remote module, the source shows the revert', async () => {
  const source = (ref) => `git::https://example.invalid/m.git?ref=${ref}`;
  for (const [path, code, prefix, file] of [
    ['main.tf', (ref) => BACKEND + call(source(ref), '  names  = ["a"]\n'), 'module.m.', UNDO],
    [
      'terragrunt.hcl',
      (ref) => `terraform {\n  source = "${source(ref)}"\n}\ninputs = { names = ["a"] }\n`,
      '',
      'tf-codemod-undo-unit.tf',
    ],
  ] as const) {
    await within({ [path]: code('v1') }, async () => {
      commit();
      commit({
        [path]: code('v2'),
        'moved.tf': moved(`${prefix}terraform_data.x[0]`, `${prefix}terraform_data.x["a"]`),
      });
      assert.equal(codes(await report('undo HEAD', 1)), ['not-reverted']);
      revert('HEAD');
      replaceIn(path, '["a"]', '["b", "a"]');
      assert.equal(codes(await report('undo HEAD', 1)), ['inputs-changed']);
      put({ [path]: code('v1') });
      await report('undo HEAD', 0);
      assert.equal(movesIn(file), [`${prefix}x["a"] > ${prefix}x[0]`]);
    });
  }
});

test('an upgrade that is undone is no longer listed as done', () => {
  const list = 'format = 1\n\ndone "first" {}\n';
  const code = (ref) => BACKEND + call(`git::https://example.invalid/m.git?ref=${ref}`);
  return within({ 'main.tf': code('v1'), 'tf-codemod-upgraded.hcl': list }, async () => {
    commit();
    const move = moved('module.m.terraform_data.x[0]', 'module.m.terraform_data.x["a"]');
    commit({ 'main.tf': code('v2'), 'moved.tf': move, 'tf-codemod-upgraded.hcl': `${list}\ndone "second" {}\n` });
    put({ 'main.tf': code('v1') });
    await report('undo HEAD', 0);
    assert.equal([read('tf-codemod-upgraded.hcl'), existsSync('moved.tf')], [list, false]);
  });
});

test('what cannot be reversed is refused with its cause', async () => {
  const thing = 'resource "null_resource" "n" {}\n';
  const cases = {
    'not-reversible': [
      `${BACKEND}removed {\n  from = null_resource.n\n}\n`,
      `${BACKEND + thing.replace('null_resource', 'terraform_data')}${moved('null_resource.n', 'terraform_data.n')}`,
    ],
    'not-recorded': [
      BACKEND + thing.replace('{}', '{\n  for_each = toset(["a"])\n}'),
      BACKEND + thing.replace('"n"', '"other"'),
    ],
  };
  for (const [code, texts] of Object.entries(cases)) {
    for (const text of texts) {
      await within({ 'main.tf': BACKEND + thing }, async () => {
        commit();
        revert(commit({ 'main.tf': text }));
        const result = await report('undo HEAD', 1);
        assert.equal([codes(result), result.files], [[code], []], text);
      });
    }
  }
  await within({ 'a/main.tf': root('p'), 'b/main.tf': root('q'), 'modules/m/main.tf': COUNTED }, async () => {
    revert(await migrate('count-to-for-each'));
    assert.equal(codes(await report('undo HEAD a', 1)), ['rewritten', 'outside-folder']);
    replaceIn('modules/m/main.tf', '"each"', '"later"');
    assert.equal(codes(await report('undo HEAD', 1)), ['not-declared', 'not-declared']);
  });
});

test.run();
