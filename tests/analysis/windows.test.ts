// The core on a disk with Windows paths, whatever system the tests run on.
import { countToForEach } from 'tf-codemod/transforms';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Analysis } from '../../src/analysis/analysis.js';
import { memoryReader } from '../../src/model/memory-reader.js';
import { Snapshot } from '../../src/model/snapshot.js';
import { Workspace } from '../../src/workspace/workspace.js';

const MODULE =
  'variable "names" {\n  type = list(string)\n}\n\nresource "terraform_data" "item" {\n  count = length(var.names)\n  input = var.names[count.index]\n}\n';
const VALUES = 'names = ["a"]\n';
const STATE = JSON.stringify({
  version: 4,
  resources: [
    {
      mode: 'managed',
      type: 'terraform_data',
      name: 'item',
      instances: [{ index_key: 0, attributes: { input: 'a' } }],
    },
  ],
});
const typed = (path: string) => path.replaceAll('/', '\\').replace(/^C:/, 'c:');

for (const top of ['C:/', 'C:/me@work/infra', '//server/share', '//server/share/infra']) {
  const at = (path: string) => `${top.replace(/\/$/, '')}/${path}`;
  const migrate = async (files: Record<string, string>, options: object, only?: string) => {
    const snapshot = new Snapshot(memoryReader(new Map(Object.entries(files))), top, top);
    return new Workspace(new Analysis(snapshot, options)).migrate([countToForEach({ only })]);
  };
  const assertMoves = ({ files, sites }, expected: string[]) => {
    assert.equal(
      files.map(({ path }) => path),
      expected,
      JSON.stringify(sites),
    );
    assert.match(files.map(({ text }) => text).join(), 'terraform_data.item["a"]');
  };

  test(`flags take Windows paths in ${top}`, async () => {
    const files = { [at('prod/main.tf')]: MODULE, 'D:/values/prod.tfvars': VALUES, '//other/share/prod.state': STATE };
    const root = typed(at('prod'));
    for (const options of [
      { varFile: 'D:\\values\\prod.tfvars' },
      { env: `${root}=d:/values/prod.tfvars` },
      { state: `${root}=\\\\other\\share\\prod.state` },
      { state: '//other/share/prod.state' },
    ])
      assertMoves(await migrate(files, { root, ...options }, `${root}:terraform_data.item`), [
        'prod/main.tf',
        'prod/moved.tf',
      ]);
  });

  test(`a root at ${top} itself has its own files, and a relative path may have backslashes`, async () => {
    const files = { [at('main.tf')]: MODULE, [at('envs/prod.tfvars')]: VALUES, [at('old/a/main.tf')]: MODULE };
    const migration = await migrate(files, { varFile: '.\\envs\\prod.tfvars', exclude: 'old\\a' });
    assertMoves(migration, ['main.tf', 'moved.tf']);
    assert.is(migration.sites.length, 1);
    assert.match(migration.diff(), '+++ b/moved.tf');
  });

  test(`the sources of calls and units lead to their modules in ${top}`, async () => {
    const modules = { [at('modules/items/main.tf')]: MODULE };
    for (const source of ['..\\modules\\items', typed(at('modules/items'))]) {
      const call = `terraform {\n  backend "s3" {}\n}\nmodule "m" {\n  source = ${JSON.stringify(source)}\n  ${VALUES}}\n`;
      assertMoves(await migrate({ ...modules, [at('prod/main.tf')]: call }, {}), [
        'modules/items/main.tf',
        'prod/moved.tf',
      ]);
    }
    for (const source of [
      '"${get_terragrunt_dir()}/../modules//items"',
      JSON.stringify(`${typed(at('modules'))}//items`),
    ]) {
      const files = {
        ...modules,
        [at('root.hcl')]: `inputs = {\n  ${VALUES}}\n`,
        [at('prod/terragrunt.hcl')]:
          `include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\nterraform {\n  source = ${source}\n}\n`,
      };
      assertMoves(await migrate(files, {}), ['modules/items/main.tf', 'prod/moved.tf']);
    }
  });
}

test.run();
