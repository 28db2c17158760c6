import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openWorkspace } from 'tf-codemod';
import { moveToModule } from 'tf-codemod/transforms';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { contentsOf, inFolder, rejection } from '../host/folders.js';
import { OLD, rename, setInput } from './transforms.js';

async function assertUsageError(promise: Promise<unknown>, pattern: RegExp) {
  const error = await rejection(promise);
  assert.is(error.name, 'UsageError');
  assert.match(error.message, pattern);
}

test('steps, uncalled transforms and functions compose, and the workspace stays as it is', async () => {
  const workspace = await openWorkspace({ './main.tf': OLD });
  const migration = await workspace.migrate([rename('old', 'mid')(), rename('mid', 'new'), setInput]);
  assert.equal(
    migration.sites.map(({ transform, address }) => `${transform} ${address}`),
    ['rename terraform_data.old', 'rename terraform_data.mid', 'setInput terraform_data.new'],
  );
  assert.equal(migration.files[0], {
    path: 'main.tf',
    status: 'changed',
    text: OLD.replace('old', 'new').replace('"x"', '"y"'),
  });
  assert.equal(migration.next, {
    command: undefined,
    hasMoves: true,
    forgets: false,
    importFiles: [],
    scripts: [],
    plans: [
      {
        deployment: './',
        command: 'terraform plan -out=tfplan && terraform show -json tfplan | tf-codemod verify -',
        notes: [],
      },
    ],
    stoppedTests: [],
    afterwards: ['Tell the team about mid.', 'Tell the team about new.'],
  });
  assert.equal((await workspace.migrate([])).files, []);
});

test('check runs each step on the same code, and counts progress over all of them', async () => {
  const workspace = await openWorkspace({ 'a/main.tf': OLD, 'b/main.tf': 'resource {{' });
  const progress = [];
  const { sites, problems } = await workspace.check([rename('old', 'a'), rename('old', 'b')], {
    onProgress: (done, total) => progress.push(`${done}/${total}`),
  });
  assert.equal(
    sites.map(({ address }) => address),
    ['terraform_data.old', 'terraform_data.old'],
  );
  assert.equal(
    problems.map(({ file }) => file),
    ['b/main.tf'],
  );
  assert.equal(progress, ['0/4', '1/4', '2/4', '3/4']);
});

test('a folder that is missing, mistyped or a file is named', () =>
  inFolder({ 'infra/live/main.tf': OLD }, async (folder) => {
    await assertUsageError(
      openWorkspace(`${folder}/infar/live`),
      /no folder .*infar\/live\. Did you mean .*infra\/live\?/,
    );
    await assertUsageError(openWorkspace(`${folder}/documentation`), /no folder .*documentation\.$/);
    await assertUsageError(openWorkspace(`${folder}/infra/live/main.tf`), /is a file.*Give .*infra\/live, with/);
    await assertUsageError(openWorkspace(''), /is empty/);
  }));

test('options and arguments of the wrong name or shape are rejected', async () => {
  const open = (options) => openWorkspace({ 'main.tf': OLD }, options);
  await assertUsageError(open({ varFiles: ['a'] }), /no option "varFiles"\. Did you mean varFile\?/);
  await assertUsageError(open({ only: 'a.b' }), /Give it to the transform/);
  await assertUsageError(open({ undeployed: 'false' }), /"undeployed" takes true or false/);
  await assertUsageError(open({ var: { zones: ['a'] } }), /"var" takes/);
  await assertUsageError(open({ pullState: true }), /no backend/);
  await assertUsageError(openWorkspace({ '../main.tf': OLD }), /no path inside/);
  await assertUsageError(openWorkspace(new Map() as never), /takes the path of a folder/);
  const workspace = await open({ varFile: undefined });
  await assertUsageError(workspace.migrate(setInput as never), /takes an array/);
  assert.match((await rejection(workspace.migrate(['rename' as never]))).message, /A step must be/);
});

test('a workspace made from strings is neither written nor planned', async () => {
  const migration = await (await openWorkspace({ 'main.tf': OLD })).migrate([setInput]);
  await assertUsageError(migration.write(), /cannot be written/);
  await assertUsageError(migration.verify(), /cannot be planned/);
});

test('write() writes what files holds, and verify() comes before it', () =>
  inFolder({ 'main.tf': OLD }, async (folder) => {
    const migration = await (await openWorkspace(folder)).migrate([rename('old', 'new')]);
    assert.match(migration.diff(folder), 'diff --git a/moved.tf b/moved.tf\nnew file mode 100644');
    assert.equal(contentsOf(folder), { 'main.tf': OLD });
    await migration.write();
    assert.equal(
      Object.values(contentsOf(folder)),
      migration.files.map(({ text }) => text),
    );
    await assertUsageError(migration.verify(), /verify before you write/);
  }));

