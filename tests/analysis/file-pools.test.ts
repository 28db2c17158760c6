import { openWorkspace, type WorkspaceOptions } from 'tf-codemod';
import { countToForEach } from 'tf-codemod/transforms';
import { test } from 'uvu';
import * as assert from 'uvu/assert';

const counted = (name: string): string => `variable "${name}" {
  type    = list(string)
  default = ["x"]
}

resource "terraform_data" "${name}" {
  count = length(var.${name})

  input = var.${name}[count.index]
}
`;

const BACKEND = 'terraform {\n  backend "local" {}\n}\n';

const stateWith = (name: string, items: readonly string[]): string =>
  JSON.stringify({
    version: 4,
    resources: [
      {
        mode: 'managed',
        type: 'terraform_data',
        name,
        instances: items.map((input, index_key) => ({ index_key, attributes: { input } })),
      },
    ],
  });

/** 101 roots beside 100 files are past the limit. Only the first root has sites. */
async function pastTheLimit(
  fileAt: (index: number) => string,
  more: Record<string, string> = {},
  options: WorkspaceOptions = {},
) {
  const files: Record<string, string> = { 'live/app/main.tf': BACKEND + counted('same') + counted('other'), ...more };
  for (let index = 0; index < 100; index++) {
    files[`live/idle-${index}/main.tf`] = BACKEND;
    files[`vars/stage-${index}.tfvars`] = fileAt(index);
  }
  const migration = await (await openWorkspace(files, options)).migrate([countToForEach()]);
  return { migration, outcomes: migration.sites.map((site) => ('code' in site ? site.code : site.status)) };
}

const lastDiffers = (index: number): string => `same = ["a"]\nother = ["${index === 99 ? 'c' : 'b'}"]\n`;

test('past the limit, a site is rewritten only if all the files agree on what it reads', async () => {
  const { migration, outcomes } = await pastTheLimit(
    lastDiffers,
    { 'live/app/required.tf': 'variable "stage" {}\n' },
    { var: 'stage=any' },
  );
  // The deployment without a file has the default, which the files contradict.
  assert.equal(outcomes, ['environments-disagree', 'no-value']);
  assert.match(JSON.stringify(migration.sites[1]), /limit of 10000 .*--env/);

  const agreeing = await pastTheLimit((index) => `same = ["x", "y"]\nother = ["x", "${index}"]\n`);
  assert.equal(agreeing.outcomes, ['rewritten', 'no-value']);
  assert.match(agreeing.migration.diff(), '+  to   = terraform_data.same["y"]');
});

test('a state speaks for only one of the files', async () => {
  const state = { 'live/app/terraform.tfstate': stateWith('other', ['x', '0']) };
  const { outcomes } = await pastTheLimit((index) => `other = ["x", "${index}"]\n`, state);
  assert.is(outcomes[1], 'no-value');
});

test('a default is in doubt if one of the files leaves a required variable unset', async () => {
  const required = { 'live/app/required.tf': 'variable "stage" {}\n' };
  const all = await pastTheLimit(() => 'stage = "a"\n', required);
  const allButOne = await pastTheLimit((index) => (index === 99 ? 'other = ["x"]\n' : 'stage = "a"\n'), required);
  assert.equal([all.outcomes[0], allButOne.outcomes[0]], ['rewritten', 'no-value']);
});

test('no script stands for many files, and --env is the way past the limit', async () => {
  const scripts = await pastTheLimit(() => 'same = ["x"]\n', {}, { stateCommands: true });
  assert.equal(scripts.outcomes, ['unreadable-file', 'unreadable-file']);
  const named = await pastTheLimit(lastDiffers, {}, { env: 'live/app=vars/stage-99.tfvars' });
  assert.equal(named.outcomes, ['rewritten', 'rewritten']);
});

test('of the files that fit a state equally well, it goes with the one that is named after its workspace', async () => {
  const workspace = await openWorkspace({
    'main.tf': counted('names'),
    'dev.tfvars': 'names = ["x"]\n',
    'prod.tfvars': 'names = ["x"]\n',
    'terraform.tfstate.d/prod/terraform.tfstate': stateWith('names', ['x']),
  });
  const { next } = await workspace.migrate([countToForEach()]);
  assert.is(next.plans[0]?.deployment, '.@prod with prod.tfvars');
});

test.run();
