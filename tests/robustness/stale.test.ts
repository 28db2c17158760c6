import { mkdirSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { openWorkspace } from 'tf-codemod';
import { countToForEach } from 'tf-codemod/transforms';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { within } from '../cli/running.js';
import { contentsOf, rejection } from '../host/folders.js';
import { counting, installed, naming, SOURCE } from '../analysis/remote-trees.js';
import { BACKEND, counted, listed, stateOf } from './reports.js';

const NAMES = 'concat(var.names, jsondecode(file("names.json")), sort(fileset(".", "keys/*.pub")))';
const CALL = 'module "m" {\n  source = "../infra/modules/m"\n}\n';

const FILES = {
  '.git/HEAD': '',
  '.gitignore': '*.log\n',
  '.terraform-version': '1.9.0\n',
  'infra/app/main.tf': `${BACKEND}variable "names" {}\n\n${listed(NAMES)}`,
  'infra/app/names.json': '["b"]',
  'infra/app/keys/c.pub': '',
  'infra/app/terraform.tfstate': stateOf(['a', 'b', 'keys/c.pub']),
  'infra/app/README.md': '',
  'infra/modules/m/main.tf': counted('["x"]'),
  'infra/values/one': 'names = ["a"]\n',
  'infra/values/two': 'names = ["z"]\n',
  'caller/main.tf': BACKEND + CALL,
  'unrelated/main.tf': BACKEND + listed('["u"]'),
};

const put =
  (path: string, text = '# new\n') =>
  () => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  };
const remove = (path: string) => () => rmSync(path, { recursive: true });
const link = (target: string, path: string) => () => {
  rmSync(path, { force: true });
  symlinkSync(target, path);
};

function afterMigrating(work: (migration, folder: string) => unknown, options = {}) {
  return within(FILES, async (folder) => {
    symlinkSync('../values/one', 'infra/app/terraform.tfvars');
    const migration = await (await openWorkspace('infra', { allCallersHere: true, ...options })).migrate([
      countToForEach,
    ]);
    assert.ok(migration.files.some(({ path }) => path === 'infra/app/main.tf'));
    await work(migration, folder);
  });
}

/** What the message says, and what happens between the read and the write. */
const STOPPING = {
  'infra/values/one has changed': put('infra/values/one', 'names = ["q"]\n'),
  'infra/app/terraform.tfvars has changed': link('../values/two', 'infra/app/terraform.tfvars'),
  'infra/app/terraform.tfstate has changed': put('infra/app/terraform.tfstate', stateOf(['b', 'a', 'keys/c.pub'])),
  'infra/app/terraform.tfstate has gone': remove('infra/app/terraform.tfstate'),
  'infra/app/names.json has changed': put('infra/app/names.json', '["c"]'),
  'infra/app/keys/d.pub has appeared': put('infra/app/keys/d.pub'),
  'infra/app/keys/c.pub has gone': remove('infra/app/keys'),
  'infra/app/more.tf has appeared': put('infra/app/more.tf'),
  'infra/app/x.auto.tfvars has appeared': put('infra/app/x.auto.tfvars'),
  'infra/app/envs/prod.tfvars has appeared': put('infra/app/envs/prod.tfvars'),
  'terraform.tfstate.d': put('infra/app/terraform.tfstate.d/prod/terraform.tfstate', stateOf(['p'])),
  'infra/app/.gitignore has appeared': put('infra/app/.gitignore'),
  '.gitignore has changed': put('.gitignore', 'app\n'),
  '.terraform-version has changed': put('.terraform-version', '0.13.0\n'),
  'caller/main.tf has changed': put('caller/main.tf', `${BACKEND}${CALL}# edited\n`),
  'unrelated/main.tf has changed': put('unrelated/main.tf', BACKEND + CALL),
  'unrelated/call.tf has appeared': put('unrelated/call.tf', CALL),
  'new/root/main.tf has appeared': put('new/root/main.tf', CALL),
  'live/prod/terragrunt.hcl has appeared': put('live/prod/terragrunt.hcl'),
};

for (const [said, meanwhile] of Object.entries(STOPPING)) {
  test(`the write stops: ${said}`, () =>
    afterMigrating(async (migration, folder) => {
      meanwhile();
      const before = contentsOf(folder);
      const { message } = await rejection(migration.write());
      assert.match(message, said);
      assert.match(message, 'No file was changed');
      assert.equal(contentsOf(folder), before);
    }));
}

for (const [name, text] of [
  ['naming/main.tf', naming('z')],
  ['naming/override.tf', ''],
  ['modules.json', '{"Modules":[]}'],
]) {
  test(`a write stops if an init has since replaced ${name}, which the change rests on`, () =>
    within(
      { 'main.tf': BACKEND + counting(), ...installed('', { naming: { source: SOURCE, code: naming('a') } }) },
      async (folder) => {
        const migration = await (await openWorkspace(folder)).migrate([countToForEach]);
        put(`${folder}/.terraform/modules/${name}`, text)();
        assert.match((await rejection(migration.write())).message, name);
        assert.not.match(readFileSync(`${folder}/main.tf`, 'utf8'), 'for_each');
      },
    ));
}

test('what the change cannot rest on stops nothing, and neither does a run on an unrelated folder', () =>
  afterMigrating(async (migration) => {
    const inApp = ['.main.tf.swp', 'main.tf~', '#main.tf#', 'crash.log', 'README.md', 'tfplan', 'keys/.c.pub.swp'];
    const inFolders = ['.terraform/modules/m/main.tf', '.terragrunt-cache/x/main.tf', 'docs/notes.md'];
    for (const name of [...inApp, ...inFolders, '.terraform.tfstate.lock.info']) put(`infra/app/${name}`)();
    for (const path of ['.git/HEAD', '.git/index.lock', 'unrelated/terraform.tfstate']) put(path, '')();
    symlinkSync('user@host.1', 'infra/app/.#terraform.tfvars');
    utimesSync('infra/values/one', 1, 1);
    await (await (await openWorkspace('unrelated')).migrate([countToForEach])).write();
    assert.match(readFileSync('unrelated/main.tf', 'utf8'), 'for_each');
    await migration.write();
    assert.match(readFileSync('infra/app/main.tf', 'utf8'), 'for_each');
  }));

test('stale code is not proved, whether it changed before the plans or during them', async () => {
  await afterMigrating(async (migration) => {
    put('infra/values/one', 'names = ["q"]\n')();
    assert.match((await rejection(migration.verify())).message, 'infra/values/one has changed');
  });
  await afterMigrating(
    async (migration, folder) => {
      process.env.EDITED = `${folder}/infra/app/names.json`;
      const { message } = await rejection(migration.verify()).finally(() => delete process.env.EDITED);
      assert.match(message, 'infra/app/names.json has changed');
    },
    { terraform: `sh -c 'echo [] > "$EDITED"; exit 1'` },
  );
});

test.run();
