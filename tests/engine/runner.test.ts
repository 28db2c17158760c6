import { defineTransform, hcl, openWorkspace } from 'tf-codemod';
import { test } from 'uvu';
import * as assert from 'uvu/assert';

async function run(files, transform, options = {}, workspaceOptions = {}) {
  const migration = await (await openWorkspace(files, workspaceOptions)).migrate([transform(options)]);
  return {
    outcomes: migration.sites.map((site) => `${site.address} ${site.code ?? site.status}`),
    files: Object.fromEntries(migration.files.map(({ path, text }) => [path, text])),
    migration,
  };
}

const define = (rewrite) =>
  defineTransform({ name: 'mine', summary: '', select: (module) => module.find('resource'), rewrite });
const resource = (name, body = '') => `resource "terraform_data" "${name}" {\n${body}}\n`;

const rename = define((block, change) => {
  const name = change.freshName(block.type, 'new');
  block.rename(name);
  block.references().forEach((reference) => reference.retarget(`${block.type}.${name}`));
  change.move(block, `${block.type}.${name}`);
});

test('a refused change leaves nothing behind, not even its names', async () => {
  const picky = define((block, change) => {
    block.rename(change.freshName(block.type, 'new'));
    if (block.name === 'a') change.refuse({ code: 'no', reason: 'No.', hint: 'Do not.' });
  });
  const { outcomes, files } = await run({ 'main.tf': resource('a') + resource('b') }, picky);
  assert.equal(outcomes, ['terraform_data.a no', 'terraform_data.b rewritten']);
  assert.is(files['main.tf'], resource('a') + resource('new'));
});

test('fresh names avoid declarations, dangling references and one another', async () => {
  const { files } = await run(
    { 'main.tf': resource('a', '  input = terraform_data.new.id\n') + resource('b') },
    rename,
  );
  assert.equal(files['main.tf'].match(/"new\w*"/g), ['"new_2"', '"new_3"']);
});

test('changes that meet are made one after another in one run', async () => {
  const collect = define((block) => {
    const list = block.module.declaration('local.all').value;
    list.replaceWith(hcl`concat(${list}, [${block.name}])`);
  });
  const { outcomes, files } = await run(
    { 'main.tf': resource('a') + resource('b'), 'all.tf': 'locals {\n  all = []\n}\n' },
    collect,
  );
  assert.equal(outcomes, ['terraform_data.a rewritten', 'terraform_data.b rewritten']);
  assert.is(files['all.tf'], 'locals {\n  all = concat(concat([], ["a"]), ["b"])\n}\n');
});

const many = (count) => ({
  'main.tf': Array.from({ length: count }, (_, index) => resource(`r${index}`)).join(''),
  'all.tf': 'locals {\n  all = [\n    "first",\n  ]\n}\n',
});

test('changes that only add to one list and one block are each made once', async () => {
  let made = 0;
  const register = define((block) => {
    made++;
    const all = block.module.declaration('local.all');
    all.value.elements().first().insertAfter(hcl`${block.name}`);
    all.parent.append(hcl`${hcl.raw(block.name)} = true`);
  });
  const { files } = await run(many(3), register);
  const list = '[\n    "first",\n    "r0",\n    "r1",\n    "r2",\n  ]';
  assert.is(files['all.tf'], `locals {\n  all = ${list}\n  r0 = true\n  r1 = true\n  r2 = true\n}\n`);
  assert.is(made, 3);
});

test('past the limit, changes that still wait for one another are refused', async () => {
  const last = define((block) => block.module.declaration('local.all').value.replaceWith(hcl`[${block.name}]`));
  const { outcomes, files } = await run(many(1000), last);
  const rewritten = outcomes.filter((outcome) => outcome.endsWith('rewritten')).length;
  assert.is(outcomes.filter((outcome) => outcome.endsWith('overlapping-edits')).length, 1000 - rewritten);
  assert.ok(rewritten > 15 && rewritten < 30);
  assert.is(files['all.tf'], `locals {\n  all = ["r${rewritten - 1}"]\n}\n`);
});

test('edits that overlap within a change fail it', async () => {
  const clash = define((block) => {
    block.attribute('input').value.replaceWith('2');
    block.attribute('input').replaceWith('other = 3');
  });
  assert.equal((await run({ 'main.tf': resource('a', '  input = 1\n') }, clash)).outcomes, [
    'terraform_data.a overlapping-edits',
  ]);
});