test('the folders that a write makes are not taken for ones that have appeared', () =>
  inFolder({ 'main.tf': OLD }, async (folder) => {
    const step = moveToModule({ from: 'terraform_data.old', to: 'module.app' });
    await (await (await openWorkspace(folder, { root: folder })).migrate([step])).write();
    assert.is(contentsOf(folder)['modules/app/main.tf'], OLD);
  }));

test('a change to a module that nothing deploys cannot be verified', () =>
  inFolder({ 'modules/a/main.tf': OLD }, async (folder) => {
    const { ok, deployments } = await (await (await openWorkspace(folder)).migrate([setInput])).verify();
    assert.is(ok, false);
    assert.match(deployments[0].name, /modules\/a$/);
    assert.match(deployments[0].failures[0], 'No deployment here uses this module');
  }));

test('an interrupted write is undone on opening, but not for a dry run', () =>
  inFolder({ 'main.tf': OLD, '.tf-codemod-0123456789ab.journal-old': '' }, async (folder) => {
    assert.match((await openWorkspace(folder, { dryRun: true })).recovered, 'is pending');
    assert.match((await openWorkspace(folder)).recovered, 'was undone');
    assert.is((await openWorkspace(folder)).recovered, undefined);
  }));

test('state is pulled once for each workspace of the roots that reach a site', () => {
  const root = (body: string) => `terraform {\n  backend "s3" {}\n}\nvariable "v" {}\n${body}`;
  const files = {
    'code/a/main.tf': root(OLD),
    'code/b/main.tf': root(''),
    'code/a/x.tfvars': 'v = 1',
    'code/a/y.tfvars': 'v = 2',
  };
  return inFolder(files, async (folder) => {
    const terraform = join(folder, 'terraform');
    const program = `#!/bin/sh
case "$1" in
  state) echo "$(basename "$PWD") $TF_WORKSPACE" >> '${folder}/log' ;;
  workspace) printf 'blue\\ngreen\\n' ;;
esac`;
    writeFileSync(terraform, program, { mode: 0o755 });
    const a = join(folder, 'code/a');
    const env = [`${a}@blue=x.tfvars`, `${a}@blue=y.tfvars`, `${a}@green=y.tfvars`];
    await (await openWorkspace(join(folder, 'code'), { pullState: true, terraform, env })).migrate([
      rename('old', 'new'),
    ]);
    assert.is(contentsOf(folder).log, 'a blue\na green\n');
  });
});

test('each environment gets an executable script with a name of its own, and earlier ones stay', () =>
  inFolder(
    { 'main.tf': `variable "v" {}\n${OLD}`, 'eu/prod.tfvars': 'v = 1', 'us/Prod.tfvars': 'v = 2' },
    async (folder) => {
      writeFileSync(join(folder, '$(a b).tfvars'), 'v = 3');
      const run = async (from: string, to: string) => {
        const migration = await (await openWorkspace(folder, { stateCommands: true })).migrate([rename(from, to)]);
        await migration.write();
        return migration;
      };
      const scripts = () => Object.entries(contentsOf(folder)).filter(([name]) => name.endsWith('.sh'));
      assert.match((await run('old', 'mid')).diff(), 'new file mode 100755');
      const first = scripts();
      assert.equal(
        first.map(([name]) => name.slice('tf-codemod-state-'.length)),
        ['-a-b-.sh', 'Prod-2.sh', 'prod.sh'],
      );
      assert.ok(statSync(join(folder, 'tf-codemod-state-prod.sh')).mode & 0o100);
      assert.not('moved.tf' in contentsOf(folder));

      const { next } = await run('mid', 'new');
      assert.equal(
        scripts().filter(([name]) => !name.endsWith('.2.sh')),
        first,
      );
      assert.is(next.scripts.length, 3);
      assert.match(next.afterwards.join('\n'), /Run tf-codemod-state-prod\.sh before .*tf-codemod-state-prod\.2\.sh/);
    },
  ));

test('a script names its format, and one from before formats is kept and comes first', () => {
  const old = '#!/bin/sh\n# Moves and imports in the state of this folder.\nset -eu\n';
  return inFolder({ 'main.tf': OLD, 'tf-codemod-state-default.sh': old }, async (folder) => {
    await (await (await openWorkspace(folder, { stateCommands: true })).migrate([rename('old', 'new')])).write();
    const { 'tf-codemod-state-default.sh': first, 'tf-codemod-state-default.2.sh': second } = contentsOf(folder);
    assert.is(first, old);
    assert.is(second.split('\n')[1], '# tf-codemod state script, format 2');
    assert.match(second, 'It comes after tf-codemod-state-default.sh.');
  });
});

test.run();
