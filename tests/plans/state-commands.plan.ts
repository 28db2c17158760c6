import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { quote } from '../../src/syntax/quote.js';
import { COUNTED, names, ROUTED } from './harness/code.js';
import { sandboxCases, testConcurrently } from './harness/concurrent.js';
import type { Sandbox } from './harness/sandbox.js';

const { cases, check } = sandboxCases();

const APPLY = 'tf-codemod apply count-to-for-each .';

async function assertStops(sandbox: Sandbox, script: string, message: RegExp) {
  const states = () => Object.entries(sandbox.contents()).filter(([path]) => path.endsWith('.tfstate'));
  const before = states();
  const { status, stderr } = await sandbox.run(sandbox.path(script), [], '/');
  assert.match(stderr, message, stderr);
  assert.is(status, 1);
  assert.equal(states(), before);
}

for (const binary of ['terraform', 'tofu']) {
  check(`two environments that disagree each plan nothing after their script (${binary})`, async (sandbox) => {
    sandbox.env.TF_CODEMOD_TERRAFORM = binary;
    sandbox.write({ 'main.tf': COUNTED, 'dev.tfvars': names('a', 'b', 'c'), 'prod.tfvars': names('a', 'c', 'b') });
    // The names of the workspaces give nothing away, so only the values in state can stop the wrong script.
    const environments = [
      ['one', 'dev', 'prod'],
      ['two', 'prod', 'dev'],
    ];
    for (const [workspace, own] of environments) {
      await sandbox.succeed(
        `${binary} workspace new ${workspace}; ${binary} apply -auto-approve -var-file=${own}.tfvars`,
      );
    }
    await sandbox.succeed('mv terraform.tfstate.d ../states');
    const refused = await sandbox.codemod(...APPLY.split(' ').slice(1), '--json');
    assert.is(JSON.parse(refused.stdout).sites[0].code, 'environments-disagree');
    await sandbox.succeed(`${APPLY} --state-commands; mv ../states terraform.tfstate.d; test ! -e moved.tf`);

    for (const [workspace, own, other] of environments) {
      await sandbox.succeed(`${binary} workspace select ${workspace}`);
      await assertStops(sandbox, `tf-codemod-state-${other}.sh`, /terraform_data\.x\[1\] is not the instance/);
      await sandbox.succeed(`./tf-codemod-state-${own}.sh; ./tf-codemod-state-${own}.sh`);
      await sandbox.succeed(`${binary} plan -detailed-exitcode -var-file=${own}.tfvars`);
    }
  });
}

check('awkward keys of modules and resources survive a script that is cut short', async (sandbox) => {
  const keys = ["it's $(: > made)", '"${a}" %{b} \\', 'two\nlines\u0007 \u00a0é😀'];
  sandbox.write({
    'main.tf':
      'variable "teams" {}\n\nmodule "team" {\n  source = "./module"\n  count  = length(var.teams)\n  names  = [var.teams[count.index]]\n}\n',
    'terraform.tfvars': `teams = [${keys.map(quote).join(', ')}]\n`,
    'module/main.tf': COUNTED,
    failing:
      '#!/bin/sh\nif [ "$2" = mv ]; then echo >> count; [ "$(wc -l < count)" -le 4 ] || exit 1; fi\nexec terraform "$@"\n',
  });
  await sandbox.succeed(
    `chmod +x failing; terraform init; terraform apply -auto-approve; ${APPLY} --state-commands --verify`,
  );
  await sandbox.succeed('if TF_CODEMOD_TERRAFORM=./failing ./tf-codemod-state-default.sh; then exit 1; fi');
  assert.is((await sandbox.succeed('./tf-codemod-state-default.sh')).match(/^Moving/gm).length, 2);
  await sandbox.succeed('terraform plan -detailed-exitcode; test ! -e made');
});

async function deployUnits(sandbox: Sandbox) {
  const source = 'terraform {\n  source = "../../modules/app"\n}\n';
  const include = (file: string) => `include "${file}" {\n  path = find_in_parent_folders("${file}.hcl")\n}\n`;
  sandbox.write({
    'modules/app/main.tf': COUNTED,
    'live/root.hcl': `remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${sandbox.home}/code/states/\${path_relative_to_include()}.tfstate" }
}
`,
    'live/common.hcl': `inputs = {\n  ${names('a', 'b')}}\n`,
    'live/dev/terragrunt.hcl': `${include('root')}${source}inputs = {\n  ${names('b', 'c', 'a')}}\n`,
    'live/prod/terragrunt.hcl': include('root') + include('common') + source,
  });
  for (const unit of UNITS) await sandbox.succeed('terragrunt apply -auto-approve', unit);
}

const UNITS = ['live/dev', 'live/prod'];

check('two Terragrunt units that share a module plan only moves', async (sandbox) => {
  await deployUnits(sandbox);
  await sandbox.succeed(`${APPLY} --verify --pull-state`);
  for (const unit of UNITS) {
    const plan = await sandbox.succeed(
      'terragrunt plan -out="$PWD/tfplan" >&2; terragrunt show -json "$PWD/tfplan"',
      unit,
    );
    const changes = JSON.parse(plan).resource_changes;
    assert.is(changes.length, unit === 'live/dev' ? 3 : 2);
    for (const { previous_address, change } of changes)
      assert.equal([Boolean(previous_address), change.actions], [true, ['no-op']]);
  }
});

check("a unit's script runs Terragrunt, and stops in another unit", async (sandbox) => {
  await deployUnits(sandbox);
  await sandbox.succeed(
    `${APPLY} --state-commands --env live/dev@default=; cp live/dev/tf-codemod-state-default.sh live/prod/dev.sh`,
  );
  await assertStops(sandbox, 'live/prod/dev.sh', /is not the instance/);
  for (const unit of UNITS)
    await sandbox.succeed('./tf-codemod-state-default.sh; terragrunt plan -detailed-exitcode', unit);
});

check('a script imports routes with ids from state, and only in its own environment', async (sandbox) => {
  sandbox.write({ 'main.tf': ROUTED, 'dev.tfvars': 'cidr = "10.1.0.0/16"', 'prod.tfvars': 'cidr = "10.2.0.0/16"' });
  await sandbox.succeed('terraform apply -auto-approve -var-file=prod.tfvars');
  const apply = 'tf-codemod apply split-inline-routes . --state-commands';
  await sandbox.succeed(`${apply} --dry-run --verify --env prod.tfvars; ${apply}; test ! -e tf-codemod-imports.tf`);
  await assertStops(
    sandbox,
    'tf-codemod-state-dev.sh',
    /aws_vpc\.main does not have the cidr_block of this environment/,
  );
  await sandbox.succeed(
    './tf-codemod-state-prod.sh; ./tf-codemod-state-prod.sh; terraform plan -detailed-exitcode -var-file=prod.tfvars',
  );
});

testConcurrently(test, cases);

test.run();