test('moves are appended in the style of the files, and are checked against those that exist', async () => {
  const existing = 'moved {\r\n  from = terraform_data.old\r\n  to   = terraform_data.a\r\n}\r\n';
  const { files } = await run({ 'main.tf': resource('a'), 'moved.tf': existing }, rename);
  assert.is(
    files['moved.tf'],
    `${existing}\r\nmoved {\r\n  from = terraform_data.a\r\n  to   = terraform_data.new\r\n}\r\n`,
  );
  const rival = define((block, change) => change.move(block, 'terraform_data.old'));
  assert.equal((await run({ 'main.tf': resource('a'), 'moved.tf': existing }, rival)).outcomes, [
    'terraform_data.a existing-move',
  ]);
});

test('a version file binds as required_version does', async () => {
  const outcomeWith = async (files) => (await run({ 'main.tf': resource('a'), ...files }, rename)).migration.sites[0];
  assert.is((await outcomeWith({ '.tool-versions': 'nodejs 20.0.0\nterraform 1.0.11\n' })).code, 'terraform-too-old');
  assert.match(
    (await outcomeWith({ 'versions.tf': 'terraform {\n  required_version = ">= 0.13"\n}\n' })).warnings[0],
    'before 1.1',
  );
});

test('a file that does not parse holds back its module and what that may call, and no other', async () => {
  const files = {
    'a/main.tf': 'module "m" {\n  source = "../m"\n',
    'm/main.tf': resource('called'),
    'z/main.tf': resource('free'),
  };
  const { outcomes, migration } = await run(files, rename);
  assert.equal(outcomes, ['terraform_data.called unreadable-file', 'terraform_data.free rewritten']);
  assert.equal(
    migration.problems.map(({ file }) => file),
    ['a/main.tf'],
  );
});

test('overrides, twins and generated files are refused', async () => {
  const outcomeWith = async (files) => (await run({ 'main.tf': resource('a'), ...files }, rename)).outcomes[0];
  assert.is(await outcomeWith({ 'override.tf': resource('a') }), 'terraform_data.a override-file');
  assert.is(await outcomeWith({ 'main.tofu': resource('a') }), 'terraform_data.a declared-twice');
  assert.is(
    await outcomeWith({ 'terragrunt.hcl': 'generate "g" {\n  path = "main.tf"\n}\n' }),
    'terraform_data.a generated-file',
  );
});

test('--only, --exclude, .gitignore and ignore comments each leave blocks alone', async () => {
  const files = {
    'main.tf': `module "app" {\n  source = "./app"\n}\n${resource('a')}# tf-codemod-ignore: other, mine\n${resource('kept')}`,
    'app/main.tf': resource('a') + resource('b'),
    'build/main.tf': resource('copy'),
    '.gitignore': 'build/\n',
  };
  const sitesWith = async (options, workspaceOptions = {}) =>
    (await run(files, rename, options, workspaceOptions)).migration.sites.map(
      ({ file, address }) => `${file} ${address.slice(15)}`,
    );
  assert.equal(await sitesWith({}), ['main.tf a', 'app/main.tf a', 'app/main.tf b']);
  assert.equal(await sitesWith({ only: 'app:*.a' }), ['app/main.tf a']);
  assert.equal(await sitesWith({ only: 'module.app.terraform_data.b[0]' }), ['app/main.tf b']);
  assert.equal(await sitesWith({}, { exclude: 'app/**' }), ['main.tf a']);
  assert.match(await sitesWith({ only: 'terraform_data.kep' }).catch(String), 'Did you mean terraform_data.kept?');
});

test('an edit in an excluded file is refused, not left out', async () => {
  const files = { 'main.tf': resource('a'), 'outputs.tf': 'output "id" {\n  value = terraform_data.a.id\n}\n' };
  assert.equal((await run(files, rename, {}, { exclude: 'outputs.tf' })).outcomes, ['terraform_data.a excluded-path']);
});

test('a transform that throws, or makes invalid code, is named with its site', async () => {
  const files = { 'main.tf': resource('a') + resource('b') };
  const throwing = define(() => {
    throw new Error('oops');
  });
  const invalid = define((block) => block.append(block.name === 'b' ? 'input = = 1' : 'input = 1'));
  assert.match(await run(files, throwing).catch(String), 'mine failed on terraform_data.a in main.tf:1: oops');
  assert.match(
    await run(files, invalid).catch(String),
    /mine failed on terraform_data\.b in main\.tf:3: .*not valid HCL/,
  );
});

test.run();
